"""Lists of reports: the home and project pages, search and feeds."""
