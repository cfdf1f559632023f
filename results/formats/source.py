"""A file's bytes, decoded once for all the formats that look at it."""

import re
from dataclasses import dataclass, field
from functools import cached_property

from results.formats.decoding import decode
from results.formats.pieces import count_line_ends
from results.formats.problems import Problem
from results.formats.shapes import Shapes

HEAD_CHARACTERS = 64 * 1024
FIRST_LINES = 50

_UNQUOTED_LINE = re.compile(r"^[^>\n]", re.MULTILINE)  # by e-mail or Markdown
_QUOTE_MARKS = re.compile(r"^(?:>+(?: |$))+", re.MULTILINE)
_TERMINAL_CODE = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")


@dataclass
class Source:
    name: str
    data: bytes
    encoding: str | None = None
    skip: int = 0
    warnings: list[Problem] = field(default_factory=list)  # about the decoding, once `text` is read

    @cached_property
    def text(self) -> str:
        """Return the whole file, with every line ending in a line feed alone. Skipped lines are blank."""
        text, self.warnings = decode(self.data, self.encoding)
        text = text.replace("\ufeff", "")  # not only at the start: files get concatenated
        if "\r" in text:
            text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
        if "\x1b" in text:
            text = _TERMINAL_CODE.sub("", text)
        if text.startswith(">") and not _UNQUOTED_LINE.search(text):
            text = _QUOTE_MARKS.sub("", text)
        if self.skip:
            parts = text.split("\n", self.skip)
            text = "\n" * self.skip + parts[-1] if len(parts) > self.skip else ""
        return text

    @cached_property
    def as_utf8(self) -> bytes | None:
        """Return the file's own bytes, if `text` has changed nothing in them."""
        is_plain = not self.encoding and self.data.isascii() and self.text.isascii()
        return self.data if is_plain and len(self.data) == len(self.text) and b"\r" not in self.data else None

    @cached_property
    def head(self) -> str:
        """Return enough of the start to tell a format by."""
        return self.text[:HEAD_CHARACTERS]

    @cached_property
    def first_lines(self) -> list[str]:
        """Return the first lines of the head, and then the rest of it."""
        return self.head.split("\n", FIRST_LINES)

    @property
    def tail(self) -> str:
        """Return as much of a long file's end, without the line that it cuts."""
        return self.text[-HEAD_CHARACTERS:].partition("\n")[2]

    @cached_property
    def lines(self) -> list[str]:
        """Return the lines. Line N of the file is `lines[N - 1]`."""
        return self.text.split("\n")

    @cached_property
    def line_count(self) -> int:
        return (count_line_ends(self.data) if self.as_utf8 else self.text.count("\n")) + 1

    @property
    def last_line(self) -> str:
        """Return what follows the last line end."""
        return self.text[self.text.rfind("\n") + 1 :]

    @cached_property
    def shapes(self) -> Shapes:
        return Shapes(self.text)

    def with_text(self, text: str) -> "Source":
        """Return a file of this name with another text, which needs no decoding."""
        other = Source(self.name, text.encode())
        other.text = text
        return other

    def with_plain_spaces(self) -> "Source":
        """Replace no-break spaces, which text copied from a web page has and no tool prints."""
        if "\xa0" not in self.text:
            return self
        return Source(self.name, self.text.replace("\xa0", " ").encode())
