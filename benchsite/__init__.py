"""The project: settings, the command line, accounts, jobs, and the features that need reports.

`web`, `accounts`, `jobs` and `operation` are below `results` and `reports`. `invitations`, `signin`,
`archive` and `cli` are above them. A request passes `wsgi`, the middleware in `settings`, and `urls`.
"""

import os

# Before polars is imported. Its allocator would raise a job's peak: it would hold freed pages a second
# longer, and give none of them to another thread or to a large column.
os.environ.setdefault("_RJEM_MALLOC_CONF", "muzzy_decay_ms:0,narenas:1,oversize_threshold:0")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # nothing uses them, and they spin as numpy is imported
