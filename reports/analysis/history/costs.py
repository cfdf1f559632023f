"""A history's values on one scale, with the machine's share of them set apart.

Arrays are runs by series, oldest first, with NaN where a run lacked a series.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

LEAST_CHANGE = float(np.log(1.05))
STILL = 0.002  # a series that moves less from run to run is a count, and no timing


@dataclass(frozen=True)
class Scale:
    """Turns values into costs: logarithms, in which higher is worse.

    A series that reaches zero takes the inverse hyperbolic sine, which is a logarithm only far from zero.
    """

    flip: Floats
    positive: Flags
    unit: Floats  # a usual size; 0 for a series that has always been zero

    @classmethod
    def of(cls, values: Floats, signs: Floats) -> "Scale":
        unit = np.nan_to_num(quantile(np.where(values == 0, np.nan, np.abs(values))))
        return cls(np.where(signs > 0, -1.0, 1.0), np.nanmin(values, axis=0, initial=1) > 0, unit)

    def costs(self, values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            ratios = values / np.where(self.unit > 0, self.unit, 1)
            costs = np.log(ratios)
            costs[..., ~self.positive] = np.arcsinh(2 * ratios[..., ~self.positive])
        return np.where(np.isfinite(costs), costs * self.flip, np.nan)

    def values(self, costs: Floats) -> Floats:
        with np.errstate(all="ignore"):
            ratios = np.where(self.positive, np.exp(costs * self.flip), np.sinh(costs * self.flip) / 2)
            return np.nan_to_num(ratios * self.unit, nan=np.nan) + 0.0  # no infinity, and no -0

    def least_change(self, costs: Floats) -> Floats:
        """Return what LEAST_CHANGE is at these costs. Any change from zero is more."""
        return LEAST_CHANGE * np.where(self.positive, 1, np.abs(np.tanh(costs)))


def count(costs: Floats) -> NDArray[np.intp]:
    return np.asarray((~np.isnan(costs)).sum(axis=0))


def quantile(values: Floats, share: float | Floats = 0.5) -> Floats:
    """Return a quantile along the first axis, without NaN. NumPy's own loops over the columns."""
    if not len(values):
        return np.full(values.shape[1:], np.nan)
    ordered = np.sort(values, axis=0)
    at = np.maximum(count(values) - 1, 0) * share
    columns = np.indices(values.shape[1:], sparse=True)
    below, above = (ordered[end(at).astype(int), *columns] for end in (np.floor, np.ceil))
    return np.asarray(below + (above - below) * (at % 1))


def gaps_first(costs: Floats) -> NDArray[np.intp]:
    """Return the order of rows that closes each series' gaps, with its newest value last."""
    return np.argsort(~np.isnan(costs), axis=0, kind="stable")


def closed(costs: Floats) -> Floats:
    return np.take_along_axis(costs, gaps_first(costs), 0) if np.isnan(costs).any() else costs


def moves(costs: Floats) -> Floats:
    """Return how far each series went from each of its values to the next."""
    return np.abs(np.diff(closed(costs), axis=0))


def machine(costs: Floats, able: Flags) -> tuple[Floats, Flags]:
    """Return each run's shift, and which of the `able` series shift with it.

    Counts do not, and nor does a series that is much steadier than the shift.
    """
    usual = quantile(moves(costs), 0.75)
    timed = able & (usual >= min(STILL, np.nanmax(usual[able], initial=0) / 10))
    shift = _shifts(costs[:, timed])
    if (steadier := timed & (usual < quantile(moves(shift)) / 4)).any():
        timed &= ~steadier
        shift = _shifts(costs[:, timed])
    return shift[:, None], timed


def common(changes: Floats) -> Floats:
    """Return the median of each run's changes; of two in the middle, the one that claims less."""
    present = count(changes.T)
    middle = quantile(np.vstack([changes.T, np.where(present % 2, np.nan, 0)]))
    return np.where(present > 1, middle, np.nan)


def _shifts(costs: Floats) -> Floats:
    """Return what the series of each run have in common, by median polish."""
    shift = common(costs - quantile(costs))
    return common(costs - quantile(costs - np.nan_to_num(shift)[:, None]))
