"""Programs that some tests need, and that pip cannot install."""

import os
import shutil
from pathlib import Path

import pytest

# program: (Debian's package, Homebrew's)
PACKAGES = {
    "chromium": ("chromium", "chromium"),
    "curl": ("curl", "curl"),
    "docker-compose": ("docker-compose", "docker-compose"),
    "git": ("git", "git"),
    "initdb": ("postgresql", "postgresql"),
    "openssl": ("openssl", "openssl"),
    "pdftotext": ("poppler-utils", "poppler"),
    "pg_restore": ("postgresql", "postgresql"),
    "redis-server": ("redis-server", "redis"),
}


def find(name):
    # Debian keeps PostgreSQL's server programs off the PATH.
    versions = sorted(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda path: -float(path.parent.name))
    return shutil.which(name) or shutil.which(name, path=os.pathsep.join(map(str, versions)))


def how_to_get(name):
    debian, homebrew = PACKAGES[name]
    return f"{name} is not installed: `apt-get install {debian}` or `brew install {homebrew}`"


def in_ci():
    return os.environ.get("CI") == "true"


def require(name) -> str:
    """The program's path. Without the program the test is skipped, or in CI fails."""
    if not (path := find(name)):
        (pytest.fail if in_ci() else pytest.skip)(how_to_get(name))
    return path
