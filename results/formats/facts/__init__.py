"""Facts: names with a text each, which say how results were made.

A tool's reader and the option `fact` give a file its own. `side_files` tells a folder's settings and system
listings, `settings_text` reads them, and `owners` finds the results that each describes. All pass `secrets`.
"""
