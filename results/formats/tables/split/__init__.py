"""Splits text or a workbook into records of cells.

`dialects` picks the splitter that `fitness` rates best.
"""
