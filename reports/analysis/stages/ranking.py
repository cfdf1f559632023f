"""`order: {system: best}`: a dimension's values in the order of their results."""

import polars as pl

from reports.analysis.data import MARKS, METRIC, Data
from reports.analysis.errors import BlockError
from reports.analysis.layout import Layout, key_columns
from results.formats.rows import dim_column, metric_column


def ranked(data: Data, name: str, wanted: str, layout: Layout) -> list[str]:
    """Return the values by the geometric mean of the first metric, as a summary would give it."""
    metric, column = data.metrics[0], dim_column(name)
    if wanted in ("best", "worst") and not metric.sign:
        message = f"`{metric.name}` has no direction; give it `better`, or order by `lowest` or `highest`"
        raise BlockError(message, "order", name)
    rest = [each for each in key_columns(layout, without=name) if each != dim_column(METRIC)]
    rows = data.frame.filter(pl.col(MARKS).is_null()).select(
        level=column, row=pl.struct(pl.lit(0), *rest).hash(), value=metric_column(metric.name)
    )
    rows, value = rows.drop_nulls(), pl.col("value")
    if rows["row"].n_unique() > 1 and (rows["value"] >= 0).all():
        rows = rows.filter(value > 0)
    cells = rows.group_by("level", "row", maintain_order=True).agg(
        (value.log() if (rows["value"] > 0).all() else value).mean()
    )
    # Without a row that all have, each is set against the others in its rows.
    common = cells.filter(pl.len().over("row") == cells["level"].n_unique())
    cells = (common if common.height else cells).with_columns(value - value.mean().over("row"))
    sign = {"best": metric.sign, "worst": -metric.sign, "lowest": -1, "highest": 1}[wanted]
    scores = cells.group_by("level", maintain_order=True).agg(value.mean() * sign)
    return scores.sort("value", descending=True, maintain_order=True)["level"].to_list()
