"""A table's panels as rectangles of text, for the formats that have no style sheet."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from reports.analysis.data import MARKS, METRIC
from reports.analysis.margins import MARGIN
from reports.analysis.stats.statistics import may_be_noise
from reports.analysis.table import Table
from reports.render.table.colors import MARKS_BY_CLASS, TONE, with_tones
from reports.render.table.grid import COL, ROW, Grid, Panel, qualified
from reports.render.table.numbers import MISSING, Numbers, coverage, margin_of

# The page's colours on white, for formats that have no style sheet.
FILLS = {
    **{"better1": "E2EDFB", "better2": "C5DBF7", "better3": "A3C6F2"},
    **{"worse1": "FDEEDF", "worse2": "FBDDBE", "worse3": "F8C999"},
    **dict.fromkeys(("moved1", "moved2", "moved3"), "E1E3E5"),
    **{"shade1": "F0F6FD", "shade2": "DEEAFA", "shade3": "C7DCF7", "shade4": "B0CEF4", "shade5": "97BEF0"},
}
MARGINS, INTERVALS = "±", "95% interval"  # the headings of the columns that may follow another


@dataclass(frozen=True)
class Entry:
    text: str
    value: float | None = None
    is_relative: bool = False
    tone: str = ""
    marks: tuple[str, ...] = ()

    @property
    def marked(self) -> str:
        return f"{self.text} {''.join(self.marks)}".rstrip()


@dataclass(frozen=True)
class Row:
    labels: list[str]
    entries: list[Entry]
    is_summary: bool


@dataclass(frozen=True)
class Sheet:
    title: str
    corner: list[str]  # the headings of the label columns
    columns: list[tuple[str, ...]]  # each column's headings, the outermost first
    rows: list[Row]

    def header_rows(self) -> list[list[str]]:
        """Return the header's lines. An outer heading is written over the first of its columns."""
        lines = []
        for depth in range(len(self.columns[0])):
            is_last = depth == len(self.columns[0]) - 1
            headings = [
                column[depth]
                if is_last or index == 0 or column[: depth + 1] != self.columns[index - 1][: depth + 1]
                else ""
                for index, column in enumerate(self.columns)
            ]
            lines.append([*(self.corner if is_last else [""] * len(self.corner)), *headings])
        return lines


class Sheets:
    def __init__(self, table: Table) -> None:
        self._table, self._grid, self._numbers = table, Grid(table), Numbers(table)
        self._footnotes: dict[str, str] = {}
        self.panels = [self._sheet(panel) for panel in self._grid.panels]

    @property
    def key(self) -> dict[str, str]:
        """Return what each mark that is used means, and what the short labels stand for."""
        rows = (row for sheet in self.panels for row in sheet.rows)
        used = {mark for row in rows for entry in row.entries for mark in entry.marks}
        meanings = {mark: meaning for mark, meaning in MARKS_BY_CLASS.values() if mark in used}
        names = self._grid.shared_parts() | self._grid.cut_names()
        return (
            meanings
            | {mark: note for note, mark in self._footnotes.items()}
            | {short: f"is short for {whole}" for short, whole in names.items()}
        )

    def key_text(self, separator: str = " · ") -> str:
        return separator.join(f"{mark} {meaning}" for mark, meaning in self.key.items())

    def _sheet(self, panel: Panel) -> Sheet:
        layout, grid, axes = self._table.layout, self._grid, self._table.axes
        lone = "value" if METRIC in layout.placed else grid.label(METRIC, 0)
        followed: dict[str, Collection[int]] = {
            "": range(len(panel.cols)),
            MARGINS: set(panel.cells.drop_nulls(MARGIN).filter(kind="value")[COL]),
            INTERVALS: set(panel.cells.drop_nulls("low")[COL]) if self._table.style.intervals else (),
        }
        parts = [(index, part) for index in followed[""] for part in followed if index in followed[part]]
        columns = []
        for index, part in parts:
            *outer, own = tuple(map(self._heading, layout.cols, panel.cols[index])) or (lone,)
            columns.append((*outer, part or own))
        return Sheet(
            title=grid.title(panel),
            corner=[axes[name].label for name in layout.rows] or [""],
            columns=columns,
            rows=list(self._rows(panel, parts)),
        )

    def _heading(self, name: str, slot: int) -> str:
        return qualified(self._table.axes[name].label, self._grid.lone_label(name, slot))

    def _rows(self, panel: Panel, parts: list[tuple[int, str]]) -> Iterator[Row]:
        cells = with_tones(self._table, panel.cells).iter_rows(named=True)
        by_row = groupby(cells, key=lambda cell: cell[ROW])
        for row, (_, row_cells) in zip(panel.rows.iter_rows(), by_row, strict=True):
            is_summary = bool(row[-1])
            own = {cell[COL]: cell for cell in row_cells}
            entries = [
                self._entry(own[index], part)
                if index in own
                else Entry("" if is_summary or part else MISSING)
                for index, part in parts
            ]
            yield Row(self._grid.row_labels(row), entries, is_summary)

    def _entry(self, cell: dict[str, Any], part: str) -> Entry:
        if part == MARGINS:
            return Entry(self._numbers.margin(cell), margin_of(cell))
        if part == INTERVALS:
            return Entry(self._numbers.interval(cell))
        tone = cell[TONE] or ""
        is_partial = cell["kind"] == "summary" and cell["n"] < cell["total"]
        applies = {
            tone.rstrip("123"): True,
            "unsure": may_be_noise(cell),
            "noisy": cell["noisy"] and not cell[MARKS],
            "failed": cell[MARKS],
            "step": cell["change"] is not None,
        }
        marks = [mark for name, (mark, _) in MARKS_BY_CLASS.items() if applies.get(name)]
        if cell["note"] and (is_partial or cell["value"] is None):
            note = f"from {coverage(cell)}" if is_partial else cell["note"]
            marks.append(self._footnotes.setdefault(note, f"[{len(self._footnotes) + 1}]"))
        text = self._numbers.text(cell, cell["value"])
        return Entry(text, cell["value"], self._numbers.is_relative(cell), tone, tuple(marks))
