"""A computed table: the one value that every page, chart and export is made from."""

import io
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import polars as pl

from reports.analysis.data import MARKS, METRIC
from reports.analysis.gaps import without_lines
from reports.analysis.layout import Layout
from reports.analysis.margins import COUNTED, MARGIN
from reports.analysis.processes import PROCESSES
from reports.analysis.rankings import Ranking
from results.formats.packing import as_parquet
from results.formats.rows import Metric, dim_column

FORMAT_VERSION = 1
Kind = Literal["value", "ratio", "share", "summary"]
ARITHMETIC = "arithmetic"  # a column of cells: true where the mean stands in for the geometric mean
TEXT = "text"  # a column of cells: in a table of facts, what stands in place of a value
ZEROS = "zeros"  # a column of summaries: what they leave out, as in "1 fell to zero"
NO_BASELINE = "baseline is missing"  # a ratio's note, by which `benchsite check` knows a new test

# For each way of comparing two values, what it gives if they are equal. A difference's kind is `ratio` too.
NEUTRAL = {"ratio": 1, "percent": 1, "difference": 0}
# Columns of a difference: 1 + itself over the size of its baseline, and that ratio's interval.
RATIO, RATIO_LOW, RATIO_HIGH = "ratio", "ratio low", "ratio high"

# Beside these, a cell has one column per axis, which holds an index in that axis's `levels`.
CELL_COLUMNS: dict[str, pl.DataType] = {
    "id": pl.UInt32(),
    "kind": pl.String(),
    "pair": pl.UInt32(),  # an index in Table.pairs
    "of": pl.UInt32(),  # `of` and `to` are indexes in the compared axis
    "to": pl.UInt32(),
    "stat": pl.String(),
    "value": pl.Float64(),
    TEXT: pl.String(),
    "n": pl.UInt32(),
    PROCESSES: pl.UInt32(),
    MARGIN: pl.Float64(),
    COUNTED: pl.Boolean(),
    ARITHMETIC: pl.Boolean(),
    "total": pl.UInt32(),  # the N of a summary's "k of N"
    ZEROS: pl.String(),
    "low": pl.Float64(),
    "high": pl.Float64(),
    **dict.fromkeys((RATIO, RATIO_LOW, RATIO_HIGH), pl.Float64()),
    "p": pl.Float64(),
    "q": pl.Float64(),
    "direction": pl.String(),
    "verdict": pl.String(),
    "note": pl.String(),
    MARKS: pl.String(),
    "noisy": pl.Boolean(),
    "pareto": pl.Boolean(),
    "change": pl.Float64(),  # at a change point: the level after it over the level before
    "of_cell": pl.UInt32(),
    "to_cell": pl.UInt32(),
    "repeats": pl.List(pl.Float64()),
    "uploads": pl.List(pl.UInt32()),  # indexes in Table.files
    "lines": pl.List(pl.UInt32()),
    "details": pl.String(),  # the rows' notes, and why a tool failed the run
}
REPEATS = ("repeats", "uploads", "lines")  # null in a table that is stored without them
MEMBERS_ONLY = ("uploads", "lines", "details")
_TEXT_BYTES = 100  # for a Python string, or for the pointers to a cell's texts, which polars does not count


@dataclass(frozen=True)
class Axis:
    name: str
    label: str
    column: str
    levels: list[str | None]
    renamed: dict[str, str] = field(default_factory=dict)
    label_length: int | None = None  # where the start of a level stands for it on the page

    def label_of(self, code: int) -> str | None:
        name = self._name_of(code)
        return name and name[: self.label_length]

    def _name_of(self, code: int) -> str | None:
        level = self.levels[code]
        return level if level is None else self.renamed.get(level, level)

    def as_displayed(self, used: set[int]) -> "Axis":
        """Return it under the displayed names, and with a blank for each level that is not `used`."""
        levels = [self._name_of(code) if code in used else "" for code in range(len(self.levels))]
        return replace(self, name=self.name if self.name == METRIC else self.label, levels=levels, renamed={})


@dataclass(frozen=True)
class Pair:
    of: int
    to: int | None  # None where it is the best of each row
    name: str | None = None


@dataclass(frozen=True)
class Style:
    display: str = "ratio"
    center: str = "geomean"
    digits: int | None = None
    color: str = "band"
    band: float = 0.05
    range: float = 0.25
    intervals: bool = False  # each cell shows its interval beside its value


@dataclass(frozen=True)
class Chart:
    type: str
    log: list[str]
    zero: bool | None
    stack: bool = False
    range: list[float | None] | None = None


@dataclass(frozen=True)
class DrillLink:
    block: str
    on: dict[str, str]  # a dimension here, and the one there that must have the same value


