"""Zip files whose names are safe to unpack anywhere."""

import re
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

LONGEST_PART = 200  # bytes; file systems allow 255
LONGEST_PATH = 600
_UNPORTABLE = re.compile(r'[\x00-\x1f\x7f\\:*?"<>|]|[. ]$|^$')
# Windows takes these for devices, with any extension.
_DEVICE = re.compile(
    r"^(?=(?:aux|con|conin\$|conout\$|nul|prn|(?:com|lpt)[0-9¹²³]) *(?:\.|$))", re.IGNORECASE
)


class Archive(ZipFile):
    def __init__(self, file: IO[bytes], *reserved: str) -> None:
        super().__init__(file, "w")
        self._files = {name.casefold() for name in reserved}
        self._folders: set[str] = set()

    def put(self, reserved: str, data: bytes) -> None:
        entry = ZipInfo(reserved)
        entry.external_attr = 0o100644 << 16
        self.writestr(entry, data, ZIP_DEFLATED)

    def add(self, name: str, data: bytes) -> str:
        """Add a file under its name if that is portable and free, or else in a numbered folder.

        Return its path.
        """
        parts = [portable(part) for part in name.split("/")]
        path, count = "/".join(parts), 1
        while len(path) > LONGEST_PATH or not self._is_free(path):
            count += 1
            path = f"{count}/{parts[-1]}"
        self._files.add(path.casefold())
        self._folders.update(_folders_of(path))
        self.put(path, data)
        return path

    def _is_free(self, path: str) -> bool:
        folded = path.casefold()
        is_taken = folded in self._files or folded in self._folders
        return not is_taken and self._files.isdisjoint(_folders_of(path))


def portable(part: str) -> str:
    return _DEVICE.sub("_", _UNPORTABLE.sub("_", part.encode()[-LONGEST_PART:].decode(errors="ignore")))


def _folders_of(path: str) -> list[str]:
    parts = path.casefold().split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]
