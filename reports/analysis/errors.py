"""Mistakes in a block, tied to the key that holds them."""

from collections.abc import Iterable
from difflib import get_close_matches

from results.formats.problems import no_such
from results.formats.rows import name_key

MOST_VALUES_SEARCHED = 2000
ALIKE = 0.8  # difflib's measure, above which one name is taken for a slip of another


class BlockError(Exception):
    """A mistake in a block. `path` leads through its YAML to the key at fault, which gives the line."""

    def __init__(self, message: str, *path: str | int) -> None:
        super().__init__(message)
        self.path = path


class NotRepeatsError(BlockError):
    """Rows of one cell that may not be averaged. Placing `apart` cures it, and so does pooling `pooled`."""

    def __init__(self, message: str, apart: str, pooled: list[str], *path: str | int) -> None:
        super().__init__(message, *path)
        self.apart, self.pooled = apart, pooled


def spelled(kind: str, name: str, known: Iterable[str], *path: str | int) -> str:
    """Return the known name that `name` means, whatever its letter case."""
    known = list(known)
    if name in known:
        return name
    for candidate in known:
        if name_key(candidate) == name_key(name):
            return candidate
    raise BlockError(no_such(kind, name, known), *path)


def likely_typos(kind: str, written: Iterable[str | None], known: Iterable[str | None]) -> list[str]:
    """Return a message for each written name that only just misses a known one."""
    names = dict.fromkeys(filter(None, written))
    present = dict.fromkeys(filter(None, known)) if names else {}
    unnamed = [name for name in present if name not in names][:MOST_VALUES_SEARCHED]
    folded = [name.lower() for name in unnamed]
    return [
        no_such(kind, name, unnamed)
        for name in names
        if name not in present and get_close_matches(name.lower(), folded, n=1, cutoff=ALIKE)
    ]
