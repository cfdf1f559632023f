import os

# Before polars is imported. Its allocator would hold freed pages a second longer, and raise a job's peak.
os.environ.setdefault("_RJEM_MALLOC_CONF", "muzzy_decay_ms:0")
