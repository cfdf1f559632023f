"""A chart's description as ASCII bars."""

from collections import defaultdict
from collections.abc import Callable
from math import log10
from typing import Any

from reports.render.exports.exported_report import Chart
from reports.render.exports.ticks import tick_text
from reports.render.table.chart_names import footnotes
from reports.render.table.text import GAP, padded, width_of
from results.formats.output import terminal_text

BAR_WIDTH = 40
MOST_LINE_POINTS = 40  # of one series
PERCENTILES = ("min", "p1", "p10", "p25", "median", "p75", "p90", "p95", "p99", "p99.9", "max")
Point = dict[str, Any]


def chart_lines(chart: Chart) -> list[str]:
    points = [point for series in chart["series"] for point in series["points"]]
    x, y = chart["x"], chart["y"]
    subject = f"{y['title'] or 'Values'} by {x['title']}".removesuffix(" by ")
    are_percentiles = chart["type"] == "cdf" and not x["dims"]
    subject = f"Percentiles of {x['title']}" if are_percentiles else subject
    title = f"{chart['title']}: {subject}" if chart["title"] else subject
    if not points:
        return [terminal_text(f"{title}: no numbers")]
    scale = x if are_percentiles else y
    shown = _listed(chart, are_percentiles=are_percentiles)
    values = [
        point["box"][end] if "box" in point else point["y"] for _, point in shown for end in ("p1", "p99")
    ]
    ruler = _Ruler(values, scale, is_from_origin=chart["type"] != "box")
    labels = [_labels(chart, name, point) for name, point in shown]
    widths = [max(map(width_of, column)) for column in zip(*labels, strict=True)]
    number_width = max(len(point["text"]) for _, point in shown)
    lines = [terminal_text(title) + (" (log scale)" if scale["log"] else "")]
    for texts, (_, point) in zip(labels, shown, strict=True):
        names = [padded(text, width) for text, width in zip(texts, widths, strict=True) if width]
        drawn = ruler.box(point["box"]) if "box" in point else ruler.bar(point["y"])
        lines.append(
            GAP.join([*names, point["text"].rjust(number_width), drawn, _remarks(point, scale)]).rstrip()
        )
    if chart["type"] == "line" and len(shown) < len(points):
        lines.append("Only the lowest and highest points of each stretch are listed.")
    return [*lines, *map(terminal_text, footnotes([chart]))]


def _listed(chart: Chart, *, are_percentiles: bool) -> list[tuple[str, Point]]:
    """Return the points that get a line, each with its series's name. A stack's total is one too."""
    shown = []
    for series in chart["series"]:
        points = series["points"]
        if are_percentiles:
            points = [point | {"y": point["x"]} for point in points if point["label"] in PERCENTILES]
        shown += [
            (series["name"], point)
            for point in (_extremes(points) if chart["type"] in ("line", "cdf") else points)
        ]
    sums = defaultdict[int, float](float)
    for _, point in shown if chart["stack"] else []:
        sums[point["x"]] += point["y"]
    shown += [
        ("total", {"x": x, "y": sums[x], "text": text}) for x, text in enumerate(chart["x"].get("totals", []))
    ]
    return sorted(shown, key=lambda each: each[1]["x"]) if chart["type"] in ("bar", "box") else shown


def _labels(chart: Chart, series: str, point: Point) -> list[str]:
    if chart["type"] == "scatter":
        texts = [series, point["label"], tick_text(point["x"], chart["y"]["display"])]
    else:
        x = (
            chart["x"]["labels"][point["x"]]
            if "labels" in chart["x"]
            else point.get("label") or ", ".join(point["at"])
        )
        texts = [x, series] if chart["type"] in ("bar", "box") else [series, x]
    return [terminal_text(text) for text in texts]


def _remarks(point: Point, scale: dict[str, Any]) -> str:
    ends = [
        tick_text(float(f"{point[end]:.4g}"), scale["display"]) for end in ("low", "high") if end in point
    ]
    spread = [f"{stat} {text}" for stat, text in point.get("texts", {}).items() if stat != "median"]
    remarks = {
        f"({' to '.join(ends)})": ends and not spread,
        ", ".join(spread): spread,
        "after missing results": point.get("gap"),
        "failed": point.get("failed"),
        "may be noise": point.get("verdict") == "inconclusive",
        "Pareto front": point.get("pareto"),
        "change point": point.get("change"),
    }
    return ", ".join(remark for remark, applies in remarks.items() if applies)


def _extremes(points: list[Point]) -> list[Point]:
    """Thin a long series, keeping any stall or marked point visible."""
    if len(points) <= MOST_LINE_POINTS:
        return points
    kept = {0, len(points) - 1, *(index for index, point in enumerate(points) if point.get("change"))}
    stretches = MOST_LINE_POINTS // 2
    for stretch in range(stretches):
        indexes = range(stretch * len(points) // stretches, (stretch + 1) * len(points) // stretches)
        kept |= {pick(indexes, key=lambda index: points[index]["y"]) for pick in (min, max)}
        kept.update([index for index in indexes if points[index].get("failed")][:1])
    return [points[index] for index in sorted(kept)]


class _Ruler:
    """Turns values into columns. Bars grow from `|`, which is zero, or 1 for ratios."""

    def __init__(self, values: list[float], scale: dict[str, Any], *, is_from_origin: bool) -> None:
        self._scaled: Callable[[float], float] = log10 if scale["log"] else float
        least, most = self._scaled(min(values)), self._scaled(max(values))
        origin = self._scaled(scale["reference"]) if scale["reference"] else least - 1 if scale["log"] else 0
        if is_from_origin:
            least, most = min(origin, least), max(origin, most)
        low, high = scale.get("range", (None, None))
        self._least = least if low is None else self._scaled(low)
        self._most = max(most if high is None else self._scaled(high), self._least)
        self._origin = self._within(origin)

    def _within(self, scaled: float) -> float:
        return min(max(scaled, self._least), self._most)

    def _columns(self, distance: float) -> int:
        span = self._most - self._least
        return round(distance / span * BAR_WIDTH) if 0 < span < float("inf") else 0

    def _with_cuts(self, drawn: str, low: float, high: float) -> str:
        """Put an arrow at each end that the values go beyond."""
        drawn = f"<{drawn[1:]}" if self._scaled(low) < self._least else drawn
        return f"{drawn[:-1]}>" if self._scaled(high) > self._most else drawn

    def bar(self, value: float) -> str:
        length = self._columns(self._within(self._scaled(value)) - self._origin)
        left = ("#" * -length).rjust(self._columns(self._origin - self._least))
        right = ("#" * length).ljust(self._columns(self._most - self._origin))
        return self._with_cuts(f"{left}|{right}", value, value)

    def box(self, box: dict[str, float]) -> str:
        letters = [" "] * (BAR_WIDTH + 1)
        for letter, *stats in (("-", "p1", "p99"), ("=", "p25", "p75"), ("|", "median", "median")):
            start, end = (
                self._columns(self._within(self._scaled(box[stat])) - self._least) for stat in stats
            )
            letters[start : end + 1] = letter * (end + 1 - start)
        return self._with_cuts("".join(letters), box["p1"], box["p99"])
