"""A panel's bars, boxes, lines and signs on matplotlib's axes, whose ends are already set."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from math import nan
from textwrap import fill
from typing import Any

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from reports.render.exports.exported_report import Chart
from reports.render.table.chart_colors import ink_on, look_of
from reports.render.table.text import xml_text

INK, QUIET, FAILED = "#1c2128", "#59636e", "#d92d20"
FAINT = "44"  # the opacity of what may be noise, failed, or is off the Pareto front
MOST_MARKED_POINTS = 60
MOST_POINTS_WITH_BARS = 300
MOST_NAMED_POINTS = 30
NUMBER_SIZE, DIGIT_WIDTH = 7.5, 4.8  # points
SMALLEST_NUMBERS = 0.8  # of their usual size
Point = dict[str, Any]
Spot = tuple[float, float]  # a place along the axis of labels, and a value


def text_size(text: str, *, lies: bool) -> tuple[float, float]:
    """Return how far a number reaches along the axis of labels and along that of values, in points."""
    return (NUMBER_SIZE, len(text) * DIGIT_WIDTH) if lies else (len(text) * DIGIT_WIDTH, NUMBER_SIZE)


class Marks:
    def __init__(self, axes: Axes, chart: Chart, color_indexes: dict[str, int], size: Spot) -> None:
        """`size` is the least that the plot will have, in points, along its labels and along its values."""
        self._axes, self._chart, self._color_indexes, self._size = axes, chart, color_indexes, size
        self._lies, self._type = chart["horizontal"], chart["type"]
        self._least, self._most = axes.get_xlim() if self._lies else axes.get_ylim()
        self._points: list[Point] = [point for series in chart["series"] for point in series["points"]]
        self._has_front = any(point.get("pareto") for point in self._points)
        side_by_side = 1 if chart["stack"] else max(1, len(chart["series"]))
        self._width = min(
            0.85 / side_by_side, 0.85 if self._lies else 0.09 * len(chart["x"].get("labels", ""))
        )
        self._stacks: dict[int, list[float]] = defaultdict(lambda: [0, 0])  # how far down and up each reaches
        y = chart["y"]
        self._base = self._within(0 if y["zero"] or y["reference"] is None else y["reference"])

    def draw(self) -> None:
        count, numbers = len(self._chart["series"]), []
        is_grouped = self._type in ("bar", "box") and not self._chart["stack"]
        for index, series in enumerate(self._chart["series"]):
            if not (points := series["points"]):
                continue
            shift = (index - (count - 1) / 2) * self._width if is_grouped else 0
            spots = [(point["x"] + shift, point["y"]) for point in points]
            hue, shape = look_of(self._color_indexes.get(series["color"]))
            if self._chart["stack"]:
                spots = self._parts(points, hue)
            elif self._type == "box":
                self._boxes(points, spots, self._hues(points, hue))
            elif self._type == "bar":
                ends = [(at, self._base, value) for at, value in spots]
                self._rectangles(ends, self._fills(points, self._hues(points, hue)), "bars")
                numbers += [self._number(point, at) for point, (at, _) in zip(points, spots, strict=True)]
            else:
                self._line(points, spots, hue, shape)
            if len(points) <= MOST_POINTS_WITH_BARS and self._type != "box" and not self._chart["stack"]:
                self._intervals(points, spots, INK if self._type == "bar" else hue)
            self._signs(points, spots, hue)
        for at, text in enumerate(
            self._chart["x"].get("totals", [])[: len(self._chart["x"].get("labels", []))]
        ):
            low, high = self._stacks[at]
            numbers.append((at, text, low, high, text.startswith("-")))
        self._write_numbers(numbers)

    def _xy(self, at: float, value: float) -> Spot:
        return (value, at) if self._lies else (at, value)

    def _within(self, value: float) -> float:
        return float(min(max(value, self._least), self._most))

    def _length(self, start: float, end: float) -> float:
        """Return at least how many points there are between two values."""
        scale = (self._axes.xaxis if self._lies else self._axes.yaxis).get_transform()
        least, most, start, end = scale.transform([self._least, self._most, *map(self._within, (start, end))])
        return float(abs(end - start) / (most - least) * self._size[1])

    def _hues(self, points: list[Point], hue: str) -> list[str]:
        """Give bars that are configs the colours that those have as series elsewhere."""
        keys = self._chart["x"].get("colors", [""])
        if not all(key in self._color_indexes for key in keys):
            return [hue] * len(points)
        return [look_of(self._color_indexes[keys[point["x"]]])[0] for point in points]

    def _is_faint(self, point: Point) -> bool:
        is_doubtful = point.get("failed") or point.get("verdict") == "inconclusive"
        return bool(is_doubtful or (self._has_front and not point.get("pareto")))

    def _fills(self, points: list[Point], hues: list[str]) -> list[str]:
        return [hue + FAINT * self._is_faint(point) for point, hue in zip(points, hues, strict=True)]

    def _rectangles(
        self, ends: list[tuple[float, float, float]], fills: list[str], label: str, edges: Sequence[str] = ()
    ) -> None:
        half = self._width * (0.38 if edges else 0.45)
        shapes = [
            [
                self._xy(at + side, self._within(level))
                for side, level in ((-half, start), (-half, end), (half, end), (half, start))
            ]
            for at, start, end in ends
        ]
        collection = PolyCollection(shapes, facecolors=fills, edgecolors=edges or "none", label=label)
        self._axes.add_collection(collection, autolim=False)

    def _segments(self, pairs: Sequence[Sequence[Spot]], color: Any, label: str, **style: Any) -> None:
        lines = [[self._xy(at, self._within(value)) for at, value in pair] for pair in pairs]
        collection = LineCollection(lines, colors=color, zorder=4, label=label, **style)
        self._axes.add_collection(collection, autolim=False)

    def _markers(self, spots: list[Spot], marker: str, color: str, label: str = "", **style: Any) -> None:
        if spots:
            xs, ys = zip(*(self._xy(at, self._within(value)) for at, value in spots), strict=True)
            self._axes.plot(
                xs, ys, ls="", marker=marker, color=color, zorder=5, label=label, clip_on=False, **style
            )

    def _ends(self, spots: list[Spot], marker: str, color: str, size: float = 4) -> None:
        """Mark ends with `marker`, or with an arrow where they are beyond the axis."""
        slack = 1e-9 * max(abs(self._least), abs(self._most))  # a sum may be off by a rounding error
        above = [spot for spot in spots if spot[1] > self._most + slack]
        below = [spot for spot in spots if spot[1] < self._least - min(slack, abs(self._least) * 1e-9)]
        for beyond, arrow in zip((above, below), "><" if self._lies else "^v", strict=True):
            self._markers(beyond, arrow, color, "cut", ms=5)
        if marker:
            cut = {*above, *below}
            self._markers([spot for spot in spots if spot not in cut], marker, color, ms=size, mew=0.8)

    def _parts(self, points: list[Point], hue: str) -> list[Spot]:
        """Put a series's bars on the stacks, and return where they end. Negative ones go down from zero."""
        ends = []
        for point in points:
            stack, side = self._stacks[point["x"]], int(point["y"] >= 0)
            ends.append((point["x"], stack[side], stack[side] + point["y"]))
            stack[side] += point["y"]
        self._rectangles(ends, self._fills(points, [hue] * len(points)), "bars")
        thickness = 0.9 * self._width * self._size[0] / len(self._chart["x"]["labels"])
        for point, (at, start, end) in zip(points, ends, strict=True):
            across, long = text_size(point["text"], lies=self._lies)
            if across <= thickness and long + 3 <= self._length(start, end):
                middle = self._xy(at, (self._within(start) + self._within(end)) / 2)
                color = INK if self._is_faint(point) else ink_on(hue)
                self._axes.text(
                    *middle, point["text"], size=NUMBER_SIZE, color=color, ha="center", va="center"
                )
        return [(at, end) for at, _, end in ends]

    def _boxes(self, points: list[Point], spots: list[Spot], hues: list[str]) -> None:
        boxes = [(at, point["box"]) for point, (at, _) in zip(points, spots, strict=True)]
        ends = [(at, box["p25"], box["p75"]) for at, box in boxes]
        self._rectangles(ends, [hue + FAINT for hue in hues], "boxes", hues)
        half = self._width * 0.38
        for hue in dict.fromkeys(hues):
            own = [each for each, its in zip(boxes, hues, strict=True) if its == hue]
            medians = [(at, box["median"]) for at, box in own if box["median"] == self._within(box["median"])]
            self._segments(
                [[(at - half, y), (at + half, y)] for at, y in medians], hue, "medians", linewidths=2
            )
            pairs = (("p25", "p1"), ("p75", "p99"))
            whiskers = [[(at, box[inner]), (at, box[outer])] for at, box in own for inner, outer in pairs]
            self._segments(whiskers, hue, "whiskers", linewidths=1)
            self._ends([end for _, end in whiskers], "|" if self._lies else "_", hue, size=6)
            extremes = [
                (at, box[extreme])
                for at, box in own
                for whisker, extreme in (("p1", "min"), ("p99", "max"))
                if self._length(box[whisker], box[extreme]) > 2 or self._within(box[extreme]) != box[extreme]
            ]
            self._ends(extremes, "o", hue, size=2.5)

    def _line(self, points: list[Point], spots: list[Spot], hue: str, shape: str) -> None:
        is_dense = self._type != "scatter" and len(points) > MOST_MARKED_POINTS
        width = 0.9 if is_dense and self._type == "line" else 1.5
        if self._type != "scatter":
            solid: list[Spot] = []
            dashed: list[Spot] = []
            for index, (point, spot) in enumerate(zip(points, spots, strict=True)):
                if point.get("gap"):
                    solid.append((nan, nan))
                    dashed += [spots[index - 1], spot, (nan, nan)]
                solid.append(spot)
            self._axes.plot(*zip(*solid, strict=True), color=hue, lw=width)
            if dashed:
                self._axes.plot(*zip(*dashed, strict=True), color=hue, lw=width, ls=":", label="gaps")
        if not is_dense:
            sizes = [40 if point.get("pareto") else 20 for point in points]
            fills, (xs, ys) = self._fills(points, [hue] * len(points)), zip(*spots, strict=True)
            self._axes.scatter(xs, ys, s=sizes, c=fills, marker=shape, edgecolors=hue, lw=0.6, zorder=3)

    def _intervals(self, points: list[Point], spots: list[Spot], color: str) -> None:
        """Draw intervals from end to end, not as distances from the point: a median may lie outside."""
        spans = [
            [(at, point["low"]), (at, point["high"])]
            for point, (at, _) in zip(points, spots, strict=True)
            if "low" in point
        ]
        if spans:
            self._segments(spans, color, "intervals", linewidths=0.8)
            self._ends([end for span in spans for end in span], "|" if self._lies else "_", color)

    def _signs(self, points: list[Point], spots: list[Spot], hue: str) -> None:
        if self._type not in ("box", "cdf"):
            self._ends(spots, "", INK if self._type == "bar" else hue)
        failed = [spot for point, spot in zip(points, spots, strict=True) if point.get("failed")]
        self._markers(failed, "x", FAILED, "failed", ms=9)
        for point, spot in zip(points, spots, strict=True):
            if point.get("change"):
                line = self._axes.axhline if self._lies else self._axes.axvline
                line(point["x"], color=INK, lw=0.8, ls="--", label="change")
            # A picture has no tooltip to say which point is which.
            is_named = point.get("pareto") or len(self._points) <= MOST_NAMED_POINTS
            if self._type == "scatter" and point["label"] and is_named:
                name = fill(xml_text(point["label"]), 30)
                self._axes.annotate(name, spot, (4, 4), textcoords="offset points", fontsize=7, color=QUIET)

    def _number(self, point: Point, at: float) -> tuple[float, str, float, float, bool]:
        # It goes after the interval, but stays with its bar where that is cut.
        ends = (point[end] for end in ("low", "high") if end in point)
        reach = [point["y"], *(end for end in ends if end == self._within(end))]
        return at, point["text"], min(reach), max(*reach, self._base), point["y"] < self._base

    def _write_numbers(self, numbers: list[tuple[float, str, float, float, bool]]) -> None:
        """Write the number at the end of each bar, or each stack's total: all, if all fit side by side."""
        step = self._size[0] / max(1, len(self._chart["x"].get("labels", [])))
        places = [(at * step, text_size(text, lies=self._lies)[0] / 2) for at, text, *_ in sorted(numbers)]
        room = min(
            ((beside - at) / (half + other) for (at, half), (beside, other) in pairwise(places)), default=1
        )
        if room < SMALLEST_NUMBERS:
            return
        for at, text, low, high, is_down in numbers:
            is_below = is_down and self._length(self._least, low) > text_size(text, lies=self._lies)[1] + 4
            spot, offset = (
                self._xy(at, self._within(low if is_below else high)),
                self._xy(0, -4 if is_below else 4),
            )
            across = ("right" if is_below else "left") if self._lies else "center"
            down = "center" if self._lies else "top" if is_below else "bottom"
            self._axes.annotate(
                text,
                spot,
                offset,
                textcoords="offset points",
                size=NUMBER_SIZE * (1 if room >= 1 else SMALLEST_NUMBERS),
                ha=across,
                va=down,
                annotation_clip=False,
                bbox={"facecolor": "white", "linewidth": 0, "pad": 0},
                zorder=6,
            )
