"""An archive's files and records, each checked as it is read."""

import hashlib
import json
import zlib
from typing import Any
from zipfile import BadZipFile, ZipFile

from benchsite.archive.contents import FORMAT, INDEX, VERSION


class ArchiveError(Exception):
    """Why nothing was imported."""


class DamagedError(ArchiveError):
    def __init__(self, what: str) -> None:
        super().__init__(f"The archive is damaged: {what}")


class Archive:
    def __init__(self, zipped: ZipFile) -> None:
        self._zipped = zipped
        index = _parsed(self._unchecked(INDEX), INDEX) if INDEX in zipped.namelist() else {}
        if index.get("format") != FORMAT:
            raise ArchiveError("This is not an archive of a project; `benchsite export-project` makes those.")
        if index.get("version") != VERSION:
            raise ArchiveError(
                f"The archive has format version {index.get('version')}, and this benchsite reads {VERSION}."
            )
        if not isinstance(index.get("sha256"), dict):
            raise DamagedError(f"{INDEX} lists no files")
        self._checksums: dict[str, str] = index["sha256"]

    def file(self, path: str) -> bytes:
        data = self._unchecked(path)
        if hashlib.sha256(data).hexdigest() != self._checksums.get(path):
            raise DamagedError(f"{path} does not match its checksum")
        return data

    def records(self, path: str) -> list[tuple[str, dict[str, Any]]]:
        """Each with its place, as `file:line`."""
        lines = enumerate(self.file(path).splitlines(), 1)
        return [(f"{path}:{number}", _parsed(line, f"{path}:{number}")) for number, line in lines]

    def _unchecked(self, path: str) -> bytes:
        try:
            return self._zipped.read(path)
        except KeyError:
            raise DamagedError(f"{path} is missing") from None
        except (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
            raise DamagedError(f"{path}: {error}") from None


def _parsed(text: bytes, place: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
        json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError) as error:
        raise DamagedError(f"{place}: {error}") from None
    if not isinstance(value, dict):
        raise DamagedError(f"{place}: an object is expected")
    return value
