"""Tables to output. Pure: no Django, no database.

`table` lays out one computed table, as HTML, JSON, text or a chart's description. `prose` renders the
Markdown around the tables. `exports` puts both into one file.
"""
