"""`join`: adds another block's metrics to the rows that share its dimensions."""

from dataclasses import replace

import polars as pl

from reports.analysis.data import MARKS, Data, describe_row, dim_columns, joined_marks
from reports.analysis.errors import BlockError
from results.formats.problems import quoted
from results.formats.rows import dim_column, metric_column, name_key

_MATCHED, _OTHER_MARKS, _EVERY_ROW = "matched", "other marks", "every row"


def join(data: Data, other: Data, other_id: str) -> Data:
    own = {name_key(name): name for name in [*data.dimensions, *data.repeats]}
    theirs = [*other.dimensions, *other.repeats]
    shared = {name: own[name_key(name)] for name in theirs if name_key(name) in own}
    taken = {name_key(metric.name) for metric in data.metrics}
    added = {
        metric: replace(metric, name=f"{other_id}.{metric.name}")
        if name_key(metric.name) in taken
        else metric
        for metric in other.metrics
    }
    keys = [_EVERY_ROW, *dim_columns(shared.values())]
    left = data.frame.with_columns(pl.lit(True).alias(_EVERY_ROW))
    right = other.frame.with_columns(pl.lit(True).alias(_EVERY_ROW)).select(
        _EVERY_ROW,
        *(pl.col(dim_column(name)).alias(dim_column(ours)) for name, ours in shared.items()),
        *(pl.col(metric_column(old.name)).alias(metric_column(new.name)) for old, new in added.items()),
        pl.col(MARKS).alias(_OTHER_MARKS),
        pl.col(_EVERY_ROW).alias(_MATCHED),
    )
    right = right.join(left, on=keys, how="semi", nulls_equal=True, maintain_order="left")

    several = right.filter(right.select(keys).is_duplicated())
    if not several.is_empty():
        extra = [name for name in theirs if name not in shared]
        cause = (
            f"they differ in {quoted(extra)}" if extra else "they are repeats that no shared column numbers"
        )
        row = describe_row(several.row(0, named=True), shared.values())
        message = f"several rows of `{other_id}` match {row}: {cause}; use `where` or `reduce` in that block"
        raise BlockError(message, "join")
    if right.is_empty() and not left.is_empty():
        raise BlockError(f"no row of `{other_id}` matches on {quoted(shared.values())}", "join")

    joined = left.join(right, on=keys, how="left", nulls_equal=True, maintain_order="left")
    if unmatched := joined[_MATCHED].null_count():
        data = data.warned(f"`join`: {unmatched:,} of {joined.height:,} rows have no match in `{other_id}`")
    joined = joined.with_columns(joined_marks(pl.col(MARKS), pl.col(_OTHER_MARKS)).alias(MARKS))
    return replace(
        data, frame=joined.drop(_MATCHED, _OTHER_MARKS, _EVERY_ROW), metrics=[*data.metrics, *added.values()]
    )
