"""A table as HTML. Joined strings, because templates are a hundred times slower at this size."""

from collections.abc import Callable, Collection, Iterator
from html import escape
from itertools import groupby, pairwise
from typing import Any

import polars as pl

from reports.analysis.data import MARKS, METRIC
from reports.analysis.margins import MARGIN
from reports.analysis.stats.statistics import MAY_BE_NOISE
from reports.analysis.table import TEXT, ZEROS, Table
from reports.render.table.colors import MARKS_BY_CLASS, TONE, window_with_tones
from reports.render.table.grid import COL, ROW, Grid, Key, Panel
from reports.render.table.numbers import MISSING
from results.formats.rows import dim_column

CELLS_PER_WINDOW = 4000
ROWS_ON_A_SCREEN = 60
FEWEST_ROWS = 10  # of a window, however wide
LONGEST_LINE = 40  # characters of a fact's text, which unlike a number may wrap
_CLASSES = "classes"
# Given a panel's place, a first row and a count of rows: what stands for those rows until they are loaded.
Placeholder = Callable[[int, int, int], str]
Place = tuple[int, int]  # of a row: its panel's, and its own in that


class Headings:
    """Wraps the escaped text of a heading. The live page makes links of them."""

    def column(self, key: Key, text: str) -> str:
        """Wrap a column's heading. `key` has a slot for each row of the header, down to this one's."""
        return text

    def row(self, axis: str, slot: int, text: str) -> str:
        return text


