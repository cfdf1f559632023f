"""A run's per-interval samples, as columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from math import nan

import numpy as np
from numpy.typing import NDArray

from results.formats.rows import Metric
from results.formats.shapes import Floats, Ints
from results.formats.sheet import check_width
from results.formats.tools._skips import Skips

Sample = tuple[int, float, dict[Metric, float | None]]  # its line, time and values


@dataclass
class Samples:
    lines: Ints
    times: Floats
    values: dict[Metric, Floats]
    dims: dict[str, str | list[str | None]] = field(default_factory=dict)  # a list has each one's own

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def has_values(self) -> bool:
        return not all(np.isnan(cells).all() for cells in self.values.values())

    def only(self, rows: Ints) -> "Samples":
        dims = {
            name: texts if isinstance(texts, str) else [texts[row] for row in rows.tolist()]
            for name, texts in self.dims.items()
        }
        values = {metric: cells[rows] for metric, cells in self.values.items()}
        return Samples(self.lines[rows], self.times[rows], values, dims)


def in_columns(samples: Sequence[Sample]) -> list[Samples]:
    """Return samples that came one at a time, as a run keeps them."""
    if not samples:
        return []
    lines, times, rows = zip(*samples, strict=True)
    metrics = dict.fromkeys(metric for row in rows for metric in row)
    values = {metric: np.array([row.get(metric) for row in rows], float) for metric in metrics}
    return [Samples(np.array(lines), np.array(times, float), values)]


def next_times(earlier: Sequence[Samples], count: int, period: float | None) -> Floats:
    """Return the times of samples that have none: their numbers, times the period if that is known."""
    before = round(earlier[-1].times[-1] / (period or 1)) if earlier else 0
    return np.arange(before + 1.0, before + count + 1) * (period or 1)


def joined(parts: Sequence[Samples]) -> Samples:
    """Return the parts as one, in the order of their lines."""
    if len(parts) == 1:
        return parts[0]
    lines, times = (np.concatenate([getattr(part, name) for part in parts]) for name in ("lines", "times"))
    metrics = dict.fromkeys(metric for part in parts for metric in part.values)
    check_width(len(metrics), len(lines))
    values = {metric: np.full(len(lines), nan) for metric in metrics}
    for part, end in zip(parts, accumulate(map(len, parts)), strict=True):
        for metric, cells in part.values.items():
            values[metric][end - len(part) : end] = cells
    names = dict.fromkeys(name for part in parts for name in part.dims)
    whole = Samples(lines, times, values, {name: [*_texts(parts, name)] for name in names})
    return whole.only(lines.argsort(kind="stable")) if (np.diff(lines) < 0).any() else whole


def distinct(samples: Samples, skips: Skips) -> Samples:
    """Return one sample with values for each time. A last, partial interval can repeat the time before it."""
    has_values: NDArray[np.bool] = np.zeros(len(samples), bool)
    for cells in samples.values.values():
        has_values |= ~np.isnan(cells)
    samples = samples if has_values.all() else samples.only(np.flatnonzero(has_values))
    if (np.diff(samples.times) > 0).all():
        return samples
    keys = zip(samples.times.tolist(), *(_texts([samples], name) for name in samples.dims), strict=True)
    firsts: dict[tuple[object, ...], int] = {}
    for row, key in enumerate(keys):
        if firsts.setdefault(key, row) != row:
            skips.add("a second sample with the same time is left out", int(samples.lines[row]))
    return samples if len(firsts) == len(samples) else samples.only(np.array([*firsts.values()]))


def _texts(parts: Sequence[Samples], name: str) -> Iterator[str | None]:
    for part in parts:
        texts = part.dims.get(name)
        yield from texts if isinstance(texts, list) else [texts] * len(part)
