"""`compare` with `as: share`: each part of a row over the row's total."""

import polars as pl

from reports.analysis.data import FILE, MARKS, METRIC, Data, dim_columns, finite, folded_marks, has_any
from reports.analysis.language.spec import Block
from reports.analysis.layout import Layout, folded_names, key_columns
from reports.analysis.processes import PROCESSES
from reports.analysis.table import ARITHMETIC
from reports.analysis.table_limits import joined_height, refuse_too_wide
from results.formats.combine import UPLOAD
from results.formats.rows import LINE, dim_column, metric_column, name_key

_ROW, _PART, _RUN, _ADDED = "row", "part", "run", "added"


def shares(values: pl.DataFrame, layout: Layout) -> pl.DataFrame:
    row = [_ROW, *key_columns(layout, without=layout.along)]
    values = values.with_columns(pl.lit(0).alias(_ROW))
    value = pl.col("value")
    totals = values.group_by(row).agg(
        value.sum().alias("sum"), value.min().alias("least"), value.has_nulls().alias("lacks"), folded_marks()
    )
    note = (
        pl.when("lacks")
        .then(pl.lit("a part has no value"))
        .when(pl.col("least") < 0)
        .then(pl.lit("a part is negative"))
        .when(pl.col("sum") == 0)
        .then(pl.lit("the total is zero"))
    )
    return (
        values.drop(MARKS)
        .join(totals, on=row, maintain_order="left")
        .select(
            *key_columns(layout),
            "n",
            PROCESSES,
            pl.selectors.by_name(ARITHMETIC, require_all=False),
            "noisy",
            MARKS,
            pl.lit("share").alias("kind"),
            pl.col("id").alias("of_cell"),
            pl.when(note.is_null()).then(finite(value / pl.col("sum"))).alias("value"),
            note.alias("note"),
            pl.when(note.is_null()).then(value).alias("of value"),
            pl.col("sum").alias("to value"),
        )
    )


def before_reduce(data: Data, spec: Block) -> Data:
    """Add absent parts now, while the runs that a `reduce` step folds can still be told apart."""
    if folded_names(spec).isdisjoint({"repeats", FILE, *map(name_key, data.repeats)}):
        return data
    return with_absent_parts(data, spec)


def with_absent_parts(data: Data, spec: Block, layout: Layout | None = None) -> Data:
    """Give a run a zero for each part of a share that it lacks, and that other runs of its row have.

    A part that is seen in one run of ten would otherwise weigh as much as if it were in all of them.
    """
    if not spec.compare or spec.compare.display != "share" or data.frame.is_empty():
        return data
    along = next((name for name in data.dimensions if name_key(name) == name_key(spec.compare.along)), None)
    if along is None and spec.compare.along != METRIC:
        return data
    placed = [name for name in (layout.keys if layout else data.dimensions) if name not in (along, METRIC)]
    metrics = [metric_column(metric.name) for metric in data.metrics]
    frame = data.frame.with_columns(
        _numbered(*dim_columns(placed)).alias(_ROW),
        _numbered(*dim_columns([along] if along else [])).alias(_PART),
        pl.lit(False).alias(_ADDED),
    )
    frame = frame.with_columns(_run_numbers(frame, dim_columns(data.repeats), [] if along else metrics))
    if along:
        frame = _with_every_part(frame, dim_column(along), metrics)

    def filled(name: str) -> pl.Expr:
        count = pl.col(name).count()
        if along:  # a part that has a row without a value is missing, and not absent
            is_absent = pl.col(_ADDED) & (count.over(_RUN) > 0)
        else:
            is_absent = (count.over(_RUN) == 0) & pl.col(_RUN).is_first_distinct() & has_any(data.metrics)
        return pl.when(is_absent & (count.over(_ROW, _PART) > 0)).then(0.0).otherwise(name).alias(name)

    frame = frame.with_columns(map(filled, metrics))
    return data.with_frame(frame.filter(~pl.col(_ADDED) | has_any(data.metrics)).select(data.frame.columns))


def _numbered(*columns: str | pl.Expr) -> pl.Expr:
    return pl.struct(*columns).hash() if columns else pl.lit(0, pl.UInt64)


def _run_numbers(frame: pl.DataFrame, repeats: list[str], metric_parts: list[str]) -> pl.Series:
    """Tell runs apart by number; where that recurs, by a file or a line that holds several parts too."""
    frame = frame.with_columns(_numbered(_ROW, *repeats).alias(_RUN))
    for finer in (UPLOAD, LINE):
        recurs = pl.len().over(_RUN, _PART) > 1
        present = (pl.col(name).is_not_null().any() for name in metric_parts)
        parts = pl.sum_horizontal(present) if metric_parts else pl.col(_PART).n_unique()
        holds_parts = parts.over(_RUN, UPLOAD, *([LINE] if finer == LINE else [])) > 1
        frame = frame.with_columns(recurs=recurs, holds=holds_parts)
        tells = pl.col("recurs").any().over(_ROW) & pl.col("holds").any().over(_ROW)
        frame = frame.with_columns(_numbered(_RUN, pl.when(tells).then(finer)).alias(_RUN))
    return frame[_RUN]


def _with_every_part(frame: pl.DataFrame, along: str, metrics: list[str]) -> pl.DataFrame:
    """Add a row without values for each part that a run lacks."""
    runs = frame.unique(_RUN, keep="first", maintain_order=True).drop(along, _PART, *metrics)
    parts = frame.select(_ROW, _PART, along).unique(maintain_order=True)
    refuse_too_wide(len(metrics), joined_height(runs, parts, _ROW), "compare")
    wanted = runs.join(parts, on=_ROW, maintain_order="left_right")
    absent = wanted.join(frame, on=[_RUN, _PART], how="anti", maintain_order="left")
    return pl.concat(
        [frame, absent.with_columns(pl.lit(None, pl.UInt32).alias(LINE), pl.lit(True).alias(_ADDED))],
        how="diagonal",
    )
