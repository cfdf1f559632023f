"""Whether a file that gave no rows is a side file, or one of a set of results: a failed run, or broken."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import cached_property

from results.formats.folders.attempts import ReadFile, Unread
from results.formats.folders.kinds import Kind, columns_of, masked_name
from results.formats.folders.non_results import names_a_speed
from results.formats.globs import COMPRESSED, MAY_BE_ARCHIVE
from results.formats.rows import SAMPLE, Rows
from results.formats.values.outcomes import says_failure

FEW_LINES = 10
_PIECE = re.compile(r"[^\W_]+|.", re.DOTALL)
_STREAM = re.compile(r"std(?:err|out)|nohup")


class Verdict(Enum):
    SIDE_FILE = auto()
    FAILED_RUN = auto()
    BROKEN = auto()


class _Set:
    """Files of one kind and one ending that did read."""

    def __init__(self, kind: Kind, files: list[ReadFile]) -> None:
        self.kind, self.format = kind, files[0].rows.format
        self.names = Counter(masked_name(file.name) for file in files)
        alike = Counter((masked_name(file.name), columns_of(file.rows)) for file in files)
        self.most_alike = Counter({name: count for (name, _), count in reversed(alike.most_common())})
        self.folders = {posixpath.dirname(file.name) for file in files}
        self.openings = {file.opening for file in files} - {""}
        self.headers = {frozenset(file.headers) for file in files if file.headers}
        self.is_measured = any(_is_measured(file.rows) for file in files)

    @cached_property
    def _frame(self) -> tuple[str, str]:
        """Return the words that all names start with, and those that they end with."""
        pieces = [_PIECE.findall(name) for name in self.names]
        start = posixpath.commonprefix(pieces)
        end = posixpath.commonprefix([each[len(start) :][::-1] for each in pieces])
        return "".join(start), "".join(reversed(end))

    def has_room_for(self, name: str) -> bool:
        """Return whether the name differs from these files' only where theirs differ from each other."""
        own, (start, end) = masked_name(name), self._frame
        is_beside = len(self.names) > 1 and posixpath.dirname(name) in self.folders
        return is_beside and own.startswith(start) and own.endswith(end)

    def has_shape_of(self, file: Unread) -> bool:
        return file.tool == self.format or any(
            len(each.intersection(file.lines)) * 2 > len(each) for each in self.headers
        )


class Sets:
    def __init__(self, kinds: Sequence[Kind], unread: Sequence[Unread]) -> None:
        self._by_ending = defaultdict[str, list[_Set]](list)
        for kind in kinds:
            if not all(_is_monitor(file.rows) for file in kind.files):
                alike = defaultdict[str, list[ReadFile]](list)
                for file in kind.files:
                    alike[_ending(file.name)].append(file)
                for ending, files in alike.items():
                    self._by_ending[ending].append(_Set(kind, files))
        read = [file for kind in kinds for file in kind.files]
        whole = [
            each.name for each in unread if not (each.is_cut or (each.is_message and not each.is_faulty))
        ]
        self._namesakes = Counter(map(masked_name, [each.name for each in read] + whole))
        self._archives = {masked_name(file.archive) for file in read}  # the name is empty for no archive
        self._has_files = bool(kinds)
        self._has_speeds = any(each.is_measured for sets in self._by_ending.values() for each in sets)

    def kind_for(self, file: Unread) -> Kind | None:
        """Return the kind of table that the file may yet be read as, being one of its set."""
        for each in [] if file.tool else self._near(file):
            if file.is_readable and masked_name(file.name) in each.names:
                return each.kind
            if each.has_shape_of(file) and self._verdict(file, each) is not Verdict.SIDE_FILE:
                return each.kind
        return None

    def verdict(self, file: Unread) -> Verdict:
        is_unopened = file.is_faulty and MAY_BE_ARCHIVE.search(file.name)
        if is_unopened and (masked_name(file.name) in self._archives or "" not in self._archives):
            return Verdict.BROKEN
        for each in self._near(file):
            if (verdict := self._verdict(file, each)) is not Verdict.SIDE_FILE:
                return verdict
        is_all_there_is = (file.is_faulty and file.names_a_speed and not self._has_speeds) or (
            file.is_too_large and not self._has_files
        )
        return Verdict.BROKEN if is_all_there_is else Verdict.SIDE_FILE

    def _near(self, file: Unread) -> Iterator[_Set]:
        name = COMPRESSED.sub("", file.name)
        own = masked_name(name)
        for each in [] if file.is_side_file else self._by_ending.get(_ending(name), []):
            # Among files that are no tables a few may read by chance, and then seldom alike.
            if each.is_measured or self._namesakes[own] <= 2 * max(each.most_alike[own], 1):
                yield each

    def _verdict(self, file: Unread, files: _Set) -> Verdict:
        name = COMPRESSED.sub("", file.name)
        is_namesake, has_shape = masked_name(name) in files.names, files.has_shape_of(file)
        lines_up = is_namesake or (files.has_room_for(name) and not _is_named_for_errors(name))
        if file.is_too_large:
            return Verdict.BROKEN if lines_up else Verdict.SIDE_FILE
        if file.is_faulty and not file.is_cut:
            is_headless = not (files.headers or file.tool or file.is_message)
            has_shape = has_shape or (is_headless and (is_namesake or (lines_up and len(file.lines) < 2)))
            if has_shape and (lines_up or files.is_measured):
                return Verdict.BROKEN
        starts_alike = next(iter(file.lines), "") in files.openings
        is_brief = 0 < len(file.lines) <= FEW_LINES
        is_unfinished = (has_shape or starts_alike) and (is_brief or files.is_measured)
        has_crashed = file.is_cut or file.is_message or is_unfinished or (is_namesake and is_brief)
        return Verdict.FAILED_RUN if lines_up and has_crashed else Verdict.SIDE_FILE


def _ending(name: str) -> str:
    return posixpath.splitext(masked_name(name))[1]


def _is_named_for_errors(name: str) -> bool:
    own = masked_name(name)
    return bool(says_failure(own) or _STREAM.search(own))


def _is_monitor(rows: Rows) -> bool:
    """Return whether it holds samples, and at most an average since boot beside them."""
    return bool(rows.frame[SAMPLE].all() or ("period" in rows.dimensions and rows.frame[SAMPLE].any()))


def _is_measured(rows: Rows) -> bool:
    return any(metric.sign or names_a_speed(metric.name) for metric in rows.metrics)
