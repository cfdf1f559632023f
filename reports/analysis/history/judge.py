"""Judges a run by the main-line runs before it. docs/verdicts.md has the rule, and its error rates."""

from dataclasses import dataclass

import numpy as np

from reports.analysis.history.costs import (
    LEAST_CHANGE,
    STILL,
    Flags,
    Floats,
    Scale,
    closed,
    common,
    count,
    machine,
    moves,
    quantile,
)
from reports.analysis.history.levels import FEWEST_RUNS, at_newest_level

WINDOW = 80
LIKE_RUNS = 15
RECENT_RUNS = 30
STAYING_SHARE = 0.2  # where so many series stay put, the others' change is not the machine's

# Fitted to real histories; a change needs the rates in the docs measured again.
REACH_WEIGHT, MARGIN_WEIGHT, WIDEST_MARGIN, QUIET_WEIGHT = 1.2, 0.17, 0.2, 0.7
AGE_WEIGHT, SHIFT_WEIGHT, FURTHEST = 0.5, 1.5, 6


@dataclass(frozen=True)
class Verdicts:
    expected: Floats  # with the whole run's shift in it; NaN where the history is too short
    low: Floats
    high: Floats
    verdicts: list[str]
    whole_change: float | None  # of the values; where their directions differ, of their cost
    whole_verdict: str


def judge(earlier: Floats, values: Floats, signs: Floats) -> Verdicts:
    """Return the verdicts on `values`. `earlier` is runs by series, oldest first, with NaN for gaps.

    `signs` is 1 where higher is better, -1 where lower is, and 0 for no direction.
    """
    known = count(earlier) >= FEWEST_RUNS
    bands = np.full((3, len(values)), np.nan)
    change, whole_verdict = None, "unknown"
    if known.any():
        bands[:, known], change, whole_verdict = _judge(earlier[:, known], values[known], signs[known])
    expected, low, high = bands
    gain = ((values > high).astype(int) - (values < low)) * signs
    cases = [np.isnan(expected) | (signs == 0), gain < 0, gain > 0]
    verdicts = np.select(cases, ["unknown", "worse", "better"], "same")
    return Verdicts(expected, low, high, verdicts.tolist(), change, whole_verdict)


def _judge(earlier: Floats, values: Floats, signs: Floats) -> tuple[Floats, float | None, str]:
    """Return the expected, low and high values, and the whole run's change and verdict."""
    scale = Scale.of(earlier, signs)
    costs, now = scale.costs(earlier), scale.costs(values)
    shift, timed = machine(costs, scale.positive & (signs != 0) & ~np.isnan(now))
    own = at_newest_level(costs - np.nan_to_num(shift) * timed)
    shift = at_newest_level(shift)
    past = own + np.nan_to_num(shift) * timed
    change, verdict, shifted = _whole_run(now - _recent(past), shift, timed)

    noise = quantile(moves(own))
    past, like = _like_runs(past, now, noise, shifted)
    centre = quantile(like)
    margin = _margin(np.abs(now - centre), own, noise, timed) * _caution(past)
    ends = []
    for side in (1, -1):
        strays = side * (past - centre)
        reach = np.minimum(quantile(side * (like - centre), 1), _twice_reached(strays))
        reach[~timed] = _twice_reached(strays[-RECENT_RUNS:, ~timed])
        limit = np.maximum(REACH_WEIGHT * reach + margin, scale.least_change(centre))
        if verdict != "same":  # to have slowed less than the others is no gain
            limit += max(-side * change, 0) * shifted
        ends.append(scale.values(centre + side * limit))

    factor = float(np.exp(np.clip(-change if (signs[timed] > 0).all() else change, -700, 700)))
    bands = np.vstack([scale.values(centre), np.sort(ends, axis=0)])
    return bands, None if verdict == "unknown" else factor, verdict


