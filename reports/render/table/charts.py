"""A chart block as plain descriptions, one per panel, that any drawing library can follow."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from reports.analysis.data import MARKS, METRIC
from reports.analysis.groups import Floats
from reports.analysis.stages.buckets import bucket_sizes
from reports.analysis.stages.distributions import BOX_STATS, CDF_STATS
from reports.analysis.table import Table
from reports.render.table import chart_positions
from reports.render.table.chart_names import Names
from reports.render.table.chart_positions import GAPS
from reports.render.table.chart_spans import Extent, are_alike
from reports.render.table.grid import COL, ROW, Grid, Panel
from results.formats.rows import TIME, dim_column, name_key

MOST_BARS_UPRIGHT = 8
LONGEST_UPRIGHT_LABEL = 12
MOST_EVEN_STEPS = 12
NOT_LOG = "The scale is linear, as a value is zero or negative."
INCOMPLETE = "incomplete"  # in place of the total of a stack that has a part without a value
_METRIC = dim_column(METRIC)
_OF_A_POINT = ("id", "kind", "value", "low", "high", "verdict", "pareto", "change", MARKS, _METRIC)
Description = dict[str, Any]


def chart_descriptions(table: Table) -> list[Description]:
    charts = Charts(table)
    return [charts.describe(panel) for panel in charts.grid.panels]


def _with_whole_boxes(table: Table) -> Table:
    """Leave out each box of which a reader's filter has kept only some statistics."""
    box = ["pair", *(axis.column for axis in table.axes.values())]
    return replace(table, cells=table.shown_cells.filter(pl.len().over(box) == len(BOX_STATS)))


@dataclass(frozen=True)
class _Kindred:
    """The panels that show one metric."""

    extent: Extent
    count: int
    are_alike: bool


