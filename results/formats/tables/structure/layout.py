"""Finds the blocks of rows in a file, with the header, title and legend of each."""

import re
from dataclasses import dataclass, field
from itertools import islice, takewhile

from results.formats.limits import limits
from results.formats.options import ReadOptions
from results.formats.problems import Problem
from results.formats.tables.split import headers
from results.formats.tables.split.records import PARQUET, Dialect, Record
from results.formats.tables.structure import computed
from results.formats.tables.structure.two_lines import with_joined_headers
from results.formats.text import counted, first_lines
from results.formats.values.name_kinds import is_metric_name
from results.formats.values.numerals import is_missing

_LEGEND = re.compile(r"([\w.-]{1,40}) {0,9}(?:=|:\s)\s*(\S.*)")
_ROW_COUNT = re.compile(r"\(?\d+ rows?\b.*")
_ENDS_IN_NUMBER = re.compile(r"[\s;,]\d[\d.]{0,20}$")
_NUMBER = re.compile(r"[\d.]+")
_LOOKAHEAD = 14
_MOST_TITLE_LINES = 12


@dataclass
class Block:
    header: Record | None
    legend: dict[str, str]
    titles: list[Record]
    is_relative: bool = False
    rows: list[Record] = field(default_factory=list)
    families: list[int] = field(default_factory=list)


@dataclass
class Layout:
    blocks: list[Block]
    remarks: list[Record]  # lines that are neither rows nor headers; some become titles
    warnings: list[Problem]
    has_header: bool


def find_layout(records: list[Record], dialect: Dialect, options: ReadOptions) -> Layout:
    if dialect == PARQUET:
        records[0].is_header = True
    else:
        records = with_joined_headers(records, dialect)
    scanner = _Scanner(records, dialect, options)
    for index, record in enumerate(records):
        scanner.take(index, record)
    return scanner.finish()


