"""`reduce`: folds a dimension, or the repeats, into a statistic."""

import re
from dataclasses import replace

import polars as pl

from reports.analysis.data import Data, describe_row, dim_columns, finite, folded_marks, has_any
from reports.analysis.errors import BlockError
from reports.analysis.gaps import folded_gaps, with_gaps
from reports.analysis.language.spec import FOLD_STATS, Block, Reduce
from reports.analysis.margins import folded_margins
from reports.analysis.processes import folded_processes
from reports.analysis.stages.parts import Parts
from reports.analysis.table_limits import refuse_too_wide
from results.formats.combine import UPLOAD
from results.formats.problems import no_such
from results.formats.rows import FAILED, LINE, Metric, metric_column, name_key

REPEATS = "repeats"
_PERCENTILE = re.compile(r"p([0-9]{1,2}(?:\.[0-9]+)?|100)")
_RUN, _NTH, _FOLDED = "own run", "nth", "folded rows"


def reduce(data: Data, spec: Block, placed: set[str]) -> Data:
    for step in _steps(spec.reduce):
        data = _folded(data, spec, step, placed)
    return data


def needs_blank_rows(data: Data, spec: Block) -> bool:
    """Return whether the block sums, and has rows with no value at all: each is a part that its sum lacks."""
    sums = any("sum" in _stats(step) for step in spec.reduce)
    return sums and not data.frame.select(has_any(data.metrics).all()).item()


def statistic(name: str, values: pl.Expr) -> pl.Expr:
    """Aggregate one statistic of a group's values, null where it has none."""
    if percentile := _PERCENTILE.fullmatch(name):
        return values.quantile(float(percentile[1]) / 100, interpolation="linear")
    geomean = pl.when(values.min() == values.max()).then(values.min()).otherwise(values.log().mean().exp())
    known = {
        "mean": values.mean(),
        "median": values.median(),
        "geomean": pl.when(values.min() > 0).then(geomean),
        "sum": pl.when(values.count() > 0).then(values.sum()),
        "min": values.min(),
        "max": values.max(),
        "stdev": values.std(),
        "pstdev": values.std(ddof=0),
        "cv": values.std() / values.mean().abs(),
        "n": pl.when(values.count() > 0).then(values.count().cast(pl.Float64)),
    }
    if name not in known:
        raise BlockError(no_such("stat", name, [*FOLD_STATS, "p99"]), "reduce", "stat")
    return known[name]


def _steps(written: list[Reduce]) -> list[Reduce]:
    """Merge steps over the same thing into one with several statistics."""
    steps: list[Reduce] = []
    for step in written:
        if steps and steps[-1].over == step.over:
            first = steps.pop()
            stats = [*_stats(first), *_stats(step)]
            step = Reduce(over=step.over, stat=stats, partial=first.partial and step.partial)
        steps.append(step)
    return steps


def _stats(step: Reduce) -> list[str]:
    return [step.stat] if isinstance(step.stat, str) else list(dict.fromkeys(step.stat))


def _folded(data: Data, spec: Block, step: Reduce, placed: set[str]) -> Data:
    over = [data.dimension(name, "reduce", "over") for name in step.over if name != REPEATS]
    # A block that goes on to place `file` or `run` needs it kept.
    kept = [name for name in data.nameable if name_key(name) in placed and name not in data.dimensions]
    dimensions = [name for name in [*data.dimensions, *kept] if name not in over]
    repeats = [name for name in data.repeats if name not in [*over, *kept] and REPEATS not in step.over]
    keys = dim_columns([*dimensions, *repeats])
    frame = data.frame.with_columns(pl.lit(0, pl.UInt32).alias(name) for name in (_RUN, _NTH))
    if REPEATS not in step.over:
        frame = _numbered_runs(frame, keys, dim_columns(over))

    if len(_stats(step)) > 1:
        refuse_too_wide(len(data.metrics) * len(_stats(step)), 1, "reduce")
    parts = Parts(data.with_frame(frame), spec, over, dimensions, [*keys, _RUN, _NTH])
    metrics, aggregates, spreads = [], [], {}
    for metric in data.metrics:
        for stat in _stats(step):
            name = metric.name if isinstance(step.stat, str) else f"{metric.name}.{stat}"
            metrics.append(_described(metric, stat, name))
            result = finite(statistic(stat, pl.col(metric_column(metric.name))))
            aggregates.append(result.alias(metric_column(name)))
            if stat not in ("stdev", "pstdev", "cv", "n"):
                spreads[name] = metric.name
                aggregates += folded_margins(frame, metric.name, name, stat, result)
            frame = with_gaps(frame, name, metric.name, None if step.partial else parts.gaps(metric, stat))
    folded = frame.group_by(*keys, _RUN, _NTH, maintain_order=True).agg(
        *aggregates,
        *folded_gaps(frame, ((metric.name, metric.name) for metric in metrics)),
        folded_marks(),
        pl.col(FAILED).drop_nulls().first(),
        pl.col(UPLOAD, LINE).first(),
        *folded_processes(frame, spreads),
        pl.len().alias(_FOLDED),
    )
    uneven = folded.filter(pl.col(_FOLDED).n_unique().over(*keys, _RUN) > 1)
    if not uneven.is_empty():
        raise BlockError(
            f"at {describe_row(uneven.row(0, named=True), dimensions)}, some values of `{over[0]}` have more "
            "repeats than others, and no column says which belong together; fold them first, with "
            f"`reduce: [{{over: repeats, stat: mean}}, {{over: {over[0]}, ...}}]`",
            "reduce",
        )
    data = data.warned(*parts.warnings)
    return replace(
        data, frame=folded.drop(_RUN, _NTH, _FOLDED), dimensions=dimensions, repeats=repeats, metrics=metrics
    )


def _numbered_runs(frame: pl.DataFrame, keys: list[str], over: list[str]) -> pl.DataFrame:
    """Number the repeats that no column numbers, so that two runs are never summed into one."""
    if not frame.select(*keys, *over).is_duplicated().any():
        return frame
    group = [*keys, _RUN]
    frame = frame.with_columns(
        (pl.len().over(*keys, *over) > 1).alias("repeated"),
        (pl.struct(over).n_unique().over(*keys, UPLOAD) > 1).alias("series"),
    )
    each_file_is_a_run = pl.col("repeated").any().over(group) & pl.col("series").any().over(group)
    frame = frame.with_columns(pl.when(each_file_is_a_run).then(UPLOAD).otherwise(_RUN).alias(_RUN))
    return frame.with_columns(pl.int_range(pl.len(), dtype=pl.UInt32).over(*group, *over).alias(_NTH))


def _described(metric: Metric, stat: str, name: str) -> Metric:
    if stat in ("stdev", "pstdev"):
        return Metric(name, metric.unit, "lower")
    if stat in ("cv", "n"):
        return Metric(name, None, "lower" if stat == "cv" else "none", undirected=stat == "n")
    return replace(metric, name=name)
