"""Reports, their revisions, and who may read them."""
