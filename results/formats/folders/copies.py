"""Which files with the same bytes and labels are copies, and which are runs of their own."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping

from results.formats.run_files import ran_apart

LONGEST_ADDITION = 6  # in pieces
_PIECE = re.compile(r"[^\W\d_]+|\d+|.", re.DOTALL)
_WORD = re.compile(r"[^\W\d_]+")
_COPY_WORDS = frozenset(("copy", "backup", "latest"))
_COUNT = re.compile(r"(?<![\d.])\d{1,2}(?!\.?\d)")
_DATE = re.compile(r"\d{4}")


def copies_among(files: Iterable[tuple[str, Hashable]]) -> dict[tuple[str, Hashable], str]:
    """Return each copy's original, of names with their contents. A copy has its name, with more added."""
    twins = defaultdict[Hashable, set[str]](set)
    for name, content in files:
        twins[content].add(name)
    single = (name for names in twins.values() if len(names) == 1 for name in names)
    design = {word for name in single for word in _WORD.findall(name)}
    originals: dict[tuple[str, Hashable], str] = {}
    for content, names in twins.items():
        # A name such as `latest.json` says that it is a copy, but not of what.
        said = {name for name in names if _COPY_WORDS.intersection(_WORD.findall(name.lower())) - design}
        plain = min(names - said, key=lambda name: (len(name), name), default=None)
        for name in sorted(names, key=lambda name: (name in said, len(name))) if len(names) > 1 else []:
            # A count, or a word that names other results too, is what a script adds.
            shorter = (
                rest
                for rest, added, is_last in _shortened(name)
                if rest in names
                and (name in said or rest not in said)
                and (is_last or " " in added or set(_WORD.findall(added)) - design)
            )
            if original := next(shorter, plain if name in said else None):
                originals[name, content] = originals.get((original, content), original)
    return originals


def is_renamed(twins: Mapping[str, str], others: Collection[str], stored: Iterable[str]) -> bool:
    """Return whether new files are stored ones under other names.

    `twins` gives the stored name of each that has a twin. The `others` have none.
    """
    if len(twins) <= len(others) or all(_is_next_run(*pair) for pair in twins.items()):
        return False
    # A file that differs from its namesake shows that all were run again.
    return set(map(posixpath.basename, others)).isdisjoint(map(posixpath.basename, stored))


def _is_next_run(name: str, stored: str) -> bool:
    (folder, own), (stored_folder, other) = posixpath.split(name), posixpath.split(stored)
    return ran_apart(name, stored) or (
        folder == stored_folder and not _DATE.search(own) and _COUNT.sub("0", own) == _COUNT.sub("0", other)
    )


def _shortened(name: str) -> Iterator[tuple[str, str, bool]]:
    """Yield the name without each stretch of pieces, that stretch, and whether it follows an ending."""
    starts = [*(found.start() for found in _PIECE.finditer(name)), len(name)]
    for index, start in enumerate(starts):
        for end in starts[index + 1 : index + 1 + LONGEST_ADDITION]:
            is_last = end == len(name) and posixpath.splitext(name[:start])[1][1:].isalpha()
            yield name[:start] + name[end:], name[start:end], is_last and not name[start].isdigit()
