"""A file's bytes, decoded once for all the formats that look at it."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

HEAD_CHARACTERS = 64 * 1024


@dataclass
class Source:
    name: str
    data: bytes
    encoding: str | None = None

    @cached_property
    def text(self) -> str:
        """The whole file, with every line ending in a line feed alone."""
        return self.data.decode(self.encoding or "utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def head(self) -> str:
        """Enough of the start to tell a format by."""
        return self.text[:HEAD_CHARACTERS]

    @cached_property
    def lines(self) -> list[str]:
        """Line N of the file is `lines[N - 1]`."""
        return self.text.split("\n")

    @cached_property
    def json(self) -> Any:
        """The file as one JSON document, or None if it is not one."""
        if not self.head.lstrip().startswith(("{", "[")):
            return None
        try:
            return json.loads(self.text)
        except (ValueError, RecursionError):
            return None
