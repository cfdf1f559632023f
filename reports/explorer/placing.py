"""Where the dimensions go that were left automatic. None is pooled unless the form shows that."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from reports.analysis.data import FILE, FILE_GROUP, METRIC, dim_columns
from reports.analysis.kinds import WORKLOAD, is_work
from reports.analysis.ordering import has_own_order
from reports.analysis.overview.design import is_load
from reports.analysis.runs import COMMIT, DATE
from reports.explorer.advice import OF_FILES
from results.formats.rows import dim_column, name_key

ROWS, COLS, FACET = PLACES = "rows", "cols", "facet"
REPEATS, SPREAD, BUCKETS = "repeats", "spread", "buckets"
UNNEEDED, SUMMARISED = "unneeded", "summarised"  # these are never chosen
MOST_ACROSS = 12  # columns or colours
DISTRIBUTIONS = ("box", "cdf")
_WORDS = {
    "table": {ROWS: "Rows", COLS: "Columns"},
    "bar": {ROWS: "Along the axis", COLS: "Colours"},
    "stacked": {ROWS: "Along the axis", COLS: "Parts of a bar"},
    "line": {ROWS: "Along the axis", COLS: "A line each"},
    "scatter": {ROWS: "A point each", COLS: "Colours"},
    "box": {ROWS: "Along the axis", COLS: "Colours"},
    "cdf": {COLS: "A curve each"},
}
AUTOMATIC_WORDS = {UNNEEDED: "Implied", SUMMARISED: "In the summary"}


def place_words(kind: str, name: str) -> dict[str, str]:
    """Return the places that a dimension can be given."""
    words = _WORDS[kind] | {FACET: "Panels"}
    if name == METRIC:
        return words
    if kind in DISTRIBUTIONS:
        return words | {SPREAD: "In the spread", BUCKETS: "A histogram’s buckets"}
    return words | {REPEATS: "Pooled as repeats"}


@dataclass(frozen=True)
class Placing:
    frame: pl.DataFrame  # the rows that the filters leave
    names: list[str]  # the dimensions, outermost first, with `metric` if there are several
    kind: str
    chosen: Mapping[str, str]  # the places that are not automatic
    guessed: Mapping[str, str]  # those in the overview's table
    lead: str  # what is set side by side
    is_compared: bool
    ranked: str
    filtered: Collection[str]  # the reader must see what these were narrowed to
    clock: str  # the dimension of the samples' times, unless it is folded
    summary: str

    def places(self) -> dict[str, str]:
        free = [name for name in self.names if name not in self.chosen]
        rest = [name for name in free if name in self._needed and name not in (self.lead, METRIC)]
        found = dict.fromkeys(free, UNNEEDED) | (
            self._table(rest) if self.kind == "table" else self._chart(rest)
        )
        return {name: self.chosen.get(name) or found[name] for name in self.names}

    def _table(self, rest: list[str]) -> dict[str, str]:
        found = {name: ROWS if name == self.ranked else self.guessed.get(name, ROWS) for name in rest}
        has_rows = ROWS in (*found.values(), *self.chosen.values())
        is_list = self.lead == self.ranked or not self.is_compared
        is_wide = bool(self.lead) and is_list and self._count(self.lead) > MOST_ACROSS
        goes_down = self.guessed.get(self.lead) == ROWS or is_wide or not has_rows
        is_across = not (self.lead and not goes_down) and COLS not in found.values() and self.summary != "sum"
        return found | {self.lead: ROWS if goes_down else COLS, METRIC: COLS if is_across else ROWS}

    def _chart(self, rest: list[str]) -> dict[str, str]:
        lead = [self.lead] if self.lead and self.lead not in self.chosen else []
        found = {name: FACET for name in rest if self._count(name) == 1} | {METRIC: FACET}
        rest = [name for name in rest if name not in found]
        taken = set(self.chosen.values())
        if self.kind in DISTRIBUTIONS:
            own = ROWS if self.kind == "box" else COLS
            spread = {name: SPREAD for name in rest if self.is_compared or name == self.clock}
            return found | dict.fromkeys(rest, FACET if lead else own) | spread | dict.fromkeys(lead, own)
        if self.summary:
            found |= {name: SUMMARISED for name in rest if name != self.ranked}
            rest = [name for name in rest if name not in found]
        if self.kind == "stacked":
            is_open = COLS not in taken and METRIC not in self.chosen
            parts = [METRIC] if METRIC in self.names else lead if lead and not self.is_compared else rest[-1:]
            return found | dict.fromkeys([*rest, *lead], ROWS) | dict.fromkeys(parts if is_open else [], COLS)
        if self.kind == "line" and ROWS not in taken:
            x = min([*rest, *lead], key=self._unfitness_for_x, default="")
            found[x] = ROWS
            rest, lead = ([name for name in names if name != x] for names in (rest, lead))
            if name_key(x) in (COMMIT, DATE):  # as in the overview, each test gets a scale of its own
                found |= {name: FACET for name in rest if WORKLOAD.search(name)}
                rest = [name for name in rest if name not in found]
        elif self.kind == "bar" and (self.lead == self.ranked or not (rest or ROWS in taken)):
            return found | dict.fromkeys(rest, FACET) | dict.fromkeys(lead, ROWS)
        few = [name for name in rest if self._count(name) <= MOST_ACROSS and name != self.ranked]
        has_spare = COLS not in taken and (self.kind == "line" or len(rest) > 1)
        colours = lead or (few[-1:] if has_spare and self.chosen.get(self.lead) != COLS else [])
        return (
            found | dict.fromkeys(rest, FACET if self.kind == "line" else ROWS) | dict.fromkeys(colours, COLS)
        )

    def _unfitness_for_x(self, name: str) -> tuple[bool | int, ...]:
        values = self.frame[dim_column(name)].drop_nulls().unique()
        is_ordered = name_key(name) == COMMIT or has_own_order(name, values)
        return name != self.clock, not is_ordered, name == self.lead, not is_load(name), -len(values)

    @cached_property
    def _needed(self) -> list[str]:
        """Return the dimensions that tell rows apart, or that the reader has shown an interest in."""
        apart = [name for name in self.names if name != METRIC and self.chosen.get(name, ROWS) in PLACES]
        shown = {self.lead, self.ranked, *self.chosen}
        kept = [name for name in apart if name in shown or not self._goes_with_lead(name)]
        shown |= {*self.filtered, *(self.guessed if self.kind == "table" else ())}
        for name in sorted(
            kept, key=lambda name: (bool(WORKLOAD.search(name)), name_key(name) == DATE, self._count(name))
        ):
            others = [each for each in kept if each not in (name, self.lead, *OF_FILES)]
            if name not in shown and self._count(name, *others) == self._count(*others):
                kept.remove(name)
        return kept

    def _goes_with_lead(self, name: str) -> bool:
        """Return whether it only describes each side, as a product does a version."""
        is_label = bool(self.lead) and (self.lead in (FILE, FILE_GROUP) or not is_work(name))
        return is_label and self._count(name) > 1 and self._count(self.lead, name) == self._count(self.lead)

    def _count(self, *names: str) -> int:
        return self.frame.select(dim_columns(names)).n_unique() if names else 1
