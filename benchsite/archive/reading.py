"""An archive's files and records, each checked as it is read."""

import hashlib
import json
import stat
import zlib
from io import BytesIO
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import polars as pl

from benchsite.archive.contents import FORMAT, INDEX, VERSION
from results.formats.limits import MIB, limits, size_in_words

TIGHTEST_PACKING = 100
STORED_CELLS_PER_CELL = 4  # a stored table has columns of its own, beside those of the file


class ArchiveError(Exception):
    """Why nothing was imported."""


class DamagedError(ArchiveError):
    def __init__(self, what: str) -> None:
        super().__init__(f"The archive is damaged: {what}")


class Archive:
    def __init__(self, zipped: ZipFile) -> None:
        self._zipped = zipped
        _check_entries(zipped)
        index = _parsed(self._unchecked(INDEX), INDEX) if INDEX in zipped.namelist() else {}
        if index.get("format") != FORMAT:
            raise ArchiveError("This is not an archive of a project; `benchsite export-project` makes those.")
        self.version = index.get("version")
        if self.version not in range(1, VERSION + 1):
            raise ArchiveError(
                f"The archive has format version {self.version}, and this benchsite reads up to {VERSION}."
            )
        if not isinstance(index.get("sha256"), dict):
            raise DamagedError(f"{INDEX} lists no files")
        self._checksums: dict[str, str] = index["sha256"]

    def has(self, path: str) -> bool:
        return path in self._checksums

    def file(self, path: str) -> bytes:
        data = self._unchecked(path)
        if hashlib.sha256(data).hexdigest() != self._checksums.get(path):
            raise DamagedError(f"{path} does not match its checksum")
        return data

    def records(self, path: str) -> list[tuple[str, dict[str, Any]]]:
        """Return a file's records, each with its `file:line`."""
        lines = enumerate(self.file(path).splitlines(), 1)
        return [(f"{path}:{number}", _parsed(line, f"{path}:{number}")) for number, line in lines]

    def _unchecked(self, path: str) -> bytes:
        try:
            with self._zipped.open(
                path
            ) as stream:  # in pieces: it may hold more than the size that it states
                return b"".join(iter(lambda: stream.read(MIB), b""))
        except KeyError:
            raise DamagedError(f"{path} is missing") from None
        except (BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
            raise DamagedError(f"{path}: {error}") from None


def check_parquet(data: bytes) -> None:
    """Refuse too large a table by its footer alone: a few bytes can stand for billions of rows."""
    scan = pl.scan_parquet(BytesIO(data))
    rows, columns = scan.select(pl.len()).collect().item(), len(scan.collect_schema())
    most = max(limits().file_cells, limits().table_cells) * STORED_CELLS_PER_CELL
    if rows * columns > most:
        raise ArchiveError(
            f"A table in the archive has {rows * columns:,} cells, over the limit of {most:,}."
        )


def _check_entries(zipped: ZipFile) -> None:
    entries, most = zipped.infolist(), limits()
    for entry in entries:
        name = entry.filename.replace("\\", "/")
        if name.startswith("/") or ".." in name.split("/") or stat.S_ISLNK(entry.external_attr >> 16):
            raise DamagedError(f"{entry.filename} is not a plain file inside it")
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # zipfile inflates others without bound
            raise DamagedError(f"{entry.filename} is compressed with a method other than deflate")
        if entry.file_size > most.file_bytes:
            raise ArchiveError(
                f"{entry.filename} is over the limit of {size_in_words(most.file_bytes)}, uncompressed; "
                "BENCHSITE_MAX_FILE_MB sets it."
            )
    # A project may be of any size, so only one that is both large and tightly packed is refused.
    packed = zipped.start_dir
    if sum(entry.file_size for entry in entries) > max(most.archive_bytes, packed * TIGHTEST_PACKING):
        raise ArchiveError(
            f"The archive unpacks to over {TIGHTEST_PACKING} times its size, and over the limit of "
            f"{size_in_words(most.archive_bytes)}; BENCHSITE_MAX_ARCHIVE_MB sets it."
        )


def _parsed(text: bytes, location: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
        json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError) as error:
        raise DamagedError(f"{location}: {error}") from None
    if not isinstance(value, dict):
        raise DamagedError(f"{location}: an object is expected")
    return value
