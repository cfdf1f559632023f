"""Keeping uploaded files on disk, so that a slow or waiting sender holds no memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import SEEK_END
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler

from benchsite.web.chunked import UnreadableBodyError
from benchsite.web.outages import outage_behind

MOST_IN_MEMORY = 4 * 2**20
PIECE = 2**20


class Part(UploadedFile):  # type: ignore[type-arg]
    """A stretch of a file that the other parts of its request share."""

    size: int

    def __init__(self, file: IO[bytes], path: str, start: int | None, size: int) -> None:
        """Wrap `size` bytes from `start`, or with None from where the file stands."""
        super().__init__(file, "part", size=size)
        self.path, self._start = path, start

    def content(self) -> bytes:
        assert self.file is not None
        if self._start is not None:
            self.file.seek(self._start)
        return bytes(self.file.read(self.size))


def spooled(stream: IO[bytes]) -> Part:
    spool = _new_spool()
    with _needing_disk():
        while piece := stream.read(PIECE):
            spool.write(piece)
        spool.flush()
    return Part(spool, "", 0, spool.tell())


class OneSpool(FileUploadHandler):
    """Keeps all parts in one temporary file: one each for thousands would use up the descriptors."""

    chunk_size = PIECE // 16
    _spool: IO[bytes] | None = None

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        super().new_file(*args, **kwargs)
        self._spool = self._spool or _new_spool()
        self._start = self._spool.seek(0, SEEK_END)

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        assert self._spool is not None
        with _needing_disk():
            self._spool.write(raw_data)
            self._spool.flush()

    def file_complete(self, file_size: int) -> Part:
        assert self._spool is not None
        return Part(self._spool, self.file_name or "", self._start, file_size)


def _new_spool() -> IO[bytes]:
    return SpooledTemporaryFile(MOST_IN_MEMORY)  # it lives as long as the request


@contextmanager
def _needing_disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if not outage_behind(error):
            raise
        raise UnreadableBodyError(
            "The server has no room for the upload. Nothing was stored.", 507
        ) from error
