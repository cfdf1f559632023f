"""The Markdown of reports and comments.

`prose` renders it, with the numbers that `references` takes from tables. `attached` and `paragraphs` are
passes over its tokens. `masking` hides the passwords in attached files.
"""
