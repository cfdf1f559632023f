"""`center`: the repeats of each cell become one value."""

import polars as pl

from reports.analysis.data import MARKS, METRIC, Data, finite, folded_marks
from reports.analysis.errors import BlockError
from reports.analysis.layout import Layout, key_columns
from reports.analysis.reduce import statistic
from reports.analysis.spec import Block
from results.formats.combine import UPLOAD
from results.formats.problems import quoted
from results.formats.rows import FAILED, LINE, dim_column, metric_column, note_column

LOG_MEAN, LOG_VARIANCE = "log mean", "log variance"  # null unless every repeat is positive
_ONE_CELL = "one cell"


def refuse_unlike_rows(data: Data, layout: Layout) -> Data:
    """Rows of one cell may differ only in being repeats."""
    frame = data.frame.with_columns(pl.lit(0).alias(_ONE_CELL))
    cell = [_ONE_CELL, *key_columns(layout, without=METRIC)]
    along = dim_column(layout.along) if layout.along and layout.along != METRIC else None
    for name in data.dimensions:
        column = dim_column(name)
        if name in layout.keys or frame[column].n_unique() == 1:
            continue
        values = _values_in_one_group(frame, cell, column)
        if not values and along:
            values = _values_in_one_group(frame, [each for each in cell if each != along], column)
            if values and not _values_in_one_group(frame, [along], column):
                data = data.warned(f"`{name}` changes with `{layout.along}`: {quoted(values)}")
                continue
        if values:
            raise BlockError(
                f"rows of one cell differ in `{name}` ({quoted(values)}), so they are not repeats; "
                f"place `{name}`, pick a value with `where`, or fold it with `reduce`"
            )
    return data


def _values_in_one_group(frame: pl.DataFrame, keys: list[str], column: str) -> list[str | None]:
    groups = frame.group_by(keys, maintain_order=True).agg(pl.col(column).unique(maintain_order=True))
    mixed = groups[column].filter(groups[column].list.len() > 1)
    return mixed[0].to_list() if mixed.len() else []


def fold(data: Data, spec: Block, layout: Layout) -> pl.DataFrame:
    """One row per value cell, in the order of the axes."""
    frame = data.frame.with_columns(_details(data.frame).alias("details"))
    carried = [*key_columns(layout, without=METRIC), MARKS, UPLOAD, LINE, "details"]
    long = pl.concat(
        frame.select(
            *carried,
            pl.col(metric_column(metric.name)).alias("value"),
            pl.lit(code, pl.UInt32).alias(dim_column(METRIC)),
        ).drop_nulls("value")
        for code, metric in enumerate(data.metrics)
    ).with_columns(pl.col("value").log().alias("log"))

    value, least, most = pl.col("value"), pl.col("least"), pl.col("most")
    cells = long.group_by(key_columns(layout)).agg(
        value.alias("repeats"),
        value.min().alias("least"),
        value.max().alias("most"),
        value.mean().alias("mean"),
        value.std().alias("stdev"),
        pl.len().alias("n"),
        pl.col("log").mean().alias(LOG_MEAN),
        pl.col("log").var().alias(LOG_VARIANCE),
        pl.col(UPLOAD).alias("uploads"),
        pl.col(LINE).alias("lines"),
        statistic("mean" if spec.center == "geomean" else spec.center, value).alias("center"),
        folded_marks() if long[MARKS].count() else pl.col(MARKS).first(),
        pl.col("details").drop_nulls().first() if long["details"].count() else pl.col("details").first(),
    )
    positive, alike = least > 0, least == most
    center = pl.col("center")
    if spec.center == "geomean":
        center = pl.when(positive).then(pl.col(LOG_MEAN).exp()).otherwise(center)
    arithmetic = pl.lit(spec.center == "geomean") & ~positive & ~alike
    return (
        cells.with_columns(
            finite(pl.when(alike).then(least).otherwise(center)).alias("value"),
            pl.when(positive).then(pl.col(LOG_MEAN)).alias(LOG_MEAN),
            pl.when(positive).then(pl.when(alike).then(0.0).otherwise(LOG_VARIANCE)).alias(LOG_VARIANCE),
            (~alike & (pl.col("stdev") > spec.stats.noise * pl.col("mean").abs())).alias("noisy"),
            pl.when(arithmetic).then(pl.lit("arithmetic mean: a repeat is zero or negative")).alias("note"),
            pl.lit("value").alias("kind"),
        )
        .drop("least", "most", "mean", "stdev", "center")
        .sort(key_columns(layout))
        .with_row_index("id")
    )


def _details(frame: pl.DataFrame) -> pl.Expr:
    prefix = note_column("")
    notes = [name for name in frame.columns if name.startswith(prefix)]
    if not notes and not frame[FAILED].count():
        return pl.lit(None, pl.String)
    lines = [pl.lit(f"{name.removeprefix(prefix)}: ") + pl.col(name) for name in notes]
    joined = pl.concat_str(pl.lit("failed: ") + pl.col(FAILED), *lines, separator="\n", ignore_nulls=True)
    return pl.when(joined != "").then(joined)
