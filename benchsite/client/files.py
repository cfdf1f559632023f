"""Local files, the names that they go by, and the form that carries them."""

from __future__ import annotations

import hashlib
import os
import sys
from pathlib import Path
from typing import Iterable, Iterator, Sequence
from urllib.parse import quote

from benchsite.client import console
from benchsite.client.errors import ClientError
from results.formats.globs import NONE_CHOSEN, files_under, may_be_chosen

Options = Sequence[Sequence[str]]  # each a name and a text
LONGEST_ENCODED_NAME = 900  # Django passes over a part whose headers exceed 1,024 bytes, without a word


def local_files(paths: Sequence[str], options: Options = ()) -> Iterator[tuple[str, bytes]]:
    for name, file in local_paths(paths, options):
        yield name, content_of(file)


def local_paths(paths: Sequence[str], options: Options = ()) -> list[tuple[str, Path | None]]:
    """Return each file under the name that its path gives it, less any way up or from the root.

    Standard input has no path. What `include` and `exclude` leave out is not listed.
    """
    found: list[tuple[str, Path | None]] = []
    for given in paths:
        path = Path(given)
        skipped: dict[Path, str] = {}
        files = [] if given == "-" else files_under(path, skipped) if path.is_dir() else [path]
        say_skipped(skipped)
        named = [
            ("/".join(part for part in each.parts if part not in ("..", each.anchor)), each) for each in files
        ]
        found += [("", None)] if given == "-" else named
    wanted = [(name, file) for name, file in found if not name or is_wanted(name, options)]
    if found and not wanted:
        raise ClientError(NONE_CHOSEN)
    return wanted


def content_of(file: Path | None) -> bytes:
    return file.read_bytes() if file else sys.stdin.buffer.read()


def sha256_of(file: Path) -> str:
    found = hashlib.sha256()
    with file.open("rb") as stream:
        while piece := stream.read(2**20):
            found.update(piece)
    return found.hexdigest()


def is_wanted(name: str, options: Options) -> bool:
    """Return whether the options `include` and `exclude` leave a use for the file."""
    globs = [(option, text) for option, text in options if text]
    include, exclude = ([text for option, text in globs if option == each] for each in ("include", "exclude"))
    return may_be_chosen(name, include, exclude)


def say_skipped(skipped: dict[Path, str]) -> None:
    console.warn([{"file": str(path), "message": why} for path, why in sorted(skipped.items())], "skipped")


def multipart(files: Iterable[tuple[str, bytes]]) -> tuple[bytes, dict[str, str]]:
    """Return the body and headers of a form that holds the files."""
    boundary = os.urandom(16).hex()
    pieces = []
    for name, data in files:
        encoded = quote(name.replace("&", "&amp;"), errors="replace")  # the server undoes browsers' entities
        if len(encoded) > LONGEST_ENCODED_NAME:
            raise ClientError(f"{name}: the name is too long")
        disposition = f"Content-Disposition: form-data; name=\"file\"; filename*=UTF-8''{encoded}"
        pieces += [f"--{boundary}\r\n{disposition}\r\n\r\n".encode(), data, b"\r\n"]
    pieces.append(f"--{boundary}--\r\n".encode())
    return b"".join(pieces), {"Content-Type": f"multipart/form-data; boundary={boundary}"}
