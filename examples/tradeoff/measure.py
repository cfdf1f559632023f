"""Compresses a megabyte of Python's own source with each codec and level, and prints the log."""

import bz2
import lzma
import time
import zlib
from collections.abc import Callable
from pathlib import Path

CODECS: dict[str, Callable[[bytes, int], bytes]] = {
    "zlib": zlib.compress,
    "bz2": bz2.compress,
    "lzma": lambda data, level: lzma.compress(data, preset=level),
}
text = b"".join(path.read_bytes() for path in sorted(Path(bz2.__file__).parent.glob("*.py")))[:1_000_000]

for run in range(1, 6):
    print(f"Starting round {run}")
    for codec, compress in CODECS.items():
        for level in range(1, 10):
            start = time.process_time()
            size = len(compress(text, level))
            speed = len(text) / 1e6 / (time.process_time() - start)
            print(f"[{run}] {codec} -{level}: {len(text) / size:.3f} times smaller at {speed:.2f} MB/s")
