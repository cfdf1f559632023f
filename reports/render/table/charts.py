"""A chart block as plain descriptions, one per panel, that any drawing library can follow."""

from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from reports.analysis.data import MARKS, METRIC
from reports.analysis.ordering import are_versions
from reports.analysis.table import Table
from reports.render.table.grid import COL, ROW, Grid, Key, Panel, qualified, with_unit
from results.formats.rows import dim_column

MOST_POINTS = 2000  # of one series
MOST_BARS_UPRIGHT = 8
LONGEST_UPRIGHT_LABEL = 12
MOST_EVEN_STEPS = 12
_OF_A_POINT = ("id", "kind", "value", "low", "high", "verdict", "pareto", "change", MARKS, dim_column(METRIC))


def chart_descriptions(table: Table) -> list[dict[str, Any]]:
    charts = Charts(table)
    return [charts.describe(panel) for panel in charts.grid.panels]


def thinned(points: pl.DataFrame) -> pl.DataFrame:
    """Keep the ends, and the lowest and highest of each stretch, so that a stall stays visible."""
    if points.height <= MOST_POINTS:
        return points
    index = pl.int_range(pl.len(), dtype=pl.Int64)
    points = points.with_columns(
        index.alias("index"), (index * (MOST_POINTS // 2 - 1) // pl.len()).alias("stretch")
    )
    extremes = points.group_by("stretch").agg(
        pl.col("index").get(pl.col("value").arg_min()).alias("lowest"),
        pl.col("index").get(pl.col("value").arg_max()).alias("highest"),
        pl.col("index").filter(pl.col(MARKS).is_not_null()).first().alias("failed"),
    )
    kept = pl.concat(
        [extremes["lowest"], extremes["highest"], extremes["failed"], pl.Series([0, points.height - 1])]
    )
    return points.filter(pl.col("index").is_in(kept.implode()) | pl.col("change").is_not_null())


class Charts:
    def __init__(self, table: Table) -> None:
        assert table.chart is not None
        self.grid = Grid(table)
        self._table, self._chart, self._layout = table, table.chart, table.layout
        self._numbers = self.grid.numbers
        self._display = table.style.display if table.is_relative else "value"

    def describe(self, panel: Panel) -> dict[str, Any]:
        body = self._scatter(panel) if self._chart.type == "scatter" else self._over_x(panel)
        is_ratio = self._display in ("ratio", "percent")
        zero = (
            self._chart.zero
            if self._chart.zero is not None
            else not is_ratio and self._chart.type != "scatter"
        )
        body["x"]["log"] = "x" in self._chart.log and "labels" not in body["x"]
        body["y"] |= {
            "log": "y" in self._chart.log,
            "zero": zero,
            "display": self._display,
            "reference": 1 if is_ratio else None,
        }
        return {
            "type": self._chart.type,
            "title": self.grid.title(panel),
            "horizontal": self._is_horizontal,
            **body,
        }

    @cached_property
    def _is_horizontal(self) -> bool:
        """Return whether bars lie down. Panels are compared by eye, so all of them run one way."""
        return self._chart.type == "bar" and any(map(self._is_crowded, self.grid.panels))

    def _is_crowded(self, panel: Panel) -> bool:
        rows = panel.rows[panel.cells.drop_nulls("value")[ROW].unique()]
        return rows.height > MOST_BARS_UPRIGHT or any(
            len(self._x_label(row)) > LONGEST_UPRIGHT_LABEL for row in rows.iter_rows()
        )

    def _over_x(self, panel: Panel) -> dict[str, Any]:
        x: dict[str, Any] = {"title": ", ".join(self._table.axes[name].label for name in self._layout.rows)}
        positions = self._positions(panel)
        parts = panel.cells.drop_nulls("value").partition_by(COL, as_dict=True)
        series = {
            col: part if self._chart.type == "bar" else thinned(part)
            for (col,), part in sorted(parts.items())
        }
        if positions is None:
            rows = sorted({row for part in series.values() for row in part[ROW]})
            x["labels"] = [self._x_label(row) for row in panel.rows[rows].iter_rows()]
            positions = np.searchsorted(rows, np.arange(panel.rows.height))
        return {
            "x": x,
            "y": {"title": self._measure(panel.cells)},
            "series": [
                {
                    **self._series_names(panel.cols[col]),
                    "points": [
                        self._point(cell, x)
                        for cell, x in zip(
                            part.select(_OF_A_POINT).to_dicts(),
                            positions[part[ROW].to_numpy()].tolist(),
                            strict=True,
                        )
                    ],
                }
                for col, part in series.items()
            ],
        }

    def _scatter(self, panel: Panel) -> dict[str, Any]:
        metric = pl.col(dim_column(METRIC))
        series_axes = [name for name in self._layout.cols if name != METRIC]
        slots = [f"slot {name}" for name in series_axes]
        cells = panel.cells.drop_nulls("value")
        across, up = cells.filter(metric == 0), cells.filter(metric == 1)
        points = up.join(across.select(ROW, *slots, x="value"), on=[ROW, *slots]).sort(*slots, "x")
        parts = points.partition_by(slots, as_dict=True) if slots else {(): points}
        return {
            "x": {"title": self._measure(across)},
            "y": {"title": self._measure(up)},
            "series": [
                {
                    **self._series_names(key, series_axes),
                    "points": [
                        self._point(cell, cell["x"]) | {"label": self._x_label(panel.rows.row(cell[ROW]))}
                        for cell in part.iter_rows(named=True)
                    ],
                }
                for key, part in parts.items()
            ],
        }

    def _positions(self, panel: Panel) -> "np.ndarray[Any, Any] | None":
        """Return where each row falls on a numeric x axis; None where the axis is one of labels."""
        if self._chart.type != "line" or len(self._layout.rows) != 1 or panel.rows["stat"].n_unique() > 1:
            return None
        axis = self._table.axes[self._layout.rows[0]]
        labels = self._short_labels(self._layout.rows[0], panel.rows.to_series())
        numbers = labels.cast(pl.Float64, strict=False)
        if numbers.has_nulls() or not numbers.is_finite().all() or are_versions(axis.label, labels):
            return None
        # A few steps such as 1, 2, 8, 64 read best evenly spaced.
        if numbers.len() <= MOST_EVEN_STEPS and "x" not in self._chart.log:
            return None
        return numbers.to_numpy() if numbers.is_sorted() else None

    def _point(self, cell: dict[str, Any], x: float) -> dict[str, Any]:
        point = {
            "x": x,
            "y": cell["value"],
            "text": self._numbers.text(cell, cell["value"]),
            "cell": cell["id"],
        }
        extras = {
            "low": cell["low"],
            "high": cell["high"],
            "verdict": cell["verdict"],
            "failed": bool(cell[MARKS]),
            "pareto": cell["pareto"],
            "change": cell["change"],
        }
        return point | {name: value for name, value in extras.items() if value}

    def _short_labels(self, name: str, slots: pl.Series) -> pl.Series:
        axis = self._table.axes[name]
        if name == METRIC or axis.renamed or (slots >= len(axis.levels)).any():
            return pl.Series([self._short_label(name, slot) for slot in slots])
        return pl.Series([axis.levels[slot] for slot in slots.to_list()], dtype=pl.String)

    def _short_label(self, name: str, slot: int) -> str:
        """Label a slot. Where the y axis names the baseline, a ratio goes by its numerator alone."""
        pairs, axis = self._table.pairs, self._table.axes[name]
        if self.grid.is_relative(name, slot) and pairs and not pairs[0].name:
            pair = pairs[slot - len(axis.levels)]
            if pair.to == pairs[0].to == pairs[-1].to:
                return self.grid.label(name, pair.of)
        return self.grid.label(name, slot)

    def _x_label(self, row: tuple[Any, ...]) -> str:
        *slots, stat = row
        labels = [self._short_label(name, slot) for name, slot in zip(self._layout.rows, slots, strict=True)]
        if len(labels) > 1:
            labels = [
                qualified(self._table.axes[n].label, t)
                for n, t in zip(self._layout.rows, labels, strict=True)
            ]
        return ", ".join([*labels, *([stat] if stat and (not labels or self._stats > 1) else [])])

    @cached_property
    def _stats(self) -> int:
        return self.grid.panels[0].rows["stat"].n_unique()

    def _series_names(self, key: Key, axes: list[str] | None = None) -> dict[str, str]:
        """Return a series's name, and the `color` key that keeps a config one colour through the report."""
        slots = list(zip(self._layout.cols if axes is None else axes, key, strict=True))
        names = [qualified(self._table.axes[name].label, self.grid.label(name, slot)) for name, slot in slots]
        return {
            "name": ", ".join(names),
            "color": ", ".join(self._short_label(name, slot) for name, slot in slots),
        }

    def _measure(self, cells: pl.DataFrame) -> str:
        table, codes = self._table, cells[dim_column(METRIC)].drop_nulls().unique()
        stats = cells["stat"].drop_nulls().unique()
        name = (table.axes[METRIC].label_of(codes[0]) or "") if codes.len() == 1 else ""
        if table.is_relative and table.along:
            bases = {pair.to for pair in table.pairs}
            word = {"ratio": "ratio", "percent": "change", "share": "share"}[self._display]
            base = next(iter(bases)) if len(bases) == 1 else None
            name = f"{name} {word}" + ("" if base is None else f" against {table.along.label_of(base)}")
        elif name:
            name = with_unit(name, table.metrics[codes[0]])
        return (f"{stats[0]} of {name}" if stats.len() == 1 else name).strip()
