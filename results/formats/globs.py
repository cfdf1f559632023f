"""The files that a folder or a glob stands for. The client has this too, so it must run on Python 3.8.

pathlib's own globs differ between versions, and pass over linked and unreadable folders without a word.
"""

from __future__ import annotations

import re
from fnmatch import fnmatchcase
from pathlib import Path, PurePath
from typing import Iterator, Sequence

ANY_DEPTH = "**"
VERSION_CONTROL = {".git", ".hg", ".svn"}
COMPRESSED = re.compile(r"\.(?:gz|gzip|bz2|xz)$", re.IGNORECASE)
MAY_BE_ARCHIVE = re.compile(r"(?:\.(?:zip|tgz|tbz2?|txz|tar(?:\.\w+)?)|\*)$", re.IGNORECASE)
_WILDCARD = re.compile(r"[*?[]")
NONE_CHOSEN = "`include` and `exclude` leave no file to read"
_DANGLING = "a link that leads nowhere"


class GlobError(ValueError):
    pass


def matching_files(folder: Path, glob: str, skipped: dict[Path, str]) -> list[Path]:
    """Return at least one file, in order of name. `skipped` gains what is left out, with the reason."""
    path = PurePath(glob)
    is_odd = any(ANY_DEPTH in part != ANY_DEPTH for part in path.parts)
    if path.anchor or not path.parts or is_odd or "\0" in glob:
        raise GlobError(f"`{glob}` is not a pattern relative to the report, such as `runs/**/*.txt`")
    if not (found := sorted(set(_walk(folder, path.parts, skipped)))):
        raise GlobError(f"no file matches `{glob}`")
    return found


def files_under(folder: Path, skipped: dict[Path, str]) -> list[Path]:
    return sorted(_walk(folder, [ANY_DEPTH], skipped))


def indexes_in_list(globs: Sequence[str], uploads: Sequence[str]) -> tuple[list[int], list[str]]:
    """Return the index of each upload's glob, or the one after the last; and the globs with no upload.

    A name that is spelled out beats a wildcard, and that beats an archive which could have held the file.
    """
    spelled: dict[str, int] = {}
    patterns, archives = [], []
    for index, glob in enumerate(globs):
        path = PurePath(COMPRESSED.sub("", glob))  # an upload goes by its name once decompressed
        if _WILDCARD.search(glob):
            patterns.append((index, path.parts))
        else:
            spelled.setdefault(path.as_posix(), index)
        if MAY_BE_ARCHIVE.search(glob):
            archives.append((index, (*path.parent.parts, ANY_DEPTH)))
    indexes = []
    used: set[str] = set()
    for name in uploads:
        found = [spelled[name]] if name in spelled else []
        found += [index for index, parts in patterns + archives if _matches(parts, name.split("/"))]
        indexes.append(found[0] if found else len(globs))
        used.update(globs[index] for index in found)
    return indexes, [glob for glob in globs if glob not in used]


def is_chosen(name: str, include: Sequence[str], exclude: Sequence[str]) -> bool:
    """Return whether the read options `include` and `exclude` leave a file in."""
    is_included = not include or any(_covers(glob, name) for glob in include)
    return is_included and not any(_covers(glob, name) for glob in exclude)


def may_be_chosen(name: str, include: Sequence[str], exclude: Sequence[str]) -> bool:
    """Return whether a file is left in, or is an archive whose members may be."""
    return is_chosen(name, [] if MAY_BE_ARCHIVE.search(name) else include, exclude)


def _covers(glob: str, name: str) -> bool:
    """Return whether the glob matches the end of the name, or of one of its folders."""
    parts = [part for part in glob.split("/") if part not in ("", ".", "..")]
    below = [] if parts[-1:] == ["*"] else [ANY_DEPTH]
    for stars in ("*", f"*/{ANY_DEPTH}/*"):  # what `**` may stand for beside other characters
        spread = "/".join(part if part == ANY_DEPTH else part.replace(ANY_DEPTH, stars) for part in parts)
        pattern = [ANY_DEPTH, *spread.split("/"), *below]
        if any(_matches(pattern, each.split("/")) for each in {name, COMPRESSED.sub("", name)}):
            return True
    return False


def _matches(parts: Sequence[str], names: Sequence[str]) -> bool:
    reached = {0}  # how many of the names the parts so far can stand for
    for part in parts:
        if part == ANY_DEPTH:
            reached = set(range(min(reached, default=len(names) + 1), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], part)}
    return len(names) in reached


def _walk(path: Path, parts: Sequence[str], skipped: dict[Path, str]) -> Iterator[Path]:
    if path.is_symlink() and not path.exists():
        skipped[path] = _DANGLING
    elif not parts:
        if path.is_file():
            yield path
        elif path.exists() and not path.is_dir():
            skipped[path] = "a pipe or a device, not a file"
    elif not path.is_dir():
        return
    elif parts[0] == ANY_DEPTH:
        for folder in _folders(path, skipped):
            yield from _walk(folder, parts[1:] or ["*"], skipped)
    elif _WILDCARD.search(parts[0]):
        for child in path.iterdir():
            if fnmatchcase(child.name, parts[0]):
                yield from _walk(child, parts[1:], skipped)
    else:
        yield from _walk(path / parts[0], parts[1:], skipped)


def _folders(top: Path, skipped: dict[Path, str]) -> Iterator[Path]:
    """Yield `top` and every folder under it, also through links."""
    waiting = [(top, [top.resolve()])]
    while waiting:
        folder, way = waiting.pop()
        yield folder
        for child in folder.iterdir():
            if child.is_symlink() and not child.exists():
                skipped[child] = _DANGLING
            elif child.is_dir() and child.name not in VERSION_CONTROL:
                real = child.resolve()
                if any(real == each or real in each.parents for each in way):
                    skipped[child] = "a link back to a folder that holds it"
                else:
                    waiting.append((child, [*way, real]))
