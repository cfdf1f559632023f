"""Reads tables that people type or export.

`table.read_table` passes the text through `split` (cells), `structure` (sheets) and `columns` (rows).
"""
