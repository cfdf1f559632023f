"""Rows to tables. Pure: no Django, no database.

`language` parses a report's text, and `compute` takes its blocks in turn. For each, `pipeline` passes a
`Data` through `repeats`, the `stages` and `stats`, to a `Table`. `rebase` gives a table another baseline,
`overview` writes a dataset's default report, and `local` computes one from files on disk.
"""
