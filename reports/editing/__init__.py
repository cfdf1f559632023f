"""The editor in the browser, and the history of a report."""
