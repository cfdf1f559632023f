"""Making, storing and publishing a report's revisions.

`revisions` makes one from a text and its `inputs`, and `scheduling` queues its job. The job skips the blocks
that `reuse` finds unchanged, and saves the rest through `stored`. `following` marks a report stale when data
arrives, and `pinning` alone decides which revision outsiders get.
"""
