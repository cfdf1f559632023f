"""A history's values on one scale, with the machine's share of them set apart.

Arrays are runs by series, oldest first, with NaN where a run lacked a series.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

LEAST_CHANGE = float(np.log(1.05))
STILL = 0.002  # a series that moves less from run to run counts something, and does not time it


@dataclass(frozen=True)
class Scale:
    """Turns values into costs: logarithms, in which higher is worse.

    A series that reaches zero takes the inverse hyperbolic sine, which is a logarithm far from zero.
    """

    flip: Floats
    unit: Floats  # NaN for a series that is always positive

    @classmethod
    def of(cls, values: Floats, signs: Floats) -> "Scale":
        unit = np.full(len(signs), np.nan)
        if (odd := (values <= 0).any(axis=0)).any():
            sizes = np.abs(values[:, odd])
            unit[odd] = np.nan_to_num(quantile(np.where(sizes > 0, sizes, np.nan)) / 2)
        return cls(np.where(signs > 0, -1.0, 1.0), unit)

    def costs(self, values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            costs = np.log(values)
            odd = ~np.isnan(self.unit)
            costs[..., odd] = np.arcsinh(values[..., odd] / np.where(self.unit > 0, self.unit, 1)[odd])
        return np.where(np.isfinite(costs), costs * self.flip, np.nan)

    def values(self, costs: Floats) -> Floats:
        with np.errstate(all="ignore"):
            costs = costs * self.flip
            return np.where(np.isnan(self.unit), np.exp(costs), np.sinh(costs) * self.unit)


def quantile(values: Floats, share: float = 0.5) -> Floats:
    """Return a quantile along the first axis, without NaN. NumPy's own loops over the columns."""
    if not len(values):
        return np.full(values.shape[1:], np.nan)
    ordered = np.sort(values, axis=0)
    at = np.maximum((~np.isnan(values)).sum(axis=0, keepdims=True) - 1, 0) * share
    below, above = (np.take_along_axis(ordered, end(at).astype(int), 0) for end in (np.floor, np.ceil))
    result: Floats = (below + (above - below) * (at % 1))[0]
    return result


def gaps_first(costs: Floats) -> NDArray[np.intp]:
    """Return the order of rows that closes each series' gaps, with its newest value last."""
    return np.argsort(~np.isnan(costs), axis=0, kind="stable")


def moves(costs: Floats) -> Floats:
    """Return how far each series went from each of its values to the next."""
    return np.abs(np.diff(np.take_along_axis(costs, gaps_first(costs), 0), axis=0))


def timed(costs: Floats, scale: Scale, signs: Floats) -> Flags:
    """Return which series a slower machine would move."""
    usual = quantile(moves(costs))
    able = np.isnan(scale.unit) & (signs != 0) & ~np.isnan(usual)
    result: Flags = able & (usual >= min(STILL, usual[able].max(initial=0) / 10))
    return result


def shifts(costs: Floats) -> Floats:
    """Return what the series of each run have in common, by median polish."""
    shift = np.zeros(len(costs))
    for _ in range(2 if costs.shape[1] > 1 else 0):
        shift = quantile((costs - quantile(costs - shift[:, None])).T)
    return np.nan_to_num(shift)
