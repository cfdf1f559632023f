"""The sentences that open an overview. Their numbers are references to the cells that it computed."""

import re
from contextlib import suppress
from math import inf, log
from typing import Any

import polars as pl

from reports.analysis.data import MARKS, METRIC
from reports.analysis.overview.blocks import product_of
from reports.analysis.overview.design import Design
from reports.analysis.overview.markdown import code, listed
from reports.analysis.processes import PROCESSES
from reports.analysis.short_names import CUT, shortened
from reports.analysis.table import Axis, Table
from results.formats.combine import UPLOAD, Dataset
from results.formats.rows import FAILED, dim_column
from results.formats.run_files import CONFIG
from results.formats.text import counted

MOST_NAMED = 3
_UNQUOTABLE = re.compile(r"[{}`\n]")
Cell = dict[str, Any]


class _UnquotableError(Exception):
    """A name has characters that a reference cannot hold."""


def answer(tables: list[Table], design: Design, failed: int) -> str:
    """Say what the headline's table and chart show. `failed` counts the files that have a failed run."""
    said = []
    with suppress(_UnquotableError):
        comparison = next(
            filter(None, (_comparison(each, design) for each in tables if each.is_relative)), ""
        )
        said = [comparison, _caution(tables[0])] if comparison else [_range(each) for each in tables[:1]]
    if failed:
        said.append(f"These numbers leave out the failed runs of {counted(failed, 'file')}.")
    return " ".join(filter(None, said))


def always_failed(dataset: Dataset) -> list[str]:
    """Return a sentence for each variant that has only failed runs, and so is in no ratio."""
    if CONFIG not in dataset.shape.dimensions or not dataset.frame[FAILED].count():
        return []
    rows = dataset.frame.select(UPLOAD, dim_column(CONFIG), FAILED).sort(UPLOAD, maintain_order=True)
    sides = rows.group_by(dim_column(CONFIG), maintain_order=True).agg(pl.col(FAILED).has_nulls())
    return [f"Every run of {code(name)} failed." for name, is_alive in sides.rows() if name and not is_alive]


def _comparison(table: Table, design: Design) -> str:
    cells = _usable(table, "summary" if table.layout.summarised else "ratio")
    cells = cells.filter(pl.col("of").ne_missing(pl.col("to")))
    if table.layout.summarised and len(table.layout.cols) > 1:  # a summary for each column of a pair
        cells = cells.unique("pair", keep="last", maintain_order=True)
    if cells.is_empty() or cells["to"].n_unique() > 1 or cells["pair"].is_duplicated().any():
        return ""
    metric, along, rivals = table.metrics[0], table.along, cells.sort("pair").to_dicts()
    assert along is not None
    base, direction = _rival(along, rivals[0]["to"]), f" ({metric.better} is better)" if metric.sign else ""
    fixed = [name for name in table.layout.cols if name != along.name]
    over = (
        f"the geometric mean of {counted(rivals[0]['n'], 'ratio')}"
        if table.layout.summarised
        else "the ratio"
    )
    over += f" at {_place(table, rivals[0], fixed)}" if fixed else ""

    def of(cells: list[Cell]) -> str:
        return listed([f"{_reference(table, cell)} for {_rival(along, cell['of'])}" for cell in cells])

    measured = f"{code(metric.name)}{direction}"
    if design.is_ranked and rivals[0]["to"] == 0:
        named = rivals if len(rivals) <= MOST_NAMED else [*rivals[: MOST_NAMED - 1], rivals[-1]]
        place = ", which is last" if len(rivals) > MOST_NAMED else ""
        among = " among complete results" if any(each.has_incomplete for each in table.rankings) else ""
        extreme = "highest" if metric.sign > 0 else "lowest"
        lead = f"Of {len(along.levels)}, {base} has the {extreme} {measured}{among}."
        return f"{lead} Against it, {over} is {of(named)}{place}."
    if len(rivals) > MOST_NAMED and product_of(design):  # the last is not the newest, so name the best
        rivals.sort(key=lambda cell: cell["value"] * (metric.sign or 1))
    named = rivals if len(rivals) <= MOST_NAMED else rivals[-1:]
    text = f"For {measured}, {over} against {base} is {of(named)}."
    ends = sorted(rivals[:-1], key=lambda cell: cell["value"])
    others = f" The others lie from {of(ends[:1])} to {of(ends[-1:])}." if len(rivals) > MOST_NAMED else ""
    with suppress(_UnquotableError):
        others += f" {_extremes(table, max(named, key=_distance)['pair'])}"
    return f"{text}{others}".strip()


