"""One panel of a chart on matplotlib's axes, as static/js/chart-panel.js draws it on a canvas."""

import re
from datetime import UTC, datetime, timedelta
from math import ceil
from typing import Any

from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from reports.render.exports.exported_report import Chart
from reports.render.exports.plot_marks import QUIET, Marks
from reports.render.exports.ticks import tick_text
from reports.render.table.text import width_of, xml_text

BAR_HEIGHT, BOX_HEIGHT, TEXT_HEIGHT = 0.13, 0.22, 0.155  # inches
LETTER_WIDTH = 0.075
MARGIN = 0.05  # of an axis, beyond its values
POINTS = 72  # in an inch
LARGEST = 1e100  # matplotlib overflows on an axis that is much longer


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
        self._color_indexes, self._across = color_indexes, letters_across
        self._has_bars, labels = chart["type"] in ("bar", "box"), chart["x"].get("labels", [])
        self._chart, self._is_horizontal = chart, chart["horizontal"]
        room = letters_across * 3 // 4
        if self._is_horizontal:
            width, self._every = letters_across * 2 // 5, 1
        elif self._has_bars:
            width, self._every = room // max(1, len(labels)), 1
        else:
            width = min(max(map(width_of, labels), default=1), 24)
            self._every = max(1, ceil(len(labels) * (width + 1) / room))
        self._labels = [wrapped(label, width) for label in labels[:: self._every]]
        self._title = wrapped(chart["title"], room)

    @property
    def height(self) -> float:
        """Return the panel's height, in inches."""
        titles = TEXT_HEIGHT * (self._title.count("\n") + len(self._chart["y"]["title"]) // 40)
        return self._plot_height + titles + (1 if self._is_horizontal else 0.7 + self._lines * TEXT_HEIGHT)

    @property
    def _lines(self) -> int:
        return max((label.count("\n") + 1 for label in self._labels), default=1)

    @property
    def _plot_height(self) -> float:
        if not self._is_horizontal:
            return 2.6 if self._across > 100 else 2.0
        bars = 1.3 if self._chart["stack"] else len(self._chart["series"])
        row = bars * (BOX_HEIGHT if self._chart["type"] == "box" else BAR_HEIGHT) / 0.85
        return len(self._labels) * (max(row, self._lines * TEXT_HEIGHT) + 0.04)

    @property
    def _plot_size(self) -> tuple[float, float]:
        """Estimate the plot's size in points, along its labels and along its values."""
        lines = [line for label in self._labels for line in label.splitlines()]
        beside = max(map(width_of, lines), default=0) + 10 if self._is_horizontal else 12
        width, height = (self._across - beside) * LETTER_WIDTH * POINTS, self._plot_height * POINTS
        return (height, width) if self._is_horizontal else (width, height)

    def draw(self, axes: Axes) -> None:
        x, y = self._chart["x"], self._chart["y"]
        along, measure = (axes.yaxis, axes.xaxis) if self._is_horizontal else (axes.xaxis, axes.yaxis)
        a, m = "yx" if self._is_horizontal else "xy"
        axes.set(**{f"{side}scale": "log" if own["log"] else "linear" for side, own in ((a, x), (m, y))})
        axes.set(**{f"{m}lim": self._ends(y), f"{a}lim": self._ends_along()})
        level = 0 if self._chart["stack"] else y["reference"]
        if level is not None:
            (axes.axvline if self._is_horizontal else axes.axhline)(level, color=QUIET, lw=0.8)
        if x.get("reference") is not None:
            axes.axvline(x["reference"], color=QUIET, lw=0.8)
        Marks(axes, self._chart, self._color_indexes, self._plot_size).draw()
        _number_axis(measure, y, most=self._across // 14 if self._is_horizontal else 7)
        measure.set_label_text(wrapped(y["title"], self._across // 2 if self._is_horizontal else 36))
        along.set_label_text("" if self._is_horizontal else wrapped(x["title"], self._across * 3 // 4))
        if "labels" in x:
            along.set_ticks(range(0, len(x["labels"]), self._every), self._labels)
        elif x.get("time"):
            _time_axis(along, most=self._across // 16)
        else:
            _number_axis(along, x, most=self._across // 12)
        if "ticks" in x and x["log"]:
            along.set_ticks(_apart(x["ticks"], most=self._across // 6))
        axes.tick_params(length=0)
        pad = (
            14 if self._chart["type"] == "bar" and not self._is_horizontal else 6
        )  # for the top bar's number
        axes.set_title(self._title, loc="left", fontsize=9, fontweight="bold", pad=pad)

    def _ends_along(self) -> tuple[float, float]:
        x = self._chart["x"]
        if "labels" in x:
            last = max(1, len(x["labels"])) - 0.5
            return (last, -0.5) if self._is_horizontal else (-0.5, last)
        places = [point["x"] for series in self._chart["series"] for point in series["points"]] or [1]
        least, most = min(places), max(places)
        if x.get("time"):
            margin = (most - least) * 0.02 or timedelta(days=1) / timedelta(milliseconds=1)
            return least - margin, most + margin
        return self._ends({"span": (least, most), **x})

    def _ends(self, scale: dict[str, Any]) -> tuple[float, float]:
        """Return the ends of an axis: those of `range` exactly, and otherwise a little beyond its span."""
        span = scale.get("common" if scale.get("shared") else "span") or (1, 10)
        least, most = (min(max(end, -LARGEST), LARGEST) for end in span)
        low, high = scale.get("range", (None, None))
        least, most = least if low is None else low, most if high is None else high
        if scale["log"]:
            least, most = max(least, 1 / LARGEST), max(most, 1 / LARGEST)
            margin = max((most / least) ** MARGIN, 1.01) if least < most else 2
            grows_from_edge = self._chart["type"] == "bar" and scale["reference"] is None
            ends = min(least, most) / (2 if grows_from_edge else margin), max(least, most) * margin
        else:
            margin = MARGIN * (most - least if least < most else abs(most) or 1)
            is_whole = self._chart["type"] == "cdf" and scale["display"] == "share"
            below = margin * (2.5 if self._chart["type"] == "bar" else 1)  # for a falling bar's number
            ends = (
                0 if least == 0 < most and scale.get("zero") else min(least, most) - below,
                max(least, most) + (margin / 3 if is_whole else margin),
            )
        return ends[0] if low is None else low, ends[1] if high is None else high


def _apart(ticks: list[float], *, most: int) -> list[float]:
    """Return those ticks of a logarithmic axis that leave each other room."""
    kept = ticks[:1]
    for tick in ticks[1:]:
        if tick / kept[-1] >= (ticks[-1] / ticks[0]) ** (1 / most):
            kept.append(tick)
    return kept


def _number_axis(axis: Axis, scale: dict[str, Any], *, most: int) -> None:
    low, high = axis.get_view_interval()
    if scale["log"] and high / low > 5:
        axis.set_major_locator(
            LogLocator(subs=(1, 2, 5) if high / low < 10 ** (most / 3) else (1,), numticks=most + 2)
        )
    else:
        axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10]))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: tick_text(value, scale.get("display", "value"))))
    axis.grid(visible=True)


def _time_axis(axis: Axis, *, most: int) -> None:
    """Put ticks at round times, on an axis of milliseconds."""
    start, end = axis.get_view_interval()
    calendar: Any = dates  # it has no type annotations
    locator = calendar.AutoDateLocator(UTC, minticks=2, maxticks=most + 1)
    try:
        ends = [datetime.fromtimestamp(each / 1000, UTC) for each in (start, end)]
        found: list[datetime] = calendar.num2date(locator.tick_values(*ends), UTC)
    except (ValueError, OverflowError):  # at the ends of the calendar
        found = []
    ticks = [each for each in found if start <= each.timestamp() * 1000 <= end]
    ticks = ticks[:: ceil(len(ticks) / most) or 1]
    form = "%H:%M:%S UTC\n%Y-%m-%d" if any(each.second for each in ticks) else "%H:%M UTC\n%Y-%m-%d"
    form = form if any(each.time() != datetime.min.time() for each in ticks) else "%Y-%m-%d"
    axis.set_ticks([each.timestamp() * 1000 for each in ticks], [each.strftime(form) for each in ticks])
    axis.grid(visible=True)