@dataclass(frozen=True)
class Table:
    """A block's cells. `axes` and `layout` use the dataset's own names; each Axis has the displayed ones."""

    id: str
    title: str
    axes: dict[str, Axis]
    metrics: list[Metric]  # in the order of the metric axis
    pairs: list[Pair]
    layout: Layout
    shown: list[Kind]
    style: Style
    cells: pl.DataFrame
    is_relative: bool = False  # it shows ratios, differences or shares, and its summaries are of those
    base: str = ""  # `first` or `previous`, where that chose the baselines
    thresholds: dict[str, Any] = field(default_factory=dict)  # spec.Thresholds, for another baseline
    rankings: list[Ranking] = field(default_factory=list)
    chart: Chart | None = None
    drill: DrillLink | None = None
    changes_along: str | None = None
    files: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)  # the names of the block's conditions
    unjudged: list[str] = field(default_factory=list)  # why `benchsite check` cannot pass it, beside cells
    cautions: list[str] = field(default_factory=list)  # why its ratios may mislead; every reader sees these
    facts_left_out: dict[str, int] = field(
        default_factory=dict
    )  # only in a table of facts: counts, by reason

    @property
    def along(self) -> Axis | None:
        return self.axes[self.layout.along] if self.layout.along else None

    @property
    def is_difference(self) -> bool:
        return self.is_relative and self.style.display == "difference"

    @property
    def neutral(self) -> int | None:
        """Return the number that stands for no change; None where values or shares are shown."""
        return NEUTRAL.get(self.style.display) if self.is_relative else None

    @property
    def is_compared(self) -> pl.Expr:
        """Match ratios, differences, shares and their summaries, but not values or their totals."""
        if self.neutral is None or self.along is None:
            return (pl.col("kind") != "value") & self.is_relative
        return pl.col(self.along.column).is_null()

    @property
    def relative_change(self) -> pl.Expr:
        """Return the size of a ratio's or a difference's change, as a part of its baseline."""
        return (pl.col(RATIO if self.style.display == "difference" else "value") - 1).abs()

    @property
    def is_beyond_band(self) -> pl.Expr:
        return self.relative_change > self.style.band + 1e-9

    @property
    def size(self) -> float:
        """Estimate its memory, in bytes."""
        levels = sum(len(axis.levels) for axis in self.axes.values())
        return self.cells.estimated_size() + _TEXT_BYTES * (self.cells.height + levels + len(self.files))

    @property
    def is_cut(self) -> bool:
        return any(ranking.cuts for ranking in self.rankings)

    @cached_property
    def kept_cells(self) -> pl.DataFrame:
        """Return the cells that `top` leaves. The others are there for `benchsite check` alone."""
        cells = self.cells
        for ranking in self.rankings:
            if ranking.cuts:
                cells = cells.filter(
                    (ranking.places_of(cells, self.layout.along) < ranking.top).fill_null(True)
                )
        return cells

    def in_ranked_order(self, ranking: Ranking, cells: pl.DataFrame, slots: pl.Expr) -> pl.Expr:
        """Return what to sort the cells by in place of `slots`, their places on the axis before ranking.

        Slots beyond the axis's values, such as those of ratios, stay behind them.
        """
        layout = self.layout
        outer = [*layout.facet, *(layout.rows if ranking.name in layout.rows else layout.cols)]
        # A reader's view may have another layout, in which the groups no longer hold.
        holds = ranking.name in outer and set(ranking.within) <= set(outer[: outer.index(ranking.name)])
        places = pl.lit(ranking.places_of(cells, layout.along, overall=not holds))
        count = len(self.axes[ranking.name].levels)
        place = places.fill_null(count).cast(pl.Int64) + (slots >= count) * (count + 1)
        return (place * 2**32 + slots).rank("dense").cast(pl.UInt32)

    @cached_property
    def shown_cells(self) -> pl.DataFrame:
        cells = self.kept_cells
        is_shown = cells["kind"].is_in(self.shown)
        if self.neutral is not None and "value" not in self.shown:
            is_shown &= cells.select(self.is_compared).to_series()  # totals of values go with the values
        return cells if is_shown.all() else cells.filter(is_shown)

    def cell(self, cell_id: int | None) -> dict[str, Any] | None:
        if cell_id is None or not 0 <= cell_id < 2**32:
            return None
        found = self.cells.filter(pl.col("id") == cell_id)
        return found.row(0, named=True) if found.height else None

    def metric_of(self, cell: dict[str, Any]) -> Metric | None:
        code = cell[dim_column(METRIC)]
        return None if code is None else self.metrics[code]

    def has_compared(self, cell: dict[str, Any]) -> bool:
        """Return whether `is_compared` matches the cell."""
        return bool(self.is_relative and cell["kind"] != "value" and cell["id"] not in self._totals)

    @cached_property
    def _totals(self) -> set[int]:
        is_total = (pl.col("kind") == "summary") & ~self.is_compared
        return set(self.cells.select(pl.col("id").filter(is_total)).to_series())

    def unit_of(self, cell: dict[str, Any]) -> str | None:
        """Return the unit of the cell's number, which a ratio or a share does not have."""
        if self.has_compared(cell) and not self.is_difference:
            return None
        if metric := self.metric_of(cell):
            return metric.unit
        sides = [
            self.metrics[cell[side]]
            for side in ("of", "to")
            if self.along is self.axes[METRIC] and cell[side] is not None
        ]
        return next((metric.unit for metric in sides or self.metrics if metric.unit), None)

    def kind_of(self, cell: dict[str, Any]) -> str:
        """Return the cell's kind, as the API names it."""
        return "difference" if self.is_difference and cell["kind"] == "ratio" else str(cell["kind"])

    def pair_name(self, index: int, *, displayed: bool = True) -> str:
        pair, along = self.pairs[index], self.along
        assert along is not None
        name_of = along.label_of if displayed else along.levels.__getitem__
        sign = "−" if self.style.display == "difference" else "/"
        return pair.name or f"{name_of(pair.of)} {sign} {'best' if pair.to is None else name_of(pair.to)}"

    def only_shown(self) -> "Table":
        return replace(self, cells=self.shown_cells)

    def for_readers(self) -> "Table":
        """Return only what the page displays: all that someone who is not a member may have."""
        return self._for_readers

    @cached_property
    def _for_readers(self) -> "Table":
        cells = self.shown_cells
        pairs = self.pairs if self.is_relative else []
        if self.is_cut:  # a pair names its sides
            used = cells["pair"].drop_nulls().unique().sort()
            pairs = [pairs[index] for index in used]
            cells = cells.with_columns(pl.col("pair").replace(used, range(len(used))))
        paired = {code for pair in pairs for code in (pair.of, pair.to) if code is not None}
        axes = {
            name: axis.as_displayed({*cells[axis.column].unique(), *(paired if axis is self.along else ())})
            for name, axis in self.axes.items()
            if name in (*self.layout.placed, self.layout.along, METRIC)
        }
        names = [self.axes[METRIC].label_of(code) for code in range(len(self.metrics))]
        axes[METRIC] = replace(axes[METRIC], levels=names)  # the caption names them all
        blanked = (pl.lit(None, CELL_COLUMNS[name]).alias(name) for name in MEMBERS_ONLY)
        return replace(
            self,
            axes=axes,
            metrics=[
                replace(metric, name=name or "") for metric, name in zip(self.metrics, names, strict=True)
            ],
            pairs=pairs,
            cells=cells.with_columns(*blanked, without_lines(pl.col("note"))),
            files=[],
            warnings=[],
            checks=[],
            unjudged=[],
            cautions=[each.partition(":")[0] for each in self.cautions],  # facts follow the colon
        )

    def stored(self) -> tuple[dict[str, Any], bytes]:
        description = asdict(replace(self, cells=None, axes={}))  # type: ignore[arg-type]
        del description["cells"]
        # asdict would copy each level.
        description["axes"] = {name: vars(axis) for name, axis in self.axes.items()}
        # With its own type, an empty column would be decoded into as much memory as a full one.
        empty = [each.name for each in self.cells if each.name in CELL_COLUMNS and not each.count()]
        return description, as_parquet(self.cells.with_columns(pl.lit(None).alias(name) for name in empty))

    @classmethod
    def from_stored(cls, description: dict[str, Any], cells: bytes) -> "Table":
        frame = pl.read_parquet(io.BytesIO(cells))
        empty = [name for name in CELL_COLUMNS if frame.schema.get(name, pl.Null) == pl.Null]
        blanks = (pl.lit(None, CELL_COLUMNS[name]).alias(name) for name in empty)
        return cls.described(description, frame.with_columns(blanks))

    @classmethod
    def described(cls, description: dict[str, Any], cells: pl.DataFrame) -> "Table":
        parts: dict[str, Any] = {
            "axes": {name: Axis(**axis) for name, axis in description["axes"].items()},
            "metrics": [Metric(**metric) for metric in description["metrics"]],
            "pairs": [Pair(**pair) for pair in description["pairs"]],
            "layout": Layout(**description["layout"]),
            "style": Style(**description["style"]),
            "rankings": [Ranking(**ranking) for ranking in description.get("rankings", [])],
            "chart": description["chart"] and Chart(**description["chart"]),
            "drill": description["drill"] and DrillLink(**description["drill"]),
            "cells": cells,
        }
        return cls(**description | parts)
