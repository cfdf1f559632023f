"""A second row of one key, in a file whose other keys come once. It is a repeat only if the two agree."""

from collections.abc import Sequence

import polars as pl

from reports.analysis.data import FILE_LINE, Data, describe_row, dim_columns
from reports.analysis.gaps import CONFLICT, with_gaps
from reports.analysis.language.cures import split_or_pool
from reports.analysis.language.spec import Block
from results.formats.combine import UPLOAD
from results.formats.duplicates import conflicting_rows, disagree, hashed
from results.formats.rows import LINE, Metric, dim_column, metric_column
from results.formats.shape import Shape

MOST_LINES = 5
_LINE, _KEY = dim_column(FILE_LINE), "key"


def with_conflicting_lines(frame: pl.DataFrame, shape: Shape) -> pl.DataFrame:
    """Add `file_line`, if any row is a second one. A format without lines gives the row's number."""
    is_conflicting = conflicting_rows(frame, dim_columns(shape.dimensions), shape.metrics, frame[UPLOAD])
    if FILE_LINE in shape.dimensions or not is_conflicting.any():
        return frame
    line = pl.coalesce(LINE, pl.int_range(1, pl.len() + 1).over(UPLOAD)).cast(pl.String)
    # Several rows may be in one line.
    nth = pl.int_range(1, pl.len() + 1).over(UPLOAD, *dim_columns(shape.dimensions), LINE)
    line = (
        pl.when(pl.col(LINE).is_not_null() & (nth > 1)).then(pl.format("{} ({})", line, nth)).otherwise(line)
    )
    return frame.with_columns(pl.when(is_conflicting).then(line).alias(_LINE))


def with_conflict_gaps(data: Data, spec: Block, metrics: Sequence[Metric]) -> Data:
    if FILE_LINE not in data.implicit or _LINE not in data.frame.columns or not data.frame[_LINE].count():
        return data
    names = [*data.dimensions, *data.repeats]
    conflicts = data.frame.with_row_index().drop_nulls(_LINE)
    conflicts = conflicts.with_columns(hashed(conflicts, [UPLOAD, *dim_columns(names)]).alias(_KEY))
    frame, warnings = data.frame, []
    for metric in metrics:
        value = pl.col(metric_column(metric.name))
        own = conflicts.filter(value.is_not_null()).filter(disagree(value).over(_KEY))
        if own.is_empty():
            continue
        lines = pl.col(_LINE).head(MOST_LINES).str.join(" and ").over(_KEY)
        reasons = own.select(pl.format(CONFLICT, lines))
        column = pl.Series(dtype=pl.String).clear(frame.height).scatter(own["index"], reasons.to_series())
        frame = with_gaps(frame, metric.name, metric.name, column)
        warnings.append(_warning(data, spec, metric, own))
    return data.with_frame(frame).warned(*warnings[:1])


def _warning(data: Data, spec: Block, metric: Metric, conflicts: pl.DataFrame) -> str:
    rows = conflicts.filter(pl.col(_KEY) == pl.col(_KEY).first()).head(MOST_LINES)
    values = " and ".join(f"{value:.12g}" for value in rows[metric_column(metric.name)])
    others = conflicts[_KEY].n_unique() - 1
    more = f" (nor have {others:,} more)" if others else ""
    return (
        f"lines {' and '.join(rows[_LINE])} of `{data.files[rows[UPLOAD][0]]}` give `{metric.name}` {values} "
        f"for {describe_row(rows.row(0, named=True), data.dimensions)}. Most of the file's keys come once, "
        f"so that cell has no value{more}. {split_or_pool(spec, FILE_LINE, [FILE_LINE])}"
    )
