"""One file of a folder, read by itself: its rows, or what is known of it without them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from itertools import islice
from typing import Any

from results.formats import reader
from results.formats.archives.unpack import INNER_ARCHIVE, Unpacker
from results.formats.column_hints import ColumnHints
from results.formats.facts.side_files import facts_in
from results.formats.folders import non_results
from results.formats.globs import MAY_BE_ARCHIVE
from results.formats.labels import PATH
from results.formats.name_patterns import NamePatterns
from results.formats.options import ReadOptions
from results.formats.patterns import Pattern
from results.formats.problems import InputError, NoResultsError, Problem, TooLargeError
from results.formats.rows import Rows, dim_column, name_key
from results.formats.source import Source
from results.formats.tables.split.json_records import looks_like_json
from results.formats.tables.table import is_binary_table
from results.formats.tools import tool_formats
from results.formats.values.outcomes import says_failure

LONG_BYTES = 8 * 2**20
MOST_LINES = 100  # that are compared with those of other files
_WORD = re.compile(r"[^\W\d_]+")
_JSON_KEY = re.compile(r'"([^"\n]{1,60})" ?:')
_JSON_TEXT = re.compile(r'"[^"\\\n]*(?:\\.[^"\\\n]*)*"?')


@dataclass(frozen=True)
class ReadFile:
    name: str
    data: bytes  # decompressed
    rows: Rows
    hints: ColumnHints  # those that it was read with
    archive: str = ""  # the one that held it
    opening: str = ""  # the words of its first line
    headers: list[str] = field(default_factory=list)  # the words of each line that first names a metric
    is_stored: bool = False  # an unchanged upload, which is not read again
    index: int = 0  # for a caller that keeps the bytes elsewhere


@dataclass(frozen=True)
class Unread:
    """A file that gave no rows. Only the other files can tell whether it should have."""

    name: str
    problems: list[Problem]
    data: bytes = b""
    is_side_file: bool = False  # whatever the others are
    is_readable: bool = False  # it has a table, which does not look like results
    is_too_large: bool = False
    is_faulty: bool = False  # it holds a table or a tool's results, with a fault
    is_cut: bool = False  # empty, or it ends before its syntax does
    is_message: bool = False  # a few lines that tell of a failure
    names_a_speed: bool = False  # known only of a faulty one
    tool: str = ""
    lines: list[str] = field(default_factory=list)  # the words of its first ones
    facts: dict[str, str] = field(default_factory=dict)  # what it states, if it is a list of settings
    index: int = 0

    @property
    def as_skipped(self) -> Problem:
        first = self.problems[0]
        message = first.message if self.is_faulty else "; ".join(each.message for each in self.problems)
        return Problem(message, first.line if self.is_faulty else None, file=self.name)

    def to_json(self) -> dict[str, Any]:
        return asdict(replace(self, data=b"")) | {"data": None}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Unread":
        return replace(cls(**stored), data=b"", problems=[Problem(**each) for each in stored["problems"]])


Attempt = ReadFile | Unread


class Attempts:
    """Reads files with the same options and hints, none of them swayed by another."""

    def __init__(self, options: ReadOptions, hints: ColumnHints) -> None:
        self._options, self._hints = options, hints
        self._paths = NamePatterns("paths", options.paths)
        self._extracts = {
            text: Pattern("extract", text) for source, text in options.extract if name_key(source) == PATH
        }

    def of_all(self, unpacked: Unpacker) -> Iterator[Attempt]:
        for each in unpacked.skipped:
            yield side_file(each.file or "", each.message)
        for name, (error, data) in unpacked.refused.items():
            is_inner_archive = name in unpacked.archives and MAY_BE_ARCHIVE.search(name)
            yield side_file(name, INNER_ARCHIVE) if is_inner_archive else self.unopened(name, error, data)
        for name, data in sorted(unpacked.files.items()):
            yield self.of(name, data, unpacked.archives.get(name, ""))

    def of(self, name: str, data: bytes, archive: str = "") -> Attempt:
        attempt = self._read(name, data, archive)
        if isinstance(attempt, ReadFile) or attempt.tool or non_results.reason_not_to_read(name):
            return attempt
        source = Source(name, data, self._options.encoding)
        return replace(attempt, facts=facts_in(source)) if _is_text(source) else attempt

    def _read(self, name: str, data: bytes, archive: str) -> Attempt:
        if reason := self.reason_not_to_read(name):
            return side_file(name, reason)
        source = Source(name, data, self._options.encoding, self._options.skip)
        try:
            self._try_ends(source)
            rows = reader.read(data, name, self._options, self._hints, lenient=True)
        except TooLargeError as error:
            return self.unopened(name, error)
        except InputError as error:
            return self._unread(source, error)
        if reason := non_results.reason_to_skip_table(source, rows):
            return replace(self._unread(source, NoResultsError(reason)), is_readable=True)
        return described(ReadFile(name, data, rows, self._hints, archive), source)

    def _try_ends(self, source: Source) -> None:
        """Raise NoResultsError for a long text with none at either end: searching all of it takes minutes."""
        if len(source.data) <= LONG_BYTES or self._options.line or self._options.skip or not _is_text(source):
            return
        head = source.head.rpartition("\n")[0]
        ends = head + "\n" + source.tail
        if not head or looks_like_json(head) or any(each.detect(source) for each in tool_formats().values()):
            return
        try:
            reader.read(
                ends.encode(), source.name, replace(self._options, encoding=None), self._hints, lenient=True
            )
        except InputError as error:
            if isinstance(error, NoResultsError) and (error.problems[0].line or 0) <= head.count("\n"):
                raise

    def unopened(self, name: str, error: InputError, data: bytes = b"") -> Unread:
        """Describe a file that is over a limit, a damaged archive, or damaged compressed `data`."""
        if reason := self.reason_not_to_read(name):
            return side_file(name, reason)
        is_too_large = isinstance(error, TooLargeError)
        return Unread(
            name, error.problems, data, is_too_large=is_too_large, is_faulty=not data, is_cut=bool(data)
        )

    def reason_not_to_read(self, name: str) -> str | None:
        if self._paths.parts(name) is None:
            return "`paths` does not match the path"
        if unmatched := [text for text, pattern in self._extracts.items() if pattern.search(name) is None]:
            return f"the path does not match `{unmatched[0]}`"
        return non_results.reason_not_to_read(name)

    def _unread(self, source: Source, error: InputError) -> Unread:
        is_faulty = not isinstance(error, NoResultsError) or error.problems[0].message.startswith("no table:")
        unread = Unread(source.name, error.problems, source.data, is_faulty=is_faulty)
        if not _is_text(source):
            is_blank = not source.data.strip(b"\0")
            return replace(unread, is_cut=is_blank, data=source.data if is_blank else b"")
        tool = next((name for name, each in tool_formats().items() if each.detect(source)), "")
        names_a_speed = bool(tool) or (is_faulty and non_results.has_header_of_speeds(source, self._options))
        if (
            is_faulty
            and not tool
            and (reason := non_results.listing(source, names_a_speed, has_table=names_a_speed))
        ):
            unread = replace(unread, problems=[Problem(reason)], is_faulty=False)
        lines = source.head.strip().split("\n", MOST_LINES)
        return replace(
            unread,
            is_cut=not source.head.strip() or _is_unclosed_json(source),
            is_message=len(lines) <= MOST_LINES and any(map(says_failure, lines)),
            names_a_speed=names_a_speed,
            tool=tool,
            lines=_lines(source),
        )


def side_file(name: str, reason: str) -> Unread:
    return Unread(name, [Problem(reason)], is_side_file=True)


def described(file: ReadFile, source: Source) -> ReadFile:
    """Add what a damaged file of the same shape would share with it."""
    rows, lines = file.rows, _lines(source) if _is_text(source) else []

    def lines_with(names: Iterable[str]) -> set[str]:
        wanted = [
            f" {words} " for name in islice(names, MOST_LINES) if (words := _words(name.rpartition(".")[2]))
        ]
        return {next((line for line in lines if words in f" {line} "), "") for words in wanted} - {""}

    headers = lines_with(metric.name for metric in rows.metrics) or lines_with(rows.dimensions)
    if rows.across:
        headers = headers or lines_with(rows.frame[dim_column(rows.across)].drop_nulls().unique().sort())
    return replace(file, opening=next(iter(lines), ""), headers=sorted(headers))


def _is_text(source: Source) -> bool:
    try:
        return not is_binary_table(source.data) and source.head is not None
    except InputError:
        return False


def _lines(source: Source) -> list[str]:
    """Return the words of the first lines, or of JSON's first keys."""
    lines = _JSON_KEY.findall(source.head) if looks_like_json(source.head) else source.head.split("\n")
    return list(dict.fromkeys(filter(None, map(_words, lines[: 2 * MOST_LINES]))))[:MOST_LINES]


def _words(text: str) -> str:
    return " ".join(_WORD.findall(text[:200].lower()))


def _is_unclosed_json(source: Source) -> bool:
    """Return whether one document lacks its end. JSON Lines are a table, whose other lines still count."""

    def is_open(text: str) -> bool:
        syntax = _JSON_TEXT.sub("", text)
        return syntax.count("{") + syntax.count("[") > syntax.count("}") + syntax.count("]")

    first = source.head.lstrip().partition("\n")[0]
    return first.startswith(("{", "[")) and is_open(first) and is_open(source.text)