def _whole_run(changes: Floats, shift: Floats, timed: Flags) -> tuple[float, str, Flags]:
    """Return the change in cost that the series share, its verdict, and the series to take it out of."""
    if timed.sum() < 2 or count(shift)[0] < FEWEST_RUNS:
        return 0, "unknown", np.zeros_like(timed)
    change = float(common(changes[None, timed])[0])
    strays = (shift - _recent(shift)) * np.sign(change)
    limit = REACH_WEIGHT * _twice_reached(strays) + quantile(np.abs(strays), 0.9) * _caution(shift)
    if abs(change) <= max(LEAST_CHANGE, limit[0]):
        return change, "same", timed
    stayed = timed & (changes / change < 0.5)
    if stayed.sum() >= STAYING_SHARE * timed.sum():
        return float(np.median(changes[stayed])), "same", np.zeros_like(timed)
    # Two series may be one test's time and throughput, so they keep their change.
    return change, "worse" if change > 0 else "better", timed & ~stayed & (timed.sum() > 2)


def _like_runs(past: Floats, now: Floats, noise: Floats, shifted: Flags) -> tuple[Floats, Floats]:
    """Return the earlier runs with this run's shift, and for each series those most like this one.

    A CI pool has a few kinds of machine, each with its own pattern over the tests. A series has no say in
    its own choice, or a regression would pick the runs that excuse it.
    """
    if not (sharing := shifted.sum()):
        return past, closed(past)[-LIKE_RUNS:]
    offsets = np.nan_to_num(common((now - past)[:, shifted]))[:, None]
    pace = np.median(quantile(moves(past[:, shifted]))) + STILL
    past = past + offsets * shifted
    apart = np.abs(now - past) / (noise + STILL)
    apart = np.where(np.isnan(apart), FURTHEST / 2, np.minimum(apart, FURTHEST)) * shifted
    unlike = (apart.sum(axis=1, keepdims=True) - apart) / max(sharing - 1, 1)
    unlike += SHIFT_WEIGHT * np.minimum(np.abs(offsets) / pace, FURTHEST) / np.sqrt(sharing)
    unlike = unlike * shifted + AGE_WEIGHT * np.log(np.arange(len(past), 0, -1))[:, None]
    order = np.argsort(np.where(np.isnan(past), np.inf, unlike), axis=0)
    return past, np.take_along_axis(past, order[:LIKE_RUNS], 0)


def _margin(misses: Floats, own: Floats, noise: Floats, timed: Flags) -> Floats:
    """Return the room to leave. It grows with the noise, this run's roughness and the number of series."""
    rough = noise.copy()
    if timed.sum() > 2:
        rough[timed] = np.quantile(misses[timed], 0.75, method="lower")
    margin: Floats = MARGIN_WEIGHT * np.sqrt(noise + rough) * np.log1p(max(timed.sum(), 1))
    if timed.any():
        # On a quiet machine, even the furthest series of a bad run strays little.
        wildness = np.maximum(1, noise[timed] / (2 * np.median(noise[timed]) + STILL))
        furthest = quantile((np.abs(own[:, timed] - quantile(own[:, timed])) / wildness).T, 1)
        margin[timed] = np.minimum(margin[timed], QUIET_WEIGHT * quantile(furthest, 0.9) * wildness)
    return np.minimum(margin, WIDEST_MARGIN)


def _recent(costs: Floats) -> Floats:
    return quantile(closed(costs)[-LIKE_RUNS:])


def _twice_reached(costs: Floats) -> Floats:
    """Return the second highest peak above zero. One spike, or one change that was undone, is no noise."""
    padded = np.zeros((len(costs) + 2, costs.shape[1]))
    padded[1:-1] = np.fmax(closed(costs), 0)
    before, at, after = padded[:-2], padded[1:-1], padded[2:]
    second: Floats = np.sort(at * ((at >= before) & (at > after)), axis=0)[-2]
    return second


def _caution(costs: Floats) -> Floats:
    """Return what widens a margin while the history is short: twice at first, a quarter after ten runs."""
    return 1 + (FEWEST_RUNS / count(costs)) ** 2
