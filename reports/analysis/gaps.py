"""Numbers that must not be shown, such as a sum that lacks a part, and the reason for each.

A null would only drop out of its cell's repeats. So the row keeps its number, the reason travels beside
it in a column of its own, and every cell that rests on it loses its value in the end.
"""

from collections.abc import Iterable

import polars as pl

from reports.analysis.data import METRIC, Data, check_mark
from reports.analysis.language.expression import names_in
from reports.analysis.language.spec import Block
from reports.analysis.layout import Layout, key_columns
from results.formats.rows import dim_column, metric_column, name_key

CONFLICT = "lines {} have one key, and are not known to be repeats"
_WHY = "why"


def gap_column(metric: str) -> str:
    return f"g:{name_key(metric)}"


def without_lines(notes: pl.Expr) -> pl.Expr:
    """Take the line numbers out of notes, for those who are not members."""
    return notes.str.replace(CONFLICT.format(".*"), CONFLICT.replace("lines {}", "several rows"))


def folded_gaps(frame: pl.DataFrame, names: Iterable[tuple[str, str]]) -> list[pl.Expr]:
    """Aggregate the first reason in a group, for each metric's old and new name."""
    return [
        pl.col(gap_column(old)).drop_nulls().first().alias(gap_column(new))
        for old, new in names
        if gap_column(old) in frame.columns
    ]


def with_gaps(frame: pl.DataFrame, metric: str, source: str, reasons: pl.Series | None) -> pl.DataFrame:
    """Give `metric` the gaps of the metric `source`, and `reasons` in the other rows."""
    known = [
        each for each in (frame.get_column(gap_column(source), default=None), reasons) if each is not None
    ]
    return frame.with_columns(pl.coalesce(known).alias(gap_column(metric))) if known else frame


def through_formula(data: Data, name: str, text: str, needs_a_gap: pl.Expr) -> pl.DataFrame:
    """Pass gaps on to the metric `name`, in the rows where its formula cannot do without them."""
    if not (columns := _gaps_in(data, text)):
        return data.frame.drop(gap_column(name), strict=False)
    return data.frame.with_columns(pl.when(needs_a_gap).then(pl.coalesce(columns)).alias(gap_column(name)))


def through_checks(data: Data, spec: Block) -> Data:
    """Mark the rows where a check is of a gap: it has not passed."""
    frame = data.frame
    for name, text in spec.check.items():
        if columns := _gaps_in(data, text):
            frame = frame.with_columns(check_mark(name, pl.coalesce(columns).is_not_null()))
    return data.with_frame(frame)


def _gaps_in(data: Data, text: str) -> list[str]:
    aliases = {name_key(alias): name for alias, name in data.aliases.items()}
    columns = (gap_column(aliases.get(name_key(name), name)) for name in names_in(text))
    return [column for column in columns if column in data.frame.columns]


def blanked(values: pl.DataFrame, data: Data, layout: Layout) -> pl.DataFrame:
    """Return the value cells, with the reason in place of the value wherever a row has a gap."""
    reasons = [
        data.frame.drop_nulls([gap_column(metric.name), metric_column(metric.name)]).select(
            *key_columns(layout, without=METRIC),
            pl.col(gap_column(metric.name)).alias(_WHY),
            pl.lit(code, pl.UInt32).alias(dim_column(METRIC)),
        )
        for code, metric in enumerate(data.metrics)
        if gap_column(metric.name) in data.frame.columns
    ]
    if not reasons:
        return values
    keys = key_columns(layout)
    values = values.join(
        pl.concat(reasons).unique(keys, keep="first"), on=keys, how="left", maintain_order="left"
    )
    is_whole = pl.col(_WHY).is_null()
    return values.with_columns(
        *(pl.when(is_whole).then(name) for name in ("value", "low", "high") if name in values.columns),
        pl.col("noisy") & is_whole,
        pl.coalesce(_WHY, "note").alias("note"),
    ).drop(_WHY)
