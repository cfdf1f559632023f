"""Reads many files at once.

`bundle` unpacks them, and `attempts` reads each by itself, unless `non_results` says what else it is. What
takes the whole folder comes after: `kinds` makes like files agree and keeps unlike ones apart, `sets` tells
a side file from a damaged run, and `copies` a copy from a run that has the same bytes.
"""
