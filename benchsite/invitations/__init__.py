"""Invitations to the site, to a project, or to one report.

`views` and `api` find the target (`targets`), and `inviting` makes the invitation. Its link is shown once, or
mailed by `tasks`. `benchsite.signin` serves that link, and calls `accepting`.
"""
