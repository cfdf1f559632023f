"""Files that belong to a report, such as plots and settings.

`views` takes a file, and `attachments` stores it and makes a revision. A revision keeps the versions that its
text mentions. Outsiders get only those, with passwords masked.
"""
