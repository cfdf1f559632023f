"""Who outside the project can read a report: its visibility, secret links and grants.

`views` (the share dialog) and `api` call `sharing`, which logs each change and has `revisions.pinning` choose
the revision. `former_editors` and `former_sharing` end sharing when its author or report goes.
"""
