"""What a process would otherwise keep from a large job, and add to the next one's peak."""

import ctypes
import sys

from django.db import connection


def give_memory_back() -> None:
    connection.close()  # its buffers stay as large as the largest value that it has carried
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
