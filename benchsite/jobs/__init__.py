"""Background work. The job row is the truth; Redis, where there is one, only wakes a worker.

`queue` adds a row in the caller's transaction. Celery `workers`, or the `embedded` runner, pick it up
in `turns`. `claims` runs its handler under one of the `leases`, and stores the result only while that holds.
Jobs that wait on another server run in the threads of `senders`.
"""
