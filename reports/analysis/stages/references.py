"""A compared value that lacks a dimension of the others, as a reference lacks the parameter of a sweep."""

import polars as pl

from reports.analysis.data import METRIC, Data, dim_columns
from reports.analysis.kinds import WORKLOAD
from reports.analysis.language.spec import Block, ChartBlock
from reports.analysis.layout import Layout
from reports.analysis.table_limits import joined_height, refuse_too_many
from results.formats.combine import UPLOAD
from results.formats.problems import quoted
from results.formats.rows import dim_column

_ALL, _PLACE, _LACKS = "all", "place", "lacks"


def with_references(data: Data, spec: Block, layout: Layout) -> Data:
    """Repeat such a value's rows for each value of what it lacks, so that they meet the others' rows.

    Only within a file, unless tests are compared: a column that one file lacks may be a change of the work.
    """
    adds_up = "sum" in spec.summary or (isinstance(spec, ChartBlock) and spec.stack)
    if not spec.compare or layout.along in (None, METRIC) or spec.compare.display == "share" or adds_up:
        return data
    along = dim_column(layout.along or "")
    names = [name for name in layout.keys if name in data.dimensions and name != layout.along]
    if not (partial := [name for name in names if data.frame.select(_is_blank(name).any()).item()]):
        return data
    lacks = pl.concat_list(_is_blank(name).all().over(along) for name in partial)
    frame = data.frame.with_columns(lacks.alias(_LACKS), pl.lit(0).alias(_ALL)).with_row_index(_PLACE)
    parts = []
    for rows in frame.partition_by(_LACKS):
        lacked = [name for name, is_lacked in zip(partial, rows[_LACKS][0], strict=True) if is_lacked]
        keys = [_ALL if WORKLOAD.fullmatch(layout.along or "") else UPLOAD]
        keys += dim_columns(name for name in names if name not in lacked)
        others = frame.filter(~pl.col(along).is_in(rows[along].unique().implode(), nulls_equal=True))
        others = others.select(*keys, *dim_columns(lacked)).unique(maintain_order=True)
        others = others.join(rows, on=keys, how="semi", nulls_equal=True, maintain_order="left")
        if lacked := [name for name in lacked if not others.select(_is_blank(name).all()).item()]:
            refuse_too_many(joined_height(rows, others, keys))
            data = data.warned(
                f"{quoted(rows[along].unique(maintain_order=True))} has no {quoted(lacked)}, "
                "so it is compared at each"
            )
            rows = rows.drop(dim_columns(lacked)).join(
                others.select(*keys, *dim_columns(lacked)),
                on=keys,
                how="left",
                nulls_equal=True,
                maintain_order="left_right",
            )
        parts.append(rows.select(_PLACE, *data.frame.columns))
    return data.with_frame(pl.concat(parts).sort(_PLACE, maintain_order=True).drop(_PLACE))


def _is_blank(name: str) -> pl.Expr:
    return pl.col(dim_column(name)).fill_null("") == ""
