"""A whole project as one zip of open formats, and back. docs/project-archive.md describes the format.

`contents` names every table and column that is kept. `writing` dumps them. `importing` takes what `reading`
has checked, upgrades it (`earlier_versions`), matches its `people` to accounts, and inserts it all.
"""
