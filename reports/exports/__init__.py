"""Downloads of a report, each as its reader may have it."""
