"""A chart's description as ASCII bars."""

from collections.abc import Callable
from math import log10
from typing import Any

from reports.render.exports.exported_report import Chart
from reports.render.exports.ticks import tick_text
from reports.render.table.text import GAP, padded, width_of
from results.formats.output import terminal_text

BAR_WIDTH = 40
MOST_LINE_POINTS = 40  # of one series
Point = dict[str, Any]


def chart_lines(chart: Chart) -> list[str]:
    points = [point for series in chart["series"] for point in series["points"]]
    subject = f"{chart['y']['title'] or 'Values'} by {chart['x']['title']}".removesuffix(" by ")
    title = f"{chart['title']}: {subject}" if chart["title"] else subject
    if not points:
        return [terminal_text(f"{title}: no numbers")]
    is_log = chart["y"]["log"] and all(point["y"] > 0 for point in points)
    bar = _bars([point["y"] for point in points], chart["y"]["reference"], is_log=is_log)
    shown = [
        (series["name"], point)
        for series in chart["series"]
        for point in (_extremes(series["points"]) if chart["type"] == "line" else series["points"])
    ]
    if chart["type"] == "bar":
        shown.sort(key=lambda each: each[1]["x"])
    labels = [_labels(chart, name, point) for name, point in shown]
    widths = [max(map(width_of, column)) for column in zip(*labels, strict=True)]
    number_width = max(len(point["text"]) for _, point in shown)
    lines = [terminal_text(title) + (" (log scale)" if is_log else "")]
    for texts, (_, point) in zip(labels, shown, strict=True):
        names = [padded(text, width) for text, width in zip(texts, widths, strict=True) if width]
        cells = [
            *names,
            point["text"].rjust(number_width),
            bar(point["y"]),
            _remarks(point, chart["y"]["display"]),
        ]
        lines.append(GAP.join(cells).rstrip())
    if len(shown) < len(points):
        lines.append("Only the lowest and highest points of each stretch are listed.")
    return lines


def _labels(chart: Chart, series: str, point: Point) -> list[str]:
    if chart["type"] == "scatter":
        texts = [series, point["label"], tick_text(point["x"], chart["y"]["display"])]
    else:
        x = chart["x"]["labels"][point["x"]] if "labels" in chart["x"] else f"{point['x']:,.15g}"
        texts = [x, series] if chart["type"] == "bar" else [series, x]
    return [terminal_text(text) for text in texts]


def _remarks(point: Point, display: str) -> str:
    ends = [tick_text(float(f"{point[end]:.4g}"), display) for end in ("low", "high") if end in point]
    remarks = {
        f"({' to '.join(ends)})": len(ends) == 2,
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


def _bars(values: list[float], reference: float | None, *, is_log: bool) -> Callable[[float], str]:
    """Return a function that draws a value's bar. Bars grow from `|`, which is zero, or 1 for ratios."""
    scale: Callable[[float], float] = log10 if is_log else float
    origin = scale(reference) if reference else scale(min(values)) - 1 if is_log else 0
    least, most = min(origin, scale(min(values))), max(origin, scale(max(values)))

    def columns(distance: float) -> int:
        return round(distance / (most - least) * BAR_WIDTH) if 0 < most - least < float("inf") else 0

    def bar(value: float) -> str:
        length = columns(scale(value) - origin)
        left, right = "#" * -length, "#" * length
        return f"{left:>{columns(origin - least)}}|{right:<{columns(most - origin)}}"

    return bar
