"""Mistakes in a block, tied to the key that holds them."""

from collections.abc import Iterable

from results.formats.problems import no_such
from results.formats.rows import name_key


class BlockError(Exception):
    """`path` leads through the block's YAML to the key at fault, which gives the line."""

    def __init__(self, message: str, *path: str | int) -> None:
        super().__init__(message)
        self.path = path


def spelled(kind: str, name: str, known: Iterable[str], *path: str | int) -> str:
    """The known name that `name` means, whatever its letter case."""
    known = list(known)
    if name in known:
        return name
    for candidate in known:
        if name_key(candidate) == name_key(name):
            return candidate
    raise BlockError(no_such(kind, name, known), *path)
