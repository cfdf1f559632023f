"""Lists of reports: the home and project pages, search and feeds.

`indexing` keeps the text of each revision that someone sees. `search` matches it among `readable_reports`,
narrowed by the index in `trigrams`. `views`, `api` and `feeds` show what it finds.
"""
