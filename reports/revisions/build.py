"""Hashing the code, so that nothing kept from an earlier build is taken for this one's work."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

import reports
import results
from benchsite.locations import bundled

LIBRARIES = ("changeforest", "markdown-it-py", "numpy", "polars", "scipy")


@cache
def build_digest() -> str:
    digest = hashlib.sha256(ascii([version(name) for name in LIBRARIES]).encode())
    for package in (reports, results):
        for path in sorted(Path(package.__path__[0]).rglob("*.py")):
            digest.update(path.read_bytes())
    for path in sorted(Path(bundled("templates")).rglob("*.html")):
        digest.update(path.read_bytes())
    return digest.hexdigest()
