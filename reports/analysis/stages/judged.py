"""What `benchsite check` needs of a table, whether the table shows it or not."""

from dataclasses import replace

import polars as pl

from reports.analysis.data import MARKS, METRIC, finite
from reports.analysis.language.spec import Thresholds
from reports.analysis.table import RATIO, RATIO_HIGH, RATIO_LOW, TEXT, Table
from results.formats.rows import dim_column

MOST_OF_A_KIND = 200
_IS_VALUE = pl.col("kind") == "value"
_IS_RATIO = (pl.col("kind") == "ratio") & pl.col("of").ne_missing(pl.col("to"))
_IS_FAULTY = _IS_VALUE & (pl.col(MARKS).is_not_null() | pl.col("value").is_null()) & pl.col(TEXT).is_null()


def judged_cells(table: Table) -> pl.DataFrame:
    """Return the ratios with their `of_value` and `to_value`, and the values that failed or are missing."""
    values = table.cells.select("id", "value")
    return (
        _as_ratios(table)
        .filter(_IS_RATIO | _IS_FAULTY)
        .with_columns(
            pl.col(f"{side}_cell")
            .replace_strict(values["id"], values["value"], default=None, return_dtype=pl.Float64)
            .alias(f"{side}_value")
            for side in ("of", "to")
        )
    )


def _as_ratios(table: Table) -> pl.DataFrame:
    """Return the cells with each difference as its ratio, since a gate's limit is a percentage."""
    if table.style.display != "difference":
        return table.cells
    # A test that the ratio would not have had must not excuse it as noise.
    is_unsigned = pl.col("p").is_not_null() & pl.col(RATIO_LOW).is_null() & pl.col(RATIO_HIGH).is_null()
    is_from_zero = pl.col("value").is_not_null() & finite(pl.col(RATIO)).is_null()
    own = {
        "value": finite(pl.col(RATIO)),
        "low": pl.col(RATIO_LOW),
        "high": pl.col(RATIO_HIGH),
        "note": pl.coalesce("note", pl.when(is_from_zero).then(pl.lit("baseline is zero"))),
        **{name: pl.when(~is_unsigned).then(name) for name in ("p", "q", "verdict")},
    }
    return table.cells.with_columns(
        pl.when(kind="ratio").then(each).otherwise(name).alias(name) for name, each in own.items()
    )


def unjudged(table: Table) -> list[str]:
    """Say why the table cannot pass, whatever its cells say."""
    cautions = (
        f"{each}; run both on one, or give the read option `fact` as `cpu=any`" for each in table.cautions
    )
    return [*table.unjudged, *cautions, *_lacking_ratios(table)]


def _lacking_ratios(table: Table) -> list[str]:
    along = table.along
    if along is None or table.style.display == "share":
        return []
    if not table.pairs and not table.cells.select(_IS_RATIO.any()).item():
        return [f"`{along.name}` has one value, so there is nothing to compare"]
    present = set(table.cells[dim_column(METRIC)].unique())
    reasons = [
        f"no ratio of `{metric.name}` is there to judge"
        for code, metric in enumerate(table.metrics)
        if code not in present and not metric.undirected
    ]
    if (alone := _uncompared(table)).height:
        cell = alone.row(0, named=True)
        where = ", ".join(f"{axis.name}={axis.levels[cell[axis.column]]}" for axis in table.axes.values())
        more = f", like {alone.height - 1:,} more" if alone.height > 1 else ""
        reasons.append(f"{where} is compared with nothing{more}")
    return reasons


def without_spare_cells(table: Table) -> Table:
    """Keep, of the many cells behind a chart of summaries, only those that can decide a check."""
    is_real = pl.col("q") <= Thresholds().alpha
    kinds = [pl.col("kind", dim_column(METRIC), "verdict", "note"), is_real, pl.col(MARKS).is_null()]
    ends = (pl.col("id").top_k_by("value", MOST_OF_A_KIND, reverse=way) for way in (False, True))
    cells = _as_ratios(table).filter(_IS_RATIO | _IS_FAULTY).select("id", "value", *kinds)
    kept = cells.group_by(pl.exclude("id", "value")).agg(pl.Expr.append(*ends))["id"].explode()
    ratios = table.cells.filter(pl.col("id").is_in(kept.implode()))
    needed = pl.concat([kept, ratios["of_cell"], ratios["to_cell"], _uncompared(table)["id"]]).drop_nulls()
    is_kept = pl.col("kind").is_in(table.shown) | pl.col("id").is_in(needed.implode())
    return replace(table, cells=table.cells.filter(is_kept))


def _uncompared(table: Table) -> pl.DataFrame:
    """Return the values that are no side of any ratio, although the block did not choose its pairs."""
    if not table.pairs or table.pairs[0].name:
        return table.cells.clear()
    ratios = table.cells.select("of_cell", "to_cell").filter(table.cells.select(_IS_RATIO).to_series())
    sides = pl.concat(ratios.get_columns()).drop_nulls()
    directed = [code for code, metric in enumerate(table.metrics) if not metric.undirected]
    is_alone = ~pl.col("id").is_in(sides.implode()) & pl.col(dim_column(METRIC)).is_in(directed)
    return table.cells.filter(_IS_VALUE & is_alone & pl.col(MARKS).is_null())
