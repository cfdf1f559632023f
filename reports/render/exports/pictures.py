"""A chart as an SVG or PNG picture: its panels on one page, over one legend. Slow to import."""

import io
import threading
import warnings
from functools import cache
from math import ceil, sqrt
from typing import Any

from matplotlib import font_manager, rc_context
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import blended_transform_factory

from reports.render.exports.exported_report import Chart, ExportedReport
from reports.render.exports.plot_marks import INK, QUIET
from reports.render.exports.plotting import Plot, wrapped
from reports.render.table.chart_colors import look_of
from reports.render.table.chart_names import footnotes

WIDTH = 9.0  # inches
DPI = 160
MOST_PIXELS = 40_000_000
MOST_PANELS = 48
MOST_BAR_LABELS = 600  # of one picture
MOST_LEGEND_ENTRIES = 100
LETTERS_ACROSS = 120
LINE_HEIGHT = 0.19
# For what matplotlib's own font lacks. An SVG holds text, so there the viewer's fonts serve.
FALLBACK_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "WenQuanYi Zen Hei",
    "Arial Unicode MS",
    "Microsoft YaHei",
)
_settings_lock = threading.Lock()  # matplotlib's settings and fonts are shared by all threads


def picture(report: ExportedReport, block: str, suffix: str, title: str = "") -> bytes:
    buffer = io.BytesIO()
    with _settings_lock, rc_context(_settings()), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        drawn = figure(report.charts[block], report.color_indexes, title)
        dpi = min(DPI, sqrt(MOST_PIXELS / (WIDTH * drawn.get_figheight())))
        metadata = {"Date": None, "Creator": None} if suffix == "svg" else {"Software": None}
        drawn.savefig(buffer, format=suffix, dpi=dpi, metadata=metadata, bbox_inches="tight")
    return buffer.getvalue()


def figure(panels: list[Chart], color_indexes: dict[str, int], title: str = "") -> Figure:
    kept, left_out = _within_limits(panels)
    longest = max((len(label) for panel in kept for label in panel["x"].get("labels", [])), default=0)
    columns = 1 if len(kept) < 2 or longest > 40 else 2
    if columns > 1 and any(map(_is_cramped, kept)):
        kept = [panel | {"horizontal": True} for panel in kept]
    plots = [Plot(panel, color_indexes, LETTERS_ACROSS // columns) for panel in kept]
    heights = [max(plot.height for plot in plots[i : i + columns]) for i in range(0, len(plots), columns)]
    series = list(dict.fromkeys((s["name"], s["color"]) for p in kept for s in p["series"] if s["name"]))
    if len(series) > MOST_LEGEND_ENTRIES:
        left_out.append(f"The legend names {MOST_LEGEND_ENTRIES} of {len(series):,} series.")
        series = series[:MOST_LEGEND_ENTRIES]
    names = [wrapped(name, LETTERS_ACROSS - 10) for name, _ in series]
    across = max(1, LETTERS_ACROSS // (max(map(len, names), default=0) + 9))
    heading = "\n".join(wrapped(line, LETTERS_ACROSS - 25) for line in [title, *left_out] if line)
    below = "\n".join(wrapped(line, LETTERS_ACROSS) for line in _notes(kept))
    lines = ceil(len(names) / across) + "".join(names).count("\n") + len(heading.splitlines())

    heights += [LINE_HEIGHT * len(below.splitlines())] if below else []
    page = Figure(figsize=(WIDTH, sum(heights) + LINE_HEIGHT * (lines + 1)), layout="constrained")
    if heading:
        page.suptitle(heading, x=0.01, ha="left", fontsize=10, fontweight="bold")
    if plots:
        grid = page.add_gridspec(len(heights), columns, height_ratios=heights)
        for index, plot in enumerate(plots):
            plot.draw(page.add_subplot(grid[index]))
        if below:
            foot = page.add_subplot(grid[-1, :])
            foot.set_axis_off()
            foot.text(
                0.01,
                1,
                below,
                va="top",
                color=QUIET,
                fontsize=7.5,
                in_layout=False,
                transform=blended_transform_factory(page.transFigure, foot.transAxes),
            )
    if series:
        looks = (look_of(color_indexes.get(color)) for _, color in series)
        is_bar = kept[0]["type"] in ("bar", "box")
        handles = [Line2D([], [], color=hue, marker="s" if is_bar else shape, ls="") for hue, shape in looks]
        page.legend(
            handles, names, loc="outside lower center", ncols=across, frameon=False, handletextpad=0.2
        )
    return page


def _is_cramped(panel: Chart) -> bool:
    """Return whether upright bars in half of the page would have their labels broken inside a word."""
    labels = panel["x"]["labels"] if panel["type"] in ("bar", "box") else []
    return any(len(word) * len(labels) > LETTERS_ACROSS * 3 // 8 for each in labels for word in each.split())


def _notes(panels: list[Chart]) -> list[str]:
    notes = footnotes(panels)[:MOST_LEGEND_ENTRIES]
    has_own_scale = any(panel[side].get("shared") is False for panel in panels for side in "xy")
    key = dict.fromkeys(meaning for panel in panels for meaning in panel["key"])
    return [*notes, *key, *["Each panel has a scale of its own."] * has_own_scale]


def _within_limits(panels: list[Chart]) -> tuple[list[Chart], list[str]]:
    """Return what is drawn, and a sentence for whatever is not."""
    kept, room, bars = [], MOST_BAR_LABELS, 0
    for panel in panels[:MOST_PANELS]:
        labels = panel["x"]["labels"] if panel["type"] in ("bar", "box") else []
        bars += len(labels)
        if len(labels) <= room:
            kept.append(panel)
        elif room > 0:
            series = [s | {"points": [p for p in s["points"] if p["x"] < room]} for s in panel["series"]]
            kept.append(panel | {"x": panel["x"] | {"labels": labels[:room]}, "series": series})
        room -= len(labels)
    sentences = {
        "There is nothing to draw.": not panels,
        f"Only the first {len(kept)} of {len(panels):,} panels are drawn.": len(kept) < len(panels),
        f"Only the first {MOST_BAR_LABELS} of {bars:,} rows are drawn.": room < 0,
    }
    return kept, [sentence for sentence, applies in sentences.items() if applies]


@cache
def _settings() -> dict[Any, Any]:
    installed = set(font_manager.fontManager.get_font_names())
    return {
        "text.parse_math": False,
        "text.usetex": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "benchsite",  # the same chart gives the same bytes
        "font.family": ["sans-serif", *(name for name in FALLBACK_FONTS if name in installed)],
        "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
        "font.size": 8.5,
        "text.color": INK,
        **dict.fromkeys(("axes.labelcolor", "xtick.color", "ytick.color"), QUIET),
        "axes.edgecolor": "#d9dee4",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "grid.color": "#edf0f3",
    }
