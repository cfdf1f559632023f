"""One computed table, as a reader sees it.

`view` applies the reader's baseline, filter and sort, and `grid` puts the cells in panels, rows and columns.
`html_table`, `sheets`, `text` and `charts` write that, with `numbers`, `colors` and `caption`. `cells_json`
writes the cells with no layout.
"""
