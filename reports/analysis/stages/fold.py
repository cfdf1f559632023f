"""`center`: the repeats of each cell become one value."""

import numpy as np
import polars as pl

from reports.analysis.data import MARKS, METRIC, Data, dim_columns, finite, folded_marks
from reports.analysis.groups import SortedGroups, gathered, on_cores, packed
from reports.analysis.language.spec import Block
from reports.analysis.layout import Layout, key_columns
from reports.analysis.margins import COUNTED, MARGIN, pooled
from reports.analysis.processes import PROCESSES, by_process, process_keys
from reports.analysis.stages.joined_rows import RUNS, VARIANCE, joined_row_column, joined_runs
from reports.analysis.stages.reduce import statistic
from reports.analysis.table import ARITHMETIC, REPEATS
from reports.analysis.table_limits import refuse_too_many_values
from results.formats.combine import UPLOAD
from results.formats.rows import (
    FAILED,
    LINE,
    PROCESS,
    SPREAD_COLUMNS,
    dim_column,
    margin_column,
    metric_column,
    note_column,
    spread_column,
)

# Of a cell's independent runs or of its processes; null unless every repeat is positive.
LOG_MEAN, LOG_VARIANCE = "log mean", "log variance"
_ONE_CELL, _STATES_SPREAD = "one cell", "states spread"


def fold(data: Data, spec: Block, layout: Layout, *, with_repeats: bool) -> pl.DataFrame:
    """Return one row per value cell, in the order of the axes."""
    keys = key_columns(layout, without=METRIC)
    details = _details(data.frame).alias("details")
    metrics = [metric_column(metric.name) for metric in data.metrics]
    repeats = [name for name in data.repeats if name not in layout.keys]
    wanted = [PROCESS, *dim_columns(repeats)]
    wanted += [column(each.name) for each in data.metrics for column in (*SPREAD_COLUMNS, joined_row_column)]
    of_processes = [name for name in dict.fromkeys(wanted) if name in data.frame.columns]
    frame = data.frame.select(*keys, MARKS, UPLOAD, LINE, details, *metrics, *of_processes)
    frame = frame.with_columns(pl.Series(_ONE_CELL, packed(frame, keys)))
    if not frame[_ONE_CELL].is_sorted():
        frame = frame.sort(_ONE_CELL, maintain_order=True)
    refuse_too_many_values(frame, _ONE_CELL, metrics)

    def cells_of(code: int) -> pl.DataFrame:
        rows = frame.drop_nulls(metrics[code])
        own = _fold_metric(rows, data.metrics[code].name, repeats, keys, spec, with_repeats)
        return own.with_columns(pl.lit(code, pl.UInt32).alias(dim_column(METRIC)))

    cells = pl.concat(on_cores(cells_of, range(len(metrics)), rows=frame.height))
    least, most = pl.col("least"), pl.col("most")
    positive, alike = least > 0, least == most
    constant = alike & ~pl.col(_STATES_SPREAD)
    center = pl.col(LOG_MEAN).exp() if spec.center == "geomean" else pl.col("center")
    order = pl.Series(np.argsort(packed(cells, key_columns(layout)), kind="stable"), dtype=pl.UInt32)
    cells = cells.with_columns(
        finite(pl.when(alike).then(least).otherwise(center)).alias("value"),
        pl.lit(None, pl.String).alias("note"),
        pl.when(positive).then(pl.col(LOG_MEAN)).alias(LOG_MEAN),
        pl.when(positive).then(pl.when(constant).then(0.0).otherwise(LOG_VARIANCE)).alias(LOG_VARIANCE),
        (
            (~alike | pl.col(COUNTED).is_not_null())
            & (pl.col("stdev") > spec.stats.noise * pl.col("mean").abs())
        ).alias("noisy"),
    )
    if spec.center == "geomean":
        cells = with_one_center(
            cells, layout, pl.when(alike).then(least).otherwise("mean"), ~positive & ~alike
        )
    cells = cells.drop("least", "most", "mean", "stdev", "center", _STATES_SPREAD)
    # A column at a time, so that there is never a second copy of them all.
    ordered = pl.DataFrame(
        [gathered(cells.drop_in_place(name).to_frame(), order).to_series() for name in cells.columns]
    )
    return ordered.with_columns(pl.lit("value").alias("kind")).with_row_index("id")


def with_one_center(
    cells: pl.DataFrame, layout: Layout, mean: pl.Expr, lacks_geomean: pl.Expr
) -> pl.DataFrame:
    """Use the arithmetic mean for every cell that may be set against one with no geometric mean.

    Those are the cells of its row, or of its metric in a block that does not say what it compares.
    """
    if not cells.select(lacks_geomean.any()).item():
        return cells
    row = key_columns(layout, without=layout.along) if layout.along else [dim_column(METRIC)]
    arithmetic = lacks_geomean.any().over(row) if row else lacks_geomean.any()
    why = (
        pl.when(lacks_geomean)
        .then(pl.lit("arithmetic mean: a repeat is zero or negative"))
        .when(arithmetic & (pl.col("n") > 1))
        .then(pl.lit("arithmetic mean, like the values beside it"))
    )
    is_blank = pl.col("value").is_null() & pl.col("note").is_not_null()
    return cells.with_columns(
        pl.when(arithmetic & ~is_blank).then(finite(mean)).otherwise("value").alias("value"),
        pl.when(arithmetic).then(True).alias(ARITHMETIC),
        pl.when(is_blank).then("note").otherwise(pl.coalesce(why, "note")).alias("note"),
    )


