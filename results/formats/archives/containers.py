"""Compressed files and archives, told by their content and opened in memory."""

import bz2
import gzip
import lzma
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from io import BufferedIOBase, BytesIO
from typing import IO, Self, cast

from results.formats.limits import KIB, MIB, limits
from results.formats.problems import InputError, Problem, TooLargeError

Stream = IO[bytes] | BufferedIOBase

LONGEST_TAR_HEADER = 64 * KIB
ENTRIES_PER_FILE = 10  # folders are not files, but there must be an end to them too
_TAR_HEADER_TYPES = (b"x", b"X", b"g", b"L", b"K")
_BZIP2 = re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)")
_ZIP_ENCRYPTED, _ZIP_UTF8_NAME = 0x1, 0x800
# What the standard library raises on damaged input.
_DAMAGE = (
    EOFError,
    IndexError,
    NotImplementedError,
    OSError,
    OverflowError,
    RecursionError,
    ValueError,
    lzma.LZMAError,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
)


class UnopenedError(InputError):
    """An archive or a compressed file is damaged, or of a kind that is not opened."""


@dataclass(frozen=True)
class Member:
    path: str
    open: Callable[[], Stream] | None = None  # None for a folder, a link or a device
    is_folder: bool = False
    size: int = 0  # as the archive states it


@contextmanager
def reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        message = f"cannot be unpacked: it is corrupt or cut short ({str(error) or 'no end'})"
        raise UnopenedError(Problem(message, file=name or None)) from error


def decompressing(data: bytes) -> Stream | None:
    """Return a stream of what the data inflates to, or None if it is not compressed."""
    if data.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=BytesIO(data))
    if _BZIP2.match(data):
        return bz2.BZ2File(BytesIO(data))
    if data.startswith(b"\xfd7zXZ\0"):
        return lzma.LZMAFile(BytesIO(data))
    return None


def is_tar(data: bytes) -> bool:
    if data[257:265].startswith((b"ustar\0", b"ustar  \0")):
        return True
    with suppress(tarfile.HeaderError):  # the oldest kind has a checksum, but no magic
        tarfile.TarInfo.frombuf(data[: tarfile.BLOCKSIZE], "utf-8", "replace")
        return b"\0" in data[:100]
    return False


def is_archive(data: bytes, name: str) -> bool:
    if data.startswith((b"PK\3\4", b"PK\5\6")):
        return not _is_office_document(data, name)
    return is_tar(data)


def too_many_files() -> TooLargeError:
    return TooLargeError(f"there are more files than the limit of {limits().files:,}")


def opened_zip(data: bytes) -> zipfile.ZipFile:
    # zipfile makes an object of every entry in the directory before it says how many there are.
    if data.count(b"PK\1\2") > limits().files * ENTRIES_PER_FILE:
        raise too_many_files()
    return zipfile.ZipFile(BytesIO(data))


def _is_office_document(data: bytes, name: str) -> bool:
    try:
        with opened_zip(data) as archive:
            paths = set(archive.namelist())
    except _DAMAGE:
        return name.lower().endswith((".xlsx", ".xlsm"))
    return bool(paths & {"[Content_Types].xml", "xl/workbook.xml"}) or {"mimetype", "content.xml"} <= paths


def zip_members(data: bytes, name: str) -> Iterator[Member]:
    with opened_zip(data) as archive:
        for entry in archive.infolist():
            path = _zip_path(entry)
            kind = stat.S_IFMT(entry.external_attr >> 16)
            if path.endswith(("/", "\\")) or kind == stat.S_IFDIR:
                yield Member(path, is_folder=True)
            elif kind in (stat.S_IFLNK, stat.S_IFBLK, stat.S_IFCHR, stat.S_IFSOCK):
                yield Member(path)
            else:
                yield Member(path, partial(_open_zip_entry, archive, entry, name), size=entry.file_size)


def _zip_path(entry: zipfile.ZipInfo) -> str:
    if not entry.flag_bits & _ZIP_UTF8_NAME:
        with suppress(UnicodeError):  # many archivers write UTF-8 without saying so
            return entry.filename.encode("cp437").decode()
    return entry.filename


def _open_zip_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str) -> Stream:
    if entry.flag_bits & _ZIP_ENCRYPTED:
        raise UnopenedError(
            Problem("the archive is encrypted; pack it without a password", file=name or None)
        )
    # zipfile inflates its other methods without bound, whatever size is asked of it.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        message = "the archive is compressed with a method other than deflate; use plain zip, or tar"
        raise UnopenedError(Problem(message, file=name or None))
    return archive.open(entry)


class _BoundedTarInfo(tarfile.TarInfo):
    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> Self:
        entry = super().frombuf(buf, encoding, errors)
        # Some Python versions take quadratic time over an extended header.
        if entry.size < 0 or (entry.type in _TAR_HEADER_TYPES and entry.size > LONGEST_TAR_HEADER):
            raise tarfile.ReadError("a header has an impossible size")
        return entry


class _TarStream:
    """Keeps the last block that was read, and raises `too_large` instead of going beyond `most` bytes."""

    def __init__(self, stream: Stream, most: int, too_large: InputError) -> None:
        self._stream, self._most, self._too_large = stream, most, too_large
        self.tell = stream.tell
        self.last_read = b""

    def read(self, size: int) -> bytes:
        self.last_read = self._stream.read(size)
        if self.tell() > self._most:
            raise self._too_large
        return self.last_read

    def seek(self, position: int) -> int:
        if position > self._most:
            raise self._too_large
        return self._stream.seek(position)


def tar_members(stream: Stream, most: int, too_large: InputError) -> Iterator[Member]:
    """Yield the members. Each is inflated as it is read, and must be read before the next."""
    tar = _TarStream(stream, most, too_large)
    with tarfile.TarFile(
        fileobj=cast("IO[bytes]", tar), tarinfo=_BoundedTarInfo, encoding="utf-8", errors="replace"
    ) as archive:
        for entry in archive:
            if entry.isreg():
                yield Member(entry.name, partial(archive.fileobject, archive, entry), size=entry.size)
            else:
                yield Member(entry.name, is_folder=entry.isdir())
        # tarfile takes a damaged or missing header for the end, which would drop files silently.
        is_whole = (
            tar.last_read == bytes(tarfile.BLOCKSIZE) and tar.tell() == archive.offset + tarfile.BLOCKSIZE
        )
        while is_whole and (rest := tar.read(MIB)):
            is_whole = rest.count(0) == len(rest)
        if not is_whole:
            raise tarfile.ReadError("it does not end where its last file does")
