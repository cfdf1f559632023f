"""Finds where a series stepped to a new level, and stayed there."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from reports.analysis.history.costs import LEAST_CHANGE, Floats, Scale, gaps_first, moves, quantile

BEFORE, AFTER = 5, 3


@dataclass(frozen=True)
class Change:
    runs_ago: int  # the first run at the new level; the newest run is 0
    series: int
    before: float
    after: float


def lasting_changes(values: Floats, signs: Floats) -> list[Change]:
    """Return the lasting changes that the newest run confirms."""
    if len(values) < BEFORE + AFTER:
        return []
    scale = Scale.of(values, signs)
    costs = scale.costs(values)
    before, after = (each[-1] for each in _steps(costs))
    first = gaps_first(costs)[-AFTER]
    old, new = scale.values(before), scale.values(after)
    found = np.flatnonzero(~np.isnan(before) & ~np.isnan(costs[-1]) & (signs != 0))
    return [Change(len(values) - 1 - int(first[at]), int(at), float(old[at]), float(new[at])) for at in found]


def _steps(costs: Floats) -> tuple[Floats, Floats]:
    closed = np.take_along_axis(costs, gaps_first(costs), 0)
    spans = np.moveaxis(sliding_window_view(closed, BEFORE + AFTER, axis=0), -1, 0)
    before, after = np.median(spans[:BEFORE], axis=0), np.median(spans[BEFORE:], axis=0)
    size = after - before
    beyond = (spans[BEFORE - 1 :] - (before + after) / 2) * size > 0
    found = ~beyond[0] & beyond[1:].all(axis=0)
    found &= np.abs(size) > np.maximum(LEAST_CHANGE, 3 * quantile(moves(costs), 0.75))
    return np.where(found, before, np.nan), np.where(found, after, np.nan)
