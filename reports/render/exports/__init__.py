"""A report in formats that outlive the site. Each is a pure function of an ExportedReport."""
