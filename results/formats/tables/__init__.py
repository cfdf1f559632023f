"""Reads tables that people type or export.

`table.read_table` passes the text through `split` (cells), `structure` (sheets) and `columns` (rows).
`logs` makes the sheets of text that is no plain table.
"""
