"""A table as the API gives it: a flat list of cells, whatever its layout."""

from dataclasses import asdict
from typing import Any

from reports.analysis.data import MARK_SEPARATOR, MARKS, METRIC
from reports.analysis.table import Table

_FIELDS = {
    "value": ("value", "n", "low", "high", "note"),
    "share": ("value", "n", "note"),
    "ratio": ("value", "n", "direction", "verdict", "low", "high", "p", "q", "note"),
    "summary": ("stat", "value", "n", "total", "direction", "note"),
}


def table_json(table: Table) -> dict[str, Any]:
    cells = table.shown_cells.drop("repeats", "uploads", "lines", "details")
    return {
        "id": table.id,
        "title": table.title,
        "metrics": [asdict(metric) for metric in table.metrics],
        "cells": [cell_json(table, cell) for cell in cells.iter_rows(named=True)],
        "warnings": table.warnings,
    }


def cell_json(table: Table, cell: dict[str, Any]) -> dict[str, Any]:
    dims = {
        axis.name: axis.levels[cell[axis.column]]
        for axis in table.axes.values()
        if cell[axis.column] is not None
    }
    metric = dims.pop(METRIC, None)
    described = {"kind": cell["kind"], "dims": dims, "metric": metric}
    if cell["kind"] in ("ratio", "summary"):
        for side in ("of", "to"):
            described[side] = (
                None if table.along is None or cell[side] is None else table.along.levels[cell[side]]
            )
        described["pair"] = None if cell["pair"] is None else table.pair_name(cell["pair"], displayed=False)
    described |= {name: cell[name] for name in _FIELDS[cell["kind"]]}
    if cell["change"] is not None:
        described["change"] = cell["change"]
    return described | {"flags": flags(cell)}


def failures(cell: dict[str, Any]) -> list[str]:
    """The checks that the cell's rows failed, and `failed` if their tool said so."""
    return list(dict.fromkeys(cell[MARKS].split(MARK_SEPARATOR))) if cell[MARKS] else []


def flags(cell: dict[str, Any]) -> list[str]:
    marked = {
        "noisy": cell["noisy"],
        "zero": cell["kind"] == "ratio" and cell["value"] == 0,
        "pareto": cell["pareto"],
        "change-point": cell["change"] is not None,
    }
    return [*failures(cell), *(name for name, is_set in marked.items() if is_set)]
