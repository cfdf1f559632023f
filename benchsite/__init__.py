"""The project: settings, the command line, accounts, jobs, and the features that need reports.

`web`, `accounts`, `jobs` and `operation` are below `results` and `reports`. `invitations`, `signin`,
`archive` and `cli` are above them. A request passes `wsgi`, the middleware in `settings`, and `urls`.
"""

import os

_TUNING = {
    # Before polars is imported. Its allocator would raise a job's peak: it would hold freed pages a second
    # longer, and give none of them to another thread or to a large column.
    "_RJEM_MALLOC_CONF": "muzzy_decay_ms:0,narenas:1,oversize_threshold:0",
    "MALLOC_ARENA_MAX": "1",  # the same for numpy's arrays, in the processes that this one spawns
    "OPENBLAS_NUM_THREADS": "1",  # nothing uses them, and they spin as numpy is imported
}
ADDED_VARIABLES = {name: value for name, value in _TUNING.items() if name not in os.environ}
os.environ.update(ADDED_VARIABLES)
