"""How far an axis of values reaches. chart-scales.js does the same once a reader hides a series."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from reports.analysis.groups import Floats
from reports.analysis.table import Chart
from reports.render.table.grid import ROW

LEAST_ROOM = 0.1  # for intervals, as a part of the values' size
ALIKE = 10  # panels whose largest values are within so many times share a scale
Span = tuple[float, float]


@dataclass(frozen=True)
class Extent:
    values: Floats  # these are always in sight
    loose: Floats  # the ends of intervals and a box's extremes, which are cut where they are far out

    @classmethod
    def of(cls, cells: pl.DataFrame, chart: Chart) -> "Extent":
        values = cells["value"].to_numpy()
        if chart.stack:
            rows, known = cells[ROW].to_numpy(), np.nan_to_num(values)
            values = np.append(np.bincount(rows, known.clip(min=0)), np.bincount(rows, known.clip(max=0)))
            loose = np.empty(0)
        elif chart.type == "box":
            is_extreme = cells["stat"].is_in(["min", "max"]).to_numpy()
            values, loose = values[~is_extreme], values[is_extreme]
        else:
            loose = np.append(cells["low"].to_numpy(), cells["high"].to_numpy())
        return cls(values[np.isfinite(values)], loose[np.isfinite(loose)])

    @classmethod
    def joined(cls, extents: Sequence["Extent"]) -> "Extent":
        """Return one that reaches as far as they all do."""
        ends = [end for each in extents if each.values.size for end in (each.values.min(), each.values.max())]
        return cls(np.array(ends), np.concatenate([each.loose for each in extents]))

    def span(self, anchors: Sequence[float], *, is_log: bool) -> Span | None:
        """Return the ends of an axis. An interval may add as much again as the values and `anchors` take."""
        if not self.values.size:
            return None
        least, most = float(min([self.values.min(), *anchors])), float(max([self.values.max(), *anchors]))
        if is_log:
            room = max(most / least, 1 + LEAST_ROOM)
            floor, ceiling = least / room, most * room
        else:
            room = max(most - least, LEAST_ROOM * max(abs(least), abs(most)))
            floor, ceiling = least - room, most + room
        near = self.loose[(self.loose >= floor) & (self.loose <= ceiling)]
        return float(near.min(initial=least)), float(near.max(initial=most))


def are_alike(extents: Sequence[Extent]) -> bool:
    """Return whether panels can share a scale without one of them being flattened."""
    sizes = [size for each in extents if (size := float(np.abs(each.values).max(initial=0)))]
    return not sizes or max(sizes) <= ALIKE * min(sizes)
