"""A monitor's lines of values. Where they are in a line is worked out once for each shape of line."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from math import nan
from typing import TypeVar

import numpy as np

from results.formats.rows import Metric
from results.formats.shapes import Floats, Ints, Shapes
from results.formats.sheet import check_width
from results.formats.source import Source

T = TypeVar("T")


@dataclass(eq=False)
class Layout:
    """Where the lines of one shape have each metric: the place of its number, and a factor for that."""

    cells: dict[Metric, tuple[int, float]]


@dataclass
class Series:
    """The reports of one run of the tool."""

    starts_since_boot: bool = True
    clocks: list[int | None] = field(default_factory=list)  # each report's seconds since some midnight
    # Of each line of values:
    reports: list[int] = field(default_factory=list)  # from 1
    devices: list[str | None] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    layouts: list[Layout] = field(default_factory=list)

    def add(self, device: str | None, line: int, layout: Layout) -> None:
        """Add a line to the last report."""
        self.reports.append(len(self.clocks))
        self.devices.append(device)
        self.lines.append(line)
        self.layouts.append(layout)

    def rows(self, shapes: Shapes) -> tuple[Ints, list[str | None], Ints, dict[Metric, Floats]]:
        """Return the reports, devices, lines and values. A device's lines in one report are one row."""
        reports, lines = np.array(self.reports, int), np.array(self.lines, int)
        values = values_on(shapes, lines, self.layouts)
        names, devices = _numbered(self.devices)
        _, firsts, rows = np.unique(reports * len(names) + devices, return_index=True, return_inverse=True)
        if len(firsts) == len(lines):
            return reports, self.devices, lines, values
        for cells in values.values():
            given = ~np.isnan(cells)
            cells[firsts[rows[given]]] = cells[given]
        firsts.sort()
        values = {metric: cells[firsts] for metric, cells in values.items()}
        return reports[firsts], [self.devices[first] for first in firsts], lines[firsts], values


def with_points(source: Source) -> Shapes:
    """Return the shapes of a file whose only commas are decimal ones."""
    return Shapes(source.text.replace(",", ".")) if "," in source.text else source.shapes


def values_on(shapes: Shapes, lines: Ints, layouts: Sequence[Layout]) -> dict[Metric, Floats]:
    """Return each metric's value on each line."""
    distinct, which = _numbered(layouts)
    metrics = list(dict.fromkeys(metric for layout in distinct for metric in layout.cells))
    check_width(len(metrics), len(lines))
    cells = np.array([[layout.cells.get(metric, (0, nan)) for layout in distinct] for metric in metrics])
    places, factors = cells.reshape(len(metrics), len(distinct), 2).transpose(2, 0, 1)
    places = places.astype(int).take(which, 1) + shapes.counts[lines - 1]
    return dict(zip(metrics, shapes.numbers.take(places, mode="clip") * factors.take(which, 1), strict=True))


def _numbered(items: Sequence[T]) -> tuple[list[T], Ints]:
    """Return the distinct items, and where among them each item is."""
    known = defaultdict[T, int](count().__next__)
    indexes = np.fromiter(map(known.__getitem__, items), int, len(items))
    return list(known), indexes
