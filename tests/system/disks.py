"""A small filesystem in memory that a test may fill. Mounting it takes root."""

import errno
import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.programs import in_ci
from tests.running import run


@contextmanager
def small_disk(megabytes):
    if os.geteuid() != 0 and not in_ci():
        pytest.skip("only root can mount a small filesystem")
    as_root = [] if os.geteuid() == 0 else ["sudo", "--non-interactive"]
    # Not under pytest's tmp_path, which PostgreSQL's user cannot enter.
    with tempfile.TemporaryDirectory(prefix="benchsite-disk-") as folder:
        options = f"size={megabytes}m,mode=755,uid={os.geteuid()}"
        run(*as_root, "mount", "-t", "tmpfs", "-o", options, "benchsite-test", folder)
        try:
            yield Path(folder)
        finally:
            run(*as_root, "umount", "--lazy", folder)


@contextmanager
def filled(disk):
    assert disk.is_mount()
    ballast = disk / "ballast"
    try:
        with ballast.open("wb", buffering=0) as file, pytest.raises(OSError, match=f"Errno {errno.ENOSPC}"):  # noqa: PT012
            while True:
                file.write(bytes(2**20))
        yield
    finally:
        ballast.unlink()