class HtmlTable:
    def __init__(self, table: Table, grid: Grid | None = None, headings: Headings | None = None) -> None:
        self._table = table
        self._grid = grid or Grid(table)
        self._headings = headings or Headings()
        self._numbers = self._grid.numbers
        self._layout = table.layout
        self._tones: set[str] = set()  # the classes of the cells written so far

    @property
    def key(self) -> dict[str, str]:
        """Return the meaning of each class of mark that has been written."""
        used = {tone.rstrip("123") for tone in self._tones}
        return {name: meaning for name, (_, meaning) in MARKS_BY_CLASS.items() if name in used}

    def panels(self, placeholder: Placeholder | None = None, wanted: Collection[Place] = ()) -> str:
        """Write every panel. With `placeholder`, only the first screens, and the windows of `wanted` rows."""
        parts, written = [], 0
        for index, panel in enumerate(self._grid.panels):
            title, whole = self._grid.title(panel), self._grid.title(panel, whole=True)
            name = escape((self._table.title or self._table.id) + (f": {whole}" if whole else ""))
            heading = f'<p class="panel-title"{_whole(title, whole)}>{escape(title)}</p>' if title else ""
            bodies = []
            rows = [row for at, row in wanted if at == index]
            for start, end in pairwise(self._window_edges(panel)):
                # The end of a lone panel holds the summary, and End jumps to it.
                is_tail = end == panel.rows.height and len(self._grid.panels) == 1
                has_room = written < CELLS_PER_WINDOW // 2 and not (start and self._is_long(panel))
                is_wanted = any(start <= row < end for row in rows)
                if placeholder and not (has_room or is_tail or is_wanted):
                    bodies.append(placeholder(index, start, end - start))
                else:
                    bodies.append(self._body(panel, start, end, f' id="rows-{index}-{start}"' * is_wanted))
                    written += (end - start) * len(panel.cols)
            parts.append(
                f'<div class="panel">{heading}'
                f'<div class="frame" tabindex="0" role="group" aria-label="{name}">'
                f'<table class="grid">{self._head(panel)}{"".join(bodies)}</table></div></div>'
            )
        shared = "".join(
            f'<p class="shared-part">{escape(label)} is short for <code>{escape(pattern)}</code></p>'
            for label, pattern in self._grid.shared_parts().items()
        )
        return shared + "".join(parts) if parts else ""

    def window(self, index: int, start: int) -> str | None:
        panels = self._grid.panels
        if index >= len(panels) or start >= panels[index].rows.height:
            return None
        end = next(edge for edge in self._window_edges(panels[index]) if edge > start)
        return self._body(panels[index], start, end)

    def _window_rows(self, panel: Panel) -> int:
        return max(FEWEST_ROWS, CELLS_PER_WINDOW // (len(panel.cols) + len(self._layout.rows)))

    def _is_long(self, panel: Panel) -> bool:
        return panel.rows.height > self._window_rows(panel)

    def _window_edges(self, panel: Panel) -> list[int]:
        """Cut a panel's rows into windows. The first and last are sent with the page, so they are short."""
        height, rows = panel.rows.height, self._window_rows(panel)
        if not self._is_long(panel):
            return [0, height]
        short = min(ROWS_ON_A_SCREEN, rows)
        return [0, *range(short, height - short, rows), max(short, height - short), height]

    def _head(self, panel: Panel) -> str:
        axes, cols = self._table.axes, self._layout.cols
        labels = [escape(axes[name].label) for name in self._layout.rows] or [""]
        lines = []
        for depth, name in enumerate(cols):
            is_last = depth == len(cols) - 1
            corner = [*labels] if is_last else [""] * len(labels)
            cells = []
            if name == self._layout.along and self._grid.base:
                lines.append(self._corner([""] * len(labels), "") + self._against(panel, depth))
            for key, run in groupby(panel.cols, key=lambda key: key[: depth + 1]):
                span = len(list(run))
                relative = " relative" if self._grid.is_relative(name, key[-1]) else ""
                short = self._grid.short_label(name, key[-1])
                cells.append(
                    f'<th {_scope(span)} class="{"leaf" if is_last else "span"}{relative}"'
                    f"{_whole(short, self._grid.label(name, key[-1]))}>"
                    f"<span>{self._headings.column(key, escape(short))}</span></th>"
                )
            axis_name = f'<span class="across">{escape(axes[name].label)}</span>'
            lines.append(self._corner(corner, axis_name) + "".join(cells))
        if not cols:
            metric = self._grid.label("metric", 0) if "metric" not in self._layout.placed else "value"
            heading = self._headings.column((), escape(metric))
            lines.append(
                self._corner(labels, "") + f'<th scope="col" class="leaf"><span>{heading}</span></th>'
            )
        return f"<thead>{''.join(f'<tr>{line}</tr>' for line in lines)}</thead>"

    def _against(self, panel: Panel, depth: int) -> str:
        """Write the line of the header that names the baseline, once over each stretch of ratios."""
        name, cells = self._layout.cols[depth], []
        for (_, is_relative), run in groupby(
            panel.cols, key=lambda key: (key[:depth], self._grid.is_relative(name, key[depth]))
        ):
            span, text = len(list(run)), escape(f"against {self._grid.base}")
            cells.append(
                f'<th {_scope(span)} class="span against"><span>{text}</span></th>'
                if is_relative
                else f'<td colspan="{span}"></td>'
            )
        return "".join(cells)

    def _corner(self, labels: list[str], axis_name: str) -> str:
        last = f"<span{_outer(labels[:-1])}>{labels[-1]}</span>"
        texts = [*labels[:-1], f'<div class="corner">{last}{axis_name}</div>']
        is_empty = [not label for label in labels[:-1]] + [not (labels[-1] or axis_name)]
        return "".join(
            '<td class="label"></td>' if empty else f'<th scope="col" class="label">{text}</th>'
            for text, empty in zip(texts, is_empty, strict=True)
        )

    def _body(self, panel: Panel, start: int, end: int, attributes: str = "") -> str:
        cells = self._cells(panel, start, end)
        by_row = groupby(cells.iter_rows(named=True), key=lambda cell: cell[ROW])
        edges = {i for i in range(1, len(panel.cols)) if self._starts_group(panel.cols[i - 1], panel.cols[i])}
        blank = [f'<td class="absent{" edge" * (i in edges)}">{MISSING}</td>' for i in range(len(panel.cols))]
        unsummarised = [cell.replace(MISSING, "") for cell in blank]
        previous = panel.rows.row(start - 1) if start else None
        intervals = (
            self._beside(cells, "interval", self._numbers.interval) if self._table.style.intervals else {}
        )
        margins = self._beside(cells, "margin", self._margin) if cells[MARGIN].count() else {}
        lines = []
        for row, (_, row_cells) in zip(panel.rows[start:end].iter_rows(), by_row, strict=True):
            written = list(unsummarised if row[-1] else blank)
            for cell in row_cells:
                beside = margins.get(cell["id"], "") + intervals.get(cell["id"], "")
                written[cell[COL]] = self._cell(cell, cell[COL] in edges, beside)
            labels = "".join(self._labels(row, previous))
            lines.append(f"<tr{self._row_class(row, previous)}>{labels}{''.join(written)}</tr>")
            previous = row
        return f"<tbody{attributes}>{''.join(lines)}</tbody>"

    def _starts_group(self, left: tuple[int, ...], right: tuple[int, ...]) -> bool:
        name = self._layout.cols[-1]
        return left[:-1] != right[:-1] or self._grid.is_relative(name, left[-1]) != self._grid.is_relative(
            name, right[-1]
        )

    def _row_class(self, row: tuple[Any, ...], previous: tuple[Any, ...] | None) -> str:
        def is_relative(slots: tuple[Any, ...]) -> bool:
            return any(map(self._grid.is_relative, self._layout.rows, slots))

        classes = ["summary"] if row[-1] else []
        if previous and (
            row[:-2] != previous[:-2]
            or is_relative(row) != is_relative(previous)
            or bool(row[-1]) != bool(previous[-1])
        ):
            classes.append("rule")
        return f' class="{" ".join(classes)}"' if classes else ""

    def _labels(self, row: tuple[Any, ...], previous: tuple[Any, ...] | None) -> Iterator[str]:
        labels, wholes = self._grid.row_labels(row), self._grid.row_labels(row, whole=True)
        for depth, label in enumerate(labels):
            repeated = (
                previous
                and depth < len(labels) - 1
                and not row[-1]
                and row[: depth + 1] == previous[: depth + 1]
            )
            text, more = escape(label), _whole(label, wholes[depth])
            if depth == len(labels) - 1:
                more += _outer([*map(escape, labels[:-1])])
            if text and self._layout.rows and not row[-1]:
                text = self._headings.row(self._layout.rows[depth], row[depth], text)
            yield (
                f'<th scope="row" class="label{" same" if repeated else ""}"{more}>{text}</th>'
                if text
                else f'<td class="label"{more}></td>'
            )

    def _cells(self, panel: Panel, start: int, end: int) -> pl.DataFrame:
        """Return some rows' cells, with their classes and no more columns than it takes to write them."""
        failed = pl.col(MARKS).is_not_null()
        marks = {
            "failed": failed,
            "noisy": pl.col("noisy") & ~failed,
            "unsure": MAY_BE_NOISE,
            "step": pl.col("change").is_not_null(),
            "absent": pl.col("value").is_null() & (pl.col(TEXT).fill_null("") == ""),
            "text": pl.col(TEXT).is_not_null(),
            "long": pl.col(TEXT).str.len_chars() > LONGEST_LINE,
        }
        names = (pl.when(applies).then(pl.lit(name)) for name, applies in marks.items())
        cells = window_with_tones(self._table, panel, start, end).select(
            *(ROW, COL, "id", "kind", "value", "low", "high", "n", "total", "note", ZEROS, MARGIN, TEXT),
            dim_column(METRIC),
            pl.concat_str(TONE, *names, separator=" ", ignore_nulls=True).alias(_CLASSES),
        )
        self._tones.update(name for classes in cells[_CLASSES].unique() for name in classes.split())
        return cells

    def _margin(self, cell: dict[str, Any]) -> str:
        return (text := self._numbers.margin(cell)) and f"± {text}"

    def _beside(
        self, cells: pl.DataFrame, name: str, write: Callable[[dict[str, Any]], str]
    ) -> dict[int, str]:
        """Write what follows each number as wide as its column's widest, so that the numbers line up."""
        texts = pl.Series([write(cell) for cell in cells.iter_rows(named=True)], dtype=pl.String)
        widths = cells.with_columns(width=texts.str.len_chars()).select(pl.col("width").max().over(COL))
        return {
            cell: f' <small class="{name}">{escape(text.ljust(width))}</small>'
            for cell, text, width in zip(cells["id"], texts, widths.to_series(), strict=True)
            if width
        }

    def _cell(self, cell: dict[str, Any], is_edge: bool, beside: str) -> str:
        classes = f"{cell[_CLASSES]} edge".lstrip() if is_edge else cell[_CLASSES]
        text = escape(self._numbers.text(cell, cell["value"]), quote=False)
        if cell["kind"] == "summary" and cell["n"] < cell["total"]:
            text = f"<small>{'; '.join(filter(None, [cell['note'], cell[ZEROS]]))}</small> {text}"
        attributes = f' class="{classes}"' if classes else ""
        if cell["note"]:
            attributes += f' title="{escape(cell["note"])}"'
        return f'<td data-cell="{cell["id"]}"{attributes}>{text}{beside}</td>'


def _scope(span: int) -> str:
    return 'scope="col"' if span == 1 else f'scope="colgroup" colspan="{span}"'


def _whole(short: str, whole: str) -> str:
    return "" if short == whole else f' title="{escape(whole)}"'


def _outer(labels: list[str]) -> str:
    """Repeat a row's outer labels on its last, for a narrow screen that has room for one column of them."""
    return f' data-outer="{text}"' if (text := ", ".join(filter(None, labels))) else ""
