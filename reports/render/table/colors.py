"""Which cells are coloured, and how strongly. What may be noise, or rests on a failed run, never is."""

import polars as pl

from reports.analysis.data import MARKS, METRIC
from reports.analysis.stages.compare import sign_at
from reports.analysis.stats.statistics import UNTESTABLE
from reports.analysis.table import Table
from reports.render.table.grid import COL, Panel
from results.formats.rows import dim_column

TONE = "tone"  # `better`, `worse`, `moved` (the metric has no direction) or `shade`, and a strength
STRENGTHS = (0.1, 0.25)  # changes beyond these are of strength 2 and 3
SHADES = 5
# By the class that the style sheet knows it by: each mark and its meaning.
MARKS_BY_CLASS = {
    "better": ("▲", "better"),
    "worse": ("▼", "worse"),
    "moved": ("◆", "differs; the metric has no direction"),
    "unsure": ("?", "may be noise"),
    "noisy": ("~", "noisy repeats"),
    "failed": ("✕", "rests on a failed run or check"),
    "step": ("!", "change point"),
}


def window_with_tones(table: Table, panel: Panel, start: int, end: int) -> pl.DataFrame:
    """Return the cells of some of a panel's rows, each with its TONE."""
    cells = panel.window(start, end)
    if table.style.color not in ("range", "shade"):
        return with_tones(table, cells)
    # Those two weigh a cell against the others.
    every = panel.columns(COL, dim_column(METRIC), "kind", "value", "verdict", "note", MARKS)
    return cells.with_columns(with_tones(table, every)[TONE].slice(panel.row_starts[start], cells.height))


def with_tones(table: Table, cells: pl.DataFrame) -> pl.DataFrame:
    """Return a panel's `cells`, each with its TONE."""
    eligible = (
        pl.col("kind").is_in(["ratio", "share"] if table.is_relative else ["value"]) & pl.col(MARKS).is_null()
    )
    value = pl.when(eligible).then(pl.col("value"))
    tones = {
        "band": _by_band(table, value),
        "range": _by_range(table, value),
        "shade": _by_size(value.abs() if table.is_difference else value),
    }
    return cells.with_columns(tones.get(table.style.color, pl.lit(None, pl.String)).alias(TONE))


def _by_band(table: Table, value: pl.Expr) -> pl.Expr:
    size = pl.when(value.is_not_null()).then(table.relative_change)
    beyond_band = (
        pl.col("verdict").is_in(["single-run", "constant"]) & table.is_beyond_band & size.is_not_null()
    )
    strength = 1 + pl.sum_horizontal(size >= step for step in STRENGTHS)
    tone = pl.format("{}{}", pl.col("direction").fill_null("moved"), strength)
    return pl.when((pl.col("verdict") == "changed") | beyond_band).then(tone)


def _by_range(table: Table, value: pl.Expr) -> pl.Expr:
    column = [COL, dim_column(METRIC)]
    least, most = value.min().over(column), value.max().over(column)
    fraction = pl.when(most > least).then((value - least) / (most - least))
    end = pl.when(fraction >= 1 - table.style.range).then(1).when(fraction <= table.style.range).then(-1)
    gain = end * sign_at(dim_column(METRIC), table.metrics)
    tone = gain.replace_strict(
        {1: "better2", -1: "worse2", 0: "moved1"}, default=None, return_dtype=pl.String
    )
    may_be_noise = pl.col("verdict").is_in(["inconclusive", "equivalent"]) | (pl.col("note") == UNTESTABLE)
    return pl.when(~may_be_noise.fill_null(False)).then(tone)


def _by_size(value: pl.Expr) -> pl.Expr:
    step = (value / value.max().over(dim_column(METRIC)) * SHADES).ceil().cast(pl.Int32, strict=False)
    return pl.when(value > 0).then(pl.format("shade{}", step))
