"""`summary`: statistics down each column, over the rows that every compared column has."""

from collections.abc import Sequence

import polars as pl

from reports.analysis.compare import direction
from reports.analysis.data import MARKS, finite
from reports.analysis.layout import Layout, key_columns
from reports.analysis.reduce import statistic
from results.formats.rows import dim_column

_COLUMN = "column"  # which of the compared columns a cell is in


def summaries(cells: pl.DataFrame, stats: Sequence[str], layout: Layout) -> pl.DataFrame:
    """Of the ratios or shares where the block compares, else of the values."""
    are_ratios = "pair" in cells.columns
    folds_along = layout.along in layout.summarised
    row = key_columns(layout, without=None if folds_along else layout.along)
    if folds_along or layout.along is None:
        column, kept = pl.lit(0), []
    else:
        kept = ["pair"] if are_ratios else [dim_column(layout.along)]
        column = pl.col(kept[0])
    if are_ratios and folds_along:
        row = [*key_columns(layout, without=layout.along), "pair"]
    folded = {"pair", *(dim_column(name) for name in layout.summarised)}
    group = ["all", *(name for name in row if name not in folded)]
    row = ["all", *row]
    cells = cells.with_columns(column.alias(_COLUMN), pl.lit(0).alias("all"))
    # A column that has no number at all in a group would otherwise leave every other with no summary.
    cells = cells.with_columns(
        (pl.col("value").is_not_null() & pl.col(MARKS).is_null()).alias("usable"),
        (pl.col("value").count().over(*group, _COLUMN) > 0).alias("live"),
    )
    sizes = cells.group_by(group).agg(
        pl.struct(row).n_unique().alias("total"), pl.col(_COLUMN).filter("live").n_unique().alias("width")
    )
    cells = cells.join(sizes, on=group, maintain_order="left")

    results = []
    for stat in dict.fromkeys(stats):
        usable = pl.col("usable") & (pl.col("value") > 0) if stat == "geomean" else pl.col("usable")
        counted = cells.with_columns(
            pl.when(usable & (usable.sum().over(row) == pl.col("width"))).then("value")
        )
        result = counted.group_by(*group, *kept, maintain_order=True).agg(
            finite(statistic(stat, pl.col("value"))).alias("value"),
            pl.col("value").count().alias("n"),
            pl.col("total").first(),
            *([_if_alike("of"), _if_alike("to"), pl.col("sign").first()] if are_ratios else []),
        )
        if are_ratios:
            result = result.with_columns(direction(pl.col("value"), pl.col("sign")).alias("direction"))
        note = pl.format("{} of {}", "n", "total").alias("note")
        results.append(result.with_columns(note, kind=pl.lit("summary"), stat=pl.lit(stat)))
    return pl.concat(results)


def _if_alike(column: str) -> pl.Expr:
    return pl.when(pl.col(column).n_unique() == 1).then(pl.col(column).first()).alias(column)
