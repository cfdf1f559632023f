"""Turns uploaded files and archives into plain named files, within limits."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO

from results.formats.archives.containers import (
    ENTRIES_PER_FILE,
    Member,
    Stream,
    UnopenedError,
    decompressing,
    is_archive,
    is_tar,
    reporting_damage,
    tar_members,
    too_many_files,
    zip_members,
)
from results.formats.globs import COMPRESSED, MAY_BE_ARCHIVE, is_chosen, may_be_chosen
from results.formats.limits import MIB, limits, size_in_words
from results.formats.memory_budget import reserve
from results.formats.problems import InputError, Problem, TooLargeError

TAR_BYTES_PER_FILE = 4096  # headers and padding, which do not count as a file's size
MOST_BYTES_ON_TRUST = 64 * MIB  # of a compressed file; more is measured before it is held
INNER_ARCHIVE = "an archive inside an archive is not unpacked; upload it by itself"

_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f]")
_CLUTTER = {
    *("__macosx", ".ds_store", "thumbs.db", "desktop.ini", "__pycache__", ".ipynb_checkpoints"),
    *(".git", ".gitignore", ".gitattributes", ".gitkeep", ".hg", ".svn", ".idea", ".vscode"),
}
_CLUTTER_PREFIXES = ("._", "~$", ".~lock.")


class FileTooLargeError(TooLargeError):
    """One file is over its limit, which says nothing of the others."""


class Unpacker:
    def __init__(
        self,
        *,
        several: bool,
        keeps_all: bool = False,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
    ) -> None:
        self._include, self._exclude = include, exclude
        self._keeps_all = keeps_all  # clutter and inner archives too
        self.files: dict[str, bytes] = {}
        self.archives: dict[str, str] = {}  # the one that held each member
        self.skipped: list[Problem] = []
        # Among several, those that are damaged or too large: why, and the bytes of a compressed file.
        self.refused: dict[str, tuple[InputError, bytes]] = {}
        self.several = several  # several files, or an archive
        self._limits = limits()
        self._bytes_left = self._limits.archive_bytes
        self._inflated_bytes = 0
        self._file_count = 0
        self._entry_count = 0

    def add(self, name: str, data: bytes) -> None:
        if self.several and not may_be_chosen(name, self._include, self._exclude):
            return
        if self.several and self._skip_clutter(name):
            self._count_file()
            return
        with self._setting_aside(name, data), reporting_damage(name):
            if tar := _tar_in(data):
                allowance = self._bytes_left + (self._limits.files + 4) * TAR_BYTES_PER_FILE
                self._add_archive(name, tar_members(tar, allowance, self._too_large_in_all(name)))
                return
            plain_name, data = self._inflated(name, data)
            if is_archive(data, plain_name):
                self._add_archive(name, zip_members(data, name))
            else:
                self._count_file()
                self._keep(plain_name, data)

    @contextmanager
    def _setting_aside(self, name: str, data: bytes = b"") -> Iterator[None]:
        """Among several files, note one that cannot be opened, and take none of its members."""
        is_alone, count = not self.several or self._keeps_all, len(self.files)
        try:
            yield
        except (UnopenedError, FileTooLargeError) as error:
            if is_alone:
                raise
            while len(self.files) > count:
                self.files.popitem()
            is_cut = isinstance(error, UnopenedError) and not MAY_BE_ARCHIVE.search(name)
            self.refused[name] = error, data if is_cut else b""
            if len(self.refused) > self._limits.files:
                raise too_many_files() from None

    def _add_archive(self, archive_name: str, members: Iterator[Member]) -> None:
        self.several = True
        for member in members:
            path = _relative_path(member.path, archive_name)
            self._entry_count += 1
            if self._entry_count > self._limits.files * ENTRIES_PER_FILE:
                raise too_many_files()
            if member.is_folder:
                continue
            name = posixpath.join(posixpath.dirname(archive_name), path)
            if not is_chosen(name, self._include, self._exclude):
                continue
            self._count_file()
            self.archives[name] = self.archives[COMPRESSED.sub("", name)] = archive_name
            if member.open is None:
                self._skip(name, "a link or a device, not a file")
            elif self._skip_clutter(name):
                continue
            elif member.size > self._limits.file_bytes and not self._keeps_all:
                self.refused[name] = file_too_large(name), b""
            else:
                data = self._read(name, member.open, member.size)
                with self._setting_aside(name, data):
                    self._add_member(name, data)

    def _add_member(self, name: str, data: bytes) -> None:
        with reporting_damage(name):
            is_a_tar = _tar_in(data) is not None
            plain_name, data = (name, data) if is_a_tar else self._inflated(name, data)
        if not self._keeps_all and (is_a_tar or is_archive(data, plain_name)):
            self._spend(name, len(data))
            self._skip(name, INNER_ARCHIVE)
        else:
            self._keep(plain_name, data)

    def _inflated(self, name: str, data: bytes) -> tuple[str, bytes]:
        """Return the name and bytes without compression."""
        stream = decompressing(data)
        if stream is None:
            return name, data
        found, size = BytesIO(), 0
        while chunk := stream.read(MIB // 4):
            size += len(chunk)
            self._inflated_bytes += len(chunk)
            self._check_size(name, size)
            if (
                self._inflated_bytes > 2 * self._limits.archive_bytes
            ):  # files that are set aside take time too
                raise self._too_large_in_all(name)
            if size <= MOST_BYTES_ON_TRUST:
                reserve(size)
                found.write(chunk)
        plain = found.getvalue()
        if size > len(plain):
            stream.seek(0)
            plain = self._read(name, lambda: stream, size)
        return COMPRESSED.sub("", name), plain

    def _read(self, name: str, open_stream: Callable[[], Stream], size: int) -> bytes:
        self._check_size(name, size)
        reserve(self._limits.archive_bytes - self._bytes_left + size)
        found = BytesIO()
        with open_stream() as stream:  # in pieces: it may hold more than the size that it states
            while chunk := stream.read(min(MIB, size + 1 - found.tell())):
                found.write(chunk)
        return found.getvalue()

    def _keep(self, name: str, data: bytes) -> None:
        self._spend(name, len(data))
        if self.files.setdefault(name, data) != data:
            message = "two different files have this name" if name else "several files need a name each"
            message += "; put each archive in a folder of its own" if name in self.archives else ""
            raise InputError(Problem(message, file=name or None))

    def _spend(self, name: str, size: int) -> None:
        self._check_size(name, size)
        self._bytes_left -= size
        reserve(self._limits.archive_bytes - self._bytes_left)

    def _check_size(self, name: str, size: int) -> None:
        if size > self._limits.file_bytes:
            raise file_too_large(name)
        if size > self._bytes_left:
            raise self._too_large_in_all(name)

    def _too_large_in_all(self, name: str) -> TooLargeError:
        most = size_in_words(self._limits.archive_bytes)
        message = f"the files are over the limit of {most} in all, uncompressed"
        return TooLargeError(Problem(message, file=name or None))

    def _count_file(self) -> None:
        self._file_count += 1
        if self._file_count > self._limits.files:
            raise too_many_files()

    def _skip_clutter(self, name: str) -> bool:
        parts = name.lower().split("/")
        if self._keeps_all or (_CLUTTER.isdisjoint(parts) and not parts[-1].startswith(_CLUTTER_PREFIXES)):
            return False
        self._skip(name, "kept by an operating system, an editor or version control")
        return True

    def _skip(self, name: str, reason: str) -> None:
        self.skipped.append(Problem(reason, file=name))


def file_too_large(name: str) -> FileTooLargeError:
    message = f"the file is over the limit of {size_in_words(limits().file_bytes)}, uncompressed"
    return FileTooLargeError(Problem(message, file=name or None))


def _tar_in(data: bytes) -> Stream | None:
    stream = decompressing(data) or BytesIO(data)
    start = stream.read(512)
    stream.seek(0)
    return stream if is_tar(start) else None


def _relative_path(path: str, archive_name: str) -> str:
    path = _CONTROL_CHARACTER.sub("\ufffd", path.replace("\\", "/"))
    if _ABSOLUTE.match(path) or ".." in path.split("/"):
        message = f"the archive holds `{path}`, which is not a relative path inside it"
        raise UnopenedError(Problem(message, file=archive_name or None))
    return posixpath.normpath(path)
