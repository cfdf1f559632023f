"""A table's cells in panels, rows and columns, with the labels of each."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from reports.analysis.data import METRIC
from reports.analysis.groups import Keys, packed, ranks
from reports.analysis.short_names import CUT, ShortNames, shortened
from reports.analysis.table import Table
from reports.render.table.numbers import Numbers
from results.formats.rows import Metric
from results.formats.values.names import unit_in_name
from results.formats.values.units import conversion_factor

FOLDED = 2**32 - 1  # where a summary stands on an axis that it folds: after everything else
NO_VALUE = "(none)"
MOST_VALUES_FIRST = 9
ROW, COL, _STAT, _LATE = "row", "col", "stat index", "comes late"
PLACE = "place"  # a column of cells, where a reader has sorted the rows: each row's place in its panel
Key = tuple[int, ...]


@dataclass(frozen=True)
class Panel:
    """One facet. It points into the table's cells, so that a window of a large one copies no others."""

    key: Key
    rows: pl.DataFrame  # per row: its slot on each row axis, then `stat`
    cols: list[Key]
    source: pl.DataFrame  # the cells of all panels, each with its ROW and COL, which count from 0
    order: Keys  # the indexes there of its own, by ROW and COL
    row_starts: Keys  # where each row starts in `order`, and where the last ends

    @cached_property
    def cells(self) -> pl.DataFrame:
        """Return its cells, sorted by ROW and COL."""
        return _taken(self.source, self.order)

    def columns(self, *names: str) -> pl.DataFrame:
        """Return some columns of `cells`."""
        return _taken(self.source.select(names), self.order)

    def window(self, start: int, end: int) -> pl.DataFrame:
        """Return the `cells` of some rows."""
        return _taken(self.source, self.order[self.row_starts[start] : self.row_starts[end]])


def _taken(cells: pl.DataFrame, indexes: Keys) -> pl.DataFrame:
    return cells.slice(indexes[0], indexes.size) if (np.diff(indexes) == 1).all() else cells[indexes]


