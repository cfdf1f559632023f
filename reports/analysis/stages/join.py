"""`join`: adds another block's metrics to the rows that share its dimensions."""

from dataclasses import replace

import polars as pl

from reports.analysis.data import MARKS, Data, describe_row, dim_columns, folded_marks, has_any, joined_marks
from reports.analysis.errors import BlockError
from reports.analysis.gaps import folded_gaps, gap_column
from reports.analysis.language.spec import Block
from reports.analysis.margins import folded_margins
from reports.analysis.processes import folded_processes
from reports.analysis.stages.joined_rows import joined_row_column, with_joined_rows
from results.formats.problems import quoted
from results.formats.rows import PROCESS, SPREAD_COLUMNS, dim_column, metric_column, name_key

_MATCHED, _OTHER_MARKS, _EVERY_ROW, _SEVERAL = "matched", "other marks", "every row", "several"


def join(data: Data, other: Data, other_id: str, spec: Block) -> Data:
    own = {name_key(name): name for name in [*data.dimensions, *data.repeats]}
    shared = {
        name: own[name_key(name)] for name in [*other.dimensions, *other.repeats] if name_key(name) in own
    }
    data = _without_empty_namesakes(data, other)
    taken = {name_key(metric.name) for metric in data.metrics}
    names = {
        metric.name: f"{other_id}.{metric.name}" if name_key(metric.name) in taken else metric.name
        for metric in other.metrics
    }
    if clashes := [name for name in names.values() if name_key(name) in taken]:
        raise BlockError(f"there is already a metric `{clashes[0]}`", "join")

    keys = [_EVERY_ROW, *dim_columns(shared.values())]
    left = data.frame.with_columns(pl.lit(True).alias(_EVERY_ROW))
    right = _one_row_per_key(other, shared, names).join(
        left, on=keys, how="semi", nulls_equal=True, maintain_order="left"
    )
    if right[_SEVERAL].any():
        extra = [name for name in [*other.dimensions, *other.repeats] if name not in shared]
        cause = (
            f"they differ in {quoted(extra)}" if extra else "they are repeats that no shared column numbers"
        )
        row = describe_row(right.filter(_SEVERAL).row(0, named=True), shared.values())
        message = f"several rows of `{other_id}` match {row}: {cause}; use `where` or `reduce` in that block"
        raise BlockError(message, "join")
    if right.is_empty() and not left.is_empty():
        raise BlockError(f"no row of `{other_id}` matches on {quoted(shared.values())}", "join")

    left = left.drop(*map(gap_column, names.values()), *map(joined_row_column, names.values()), strict=False)
    joined = left.join(right, on=keys, how="left", nulls_equal=True, maintain_order="left")
    if PROCESS in left.columns and PROCESS in right.columns:
        joined = joined.with_columns(pl.coalesce(PROCESS, f"{PROCESS}_right")).drop(f"{PROCESS}_right")
    if unmatched := joined[_MATCHED].null_count():
        data = data.warned(f"`join`: {unmatched:,} of {joined.height:,} rows have no match in `{other_id}`")
    repeat_of = joined.filter(_MATCHED).select(list(dict.fromkeys([*keys, *dim_columns(data.dimensions)])))
    if repeat_of.is_duplicated().any():
        joined = with_joined_rows(joined, data, spec, keys, names.values())
        if any(joined[joined_row_column(name)].count() for name in names.values()):
            data = data.warned(
                f"`join`: one row of `{other_id}` stands for several repeats, so they count as one run in "
                "what is computed from it; a `run` column in both would pair them"
            )
    joined = joined.with_columns(joined_marks(pl.col(MARKS), pl.col(_OTHER_MARKS)).alias(MARKS))
    data = data.not_judged(*(f"in `{other_id}`: {reason}" for reason in other.unjudged))
    return replace(
        data.warned(*(f"in `{other_id}`: {warning}" for warning in other.warnings)),
        frame=joined.drop(_MATCHED, _OTHER_MARKS, _EVERY_ROW, _SEVERAL),
        metrics=[*data.metrics, *(replace(metric, name=names[metric.name]) for metric in other.metrics)],
        aliases=data.aliases | {f"{other_id}.{old}": new for old, new in names.items()},
    )


def _without_empty_namesakes(data: Data, other: Data) -> Data:
    """Drop the empty columns that these rows have for the metrics of the other block's tool."""
    theirs = {name_key(metric.name) for metric in other.metrics}
    empty = [
        metric
        for metric in data.metrics
        if name_key(metric.name) in theirs and not data.frame.select(has_any([metric]).any()).item()
    ]
    return replace(
        data,
        frame=data.frame.drop(
            (column(metric.name) for metric in empty for column in (metric_column, *SPREAD_COLUMNS)),
            strict=False,
        ),
        metrics=[metric for metric in data.metrics if metric not in empty],
    )


def _one_row_per_key(other: Data, shared: dict[str, str], names: dict[str, str]) -> pl.DataFrame:
    """Merge rows that only complete each other, such as iostat's for the CPU and for one device."""
    extra = [name for name in [*other.dimensions, *other.repeats] if name not in shared]
    values = {metric_column(new): pl.col(metric_column(old)).drop_nulls() for old, new in names.items()}
    counts = [
        *(column.len() for column in values.values()),
        *(pl.col(column).drop_nulls().n_unique() for column in dim_columns(extra)),
    ]
    keys = {dim_column(ours): pl.col(dim_column(name)) for name, ours in shared.items()}
    return (
        other.frame.with_columns(pl.lit(True).alias(_EVERY_ROW))
        .group_by(_EVERY_ROW, maintain_order=True, **keys)
        .agg(
            *(column.first().alias(name) for name, column in values.items()),
            *folded_gaps(other.frame, names.items()),
            *(
                pl.col(joined_row_column(old)).min().alias(joined_row_column(new))
                for old, new in names.items()
                if joined_row_column(old) in other.frame.columns
            ),
            *(each for old, new in names.items() for each in folded_margins(other.frame, old, new, "sum")),
            folded_marks().alias(_OTHER_MARKS),
            *folded_processes(other.frame, {new: old for old, new in names.items()}),
            pl.any_horizontal(count > 1 for count in counts).alias(_SEVERAL),
        )
        .with_columns(pl.lit(True).alias(_MATCHED))
    )
