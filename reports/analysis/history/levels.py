"""Finds where a series stepped to a new level, and stayed there."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from reports.analysis.history.costs import (
    LEAST_CHANGE,
    Flags,
    Floats,
    Scale,
    closed,
    count,
    gaps_first,
    machine,
    moves,
    quantile,
)

FEWEST_RUNS = 5
# For each number of runs at a new level, how many of the series' larger moves the step must exceed.
TO_EXPECT = {3: 2.0, 5: 1.3}
TO_REPORT = {3: 3.0, 10: 1.0}


@dataclass(frozen=True)
class Change:
    runs_ago: int  # the first run at the new level; the newest run is 0
    series: int
    before: float
    after: float


def lasting_changes(values: Floats, signs: Floats) -> list[Change]:
    """Return the lasting changes that the newest run confirms. Later runs may confirm one again."""
    if len(values) <= FEWEST_RUNS:
        return []
    scale = Scale.of(values, signs)
    costs = scale.costs(values)
    shift, timed = machine(costs, scale.positive & (signs != 0))
    shifts = np.where(np.isnan(costs), np.nan, np.nan_to_num(shift) * timed)
    raw, own, shared = closed(costs), closed(costs - shifts), closed(shifts)
    noises = [_larger_moves(each) for each in (raw, own, shared)]
    rows, waiting, changes = gaps_first(costs), ~np.isnan(costs[-1]) & (signs != 0), []
    for runs, times in TO_REPORT.items():
        span = max(FEWEST_RUNS, runs) + runs
        if len(values) < span:
            break
        whole, alone, together = (
            _Steps.of(each[-span:], runs, times * noise)
            for each, noise in zip((raw, own, shared), noises, strict=True)
        )
        # A series that stays put while most others step seems to step against them.
        by_itself = alone.found & (whole.size * np.sign(alone.size) > np.abs(alone.size) / 2)
        with_all = together.found & (whole.size * np.sign(together.size) > np.abs(together.size) / 2)
        # Where only the series less the shift shows a step, the plain size has the machine in it.
        is_net = by_itself & ~together.found & ~whole.found
        before = whole.before[0]
        after = before + np.where(is_net, alone.size, whole.size)[0]
        found = waiting & (whole.found | by_itself | with_all)[0]
        found &= np.abs(after - before) > scale.least_change(before)
        waiting &= ~found
        old, new = scale.values(before), scale.values(after)
        changes += [
            Change(len(values) - 1 - int(rows[-runs, at]), int(at), float(old[at]), float(new[at]))
            for at in np.flatnonzero(found)
        ]
    return changes


def at_newest_level(costs: Floats) -> Floats:
    """Return the costs with each earlier level moved to the newest, so that only their noise is left."""
    series, starts = closed(costs), np.zeros(costs.shape, bool)
    noise = _larger_moves(series)
    for runs, times in TO_EXPECT.items():
        if len(series) >= FEWEST_RUNS + runs:
            least = np.maximum(times * noise, LEAST_CHANGE / 2)
            starts[FEWEST_RUNS : 1 - runs] |= _Steps.of(series, runs, least).found
    stepped, result = starts.any(axis=0), costs.copy()
    if stepped.any():
        levels = _medians(series[:, stepped], starts[:, stepped])
        moved = series[:, stepped] - levels + levels[-1]
        result[gaps_first(costs[:, stepped]), np.flatnonzero(stepped)] = moved
    return result


@dataclass(frozen=True)
class _Steps:
    """For each run with enough runs around it, whether the series stepped there."""

    before: Floats
    size: Floats
    found: Flags

    @classmethod
    def of(cls, series: Floats, runs: int, least: Floats) -> "_Steps":
        """Find steps after which `runs` values, and not the one before them, are nearer the new level."""
        earlier = max(FEWEST_RUNS, runs)
        spans = sliding_window_view(series, earlier + runs, axis=0)
        before, after = _middle(spans[..., :earlier]), _middle(spans[..., earlier:])
        size = np.where(np.isnan(spans[..., 0]), np.nan, after - before)
        is_new = (spans[..., earlier - 1 :] - (before + size / 2)[..., None]) * size[..., None] > 0
        return cls(before, size, ~is_new[..., 0] & is_new[..., 1:].all(axis=-1) & (np.abs(size) > least))


def _middle(spans: Floats) -> Floats:
    ordered, half = np.sort(spans), spans.shape[-1] // 2
    return (ordered[..., half] + ordered[..., -1 - half]) / 2


def _larger_moves(series: Floats) -> Floats:
    """Return the move that one in ten exceeds. At least three may, which are a step and a spike."""
    found = moves(series)
    return quantile(found, np.clip(1 - 3 / np.maximum(count(found) - 1, 1), 0.5, 0.9))


def _medians(series: Floats, starts: Flags) -> Floats:
    """Return, for each value, the median of its stretch from one start to the next."""
    starts[1:] |= np.isnan(series[:-1])
    rows = np.arange(len(series))[:, None]
    first = np.maximum.accumulate(np.where(starts, rows, 0))
    last = np.minimum.accumulate(np.where(np.roll(starts, -1, axis=0), rows, rows[-1])[::-1])[::-1]
    ordered = np.take_along_axis(series, np.lexsort((series, first), axis=0), 0)
    below, above = (np.take_along_axis(ordered, (first + last + up) // 2, 0) for up in (0, 1))
    return (below + above) / 2
