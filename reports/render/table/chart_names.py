"""The words on a chart: short ones to draw, whole ones for the tooltip, and the values behind them."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import polars as pl

from reports.analysis.data import METRIC
from reports.analysis.short_names import CUT, shortened
from reports.render.table.grid import FOLDED, NO_VALUE, Grid, qualified, with_unit
from results.formats.rows import dim_column

LONGEST_UNCUT = 48
_WORDS = {"ratio": "ratio", "percent": "change", "share": "share", "difference": "difference"}


def footnotes(panels: Sequence[dict[str, Any]]) -> list[str]:
    """Return the panels' notes, and the whole of each name that has lost words, for where nothing hovers."""
    notes = [note for panel in panels for note in panel["notes"]]
    names = [
        *((panel["title"], panel["whole"]) for panel in panels),
        *((series["name"], series["whole"]) for panel in panels for series in panel["series"]),
        *(
            pair
            for x in (p["x"] for p in panels)
            if "wholes" in x
            for pair in zip(x["labels"], x["wholes"], strict=False)
        ),
    ]
    return list(dict.fromkeys([*notes, *(f"{short}: {whole}" for short, whole in names if CUT in short)]))


class Names:
    def __init__(self, grid: Grid) -> None:
        self._grid, self._table = grid, grid.table
        self._told: dict[tuple[str, ...], Sequence[str]] = {}

    def value(self, name: str, slot: int) -> str:
        """Return the dimension's value that a slot stands for. A ratio goes by its numerator."""
        axis = self._table.axes[name]
        if self._grid.is_relative(name, slot):
            slot -= len(axis.levels)
            slot = self._table.pairs[slot].of if self._table.pairs else slot
        return "" if slot == FOLDED else axis.label_of(slot) or NO_VALUE

    def uncut(self, name: str, slots: Sequence[int]) -> list[str]:
        """Return the slots' values with all their digits, or their labels where those name two values."""
        axis = self._table.axes[name]
        if name == self._table.layout.along and self._table.pairs:
            if not self._grid.base:
                return [self._grid.label(name, slot) for slot in slots]
            slots = [self._table.pairs[slot - len(axis.levels)].of for slot in slots]
        if axis.renamed or max(slots) >= len(axis.levels):
            return [self.value(name, slot) for slot in slots]
        return [axis.levels[slot] or "" for slot in slots]

    def dims(self, names: Sequence[str], slots: Sequence[int]) -> dict[str, str]:
        return {self._table.axes[n].label: self.value(n, slot) for n, slot in zip(names, slots, strict=True)}

    def label(self, row: Sequence[Any], *, whole: bool = False) -> str:
        """Name a place along x."""
        *slots, stat = row
        names = self._table.layout.rows
        texts = self._texts(names, slots, whole=whole, are_qualified=len(names) > 1)
        return ", ".join([*texts, *([stat] if stat and (not texts or self._stats > 1) else [])])

    def series(self, names: Sequence[str], slots: Sequence[int]) -> dict[str, Any]:
        return {
            "name": ", ".join(self._texts(names, slots, whole=False)),
            "whole": ", ".join(self._texts(names, slots, whole=True)),
            "color": self.color(names, slots),
            "dims": self.dims(names, slots),
        }

    def color(self, names: Sequence[str], slots: Sequence[int]) -> str:
        """Return the key that keeps a config one colour through the report."""
        telling = self._telling(tuple(names))
        return ", ".join(
            self._grid.label(name, slot)
            if self._grid.is_relative(name, slot) and self._table.pairs and not self._grid.base
            else self.value(name, slot)
            for name, slot in zip(names, slots, strict=True)
            if name in telling
        )

    def _telling(self, names: tuple[str, ...]) -> Sequence[str]:
        """Return the one dimension that says as much as all these, as a version names its product; or all."""
        if len(names) > 1 and names not in self._told:
            slots = pl.concat(
                panel.cells.select(f"slot {name}" for name in names) for panel in self._grid.panels
            )
            distinct = slots.unique()
            enough = [name for name in names if distinct[f"slot {name}"].is_unique().all()]
            self._told[names] = enough[-1:] or names
        return self._told.get(names, names)

    def measure(self, cells: pl.DataFrame) -> str:
        """Return the title of an axis of these cells' values. It alone names the baseline."""
        table, codes = self._table, cells[dim_column(METRIC)].drop_nulls().unique()
        name = (table.axes[METRIC].label_of(codes[0]) or "") if codes.len() == 1 else ""
        units = {table.metrics[code].unit for code in codes}
        if table.is_relative and table.along:
            name = f"{name} {_WORDS[table.style.display]}"
            name += f" against {self._grid.base}" if self._grid.base else ""
        if len(units) == 1 and (not table.is_relative or table.style.display == "difference"):
            name = with_unit(name, table.metrics[codes[0]]) if name else units.pop() or ""
        stats = cells["stat"].drop_nulls().unique()
        return (f"{stats[0]} of {name.strip()}" if stats.len() == 1 else name).strip()

    def _texts(
        self, names: Sequence[str], slots: Sequence[int], *, whole: bool, are_qualified: bool = True
    ) -> list[str]:
        texts = map(self._grid.label if whole else self._short, names, slots)
        return [
            qualified(self._table.axes[name].label, text) if are_qualified and name in self._numeric else text
            for name, text in zip(names, texts, strict=True)
        ]

    def _short(self, name: str, slot: int) -> str:
        short = self._grid.short_label(name, slot)
        return self._roomy.get(name, {}).get(short, short)

    @cached_property
    def _roomy(self) -> dict[str, dict[str, str]]:
        """Return what labels that have lost words say along x, where they can be wrapped."""
        found = {}
        for name in self._table.layout.rows:
            axis, short = self._table.axes[name], self._grid.short_names(name).names
            if any(CUT in each for each in short):
                longer = shortened(
                    [axis.label_of(code) or "" for code in range(len(short))], across=False
                ).names
                if max(map(len, longer)) <= LONGEST_UNCUT:
                    found[name] = dict(zip(short, longer, strict=True))
        return found

    @cached_property
    def _numeric(self) -> set[str]:
        """Return the dimensions of bare numbers. One number among names says enough by itself."""
        return {
            name
            for name, axis in self._table.axes.items()
            if all(
                qualified("", text) != text for text in map(axis.label_of, range(len(axis.levels))) if text
            )
        }

    @cached_property
    def _stats(self) -> int:
        return self._grid.panels[0].rows["stat"].n_unique()
