"""Parquet files. Another process decodes them: on some damaged ones, polars ends the one that it runs in."""

import os
import subprocess
import sys

from results.formats.memory_budget import reserve
from results.formats.problems import InputError
from results.formats.sheet import check_text
from results.formats.tables.split import parquet_frame

MAGIC = b"PAR1"
LONGEST_DECODING = 60  # seconds
DAMAGED = "the Parquet file is damaged"


def is_parquet(data: bytes) -> bool:
    """Return whether the magic bytes are followed by a page or a footer, as in no header `PAR1,PAR2`."""
    return data.startswith(MAGIC + b"\x15")


def parquet_as_csv(data: bytes) -> str:
    if not data.endswith(MAGIC):
        raise InputError("the Parquet file is cut short: its footer is missing")
    text = _decoded(data)
    check_text(len(text))
    reserve(len(text))
    return text


def _decoded(data: bytes) -> str:
    command = [sys.executable, "-P", "-m", parquet_frame.__name__]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "POLARS_MAX_THREADS": "1"}
    try:
        done = subprocess.run(
            command, input=data, env=environment, capture_output=True, timeout=LONGEST_DECODING, check=False
        )
    except subprocess.TimeoutExpired:
        raise InputError(f"the Parquet file could not be decoded in {LONGEST_DECODING} s") from None
    for kind, status in parquet_frame.STATUSES.items():
        if done.returncode == status:
            raise kind(done.stdout.decode())
    if done.returncode:
        raise InputError(DAMAGED)
    return done.stdout.decode()