class _Scanner:
    def __init__(self, records: list[Record], dialect: Dialect, options: ReadOptions) -> None:
        self._records, self._dialect, self._options = records, dialect, options
        self._blocks: list[Block] = []
        self._header: Record | None = None  # as it is written
        self._names: Record | None = None  # with the row of units folded in
        self._legend: dict[str, str] = {}
        self._headings: list[Record] = []
        self._pending: list[Record] = []  # remarks since the last row
        self._remarks: dict[int, Record] = {}  # by line
        self._computed: list[Record] = []
        self._warnings: list[Problem] = []
        self._apart = True  # something other than a row came last
        self._new_header = self._new_family = self._under_rule = False

    def take(self, index: int, record: Record) -> None:
        if record.kind == "blank":
            self._apart, self._under_rule = True, False
        elif record.kind == "rule":
            has_rows = bool(self._blocks) and not self._new_header and not self._pending
            self._apart, self._new_family = True, has_rows
            self._under_rule = has_rows and len(record.text) > 2  # a lone dash only starts a family
        elif record.kind == "heading":
            level = record.text.index(" ")
            self._headings = [*(each for each in self._headings if each.text.index(" ") < level), record]
            self._remark(record)
        elif record.kind == "text":
            self._remark(record)
        elif record.kind == "comment":
            self._take_comment(index, record)
        else:
            self._take_cells(index, record)

    def finish(self) -> Layout:
        for block in self._blocks:
            self._drop_summaries(block)
        blocks = [block for block in self._blocks if block.rows]
        if not all(block.is_relative for block in blocks):
            self._computed += [row for block in blocks if block.is_relative for row in block.rows]
            for title in (title for block in blocks if block.is_relative for title in block.titles):
                self._remarks.pop(title.line, None)
            blocks = [block for block in blocks if not block.is_relative]
        if lines := sorted(record.line for record in self._computed):
            message = f"left out {counted(len(lines), 'row')} of ratios or totals: {first_lines(lines)}"
            self._warnings.append(Problem(message, lines[0]))
        return Layout(blocks, list(self._remarks.values()), self._warnings, self._header is not None)

    def _below(self, index: int) -> list[Record]:
        following = self._records[index + 1 : index + 1 + 3 * _LOOKAHEAD]
        return list(islice((record for record in following if record.kind == "cells"), _LOOKAHEAD))

    def _take_comment(self, index: int, record: Record) -> None:
        nearest = next(
            (r for r in self._records[index + 1 : index + 6] if r.kind not in ("blank", "rule")), None
        )
        if self._header and headers.same_header(record, self._header):
            self._new_header = True
        elif nearest and nearest.kind == "cells" and self._is_commented_header(record, index):
            self._take_header(record)
        elif self._header and record.has_number and len(record.cells) == len(self._header.cells) > 1:
            self._warnings.append(Problem("a row that is commented out was left out", record.line))
        elif self._apart or self._is_next_title(record):
            self._remark(record)

    def _is_next_title(self, comment: Record) -> bool:
        """Return whether it is the title of the rows above, but for its numbers."""
        titles = self._blocks[-1].titles if self._blocks else []
        return any(_NUMBER.sub("", title.text) == _NUMBER.sub("", comment.text) for title in titles)

    def _is_commented_header(self, record: Record, index: int) -> bool:
        if self._header.kind != "comment" if self._header else self._blocks:
            return False
        below = self._below(index)
        if len(record.filled) < 2 or _LEGEND.fullmatch(record.text) or not below[0].has_number:
            return False
        if headers.is_header(below[0], below[1:], self._dialect) or record.width != below[0].width:
            return False
        is_sentence = any(len(cell.split()) > 3 for cell in record.cells) or (
            (self._dialect.separator == " " or ", " in record.text) and "  " not in record.text
        )
        is_known = headers.known_names(record) == record.width or any(map(is_metric_name, record.cells[1:]))
        return headers.is_header(record, below, self._dialect) and (is_known or not is_sentence)

    def _take_cells(self, index: int, record: Record) -> None:
        header = self._header
        if header and not self._apart and record.has_number and not (header.has_number or record.is_header):
            self._take_row(record)
        elif record.is_header or (
            header and (headers.same_header(record, header) or headers.retitles(record, header))
        ):
            self._take_header(record)
        elif header and self._new_header and headers.is_units_row(record):
            self._names = Record(
                header.line, "cells", cells=headers.with_units(self._names or header, record)
            )
        elif self._is_legend(record) or (self._apart and self._is_preamble(index, record)):
            self._remark(record)
        elif self._apart and not self._new_header and self._is_new_header(index, record):
            self._take_header(record)
        elif self._is_row(index, record):
            self._take_row(record)
        else:
            self._remark(record)

    def _is_legend(self, record: Record) -> bool:
        found = _LEGEND.fullmatch(record.text) if self._apart else None
        return bool(found and re.fullmatch(r"col-?\d+", found[1], re.IGNORECASE))

    def _is_preamble(self, index: int, record: Record) -> bool:
        if self._new_header or len(record.cells) == 1:
            return False
        if self._blocks and len(record.cells) == len(self._blocks[-1].rows[-1].cells) and record.has_number:
            return False
        return headers.is_preamble(record, self._below(index), self._dialect)

    def _is_new_header(self, index: int, record: Record) -> bool:
        if record.has_number and self._blocks and not (self._header and self._header.has_number):
            return False
        if record.has_number and self._options.columns and not self._header:
            # Names were given, so only a header that says what they say, or that recurs, is one.
            given = len(set(record.filled) & set(self._options.columns)) * 2 > len(record.filled)
            again = any(
                headers.same_header(record, later) for later in self._records[index + 1 : index + 200]
            )
            if not (given or again):
                return False
        if not headers.is_header(record, self._below(index), self._dialect):
            return False
        if not self._blocks or len(record.cells) != len(self._blocks[-1].rows[-1].cells):
            return True
        # After a blank line, a row with a bad cell must not pass for the header of a new table.
        shared = self._header and set(record.filled) & set(self._header.filled)
        return bool(shared or self._pending or headers.known_names(record) == len(record.filled))

    def _is_row(self, index: int, record: Record) -> bool:
        """Return whether a line stands as a row. One with no number may, so that its fault is reported."""
        if record.has_number:
            return True
        previous = self._blocks[-1].rows[-1] if self._blocks else self._header
        below = self._below(index)
        if previous is None:
            is_as_wide = bool(below) and record.width == below[0].width > 1
            return is_as_wide and all(map(is_missing, record.cells[1:]))
        is_lone = len(record.filled) == 1
        if is_lone and below and self._header and headers.same_header(below[0], self._header):
            return False
        follows_row = not self._apart or self._new_header
        has_titles = bool(self._blocks and self._blocks[-1].titles)
        if len(record.cells) == len(previous.cells) or len(record.filled) == len(previous.filled):
            may_be_title = is_lone and (has_titles or not below)
            return follows_row or not (may_be_title or self._heads_table(below))
        if not (self._dialect.is_strict and follows_row):
            return False
        if len(record.cells) > 1 or not below:
            return True
        is_subtitle = (has_titles or self._new_header) and not _ENDS_IN_NUMBER.search(record.text)
        return not (is_subtitle or self._heads_table(below))

    def _heads_table(self, below: list[Record]) -> bool:
        return bool(below) and headers.is_header(below[0], below[1:], self._dialect)

    def _remark(self, record: Record) -> None:
        self._apart = True
        if _ROW_COUNT.fullmatch(record.text):
            return
        if found := _LEGEND.fullmatch(record.text):
            self._legend[found[1].casefold()] = found[2].strip()
        self._pending.append(record)
        self._remarks[record.line] = record

    def _take_header(self, record: Record) -> None:
        if not (self._header and headers.same_header(record, self._header)):
            self._names = record
        self._header, self._new_header, self._apart = record, True, True
        self._new_family = self._under_rule = False

    def _take_row(self, record: Record) -> None:
        if self._pending or self._new_header or not self._blocks:
            self._start_block()
        block = self._blocks[-1]
        under_rule, self._apart = self._under_rule, False
        is_ratio = bool(block.rows) and computed.is_ratio_row(record, block.rows[0], under_rule)
        if is_ratio or (under_rule and computed.is_summary(record, block.rows, after_rule=True)):
            self._computed.append(record)
        else:
            block.families.append((block.families[-1] + self._new_family) if block.families else 1)
            block.rows.append(record)
            self._new_family = self._under_rule = False

    def _start_block(self) -> None:
        previous = self._blocks[-1] if self._blocks else None
        keys = [cell.casefold() for cell in self._header.filled] if self._header else []
        numbered = takewhile(self._legend.__contains__, (f"col-{n}" for n in range(1, limits().columns)))
        legend = {key: self._legend[key] for key in (keys or numbered) if key in self._legend}
        titles = []
        for record in self._pending:
            if (found := _LEGEND.fullmatch(record.text)) and found[1].casefold() in legend:
                del self._remarks[record.line]
            else:
                titles.append(record)
        if any(title.kind == "heading" for title in titles):
            titles = self._headings
        is_relative = bool(titles) and computed.is_relative_title(titles[-1].text)
        if previous and not titles:
            titles, is_relative = previous.titles, previous.is_relative
        self._blocks.append(Block(self._names, legend, titles[-_MOST_TITLE_LINES:], is_relative))
        self._pending, self._new_header, self._new_family = [], False, False

    def _drop_summaries(self, block: Block) -> None:
        summaries = computed.find_summaries(block.rows, self._warnings)
        if summaries:
            self._computed += [block.rows[index] for index in summaries]
            block.rows = [row for index, row in enumerate(block.rows) if index not in summaries]
            block.families = [family for index, family in enumerate(block.families) if index not in summaries]
