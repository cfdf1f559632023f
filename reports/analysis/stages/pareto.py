"""`pareto`: marks the points of a scatter chart that no other point beats on both axes."""

from dataclasses import replace

import polars as pl

from reports.analysis.data import MARKS, METRIC
from reports.analysis.errors import BlockError
from reports.analysis.table import Table
from results.formats.rows import Metric, dim_column


def require_directions(metrics: list[Metric], purpose: str, *path: str) -> None:
    if undirected := [metric.name for metric in metrics if metric.better == "none"]:
        raise BlockError(
            f"`{undirected[0]}` has no direction, so it has no {purpose}; give it one with `better`",
            *path,
        )


def with_front(table: Table) -> Table:
    """Mark the points on each facet's front, which runs across its series."""
    require_directions(table.metrics, "Pareto front", "pareto")
    point = ["kind", "pair", "stat", *(axis.column for name, axis in table.axes.items() if name != METRIC)]
    facet = ["kind", *(dim_column(name) for name in table.layout.facet)]
    facet += ["stat", "pair"] if table.layout.along in table.layout.facet else ["stat"]
    usable = table.shown_cells.filter(pl.col("value").is_not_null(), pl.col(MARKS).is_null())
    x, y = (
        usable.filter(pl.col(dim_column(METRIC)) == code).select(
            *point, (pl.col("value") * metric.sign).alias(name), pl.col("id").alias(f"{name} id")
        )
        for code, (name, metric) in enumerate(zip("xy", table.metrics, strict=True))
    )
    points = x.join(y, on=point, nulls_equal=True)
    distinct = points.unique([*facet, "x", "y"]).sort("x", "y", descending=True)
    best_so_far = pl.col("y").cum_max().shift().over(facet)
    front = points.join(
        distinct.filter((pl.col("y") > best_so_far).fill_null(True)),
        on=[*facet, "x", "y"],
        how="semi",
        nulls_equal=True,
    )
    on_front = pl.col("id").is_in(pl.concat([front["x id"], front["y id"]]).implode())
    return replace(table, cells=table.cells.with_columns(on_front.alias("pareto")))
