"""Importing this keeps the working folder off `sys.path`, here and in every child process.

People run benchsite among downloaded files, where a `redis.py` must not be executed. Celery, gunicorn and
`python -m` each put that folder first, and Celery does so again for each module that it loads by name.
"""

import os
import sys
from typing import SupportsIndex


def _is_working_folder(entry: str) -> bool:
    return os.path.realpath(entry) == os.path.realpath("")


class _ImportPath(list[str]):
    def insert(self, index: SupportsIndex, entry: str) -> None:
        if not _is_working_folder(entry):
            super().insert(index, entry)


sys.path = _ImportPath(sys.path)
# In a checkout, it is where benchsite itself comes from.
if _is_working_folder(sys.path[0]) and not _is_working_folder(f"{__file__}/../.."):
    del sys.path[0]
os.environ["PYTHONSAFEPATH"] = "1"  # multiprocessing starts its children with `python -c`
