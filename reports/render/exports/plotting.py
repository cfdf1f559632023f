"""One panel of a chart on matplotlib's axes, as static/js/charts.js draws it on a canvas."""

import re
from collections.abc import Sequence
from math import ceil
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from reports.render.exports.exported_report import Chart
from reports.render.exports.ticks import tick_text
from reports.render.table.text import width_of, xml_text

PALETTE = (
    *("#1f9e89", "#8a5fd0", "#c9a018", "#d6568a", "#6c7f93"),
    *("#79ab3c", "#a3683c", "#38b0d4", "#c9403f", "#4456b8"),
)
SHAPES = ("o", "s", "^", "D")
INK, QUIET, FAILED = "#1c2128", "#59636e", "#d92d20"
FAINT = "44"  # the opacity of what may be noise, failed, or is off the Pareto front
MOST_MARKED_POINTS = 60
MOST_POINTS_WITH_BARS = 300
MOST_NAMED_POINTS = 30
BAR_HEIGHT, TEXT_HEIGHT = 0.12, 0.155  # inches
Point = dict[str, Any]


def look_of(index: int) -> tuple[str, str]:
    return PALETTE[index % len(PALETTE)], SHAPES[index % len(SHAPES)]


def wrapped(text: str, width: int) -> str:
    """Wrap text without losing a letter, breaking after a separator where it can."""
    text = xml_text(text)
    width = max(4, width if width_of(text) == len(text) else width // 2)
    lines = [""]
    for word in re.findall(r"[^\s_\-/,]*[\s_\-/,]*", text):
        for start in range(0, len(word), width):
            piece = word[start : start + width]
            if lines[-1] and len(lines[-1]) + len(piece.rstrip()) > width:
                lines.append("")
            lines[-1] += piece
    return "\n".join(line.rstrip() for line in lines)


class Plot:
    def __init__(self, chart: Chart, color_indexes: dict[str, int], letters_across: int) -> None:
        self._chart, self._color_indexes, self._across = chart, color_indexes, letters_across
        self._is_bar, self._is_horizontal = chart["type"] == "bar", chart["horizontal"]
        self._points: list[Point] = [point for series in chart["series"] for point in series["points"]]
        labels = chart["x"].get("labels", [])
        room = letters_across * 3 // 4
        if self._is_horizontal:
            width, self._every = letters_across * 2 // 5, 1
        elif self._is_bar:
            width, self._every = room // max(1, len(labels)), 1
        else:
            width = min(max(map(width_of, labels), default=1), 24)
            self._every = max(1, ceil(len(labels) * (width + 1) / room))
        self._labels = [wrapped(label, width) for label in labels[:: self._every]]
        self._title = wrapped(chart["title"], room)

    @property
    def height(self) -> float:
        """Return the panel's height, in inches."""
        lines = max((label.count("\n") + 1 for label in self._labels), default=1)
        titles = TEXT_HEIGHT * (self._title.count("\n") + len(self._chart["y"]["title"]) // 40)
        if not self._is_horizontal:
            return (3.3 if self._across > 100 else 2.5) + lines * TEXT_HEIGHT + titles
        row = max(len(self._chart["series"]) * BAR_HEIGHT, lines * TEXT_HEIGHT) + 0.07
        return len(self._labels) * row + 1 + titles

    def draw(self, axes: Axes) -> None:
        chart, y = self._chart, self._chart["y"]
        along, measure = (axes.yaxis, axes.xaxis) if self._is_horizontal else (axes.xaxis, axes.yaxis)
        # A log axis has no place for zero, and a stall must not vanish.
        is_log = y["log"] and bool(self._points) and all(point["y"] > 0 for point in self._points)
        is_log_along = chart["x"]["log"] and bool(self._points) and all(p["x"] > 0 for p in self._points)
        scales = self._oriented(*("log" if log else "linear" for log in (is_log_along, is_log)))
        axes.set(xscale=scales[0], yscale=scales[1])
        base = self._base(is_log=is_log)
        for index, series in enumerate(chart["series"]):
            self._series(axes, index, series, base)
        if y["reference"]:
            (axes.axvline if self._is_horizontal else axes.axhline)(y["reference"], color=QUIET, lw=0.8)
        axes.autoscale_view()
        if y["zero"] and not is_log:
            self._include_zero(axes, measure)
        _number_axis(
            measure, y["display"], is_log=is_log, most=self._across // 14 if self._is_horizontal else 7
        )
        measure.set_label_text(wrapped(y["title"], self._across // 2 if self._is_horizontal else 40))
        along.set_label_text(
            "" if self._is_horizontal else wrapped(chart["x"]["title"], self._across * 3 // 4)
        )
        if "labels" in chart["x"]:
            count = max(1, len(chart["x"]["labels"]))
            along.set_ticks(range(0, len(chart["x"]["labels"]), self._every), self._labels)
            axes.set(
                **{"ylim": (count - 0.5, -0.5)} if self._is_horizontal else {"xlim": (-0.5, count - 0.5)}
            )
        else:
            display = y["display"] if chart["type"] == "scatter" else "value"
            _number_axis(along, display, is_log=is_log_along, most=self._across // 12)
        axes.tick_params(length=0)
        axes.set_title(self._title, loc="left", fontsize=9, fontweight="bold")

    def _oriented(self, along: Any, measure: Any) -> tuple[Any, Any]:
        return (measure, along) if self._is_horizontal else (along, measure)

    def _base(self, *, is_log: bool) -> float:
        """Return where bars grow from."""
        y = self._chart["y"]
        if y["reference"] and not y["zero"]:
            return float(y["reference"])
        return min(point["y"] for point in self._points) / 2 if is_log else 0

    def _include_zero(self, axes: Axes, measure: Axis) -> None:
        low, high = measure.get_view_interval()
        least = min((point[end] for point in self._points for end in ("y", "low") if end in point), default=0)
        (axes.set_xlim if self._is_horizontal else axes.set_ylim)(0 if least >= 0 else low, max(high, 0))

    def _series(self, axes: Axes, index: int, series: dict[str, Any], base: float) -> None:
        points, count = series["points"], len(self._chart["series"])
        if not points:
            return
        hue, shape = look_of(self._color_indexes[series["color"]])
        has_front = any(point.get("pareto") for point in self._points)
        fills = [hue + FAINT if _is_faint(point, has_front=has_front) else hue for point in points]
        width = min(0.8 / count, 0.25 if not self._is_horizontal else 0.8)
        shift = (index - (count - 1) / 2) * width if self._is_bar else 0
        spots = [self._oriented(point["x"] + shift, point["y"]) for point in points]
        if self._is_bar:
            boxes = [self._box(point["x"] + shift, width * 0.45, base, point["y"]) for point in points]
            axes.add_collection(PolyCollection(boxes, facecolors=fills, linewidths=0, label="bars"))
        is_dense = self._chart["type"] == "line" and len(points) > MOST_MARKED_POINTS
        if self._chart["type"] == "line":
            axes.plot(*zip(*spots, strict=True), color=hue, lw=0.9 if is_dense else 1.5)
        if not self._is_bar and not is_dense:
            sizes = [40 if point.get("pareto") else 20 for point in points]
            xs, ys = zip(*spots, strict=True)
            axes.scatter(xs, ys, s=sizes, c=fills, marker=shape, edgecolors=hue, lw=0.6, zorder=3)
        if len(points) <= MOST_POINTS_WITH_BARS:
            self._intervals(axes, points, shift, INK if self._is_bar else hue)
        self._marks(axes, points, spots)

    def _box(self, middle: float, half: float, base: float, end: float) -> list[tuple[float, float]]:
        corners = ((-half, base), (-half, end), (half, end), (half, base))
        return [self._oriented(middle + side, level) for side, level in corners]

    def _intervals(self, axes: Axes, points: list[Point], shift: float, color: str) -> None:
        """Draw intervals from end to end, not as distances from the point: a median may lie outside."""
        spans = [
            [self._oriented(point["x"] + shift, point[end]) for end in ("low", "high")]
            for point in points
            if "low" in point and "high" in point
        ]
        if spans:
            axes.add_collection(
                LineCollection(spans, colors=color, linewidths=0.8, zorder=4, label="intervals")
            )
            ends = [end for span in spans for end in span]
            cap = "|" if self._is_horizontal else "_"
            axes.plot(*zip(*ends, strict=True), ls="", marker=cap, ms=4, mew=0.8, color=color, zorder=4)

    def _marks(self, axes: Axes, points: list[Point], spots: Sequence[tuple[float, float]]) -> None:
        if failed := [spot for point, spot in zip(points, spots, strict=True) if point.get("failed")]:
            axes.plot(
                *zip(*failed, strict=True), ls="", marker="x", ms=9, color=FAILED, zorder=5, label="failed"
            )
        for point, spot in zip(points, spots, strict=True):
            if point.get("change"):
                line = axes.axhline if self._is_horizontal else axes.axvline
                line(point["x"], color=INK, lw=0.8, ls="--", label="change")
            # A picture has no tooltip to say which point is which.
            if point.get("label") and (point.get("pareto") or len(self._points) <= MOST_NAMED_POINTS):
                name = wrapped(point["label"], 30)
                axes.annotate(name, spot, (4, 4), textcoords="offset points", fontsize=7, color=QUIET)


def _is_faint(point: Point, *, has_front: bool) -> bool:
    is_doubtful = point.get("failed") or point.get("verdict") == "inconclusive"
    return bool(is_doubtful or (has_front and not point.get("pareto")))


def _number_axis(axis: Axis, display: str, *, is_log: bool, most: int) -> None:
    low, high = axis.get_view_interval()
    if is_log and high / low > 5:
        axis.set_major_locator(
            LogLocator(subs=(1, 2, 5) if high / low < 10 ** (most / 3) else (1,), numticks=most + 2)
        )
    else:
        axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10]))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: tick_text(value, display)))
    axis.grid(visible=True)