class Charts:
    def __init__(self, table: Table) -> None:
        assert table.chart is not None
        self._chart, self._layout = table.chart, table.layout
        self._table = table = _with_whole_boxes(table) if table.chart.type == "box" else table
        self.grid = Grid(table)
        self._numbers, self._names = self.grid.numbers, Names(self.grid)
        self._display = table.style.display if table.is_relative else "value"
        self._reference = table.neutral

    def describe(self, panel: Panel) -> Description:
        kinds = {"line": self._lines, "scatter": self._scatter, "cdf": self._curves}
        body = kinds.get(self._chart.type, self._bars)(panel)
        body["x"] = {
            "log": False,
            "dims": [self._table.axes[n].label for n in self._layout.rows],
            **body["x"],
        }
        return {
            "type": self._chart.type,
            "title": self.grid.title(panel),
            "whole": self.grid.title(panel, whole=True),
            "dims": self._names.dims(self._layout.facet, panel.key),
            "horizontal": self._is_horizontal,
            "stack": self._chart.stack,
            "notes": self._notes(body),
            "key": self._key(body),
            **body,
        }

    def _notes(self, body: Description) -> list[str]:
        """Return what a reader needs to be told once, beside the legend."""
        notes = [f"{name} is short for {shared}" for name, shared in self.grid.shared_parts().items()]
        asked = [body[side] for side in self._chart.log if not body[side].keys() & {"labels", "time"}]
        return notes if all(scale["log"] for scale in asked) else [*notes, NOT_LOG]

    def _key(self, body: Description) -> list[str]:
        """Return what the signs mean that a drawing of the panel has."""
        y, points = body["y"], [point for series in body["series"] for point in series["points"]]
        span = y["common" if y.get("shared") else "span"] or (0, 0)
        least, most = (own if end is None else end for own, end in zip(span, y["range"], strict=True))
        ends = [point[end] for point in points for end in ("y", "low", "high") if end in point]
        ends = (y["span"] or []) if self._chart.stack else [] if self._chart.type == "cdf" else ends
        signs = {
            "Totals are of the parts that are drawn.": "totals" in body["x"],
            "Dotted where results are missing.": any("gap" in point for point in points),
            "An arrow marks what goes beyond the axis.": any(not least <= end <= most for end in ends),
        }
        return [meaning for meaning, is_used in signs.items() if is_used]

    @cached_property
    def _is_horizontal(self) -> bool:
        """Return whether bars lie down. Panels are compared by eye, so all of them run one way."""
        return self._chart.type in ("bar", "box") and any(map(self._is_crowded, self.grid.panels))

    def _is_crowded(self, panel: Panel) -> bool:
        rows = panel.rows[self._drawn(panel)[ROW].unique()]
        return rows.height > MOST_BARS_UPRIGHT or any(
            len(self._label(row)) > LONGEST_UPRIGHT_LABEL for row in rows.iter_rows()
        )

    def _drawn(self, panel: Panel) -> pl.DataFrame:
        """Return a cell for each bar or box."""
        cells = panel.cells.drop_nulls("value")
        return cells.filter(stat="median") if self._chart.type == "box" else cells

    def _label(self, row: tuple[Any, ...], *, whole: bool = False) -> str:
        return self._names.label((*row[:-1], None) if self._chart.type == "box" else row, whole=whole)

    def _labelled(self, rows: list[tuple[Any, ...]]) -> Description:
        labels, wholes = ([self._label(row, whole=whole) for row in rows] for whole in (False, True))
        return {"title": self._x_title, "labels": labels, **({"wholes": wholes} if wholes != labels else {})}

    @property
    def _x_title(self) -> str:
        return ", ".join(self._table.axes[name].label for name in self._layout.rows)

    def _bars(self, panel: Panel) -> Description:
        cells = self._drawn(panel)
        used = cells[ROW].unique().sort()
        rows = panel.rows[used].rows()
        cells = cells.with_columns(x=used.search_sorted(cells[ROW]))
        series = [
            self._names.series(self._layout.cols, panel.cols[col]) | {"points": self._points(part, panel)}
            for (col,), part in sorted(cells.partition_by(COL, as_dict=True).items())
        ]
        x = self._labelled(rows)
        if not self._layout.cols:
            x["colors"] = [self._names.color(self._layout.rows, row[:-1]) for row in rows]
        if self._chart.type == "box":
            self._add_boxes(series, panel)
        lacks_parts = any(each.cuts and each.name in self._layout.cols for each in self._table.rankings)
        if self._chart.stack and self._display != "share" and not lacks_parts:
            x["totals"] = self._totals(panel.cells.filter(pl.col(ROW).is_in(used.implode())))
        return {"x": x, "y": self._measure(panel, panel.cells), "series": series}

    def _totals(self, cells: pl.DataFrame) -> list[str]:
        totals = cells.group_by(ROW, maintain_order=True).agg(
            pl.col(_OF_A_POINT).first(), total=pl.col("value").sum(), lacks=pl.col("value").has_nulls()
        )
        return [
            INCOMPLETE if each["lacks"] else self._numbers.text(each, each["total"])
            for each in totals.iter_rows(named=True)
        ]

    def _add_boxes(self, series: list[Description], panel: Panel) -> None:
        """Give each median the other statistics of its box. The extremes are its `low` and `high`."""
        boxes = {}
        for part in panel.cells.partition_by(COL, *(f"slot {name}" for name in self._layout.rows)):
            cells = {cell["stat"]: cell for cell in part.select(*_OF_A_POINT, "stat").to_dicts()}
            boxes[cells["median"]["id"]] = {
                "box": {stat: cell["value"] for stat, cell in cells.items()},
                "texts": {stat: self._numbers.text(cell, cell["value"]) for stat, cell in cells.items()},
                "cells": [cell["id"] for cell in cells.values()],
            }
        for point in (point for each in series for point in each["points"]):
            point.update(boxes[point["cell"]])
            point.update(low=point["box"]["min"], high=point["box"]["max"])

    def _lines(self, panel: Panel) -> Description:
        x, along, places = self._along(panel)
        is_time = "time" in x or ("labels" not in x and name_key(self._layout.rows[0]) == TIME)
        cells = panel.cells.with_columns(place=places[panel.cells[ROW].to_numpy()])
        series_at, series = np.bincount(cells["place"].to_numpy(), minlength=along.size), []
        for (col,), whole in sorted(cells.partition_by(COL, as_dict=True).items()):
            if (part := whole.drop_nulls("value").sort("place")).is_empty():
                continue
            own, blank = part["place"].to_numpy(), whole["place"].filter(whole["value"].is_null()).to_numpy()
            gaps = chart_positions.gaps(
                own, blank, series_at, along if is_time else None, are_dates="time" in x
            )
            part = chart_positions.thinned(part.with_columns(pl.Series(GAPS, gaps.cumsum()), x=along[own]))
            points = self._points(part, panel)
            for index in np.flatnonzero(np.diff(part[GAPS].to_numpy())):
                points[index + 1]["gap"] = True
            series.append(self._names.series(self._layout.cols, panel.cols[col]) | {"points": points})
        return {"x": x, "y": self._measure(panel, panel.cells), "series": series}

    def _along(self, panel: Panel) -> tuple[Description, Any, Any]:
        """Return a line's x axis, the position of each place on it, and each row's place."""
        names, rows = self._layout.rows, panel.rows
        places = np.arange(rows.height)
        if not names or rows["stat"].n_unique() > 1:
            return self._labelled(rows.rows()), places, places
        labels = {name: self._names.uncut(name, rows[f"slot {name}"].to_list()) for name in names}
        for name, own in labels.items():
            is_distinct = len(set(own)) == rows.height > 1
            if (
                is_distinct
                and (times := chart_positions.instants(self._table.axes[name].label, own)) is not None
            ):
                order = np.argsort(times, kind="stable")
                return {"title": self._table.axes[name].label, "time": True}, times[order], np.argsort(order)
        if len(names) == 1:
            numbers = chart_positions.numbers(self._x_title, labels[names[0]])
            # A few steps such as 1, 2, 8, 64 read best evenly spaced.
            is_even = rows.height <= MOST_EVEN_STEPS and name_key(names[0]) != TIME
            if numbers is not None and ("x" in self._chart.log or not is_even):
                ticks = {"ticks": numbers.tolist()} if is_even else {}
                return {"title": self._x_title, "log": self._is_log("x", numbers), **ticks}, numbers, places
            # A panel that lacks one of its neighbours' steps keeps the place for it.
            if rows.to_series().is_sorted() and self._every_row.height <= 2 * rows.height:
                places = (
                    self._every_row.to_series().search_sorted(rows.to_series()).to_numpy().astype(np.int64)
                )
                rows = self._every_row
        return self._labelled(rows.rows()), np.arange(rows.height), places

    @cached_property
    def _every_row(self) -> pl.DataFrame:
        rows = pl.concat(panel.rows for panel in self.grid.panels)
        return rows.unique(rows.columns[0], keep="first").sort(rows.columns[0])

    def _scatter(self, panel: Panel) -> Description:
        series_axes = [name for name in self._layout.cols if name != METRIC]
        slots = [f"slot {name}" for name in series_axes]
        cells = panel.cells.drop_nulls("value")
        across, up = (cells.filter(pl.col(_METRIC) == code) for code in (0, 1))
        cells = up.join(across.select(ROW, *slots, x="value"), on=[ROW, *slots]).sort(*slots, "x")
        series = []
        for key, part in (cells.partition_by(slots, as_dict=True) if slots else {(): cells}).items():
            points = self._points(part, panel)
            for point, row in zip(points, panel.rows[part[ROW]].iter_rows(), strict=True):
                point["label"] = self._label(row)
            series.append(self._names.series(series_axes, key) | {"points": points})
        x: Description = {"title": self._names.measure(across), "display": self._display}
        x["log"] = self._is_log("x", across["value"].to_numpy())
        return {"x": x, "y": self._measure(panel, up), "series": series}

    def _curves(self, panel: Panel) -> Description:
        """Describe a cdf. Its cells are values at fixed shares, or a histogram's shares at its buckets."""
        cells, series = panel.cells.drop_nulls("value"), []
        if self._layout.rows:
            sizes, title = self._buckets
            x = {"title": title, "display": "value", "log": self._is_log("x", np.array([*sizes.values()]))}
            cells = cells.with_columns(x=pl.col(f"slot {self._layout.rows[0]}").replace_strict(sizes))
        else:
            x = self._scale(panel, "x", []) | {"title": self._names.measure(cells), "display": self._display}
            x["reference"] = self._reference
            cells = cells.with_columns(x="value")
        for (col,), unsorted in sorted(cells.partition_by(COL, as_dict=True).items()):
            part = chart_positions.thinned(unsorted.sort("x", ROW).with_columns(pl.lit(0).alias(GAPS)))
            points = self._points(part, panel)
            if not self._layout.rows:
                for point, stat in zip(points, part["stat"], strict=True):
                    point.update(y=CDF_STATS[stat], label=stat)
            series.append(self._names.series(self._layout.cols, panel.cols[col]) | {"points": points})
        shares = np.array([point["y"] for each in series for point in each["points"]])
        is_log = self._is_log("y", shares)
        y: Description = {
            "title": "share at or below",
            "display": "share",
            "reference": None,
            "zero": True,
            "log": is_log,
        }
        y |= {"span": (float(shares.min(initial=1)) if is_log else 0, 1), "range": self._range}
        return {"x": x, "y": y, "series": series}

    @cached_property
    def _buckets(self) -> tuple[dict[int, float], str]:
        """Return the size of each of a histogram's buckets by its slot, and the title of their axis."""
        [name] = self._layout.rows
        slots = self._every_row.to_series().to_list()
        sizes, unit = bucket_sizes([self._names.value(name, slot) for slot in slots])
        assert sizes is not None
        return dict(zip(slots, sizes, strict=True)), self._x_title + (f" ({unit})" if unit else "")

    def _points(self, cells: pl.DataFrame, panel: Panel) -> list[Description]:
        rows = panel.rows[cells[ROW]]
        values = [
            [self._names.value(name, slot) for slot in rows[f"slot {name}"].to_list()]
            for name in self._layout.rows
        ]
        points = []
        for cell, *at in zip(cells.select(*_OF_A_POINT, "x").to_dicts(), *values, strict=True):
            text = self._numbers.text(cell, cell["value"])
            point = {"x": cell["x"], "y": cell["value"], "text": text, "cell": cell["id"], "at": at}
            if cell["low"] is not None and cell["high"] is not None:
                interval = " to ".join(self._numbers.text(cell, cell[end]) for end in ("low", "high"))
                point |= {"low": cell["low"], "high": cell["high"], "interval": interval}
            if cell[MARKS]:
                point["failed"] = True
            points.append(
                point | {name: cell[name] for name in ("verdict", "pareto", "change") if cell[name]}
            )
        return points

    def _measure(self, panel: Panel, cells: pl.DataFrame) -> Description:
        """Describe the y axis."""
        zero = self._chart.zero
        if zero is None:
            zero = self._reference is None and self._chart.type in ("bar", "line")
        scale = self._scale(panel, "y", [0] * zero)
        return scale | {
            "title": self._names.measure(cells),
            "zero": zero,
            "display": self._display,
            "reference": self._reference,
            "range": self._range,
        }

    def _scale(self, panel: Panel, side: str, anchors: list[int]) -> Description:
        """Return the `span` of the panel's values, and the `common` one of the panels of its metric."""
        metrics, extent = self._extents[panel.key]
        kindred = self._kindred[metrics]
        is_log = self._is_log(side, kindred.extent.values)
        anchors = [*([] if is_log else anchors), *([] if self._reference is None else [self._reference])]
        scale: Description = {"log": is_log, "span": extent.span(anchors, is_log=is_log)}
        if kindred.count > 1:
            scale |= {"common": kindred.extent.span(anchors, is_log=is_log), "shared": kindred.are_alike}
        return scale

    @cached_property
    def _extents(self) -> dict[tuple[int, ...], tuple[int | None, Extent]]:
        """Return for each panel the metric that sets it apart, if any, and the extent of its values."""
        facet, found = self._layout.facet, {}
        for panel in self.grid.panels:
            cells = panel.cells.filter(pl.col(_METRIC) == 1) if self._chart.type == "scatter" else panel.cells
            metric = panel.key[facet.index(METRIC)] if METRIC in facet else None
            is_unitless = self._display in ("ratio", "percent", "share")
            found[panel.key] = None if is_unitless else metric, Extent.of(cells, self._chart)
        return found

    @cached_property
    def _kindred(self) -> dict[int | None, _Kindred]:
        extents = defaultdict(list)
        for metric, extent in self._extents.values():
            extents[metric].append(extent)
        return {key: _Kindred(Extent.joined(own), len(own), are_alike(own)) for key, own in extents.items()}

    def _is_log(self, side: str, values: Floats) -> bool:
        """Return whether an axis is logarithmic. That has no place for zero, and a stall must not vanish."""
        return side in self._chart.log and bool((values > 0).all())

    @property
    def _range(self) -> list[float | None]:
        """Return the block's `range`, unless that is for ratios and a reader has chosen their values."""
        is_for_others = self._table.pairs and not self._table.is_relative
        return [None, None] if is_for_others else self._chart.range or [None, None]
