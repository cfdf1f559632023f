"""Turns uploaded files and archives into plain named files, within limits."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass
from io import BytesIO

from results.formats.bundle_containers import (
    Stream,
    decompressing,
    is_archive,
    is_tar,
    members,
    reporting_damage,
)
from results.formats.problems import InputError, Problem, TooLargeError

MIB = 1024 * 1024
TAR_BYTES_PER_FILE = 4096  # headers and padding, which do not count as a file's size
ENTRIES_PER_FILE = 10  # folders are not files, but there must be an end to them too

_COMPRESSED_SUFFIX = re.compile(r"\.(?:gz|gzip|bz2|xz)$", re.IGNORECASE)
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f]")
_CLUTTER = {
    *("__macosx", ".ds_store", "thumbs.db", "desktop.ini", "__pycache__", ".ipynb_checkpoints"),
    *(".git", ".gitignore", ".gitattributes", ".gitkeep", ".hg", ".svn", ".idea", ".vscode"),
}
_CLUTTER_PREFIXES = ("._", "~$", ".~lock.")


@dataclass(frozen=True)
class Limits:
    file_bytes: int = 256 * MIB  # one file, after decompression
    total_bytes: int = 1024 * MIB  # all files of one call
    files: int = 10_000


class Unpacker:
    def __init__(self, limits: Limits, *, several: bool) -> None:
        self.files: dict[str, bytes] = {}
        self.skipped: list[Problem] = []
        self.several = several  # several files, or an archive
        self._limits = limits
        self._bytes_left = limits.total_bytes
        self._file_count = 0
        self._entry_count = 0

    def add(self, name: str, data: bytes) -> None:
        if self.several and self._skip_clutter(name):
            self._count_file()
            return
        with reporting_damage(name):
            plain_name, data = self._inflated(name, data, self._tar_allowance())
            if is_archive(data, plain_name):
                self.several = True
                self._add_archive(name, data)
            else:
                self._count_file()
                self._keep(plain_name, data)

    def _add_archive(self, archive_name: str, data: bytes) -> None:
        for member in members(data, archive_name):
            path = _relative_path(member.path, archive_name)
            self._entry_count += 1
            if self._entry_count > self._limits.files * ENTRIES_PER_FILE:
                raise self._too_many_files()
            if member.is_folder:
                continue
            self._count_file()
            name = posixpath.join(posixpath.dirname(archive_name), path)
            if member.open is None:
                self._skip(name, "a link or a device, not a file")
            elif not self._skip_clutter(name):
                self._add_member(name, member.open)

    def _add_member(self, name: str, open_member: Callable[[], Stream]) -> None:
        packed = self._read(name, open_member(), self._limits.file_bytes)
        with reporting_damage(name):
            plain_name, data = self._inflated(name, packed, None)
        if is_archive(data, plain_name):
            self._spend(name, len(data))
            self._skip(name, "an archive inside an archive is not unpacked; upload it by itself")
        else:
            self._keep(plain_name, data)

    def _inflated(self, name: str, data: bytes, tar_allowance: int | None) -> tuple[str, bytes]:
        """The name and bytes without compression. With no allowance, only the start of a tar is read."""
        stream = decompressing(data)
        if stream is None:
            return name, data
        start = stream.read(512)
        stream.seek(0)
        if not is_tar(start):
            return _COMPRESSED_SUFFIX.sub("", name), self._read(name, stream, self._limits.file_bytes)
        if tar_allowance is None:
            return name, start
        tar = _at_most(stream, tar_allowance)
        if len(tar) > tar_allowance:
            raise self._too_large_in_all(name)
        return name, tar

    def _tar_allowance(self) -> int:
        return self._bytes_left + (self._limits.files + 4) * TAR_BYTES_PER_FILE

    def _read(self, name: str, stream: Stream, most: int) -> bytes:
        with stream:
            data = _at_most(stream, min(most, self._bytes_left))
        self._check_size(name, len(data))
        return data

    def _keep(self, name: str, data: bytes) -> None:
        self._spend(name, len(data))
        if self.files.setdefault(name, data) != data:
            message = "two different files have this name" if name else "several files need a name each"
            raise InputError(Problem(message, file=name or None))

    def _spend(self, name: str, size: int) -> None:
        self._check_size(name, size)
        self._bytes_left -= size

    def _check_size(self, name: str, size: int) -> None:
        if size > self._limits.file_bytes:
            message = f"the file is over the limit of {_size(self._limits.file_bytes)}, uncompressed"
            raise TooLargeError(Problem(message, file=name or None))
        if size > self._bytes_left:
            raise self._too_large_in_all(name)

    def _too_large_in_all(self, name: str) -> TooLargeError:
        message = f"the files are over the limit of {_size(self._limits.total_bytes)} in all, uncompressed"
        return TooLargeError(Problem(message, file=name or None))

    def _count_file(self) -> None:
        self._file_count += 1
        if self._file_count > self._limits.files:
            raise self._too_many_files()

    def _too_many_files(self) -> TooLargeError:
        return TooLargeError(f"there are more files than the limit of {self._limits.files:,}")

    def _skip_clutter(self, name: str) -> bool:
        parts = name.lower().split("/")
        clutter = not _CLUTTER.isdisjoint(parts) or parts[-1].startswith(_CLUTTER_PREFIXES)
        if clutter:
            self._skip(name, "kept by an operating system, an editor or version control")
        return clutter

    def _skip(self, name: str, reason: str) -> None:
        self.skipped.append(Problem(reason, file=name))


def _at_most(stream: Stream, most: int) -> bytes:
    """The stream's bytes, stopping one past `most`."""
    found = BytesIO()
    while chunk := stream.read(min(MIB, most + 1 - found.tell())):
        found.write(chunk)
    return found.getvalue()


def _relative_path(path: str, archive_name: str) -> str:
    path = _CONTROL_CHARACTER.sub("\ufffd", path.replace("\\", "/"))
    if _ABSOLUTE.match(path) or ".." in path.split("/"):
        message = f"the archive holds `{path}`, which is not a relative path inside it"
        raise InputError(Problem(message, file=archive_name or None))
    return posixpath.normpath(path)


def _size(count: int) -> str:
    return f"{count // MIB:,} MiB" if count >= MIB and count % MIB == 0 else f"{count:,} bytes"