def _fold_metric(
    frame: pl.DataFrame, metric: str, repeats: list[str], keys: list[str], spec: Block, with_repeats: bool
) -> pl.DataFrame:
    """Fold one metric. `frame` is sorted by cell, and every row of it has this metric."""
    column = metric_column(metric)
    value, values, groups = (
        pl.col(column),
        frame[column].to_numpy(),
        SortedGroups(frame[_ONE_CELL].to_numpy()),
    )
    with np.errstate(all="ignore"):
        mean, variance = groups.mean_and_variance(values)
        log_mean, log_variance = groups.mean_and_variance(np.log(values))
    numbers = {
        "least": groups.least(values),
        "most": groups.most(values),
        "mean": mean,
        "stdev": np.sqrt(variance),
        "center": mean,
        LOG_MEAN: log_mean,
        LOG_VARIANCE: log_variance,
    }
    cells = gathered(frame.select(*keys, MARKS, "details", _ONE_CELL), pl.Series(groups.starts)).with_columns(
        pl.Series("n", groups.counts, pl.UInt32),
        *(pl.Series(name, each, nan_to_null=True) for name, each in numbers.items()),
    )
    cells = _with_processes(cells, frame, metric, process_keys(frame, repeats, groups))
    cells = _with_margins(cells, frame, metric)
    if joined_row_column(metric) in frame.columns:
        cells = _with_joined_runs(cells, joined_runs(frame, _ONE_CELL, metric))
    sources = zip(REPEATS, (column, UPLOAD, LINE), strict=True)
    folded = [pl.col(source).alias(name) for name, source in sources if with_repeats]
    if spec.center not in ("geomean", "mean"):
        folded.append(statistic(spec.center, value).alias("center"))
    if frame[MARKS].count():
        folded.append(folded_marks())
    if frame["details"].count():
        folded.append(pl.col("details").drop_nulls().first())
    if folded:
        cells = cells.with_columns(
            frame.set_sorted(_ONE_CELL).group_by(_ONE_CELL, maintain_order=True).agg(folded)
        )
    return cells.drop(_ONE_CELL)


def _with_processes(
    cells: pl.DataFrame, frame: pl.DataFrame, metric: str, keys: pl.Series | None
) -> pl.DataFrame:
    """Give each process one say in its cell's mean and variance, where repeats shared one."""
    cells = cells.with_columns(pl.lit(None, pl.UInt32).alias(PROCESSES), pl.lit(False).alias(_STATES_SPREAD))
    if frame.is_empty() or (keys is None and spread_column(metric) not in frame.columns):
        return cells
    unknown = pl.Series(dtype=pl.UInt64).clear(frame.height)
    spreads = frame.get_column(spread_column(metric), default=unknown.cast(pl.Float64))
    cell, values = frame[_ONE_CELL].to_numpy(), frame[metric_column(metric)].to_numpy()
    with np.errstate(all="ignore"):
        found = by_process(cell, unknown if keys is None else keys, values, spreads.to_numpy())
    count, mean, log_mean, variance = (pl.Series(each, nan_to_null=True) for each in found)
    changed = {"mean": mean, "center": mean, LOG_MEAN: log_mean, LOG_VARIANCE: variance}
    return cells.with_columns(
        *(each.zip_with(count.is_not_null(), cells[name]).alias(name) for name, each in changed.items()),
        count.cast(pl.UInt32).alias(PROCESSES),
        pl.Series(_STATES_SPREAD, SortedGroups(cell).most(spreads.fill_null(0).to_numpy()) > 0),
    )


def _with_margins(cells: pl.DataFrame, frame: pl.DataFrame, metric: str) -> pl.DataFrame:
    """Count the runs that a row sums up, unless they shared a process."""
    if margin_column(metric) not in frame.columns:
        return cells.with_columns(
            pl.lit(None, pl.Float64).alias(MARGIN), pl.lit(None, pl.Boolean).alias(COUNTED)
        )
    runs = pooled(frame, _ONE_CELL, metric)
    is_counted = runs[COUNTED] & cells[PROCESSES].is_null()
    changed = {
        **{name: runs[name] for name in ("n", "mean", "stdev")},
        "center": runs["mean"],
        LOG_MEAN: runs["log_mean"],
        LOG_VARIANCE: runs["log_variance"],
        _STATES_SPREAD: runs["stdev"] > 0,
    }
    return cells.with_columns(
        *(each.zip_with(is_counted, cells[name]).alias(name) for name, each in changed.items()),
        finite(pl.when(is_counted).then(runs["stdev"] / runs["mean"].abs()).otherwise(runs[MARGIN])).alias(
            MARGIN
        ),
        pl.when(is_counted).then(True).alias(COUNTED),
    )


def _with_joined_runs(cells: pl.DataFrame, joined: pl.DataFrame) -> pl.DataFrame:
    are_fewer = pl.lit(joined[RUNS]) < pl.coalesce(PROCESSES, "n")
    return cells.with_columns(
        pl.when(are_fewer).then(joined[RUNS]).otherwise("n").alias("n"),
        pl.when(are_fewer).then(joined[VARIANCE]).otherwise(LOG_VARIANCE).alias(LOG_VARIANCE),
        pl.when(~are_fewer).then(PROCESSES).alias(PROCESSES),
    )


def _details(frame: pl.DataFrame) -> pl.Expr:
    prefix = note_column("")
    notes = [name for name in frame.columns if name.startswith(prefix)]
    if not notes and not frame[FAILED].count():
        return pl.lit(None, pl.String)
    lines = [pl.lit(f"{name.removeprefix(prefix)}: ") + pl.col(name) for name in notes]
    joined = pl.concat_str(pl.lit("failed: ") + pl.col(FAILED), *lines, separator="\n", ignore_nulls=True)
    return pl.when(joined != "").then(joined)
