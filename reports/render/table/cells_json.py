"""A table as the API gives it: a flat list of cells, whatever its layout.

polars writes the text: a million cells as Python dictionaries take gigabytes.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from reports.analysis.data import MARK_SEPARATOR, MARKS, METRIC, finite
from reports.analysis.margins import MARGIN
from reports.analysis.processes import PROCESSES
from reports.analysis.stages.judged import judged_cells, unjudged
from reports.analysis.table import TEXT, ZEROS, Table

CELLS_PER_PIECE = 50_000
_FIELDS = {
    "value": ("value", "n", "low", "high", "note"),
    "share": ("value", "n", "note"),
    "ratio": ("of", "to", "pair", "value", "n", "direction", "verdict", "low", "high", "p", "q", "note"),
    "summary": ("of", "to", "pair", "stat", "value", "n", "total", "direction", "note"),
}
_WORDS = ("kind", "stat", "direction", "verdict", "note", TEXT)


def table_json(table: Table, *, for_check: bool = False) -> dict[str, Any]:
    described: dict[str, Any] = json.loads("".join(table_json_text(table, for_check=for_check)))
    return described


def table_json_text(table: Table, *, for_check: bool = False) -> Iterator[str]:
    """Yield the JSON in pieces. `for_check` gives the cells that `benchsite check` judges instead."""
    metrics = [metric.to_json() for metric in table.metrics]
    head = {"id": table.id, "title": table.title, "metrics": metrics}
    if table.cautions:
        head |= {"cautions": table.cautions}
    if for_check:
        head |= {"checks": table.checks, "unjudged": unjudged(table)}
    yield _written(head)[:-1] + ',"cells":['
    writer = _CellWriter(table, for_check)
    given = judged_cells(table) if for_check else table.shown_cells
    for index, cells in enumerate(given.iter_slices(CELLS_PER_PIECE)):
        yield ("," if index else "") + writer.text(cells)
    yield f'],"warnings":{_written(table.warnings)}}}'


def each_cell(table: Table) -> Iterator[dict[str, Any]]:
    """Yield the cells as the API gives them, each with its `unit` too."""
    writer = _CellWriter(table)
    for cells in table.shown_cells.iter_slices(CELLS_PER_PIECE):
        own = cells.select("id", "kind", "of", "to", table.axes[METRIC].column).iter_rows(named=True)
        for cell, row in zip(json.loads(f"[{writer.text(cells)}]"), own, strict=True):
            yield cell | {"unit": table.unit_of(row)}


def failures(cell: dict[str, Any]) -> list[str]:
    """Return the checks that the cell's rows failed, and `failed` if their tool said so."""
    return _split(cell[MARKS] or "")


class _CellWriter:
    def __init__(self, table: Table, for_check: bool = False) -> None:
        self._table, self._for_check = table, for_check
        self._levels = {name: _all_written(axis.levels) for name, axis in table.axes.items()}
        self._are_differences = table.is_difference and not for_check
        named = replace(table, style=replace(table.style, display="ratio")) if for_check else table
        self._pairs = _all_written([named.pair_name(i, displayed=False) for i in range(len(table.pairs))])

    def text(self, cells: pl.DataFrame) -> str:
        values = self._values(cells)

        def field(name: str) -> list[pl.Expr]:
            return [pl.lit(f',"{name}":'), values[name].fill_null("null")]

        own_fields = (
            pl.when(pl.col("kind") == kind).then(
                pl.concat_str(part for name in names for part in field(name))
            )
            for kind, names in _FIELDS.items()
            if kind in cells["kind"]
        )
        parts = [
            *(pl.lit('{"kind":'), values["kind"], pl.lit(',"dims":{'), self._dimensions(cells), pl.lit("}")),
            *field("metric"),
            pl.coalesce(own_fields),
            *(
                (pl.lit(f',"{name}":') + values[name]).fill_null("")
                for name in (PROCESSES, "margin", "change", TEXT)
            ),
            *(_for_check(cells) if self._for_check else ()),
            *(pl.lit(',"flags":['), _flags(cells, self._are_differences), pl.lit("]}")),
        ]
        return ",".join(cells.select(pl.concat_str(parts)).to_series().to_list())

    def _values(self, cells: pl.DataFrame) -> dict[str, pl.Expr]:
        """Return each field as JSON text, or null."""
        table = self._table
        values = {
            name: finite(pl.col(name)).cast(pl.String)
            for name in ("value", "low", "high", "p", "q", "change")
        }
        values |= {name: pl.col(name).cast(pl.String) for name in ("n", PROCESSES, "total")}
        margin = pl.when(kind="value").then(pl.col("value").abs() * pl.col(MARGIN))
        values["margin"] = finite(margin).cast(pl.String)
        values |= {name: _mapped(cells[name], _written) for name in _WORDS}
        if self._are_differences:
            values["kind"] = values["kind"].replace(_written("ratio"), _written("difference"))
        values["metric"] = pl.lit(self._levels[METRIC].gather(cells[table.axes[METRIC].column]))
        values["pair"] = pl.lit(self._pairs.gather(cells["pair"]))
        for side in ("of", "to"):
            along = table.layout.along
            values[side] = pl.lit(self._levels[along].gather(cells[side]) if along else None, pl.String)
        return values

    def _dimensions(self, cells: pl.DataFrame) -> pl.Expr:
        """Write each cell's dimensions, less those that it folds."""
        pairs = (
            pl.lit(f"{_written(axis.name)}:") + pl.lit(self._levels[name].gather(cells[axis.column]))
            for name, axis in self._table.axes.items()
            if name != METRIC
        )
        return pl.concat_str(pl.lit(None, pl.String), *pairs, separator=",", ignore_nulls=True)


def _flags(cells: pl.DataFrame, are_differences: bool) -> pl.Expr:
    marked = {
        "noisy": pl.col("noisy"),
        "zero": ((pl.col("kind") == "ratio") & (pl.col("value") == 0) & (not are_differences))
        | pl.col(ZEROS).is_not_null(),
        "pareto": pl.col("pareto"),
        "change-point": pl.col("change").is_not_null(),
    }
    others = (pl.when(is_set).then(pl.lit(_written(name))) for name, is_set in marked.items())
    return pl.concat_str(_failures(cells), *others, separator=",", ignore_nulls=True)


def _for_check(cells: pl.DataFrame) -> Iterator[pl.Expr]:
    for name in ("of_value", "to_value"):
        operand = pl.lit(f',"{name}":') + finite(pl.col(name)).cast(pl.String).fill_null("null")
        yield pl.when(pl.col("kind") == "ratio").then(operand).otherwise(pl.lit(""))
    yield pl.lit(',"failures":[') + _failures(cells).fill_null("") + pl.lit("]")


def _failures(cells: pl.DataFrame) -> pl.Expr:
    return _mapped(cells[MARKS], lambda marks: _written(_split(marks))[1:-1] or None)


def _mapped(texts: pl.Series, change: Callable[[str], str | None]) -> pl.Expr:
    distinct = texts.drop_nulls().unique()
    changed = pl.Series([change(text) for text in distinct], dtype=pl.String)
    return pl.lit(texts.replace(distinct, changed))


def _split(marks: str) -> list[str]:
    return list(dict.fromkeys(marks.split(MARK_SEPARATOR))) if marks else []


def _all_written(texts: Sequence[str | None]) -> pl.Series:
    return pl.Series([_written(text) for text in texts], dtype=pl.String)


_written = json.JSONEncoder(separators=(",", ":")).encode
