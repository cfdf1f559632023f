"""`summary`: statistics down each column, over the rows that every compared column has."""

from collections.abc import Iterable, Sequence

import polars as pl

from reports.analysis.data import MARKS, METRIC, finite
from reports.analysis.layout import Layout
from reports.analysis.stages.compare import direction
from reports.analysis.stages.reduce import statistic
from reports.analysis.table_limits import joined_height, refuse_too_many
from results.formats.rows import dim_column

_ALL = "all"  # a key that every cell shares, so that no list of keys is empty


def summaries(cells: pl.DataFrame, stats: Sequence[str], layout: Layout) -> pl.DataFrame:
    """Summarise the ratios or shares where the block shows those, or else the values."""
    are_ratios = "pair" in cells.columns

    def columns_of(names: Iterable[str]) -> list[str]:
        return ["pair" if are_ratios and name == layout.along else dim_column(name) for name in names]

    # What stands side by side is read as a comparison, even in a block without `compare`.
    side_by_side = [layout.along] if layout.along else [name for name in layout.cols if name != METRIC]
    across = [name for name in side_by_side if name not in layout.summarised]
    column = [_ALL, *columns_of(across)]
    row = [_ALL, *columns_of(name for name in layout.keys if name not in across)]
    group = [name for name in row if name not in columns_of(layout.summarised)]
    cells = cells.with_columns(pl.lit(0).alias(_ALL))
    cells = cells.with_columns(pl.struct(row).n_unique().over(group).alias("total"))

    if (cells["kind"] == "share").any() and across:
        cells = _with_absent_shares(cells, row, column, group)

    results = []
    for stat in dict.fromkeys(stats):
        usable = pl.col("value").is_not_null() & pl.col(MARKS).is_null()
        usable = usable & (pl.col("value") > 0) if stat == "geomean" else usable
        # A column with nothing usable is not counted: it would leave every other without a summary.
        width = pl.struct(column).filter(usable).n_unique().over(group)
        counted = cells.with_columns(pl.when(usable & (usable.sum().over(row) == width)).then("value"))
        result = counted.group_by(*group, *column[1:], maintain_order=True).agg(
            finite(statistic(stat, pl.col("value"))).alias("value"),
            pl.col("value").count().alias("n"),
            pl.col("total").first(),
            *([_if_alike("of"), _if_alike("to"), _if_alike("sign")] if are_ratios else []),
        )
        if are_ratios:
            result = result.with_columns(direction(pl.col("value"), pl.col("sign")).alias("direction"))
        note = pl.format("{} of {}", "n", "total").alias("note")
        results.append(result.with_columns(note, kind=pl.lit("summary"), stat=pl.lit(stat)))
    return pl.concat(results)


def _with_absent_shares(
    cells: pl.DataFrame, row: list[str], column: list[str], group: list[str]
) -> pl.DataFrame:
    """Add a share of zero for each part that a row lacks: its shares add up without them."""
    whole = cells.filter((pl.col("value").is_not_null() & pl.col(MARKS).is_null()).all().over(row))
    rows = whole.select(*row, "total").unique(maintain_order=True)
    parts = cells.select(*group, *column[1:]).unique(maintain_order=True)
    refuse_too_many(joined_height(rows, parts, group))
    wanted = rows.join(parts, on=group, maintain_order="left_right")
    absent = wanted.join(cells, on=[*row, *column[1:]], how="anti", maintain_order="left")
    return pl.concat([cells, absent.with_columns(value=0.0)], how="diagonal")


def _if_alike(column: str) -> pl.Expr:
    return pl.when(pl.col(column).n_unique() == 1).then(pl.col(column).first()).alias(column)