def _distance(cell: Cell) -> float:
    return abs(log(cell["value"])) if cell["value"] > 0 else inf


def _extremes(table: Table, pair: int) -> str:
    """Name the rows that have a pair's lowest and highest ratio."""
    cells = _usable(table, "ratio").filter(pair=pair).sort("value")
    names = [name for name in table.layout.placed if name not in (METRIC, table.layout.along)]
    if cells.height < 2 or not table.along or not names:
        return ""
    low, high = (
        f"{_reference(table, cell)} ({_place(table, cell, names)})" for cell in cells[[0, -1]].to_dicts()
    )
    return f"{_rival(table.along, cells['of'][0])} ranges from {low} to {high}."


def _caution(table: Table) -> str:
    values = table.cells.filter(kind="value")
    if not (values["n"] == 1).any() or values[PROCESSES].count():
        return ""
    some = "Each number is" if values["n"].max() == 1 else "Some numbers are"
    return f"{some} one run, so a small difference may be noise."


def _range(table: Table) -> str:
    cells, metric = _usable(table, "value").sort("value"), table.metrics[0]
    if cells.is_empty():
        return ""
    names = [name for name in table.layout.placed if name != METRIC]
    unit = f" {code(metric.unit)}" if metric.unit and metric.unit != "1/s" else ""
    low, high = (
        f"{_reference(table, cell)}{unit}" + (f" ({_place(table, cell, names)})" if cells.height > 1 else "")
        for cell in cells[[0, -1]].to_dicts()
    )
    return f"{code(metric.name)} " + (f"ranges from {low} to {high}." if cells.height > 1 else f"is {low}.")


def _usable(table: Table, kind: str) -> pl.DataFrame:
    """Return the first metric's cells that have a number and did not fail."""
    return table.shown_cells.filter(
        pl.col("kind") == kind,
        pl.col("value").is_not_null(),
        pl.col(MARKS).is_null(),
        pl.col(table.axes[METRIC].column) == 0,
    )


def _place(table: Table, cell: Cell, names: list[str]) -> str:
    axes = (table.axes[name] for name in names)
    return ", ".join(_named(axis, text) for axis in axes if (text := axis.label_of(cell[axis.column])))


def _rival(axis: Axis, index: int) -> str:
    """Name a compared value as its column's heading does."""
    labels = [axis.label_of(each) or "" for each in range(len(axis.levels))]
    return _named(axis, shortened(labels, across=True).names[index].removesuffix(CUT))


def _named(axis: Axis, text: str) -> str:
    """Name a value, with its dimension before a bare number."""
    return code(f"{axis.label} {text}" if re.fullmatch(r"[\d.]+\w?", text) else text)


def _reference(table: Table, cell: Cell) -> str:
    keys = {}
    for name in table.layout.placed:
        axis, is_pair = table.axes[name], name == table.layout.along and cell["pair"] is not None
        if (index := cell["of" if is_pair else axis.column]) is not None:
            keys["of" if is_pair else name] = axis.levels[index]
    if cell["stat"]:
        keys["stat"] = cell["stat"]
    elif cell["kind"] == "value" and table.is_relative:
        keys["kind"] = "value"
    listed = ", ".join(f"{_quoted(name)}={_quoted(text)}" for name, text in keys.items())
    return f"{{{{ {table.id}[{listed}] }}}}" if keys else f"{{{{ {table.id} }}}}"


def _quoted(text: str | None) -> str:
    if text is None:
        return "null"
    if _UNQUOTABLE.search(text):
        raise _UnquotableError
    is_plain = re.fullmatch(r"[\w.+-]+", text) and text != "null"
    return text if is_plain else '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'
