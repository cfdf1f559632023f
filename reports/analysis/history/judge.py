"""Judges a run by the main-line runs before it."""

from dataclasses import dataclass

import numpy as np

from reports.analysis.history.costs import LEAST_CHANGE, Floats, Scale, moves, quantile, shifts, timed

WINDOW = 60
FEWEST_RUNS = 5


@dataclass(frozen=True)
class Verdicts:
    expected: Floats  # with the whole run's shift in it; NaN where the history is too short
    low: Floats
    high: Floats
    verdicts: list[str]
    whole_change: float | None  # of the values; where their directions differ, of their cost
    whole_verdict: str


def judge(earlier: Floats, values: Floats, signs: Floats) -> Verdicts:
    """Return the verdicts on `values`. `earlier` is runs by series, oldest first, with NaN for gaps."""
    scale = Scale.of(earlier, signs)
    past, now = scale.costs(earlier), scale.costs(values)
    known = (~np.isnan(past)).sum(axis=0) >= FEWEST_RUNS
    shared = timed(past, scale, signs) & known & ~np.isnan(now)
    shared &= shared.sum() > 2
    shift = shifts(past[:, shared])
    own = past - np.outer(shift, shared)
    level = np.where(known, quantile(own[-5:]), np.nan)
    moved, whole_change, whole_verdict = 0.0, None, "unknown"
    if shared.any():
        moved = float(quantile((now - level)[shared]))
        change = moved - float(quantile(shift[-5:]))
        whole_change = float(np.exp(-change if (signs[shared] > 0).all() else change))
        most = max(LEAST_CHANGE, 6 * float(quantile(moves(shift))))
        whole_verdict = "worse" if change > most else "better" if change < -most else "same"
    centre = level + moved * shared
    limit = np.maximum(LEAST_CHANGE, 6 * quantile(moves(own)))
    low, high = np.sort([scale.values(centre - limit), scale.values(centre + limit)], axis=0)
    side = ((values > high).astype(int) - (values < low)) * signs
    verdicts = np.select(
        [np.isnan(centre) | (signs == 0), side < 0, side > 0], ["unknown", "worse", "better"], "same"
    )
    return Verdicts(scale.values(centre), low, high, verdicts.tolist(), whole_change, whole_verdict)
