"""Renaming, deleting and restoring projects, datasets, uploads and reports.

`views` and `api` authorise, and call `lifecycle`. A deleted thing is only hidden, and a former name still
leads to its thing (`reports.former_names`). Only `erasing` removes anything.
"""
