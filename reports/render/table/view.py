"""A reader's own view of a table. It is made from the cells they were given, so it can reach no others."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from reports.analysis.rebase import baseline_axis, baselines, rebased
from reports.analysis.table import Table
from reports.render.table import narrowing
from reports.render.table.grid import Grid
from reports.render.table.rearranging import can_transpose, transposed
from reports.render.table.selectors import PREFIX, Picks

NAMES = ("base", "show", "intervals", "filter", "changed", "transpose", "sort", "descending")
MOST_WORDS = 10


@dataclass(frozen=True)
class View:
    """A reader's choices, each `BLOCK.NAME` in a query. They hold labels, so that a link outlives a rerun."""

    base: str = ""
    show: str = ""
    intervals: str = ""  # "0" hides those that the report shows
    filter: str = ""
    changed: str = ""
    transpose: str = ""
    sort: str = ""  # a column's headings, joined
    descending: str = ""
    only: Picks = ()  # in the report's selectors

    @classmethod
    def of(cls, block: str, query: Mapping[str, str], only: Picks = ()) -> "View":
        return cls(**{name: query.get(f"{block}.{name}", "") for name in NAMES}, only=only)

    def query(self, block: str) -> list[tuple[str, str]]:
        """Return the block's own part of a query."""
        return [(f"{block}.{name}", value) for name in NAMES if (value := getattr(self, name))]

    def whole_query(self, block: str) -> list[tuple[str, str]]:
        picks = [(PREFIX + name, value) for name, values in self.only for value in values]
        return [*picks, *self.query(block)]

    def base_index(self, table: Table) -> int | None:
        if not (axis := baseline_axis(table) if self.base else None):
            return None
        codes = baselines(table)
        named = (
            code
            for name_of in (axis.label_of, axis.levels.__getitem__)
            for code in codes
            if name_of(code) == self.base
        )
        return next(named, None)

    def numbers(self, table: Table) -> Table:
        """Return the table with this view's baseline and form of number, and all its rows."""
        if (base := self.base_index(table)) is not None:
            table = rebased(table, base)
        if self.show in show_choices(table):
            table = _showing(table, self.show)
        if self.intervals and has_intervals(table):
            table = replace(table, style=replace(table.style, intervals=self.intervals != "0"))
        return table

    def narrowed(self, table: Table) -> Table:
        """Return what is left of `numbers`, in the reader's layout. Verdicts and summaries do not change."""
        whole = table
        for name, values in self.only:
            table = narrowing.picked(table, name, values)
        if self.transpose and can_transpose(table):
            table = transposed(narrowing.with_marked_summaries(table, whole))
        if self.changed and table.pairs:
            table = narrowing.changed(table)
        for word in self.filter.casefold().split()[:MOST_WORDS]:
            table = narrowing.labelled(table, word)
        return table

    def grid(self, table: Table) -> Grid:
        return Grid(self.narrowed(table))


def show_choices(table: Table) -> tuple[str, ...]:
    if not table.pairs:
        return ()
    compared = ("differences",) if table.style.display == "difference" else ("ratios", "percent")
    has_values = table.shown != ["summary"] and (table.cells["kind"] == "value").any()
    return ("values", *compared) if has_values else compared


def has_intervals(table: Table) -> bool:
    return table.shown_cells["low"].count() > 0


def _showing(table: Table, show: str) -> Table:
    if show == "values":
        return replace(table, shown=["value"], is_relative=False, style=replace(table.style, digits=None))
    display = {"ratios": "ratio", "differences": "difference"}.get(show, show)
    digits = table.style.digits if display == table.style.display else None
    return replace(
        table,
        shown=table.shown if table.shown == ["summary"] else ["ratio", "summary"],
        is_relative=True,
        style=replace(table.style, display=display, digits=digits),
    )
