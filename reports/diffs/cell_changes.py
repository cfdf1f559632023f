"""Which cells differ between two revisions. Cells are matched by their dimension values."""

import math
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from benchsite.web.costly import one_at_a_time, step_aside
from reports.analysis.data import METRIC
from reports.analysis.table import Axis, Table
from reports.models import Revision
from reports.render.table.grid import describe_cell
from reports.render.table.numbers import Numbers
from reports.revisions import cache, stored

MOST_LISTED = 200  # each of those that moved, appeared and are gone
CHANGES_BYTES = 3 * MOST_LISTED * 1000
DUST = 1e-12  # summing the same numbers in another order moves a result by less

Codes = dict[str, int]  # a number for each level of either table; joining texts takes far more memory


@dataclass(frozen=True)
class ChangedCell:
    block: str
    address: dict[str, Any]
    label: str
    before: float | None
    after: float | None
    texts: tuple[str, str]  # before and after, as the table writes them
    size: float
    sign: int  # of the metric: what makes a gain positive

    @property
    def change(self) -> float | None:
        if not self.before or self.after is None:
            return None
        change = (self.after - self.before) / abs(self.before)
        return change if math.isfinite(change) else None

    @property
    def percent(self) -> str:
        return "" if self.change is None else f"{self.change:+,.{1 if abs(self.change) >= 0.001 else 3}%}"

    @property
    def direction(self) -> str | None:
        gain = (self.change or 0) * self.sign
        return None if not gain else "better" if gain > 0 else "worse"


@dataclass
class Listed:
    total: int = 0
    cells: list[ChangedCell] = field(default_factory=list)

    def add(self, rows: pl.DataFrame, table: Table) -> None:
        self.total += rows.height
        largest = rows.sort("size", "id", descending=[True, False]).head(MOST_LISTED)
        numbers = Numbers(table)
        cells = {cell["id"]: cell for cell in table.cells.join(largest, "id", "semi").iter_rows(named=True)}
        found = [_changed(table, numbers, cells[row["id"]], row) for row in largest.iter_rows(named=True)]
        self.cells = sorted([*self.cells, *found], key=lambda cell: -cell.size)[:MOST_LISTED]


@dataclass
class CellChanges:
    moved: Listed = field(default_factory=Listed)
    appeared: Listed = field(default_factory=Listed)
    gone: Listed = field(default_factory=Listed)
    unchanged: int = 0
    failed_blocks: list[str] = field(default_factory=list)  # on either side, so not compared

    def add(self, old: Table | None, new: Table | None) -> None:
        names = list(dict.fromkeys(name for table in (old, new) if table for name in table.axes))
        codes: Codes = {}
        before, after = _keyed(old, names, "before", codes), _keyed(new, names, "after", codes)
        keys = [column for column in after.columns if column not in ("id", "after")]
        nothing = {"size": pl.lit(0.0)}
        if old:
            self.gone.add(before.join(after, keys, "anti", nulls_equal=True).with_columns(**nothing), old)
        if new:
            self.appeared.add(after.join(before, keys, "anti", nulls_equal=True).with_columns(**nothing), new)
            both = after.join(before.drop("id"), keys, nulls_equal=True).with_columns(size=_size())
            moved = both.filter(pl.col("size") > DUST)
            self.moved.add(moved, new)
            self.unchanged += both.height - moved.height


def cell_changes(old: Revision, new: Revision) -> CellChanges:
    key = "changes since", cache.revision_key(old)
    return cache.get_or_compute(new, key, lambda: _changes(old, new), lambda _: CHANGES_BYTES)


def _changes(old: Revision, new: Revision) -> CellChanges:
    step_aside(lambda: stored.cost(old) + stored.cost(new))
    changes = CellChanges()
    names = (each.blocks.order_by("position").values_list("name", flat=True) for each in (new, old))
    for name in dict.fromkeys(name for each in names for name in each):
        blocks = [each.blocks.filter(name=name).first() for each in (old, new)]
        if any(block and block.error for block in blocks):
            changes.failed_blocks.append(name)
            continue
        with one_at_a_time:
            if blocks[0] and blocks[1] and blocks[0].table_id == blocks[1].table_id:
                changes.unchanged += _count(stored.table_of(blocks[0]))
            else:
                changes.add(*(stored.table_of(block) if block else None for block in blocks))
    return changes


def _count(table: Table | None) -> int:
    return _keyed(table, list(table.axes), "after", {}).height if table else 0


def _size() -> pl.Expr:
    """Measure a change so that halving is as large as doubling. A number that came or went is larger."""
    before, after = pl.col("before"), pl.col("after")
    relative = (after - before).abs() / pl.max_horizontal(before.abs(), after.abs())
    return pl.when(before.eq_missing(after)).then(0.0).otherwise(relative.fill_null(math.inf))


def _keyed(table: Table | None, dimensions: list[str], value: str, codes: Codes) -> pl.DataFrame:
    """Return a table's cells by their dimension values. A dimension that the table lacks is null."""
    indexes = {f"d:{name}": name for name in dimensions}
    if table is None:
        keys = {
            "kind": pl.String(),
            "stat": pl.String(),
            **dict.fromkeys(["of", "to", *indexes], pl.UInt32()),
        }
        return pl.DataFrame(schema={"id": pl.UInt32(), value: pl.Float64(), **keys})
    levels = {side: _levels(table.along, codes, side) for side in ("of", "to")}
    levels |= {key: _levels(table.axes.get(name), codes) for key, name in indexes.items()}
    # A ratio that became a difference has not moved: it is another number.
    is_difference = table.is_compared & table.is_difference
    kind = pl.when(is_difference).then(pl.col("kind") + " of differences").otherwise("kind")
    cells = table.shown_cells.select("id", pl.col("value").alias(value), kind, "stat", **levels)
    return cells.unique(["kind", "stat", *levels], keep="first")


def _levels(axis: Axis | None, codes: Codes, column: str = "") -> pl.Expr:
    if axis is None or not axis.levels:
        return pl.lit(None, pl.UInt32)
    own = [None if level is None else codes.setdefault(level, len(codes)) for level in axis.levels]
    return pl.lit(pl.Series(own, dtype=pl.UInt32)).gather(pl.col(column or axis.column))


def _changed(table: Table, numbers: Numbers, cell: dict[str, Any], row: dict[str, Any]) -> ChangedCell:
    before, after, metric = row.get("before"), row.get("after"), table.metric_of(cell)
    is_share = table.style.display == "share" and cell["kind"] != "value"
    return ChangedCell(
        block=table.id,
        address=_address(table, cell),
        label=", ".join(f"{name}={level}" for name, level in describe_cell(table, cell)),
        before=before,
        after=after,
        texts=(numbers.text(cell, before), numbers.text(cell, after)),
        size=row["size"],
        sign=metric.sign if metric and not is_share else 0,
    )


def _address(table: Table, cell: dict[str, Any]) -> dict[str, Any]:
    """Return the fields that name a cell in its table's JSON."""
    placed = (axis for axis in table.axes.values() if cell[axis.column] is not None)
    dims = {axis.name: axis.levels[cell[axis.column]] for axis in placed}
    address = {"kind": table.kind_of(cell), "dims": dims, "metric": dims.pop(METRIC, None)}
    for side in ("of", "to") if cell["kind"] in ("ratio", "summary") else ():
        address[side] = None if table.along is None or cell[side] is None else table.along.levels[cell[side]]
    return address | ({"stat": cell["stat"]} if cell["stat"] else {})