class Grid:
    """A table, laid out. On the compared axis, the slots of the ratios follow those of the values."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.layout = table.layout
        self.numbers = Numbers(table)
        self._short_names: dict[str, ShortNames] = {}

    @cached_property
    def panels(self) -> list[Panel]:
        facet, rows, cols = (
            [f"slot {name}" for name in names]
            for names in (self.layout.facet, self.layout.rows, self.layout.cols)
        )
        cells = self.table.shown_cells.drop("repeats", "uploads", "lines", "details")
        if cells.is_empty():
            return []
        cells = cells.with_columns(self.slot(name).alias(f"slot {name}") for name in self.layout.placed)
        keys = self._sort_keys(cells, cols)
        # Each statistic's rows stay together, even where the pairs run down too.
        first_folded = next(
            (i for i, name in enumerate(self.layout.rows) if name in self.layout.summarised), -1
        )
        row_order = [*rows[: first_folded + 1], _STAT, *rows[first_folded + 1 :]]
        if PLACE in cells.columns:
            keys, row_order = keys.with_columns(cells[PLACE]), [PLACE, *row_order]
        panel_of, panel_cells = ranks(packed(keys, facet))
        row_of, row_cells = ranks(packed(keys, [*facet, *row_order]))
        col_of, col_cells = ranks(packed(keys, [*facet, _LATE, *cols]))
        order = np.argsort(row_of * col_cells.size + col_of, kind="stable")
        starts, row_starts, col_starts = (
            np.searchsorted(panel_of[some], np.arange(panel_cells.size + 1))
            for some in (order, row_cells, col_cells)
        )
        panel_keys = cells.select(facet)[panel_cells].rows() if facet else [()]
        row_keys = cells.select(*rows, "stat")[row_cells]
        col_keys = cells.select(cols)[col_cells].rows() if cols else None
        placed = cells.with_columns(
            pl.Series(ROW, row_of - row_starts[panel_of], pl.UInt32),
            pl.Series(COL, col_of - col_starts[panel_of], pl.UInt32),
        )
        first_cells = np.append(0, np.bincount(row_of).cumsum())
        return [
            Panel(
                key=key,
                rows=row_keys[row_starts[index] : row_starts[index + 1]],
                cols=col_keys[col_starts[index] : col_starts[index + 1]] if col_keys else [()],
                source=placed,
                order=order[starts[index] : starts[index + 1]],
                row_starts=first_cells[row_starts[index] : row_starts[index + 1] + 1] - starts[index],
            )
            for index, key in enumerate(panel_keys)
        ]

    def places_of(self, cell: int | None) -> list[tuple[int, int]]:
        """Return the index of a cell's panel with its row there, if it is shown."""
        if cell is None or not self.panels:
            return []
        source = self.panels[0].source
        found = (source["id"] == cell).arg_true()
        return [
            (index, source[ROW][at])
            for at in found
            for index, panel in enumerate(self.panels)
            if at in panel.order
        ]

    def _sort_keys(self, cells: pl.DataFrame, cols: list[str]) -> pl.DataFrame:
        """Return what the cells are sorted by, as small numbers, so that several pack into one."""
        stats = cells["stat"].drop_nulls().unique(maintain_order=True)
        indexes = pl.col("stat").replace_strict(
            stats, range(1, len(stats) + 1), default=0, return_dtype=pl.UInt32
        )
        slots = {name: pl.col(f"slot {name}") for name in self.layout.placed}
        for ranking in self.table.rankings:
            if (slot := slots.get(ranking.name)) is not None:
                ranked = self.table.in_ranked_order(ranking, cells, slot)
                cells = cells.with_columns(pl.when(slot == FOLDED).then(slot).otherwise(ranked))
        keys = cells.select(
            *(
                slot.clip(upper_bound=slot.filter(slot != FOLDED).max().fill_null(0) + 1)
                for slot in slots.values()
            ),
            (indexes if len(stats) else pl.lit(0, pl.UInt32)).alias(_STAT),
            (~self.table.is_compared).alias(_LATE),
        )
        # Behind many columns of values the ratios, which are the point, would be out of sight.
        is_wide = (
            self.layout.cols[:1] == [self.layout.along]
            and ranks(packed(keys.filter(_LATE), cols))[1].size > MOST_VALUES_FIRST
        )
        return keys.with_columns((pl.col(_LATE) & is_wide).cast(pl.UInt32))

    def slot(self, name: str) -> pl.Expr:
        axis = self.table.axes[name]
        code = pl.col(axis.column)
        if name == self.layout.along and self.table.is_relative:
            beyond_values = pl.coalesce("pair", code) + len(axis.levels)
            code = pl.when(self.table.is_compared).then(beyond_values).otherwise(code)
        return code.cast(pl.UInt32).fill_null(FOLDED)

    def is_relative(self, name: str, slot: int) -> bool:
        return name == self.layout.along and len(self.table.axes[name].levels) <= slot < FOLDED

    def label(self, name: str, slot: int) -> str:
        """Return a slot's whole name, as addresses hold it."""
        axis = self.table.axes[name]
        if slot == FOLDED:
            return ""
        if not self.is_relative(name, slot):
            text = axis.label_of(slot) or NO_VALUE
            has_unit = "value" in self.table.shown or not self.table.is_relative or self.table.is_difference
            return with_unit(text, self.table.metrics[slot]) if name == METRIC and has_unit else text
        index = slot - len(axis.levels)
        if self.table.style.display != "share":
            return self.table.pair_name(index)
        text = axis.label_of(index) or NO_VALUE
        return f"{text} share" if "value" in self.table.shown else text

    def short_label(self, name: str, slot: int) -> str:
        """Return what tells a slot from its neighbours. Where there is a `base`, a ratio leaves it out."""
        levels = self.table.axes[name].levels
        if slot == FOLDED or (name == METRIC and slot < len(levels)):
            return self.label(name, slot)
        if not self.is_relative(name, slot):
            return self._short_name(name, slot)
        if self.table.style.display == "share":
            text = self._short_name(name, slot - len(levels))
            return f"{text} share" if "value" in self.table.shown else text
        pair = self.table.pairs[slot - len(levels)]
        if pair.name or self.base:
            return pair.name or self._short_name(name, pair.of)
        to = "best" if pair.to is None else self._short_name(name, pair.to)
        sign = "−" if self.table.is_difference else "/"
        return f"{self._short_name(name, pair.of)} {sign} {to}"

    def lone_label(self, name: str, slot: int) -> str:
        """Return the short label for a place where no heading says that it is a ratio's."""
        text = self.short_label(name, slot)
        if self.base and self.is_relative(name, slot) and "value" in self.table.shown:
            return f"{text} {'change' if self.table.style.display == 'percent' else self.table.style.display}"
        return text

    @cached_property
    def base(self) -> str:
        """Return what the ratios are against, where that can be said once for all of them."""
        pairs, along = self.table.pairs, self.layout.along
        is_once = len(pairs) > 1 or (pairs and self.table.chart)
        if not (along and is_once and self.table.is_relative) or pairs[0].name:
            return ""
        if len({pair.to for pair in pairs}) > 1:
            return "the previous" if all(pair.to == pair.of - 1 for pair in pairs) else ""
        if (to := pairs[0].to) is None:
            return "the best"
        return qualified(self.table.axes[along].label, self._short_name(along, to))

    def short_names(self, name: str) -> ShortNames:
        if name not in self._short_names:
            axis = self.table.axes[name]
            names = [axis.label_of(code) or "" for code in range(len(axis.levels))]
            across = name in self.layout.cols or bool(self.table.chart and name in self.layout.rows)
            self._short_names[name] = ShortNames(names) if name == METRIC else shortened(names, across=across)
        return self._short_names[name]

    def _short_name(self, name: str, code: int) -> str:
        return self.short_names(name).names[code] or NO_VALUE

    def shared_parts(self) -> dict[str, str]:
        """Return for each dimension what all its short labels leave out, to be said once."""
        parts = ((self.table.axes[name].label, self.short_names(name).shared) for name in self.layout.placed)
        return {label: shared for label, shared in parts if shared}

    def cut_names(self) -> dict[str, str]:
        """Return the whole name of each label that has lost words, for formats in which nothing hovers."""
        return {
            short: whole
            for name in self.layout.placed
            for code, short in enumerate(self.short_names(name).names)
            if CUT in short and short != (whole := self.table.axes[name].label_of(code) or "")
        }

    def title(self, panel: Panel, *, whole: bool = False) -> str:
        parts = []
        for name, slot in zip(self.layout.facet, panel.key, strict=True):
            axis_label = self.table.axes[name].label
            if slot == FOLDED:
                parts.append(f"every {axis_label}")
            else:
                parts.append(qualified(axis_label, (self.label if whole else self.lone_label)(name, slot)))
        return ", ".join(parts)

    def row_labels(self, row: tuple[Any, ...], *, whole: bool = False) -> list[str]:
        *slots, stat = row
        labels = [*map(self.label if whole else self.lone_label, self.layout.rows, slots)] or [""]
        if stat:
            index = slots.index(FOLDED) if FOLDED in slots else 0
            labels[index] = f"{stat}, {labels[index]}" if labels[index] else stat
        return labels


def qualified(axis_label: str, text: str) -> str:
    """Put the axis before a bare number, which says little: `threads 8`, `memory 2G`, but `scan`."""
    return f"{axis_label} {text}" if re.fullmatch(r"[\d.]+[kKMGT]?", text) else text


def with_unit(name: str, metric: Metric) -> str:
    """Put the unit after a name, as `exec_ms (in us)` where the name spells another."""
    if not metric.unit:
        return name
    is_converted = conversion_factor(unit_in_name(name) or metric.unit, metric.unit) not in (None, 1)
    return f"{name} ({'in ' * is_converted}{metric.unit})"


def describe_cell(table: Table, cell: dict[str, Any]) -> list[tuple[str, str]]:
    """Return what the cell is of, as (axis, value) in the words that the page uses."""
    described = []
    for name in table.layout.keys:
        if (axis := table.axes.get(name)) is None:
            continue
        if name == table.layout.along and cell["pair"] is not None:
            described.append((axis.label, table.pair_name(cell["pair"])))
        elif cell[axis.column] is not None:
            described.append((axis.label, axis.label_of(cell[axis.column]) or NO_VALUE))
    return [*described, ("summary", cell["stat"])] if cell["stat"] else described
