"""Rows that lack a value. A run that crashed or never ended has none, and must not vanish with it."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from reports.analysis.data import (
    MARKS,
    METRIC,
    Data,
    describe_row,
    dim_columns,
    folded_marks,
    has_any,
    joined_marks,
)
from reports.analysis.language.spec import Block
from reports.analysis.layout import Layout, folded_names, key_columns, placed_names
from reports.analysis.table import NO_BASELINE, Axis
from results.formats.combine import UPLOAD
from results.formats.problems import quoted
from results.formats.rows import FAILED, Metric, dim_column, metric_column, name_key

_ALL = "all"  # a key that every row shares, so that no list of keys is empty
_HAS_VALUE, _LACKING_MARKS = "has value", "lacking marks"


def rows_with_values(data: Data, spec: Block, metrics: list[Metric]) -> Data:
    """Keep the rows with one of the metrics, and the failed ones that the table shows beside them."""
    has_value, is_failed = has_any(metrics), pl.col(MARKS).is_not_null()
    placed, folded = placed_names(spec), folded_names(spec)
    names = [name for name in data.nameable if name in data.dimensions or name_key(name) in placed]
    # Any other row is of another tool or another metric.
    is_lost = ~has_value & (is_failed | ~has_any(data.metrics))
    is_share = bool(spec.compare and spec.compare.display == "share")  # a part with no row would count as 0
    if not is_share:
        data = data.not_judged(*_mostly_missing(data, names, metrics))
    if spec.compare and names:
        keys = data.frame.lazy().filter(~has_value).select(dim_columns(names)).unique().collect()
        data = replace(data, valueless=[*data.valueless, keys]) if keys.height else data
    if not data.frame.select((is_lost.any() | is_share) & has_value.any()).item():
        return data.with_frame(data.frame.filter(has_value))

    names = [name for name in names if name_key(name) not in folded]
    along = [name for name in names if spec.compare and name_key(name) == name_key(spec.compare.along)]

    def has_value_at(dimensions: list[str]) -> pl.Expr:
        return pl.col(_HAS_VALUE).any().over(_ALL, *dim_columns(dimensions))

    frame = data.frame.with_columns(has_value.alias(_HAS_VALUE), pl.lit(0).alias(_ALL))
    in_a_row = has_value_at([name for name in names if name not in along])
    unseen = frame.filter(is_lost & ~(in_a_row & (is_failed | has_value_at(along))))
    if not unseen.is_empty():
        row = unseen.row(0, named=True)
        where = describe_row(row, [name for name in names if row[dim_column(name)] is not None])
        what = "failed, and has" if row[MARKS] else "has"
        more = f", like {unseen.height - 1:,} more" if unseen.height > 1 else ""
        lacked = quoted(metric.name for metric in metrics)
        data = data.not_judged(f"{where} {what} no value for {lacked}{more}; `where` can leave it out")
    return data.with_frame(
        frame.filter(has_value | ((is_failed | is_share) & in_a_row)).drop(_HAS_VALUE, _ALL)
    )


def _mostly_missing(data: Data, names: list[str], metrics: list[Metric]) -> Iterator[str]:
    """Say where most of a file's repeats lack a value, since the rest are only the survivors."""
    cell = [UPLOAD, *dim_columns(names)]
    for metric in metrics:
        has_value = data.frame[metric_column(metric.name)].is_not_null()
        if metric.undirected or has_value.all():
            continue
        beside = data.frame.select(metric_column(each.name) for each in data.metrics).filter(has_value)
        foreign = [each for each in data.metrics if not beside[metric_column(each.name)].count()]
        value = pl.col(metric_column(metric.name))
        own = data.frame.filter(~has_any(foreign), pl.col(MARKS).is_null())
        if not own.select(value.has_nulls()).item():
            continue
        counts = own.group_by(cell, maintain_order=True).agg(pl.len(), lacking=value.null_count())
        found = counts.filter(pl.col("lacking").is_between(pl.col("len") / 2, "len", closed="none"))
        for row in found.head(1).iter_rows(named=True):
            where = describe_row(row, [name for name in names if row[dim_column(name)] is not None])
            yield f"{row['lacking']:,} of the {row['len']:,} repeats of {where} have no `{metric.name}`"


def with_valueless_baselines(
    ratios: pl.DataFrame, data: Data, along: str, axes: dict[str, Axis]
) -> pl.DataFrame:
    """Say so where a missing baseline did have a row. `check` must not take that test for a new one."""
    for keys in data.valueless if along != METRIC else []:
        known = [axis for axis in axes.values() if axis.column in keys.columns]
        codes = keys.select(
            pl.col(axis.column)
            .replace_strict(axis.levels, range(len(axis.levels)), default=None, return_dtype=pl.UInt32)
            .alias("to" if axis.name == along else axis.column)
            for axis in known
        )
        if known:
            had_row = pl.struct(codes.columns).is_in(codes.to_struct().implode())
            is_valueless = had_row & (pl.col("note") == NO_BASELINE)
            note = pl.when(is_valueless).then(pl.lit("baseline has no value")).otherwise("note")
            ratios = ratios.with_columns(note.alias("note"))
    return ratios


def with_failed_runs(values: pl.DataFrame, data: Data, layout: Layout) -> pl.DataFrame:
    """Mark a failed row's cells of the metrics that it lacks too, and make one where it is a side."""
    failed = data.frame.filter(pl.col(MARKS).is_not_null()).with_columns(pl.lit(0).alias(_ALL))
    keys = key_columns(layout)
    lacking = [
        rows.group_by(_ALL, *key_columns(layout, without=METRIC))
        .agg(folded_marks().alias(_LACKING_MARKS), pl.col(FAILED).drop_nulls().first())
        .with_columns(pl.lit(code, pl.UInt32).alias(dim_column(METRIC)))
        for code, metric in enumerate(data.metrics)
        if (rows := failed.filter(pl.col(metric_column(metric.name)).is_null())).height
    ]
    if not lacking:
        return values
    row = [_ALL, *key_columns(layout, without=layout.along)]
    marks = pl.concat(lacking).join(values.with_columns(pl.lit(0).alias(_ALL)), on=row, how="semi")
    cells = values.drop("id").join(marks.drop(_ALL), on=keys, how="full", coalesce=True)
    lists = [name for name, kind in values.schema.items() if kind == pl.List]
    cells = cells.with_columns(
        *(pl.col(name).fill_null([]) for name in lists),
        joined_marks(pl.col(MARKS), pl.col(_LACKING_MARKS)).alias(MARKS),
        pl.coalesce(pl.lit("failed: ") + pl.col(FAILED), "details").alias("details"),
        pl.col("n").fill_null(0),
        pl.lit("value").alias("kind"),
    )
    return cells.drop(_LACKING_MARKS, FAILED).sort(keys).with_row_index("id")
