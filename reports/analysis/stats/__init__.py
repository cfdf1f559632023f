"""Telling change from noise. docs/statistics.md has the methods and their measured errors.

`statistics` gives values their intervals and ratios their verdicts, and `differences` turns judged ratios
into differences. `changes` marks change points.
"""
