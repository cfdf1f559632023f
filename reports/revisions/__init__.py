"""Making, storing and publishing a report's revisions.

`revisions` makes one from a text and its `inputs`, and `scheduling` queues its job. The job, in `computing`,
makes those of its `tables` that are not `stored` yet. `following` marks a report stale when data arrives, and
`pinning` alone decides which revision outsiders get. `previews` computes tables that no revision has,
and `repeats` finds those that a large table is stored without.
"""
