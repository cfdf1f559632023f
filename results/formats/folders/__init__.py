"""Reads many files at once: `bundle` unpacks and reads each, and `non_results` tells which to skip."""
