"""Local files, the names that they go by, and the form that carries them."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import Iterable, Iterator, Sequence
from urllib.parse import quote

from benchsite.client.errors import ClientError

LONGEST_ENCODED_NAME = 900  # Django passes over a part whose headers exceed 1,024 bytes, without a word
VERSION_CONTROL = {".git", ".hg", ".svn"}


def local_files(paths: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    """Each file under the name that its path gives it, less any way up or from the root."""
    for given in paths:
        if given == "-":
            yield "", sys.stdin.buffer.read()
            continue
        path = Path(given)
        for file in _files_under(path) if path.is_dir() else [path]:
            yield "/".join(part for part in file.parts if part not in ("..", file.anchor)), file.read_bytes()


def _files_under(folder: Path) -> list[Path]:
    return sorted(
        file
        for file in folder.rglob("*")
        if VERSION_CONTROL.isdisjoint(file.relative_to(folder).parts) and file.is_file()
    )


def multipart(files: Iterable[tuple[str, bytes]]) -> tuple[bytes, dict[str, str]]:
    """A request's body and headers."""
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
