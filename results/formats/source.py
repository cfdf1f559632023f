"""A file's bytes, decoded once for all the formats that look at it."""

import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from results.formats.decoding import decode
from results.formats.problems import Problem

HEAD_CHARACTERS = 64 * 1024

_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")
_JSON_ESCAPE = re.compile(
    r"\\(?:\\|ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(u0000|ud[89a-f][0-9a-f]{2}))", re.IGNORECASE
)


@dataclass
class Source:
    name: str
    data: bytes
    encoding: str | None = None
    skip: int = 0
    warnings: list[Problem] = field(default_factory=list)  # about the decoding, once `text` is read

    @cached_property
    def text(self) -> str:
        """The whole file, with every line ending in a line feed alone. Skipped lines are blank."""
        text, self.warnings = decode(self.data, self.encoding)
        text = text.replace("\ufeff", "")  # not only at the start: files get concatenated
        if "\r" in text:
            text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
        if "\x1b" in text:
            text = _TERMINAL_CODE.sub("", text)
        if self.skip:
            parts = text.split("\n", self.skip)
            text = "\n" * self.skip + parts[-1] if len(parts) > self.skip else ""
        return text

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
            return json.loads(storable_json(self.text))
        except (ValueError, RecursionError):
            return None


def storable_json(text: str) -> str:
    """JSON text without the escapes that stand for NUL or for half a surrogate pair."""
    return _JSON_ESCAPE.sub(lambda escape: "\ufffd" if escape[1] else escape[0], text)
