"""`center`: the repeats of each cell become one value."""

import numpy as np
import polars as pl

from reports.analysis.data import MARKS, METRIC, Data, finite, folded_marks
from reports.analysis.errors import BlockError
from reports.analysis.layout import Layout, key_columns
from reports.analysis.reduce import statistic
from reports.analysis.runs import Runs, packed
from reports.analysis.spec import Block
from reports.analysis.table_limits import refuse_too_many_values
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
    keys = key_columns(layout, without=METRIC)
    details = _details(data.frame).alias("details")
    metrics = [metric_column(metric.name) for metric in data.metrics]
    frame = data.frame.select(*keys, MARKS, UPLOAD, LINE, details, *metrics)
    frame = frame.with_columns(pl.Series(_ONE_CELL, packed(frame, keys)))
    if not frame[_ONE_CELL].is_sorted():
        frame = frame.sort(_ONE_CELL, maintain_order=True)
    refuse_too_many_values(frame, _ONE_CELL, metrics)
    cells = pl.concat(
        _fold_metric(frame.drop_nulls(column), column, keys, spec).with_columns(
            pl.lit(code, pl.UInt32).alias(dim_column(METRIC))
        )
        for code, column in enumerate(metrics)
    )
    least, most = pl.col("least"), pl.col("most")
    positive, alike = least > 0, least == most
    center = pl.col("center")
    if spec.center == "geomean":
        center = pl.when(positive).then(pl.col(LOG_MEAN).exp()).otherwise(center)
    arithmetic = pl.lit(spec.center == "geomean") & ~positive & ~alike
    order = pl.Series(np.argsort(packed(cells, key_columns(layout)), kind="stable"), dtype=pl.UInt32)
    cells = cells.with_columns(
        finite(pl.when(alike).then(least).otherwise(center)).alias("value"),
        pl.when(positive).then(pl.col(LOG_MEAN)).alias(LOG_MEAN),
        pl.when(positive).then(pl.when(alike).then(0.0).otherwise(LOG_VARIANCE)).alias(LOG_VARIANCE),
        (~alike & (pl.col("stdev") > spec.stats.noise * pl.col("mean").abs())).alias("noisy"),
        arithmetic.alias("note"),
    ).drop("least", "most", "mean", "stdev", "center")
    # A column at a time, so that there is never a second copy of them all.
    # Lists in several chunks are ten times slower to reorder.
    ordered = pl.DataFrame([cells.drop_in_place(name).rechunk().gather(order) for name in cells.columns])
    why = pl.when("note").then(pl.lit("arithmetic mean: a repeat is zero or negative"))
    return ordered.with_columns(why.alias("note"), pl.lit("value").alias("kind")).with_row_index("id")


def _fold_metric(frame: pl.DataFrame, column: str, keys: list[str], spec: Block) -> pl.DataFrame:
    """`frame` is sorted by cell, and every row of it has this metric."""
    value, values, runs = pl.col(column), frame[column].to_numpy(), Runs(frame[_ONE_CELL].to_numpy())
    with np.errstate(all="ignore"):
        mean, variance = runs.mean_and_variance(values)
        log_mean, log_variance = runs.mean_and_variance(np.log(values))
    numbers = {
        "least": runs.least(values),
        "most": runs.most(values),
        "mean": mean,
        "stdev": np.sqrt(variance),
        "center": mean,
        LOG_MEAN: log_mean,
        LOG_VARIANCE: log_variance,
    }
    cells = frame.select(*keys, MARKS, "details", _ONE_CELL)[runs.starts].with_columns(
        pl.Series("n", runs.counts, pl.UInt32),
        *(pl.Series(name, each, nan_to_null=True) for name, each in numbers.items()),
    )
    gathered = [value.alias("repeats"), pl.col(UPLOAD).alias("uploads"), pl.col(LINE).alias("lines")]
    if spec.center not in ("geomean", "mean"):
        gathered.append(statistic(spec.center, value).alias("center"))
    if frame[MARKS].count():
        gathered.append(folded_marks())
    if frame["details"].count():
        gathered.append(pl.col("details").drop_nulls().first())
    groups = frame.set_sorted(_ONE_CELL).group_by(_ONE_CELL, maintain_order=True)
    return cells.with_columns(groups.agg(gathered)).drop(_ONE_CELL)


def _details(frame: pl.DataFrame) -> pl.Expr:
    prefix = note_column("")
    notes = [name for name in frame.columns if name.startswith(prefix)]
    if not notes and not frame[FAILED].count():
        return pl.lit(None, pl.String)
    lines = [pl.lit(f"{name.removeprefix(prefix)}: ") + pl.col(name) for name in notes]
    joined = pl.concat_str(pl.lit("failed: ") + pl.col(FAILED), *lines, separator="\n", ignore_nulls=True)
    return pl.when(joined != "").then(joined)
