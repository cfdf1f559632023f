"""A report's revisions, and what changed between two. For members.

`history` lists the revisions and makes a `Diff` from `text_changes` and `cell_changes`. `views` and `api`
show it, and restore an earlier text through `reports.publishing`.
"""
