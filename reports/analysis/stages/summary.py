"""`summary`: statistics down each column, over the rows that every compared column has."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import polars as pl

from reports.analysis.data import MARKS, METRIC, Data, dim_columns, finite
from reports.analysis.errors import BlockError
from reports.analysis.language.spec import Block, TableBlock
from reports.analysis.layout import Layout, key_columns, place
from reports.analysis.stages.compare import direction, subtracted, without_dust
from reports.analysis.stages.reduce import statistic
from reports.analysis.table import NEUTRAL, ZEROS
from reports.analysis.table_limits import joined_height, refuse_too_many
from results.formats.rows import Metric, dim_column

_ALL = "all"  # a key that every cell shares, so that no list of keys is empty
_COUNTED = "counted"
_FELL, _ROSE = "fell to zero", "rose from zero"


@dataclass(frozen=True)
class _Keys:
    """The columns that say where a cell stands, and which summary it is in."""

    row: list[str]
    column: list[str]
    group: list[str]


def place_with_totals(data: Data, spec: Block) -> Layout:
    """Lay a block out. Where a table's rows end in its metrics, those are the parts of a `sum`."""
    if "sum" in spec.summary and isinstance(spec, TableBlock):
        plain = place(data, spec.model_copy(update={"summary": []}))
        rows = [name for name in plain.rows if name != plain.along]
        if rows[-1:] == [METRIC] and len(data.metrics) > 1:
            if set(spec.summary) != {"sum"}:
                raise BlockError("the rows end in `metric`, and only `sum` runs across metrics", "summary")
            return replace(plain, summarised=[METRIC])
    return place(data, spec)


def refuse_senseless(stats: Sequence[str], layout: Layout, display: str | None) -> None:
    """`display` is the form of the compared cells, where the summaries are of those."""
    if display == "difference" and "geomean" in stats:
        raise BlockError(
            "differences may be zero or negative, so they have no geomean; use `sum`, `mean` or `median`",
            "summary",
        )
    if display in ("ratio", "percent") and "sum" in stats and layout.along in layout.summarised:
        raise BlockError(f"ratios along `{layout.along}` do not add up; use `geomean`", "summary")


def refuse_unlike_parts(metrics: list[Metric]) -> None:
    by_unit = {metric.unit: f"`{metric.name}` is in {metric.unit}" for metric in metrics if metric.unit}
    by_way = {
        metric.sign: f"{metric.better} is better for `{metric.name}`" for metric in metrics if metric.sign
    }
    for kinds in (list(by_unit.values()), list(by_way.values())):
        if len(kinds) > 1:
            cure = "choose the parts with `metrics`, or put `metric` first in `rows`"
            raise BlockError(f"{kinds[0]} and {kinds[1]}, so they have no sum; {cure}", "summary")


def summaries(
    cells: pl.DataFrame,
    stats: Sequence[str],
    layout: Layout,
    display: str | None = None,
    *,
    beside: Sequence[str] = (),
    values: pl.DataFrame | None = None,
) -> pl.DataFrame:
    """Summarise compared cells of the form `display`, or without one, values.

    `beside` are further dimensions whose summaries are set against each other. `values` get totals too.
    """
    keys = _keys(cells, layout, beside)
    cells = cells.with_columns(pl.lit(0).alias(_ALL))
    cells = cells.with_columns(pl.struct(keys.row).n_unique().over(keys.group).alias("total"))
    if display == "share" and len(keys.column) > 1:
        cells = _with_absent_shares(cells, keys)

    results = []
    for stat in dict.fromkeys(stats):
        usable = _usable(stat, display)
        # A column with nothing usable is not counted: it would leave every other without a summary.
        width = pl.struct(keys.column).filter(usable).n_unique().over(keys.group)
        counted = cells.with_columns((usable & (usable.sum().over(keys.row) == width)).alias(_COUNTED))
        result = counted.group_by(*keys.group, *keys.column[1:], maintain_order=True).agg(
            finite(_statistic(stat, display, layout)).alias("value"),
            pl.col(_COUNTED).sum().alias("n"),
            pl.col("total").first(),
            *([_if_alike("of"), _if_alike("to"), _if_alike("sign")] if display in NEUTRAL else []),
            *(_left_out_zeros() if display in ("ratio", "percent") and stat != "sum" else []),
        )
        if display in NEUTRAL:
            gain = pl.col("value") - NEUTRAL[display]
            # A row that it leaves out, and that moved without bound the other way, outweighs it.
            against = pl.when(gain > 0).then(_FELL).otherwise(_ROSE) if _FELL in result else pl.lit(0)
            result = result.with_columns(
                pl.when(against == 0).then(direction(gain, pl.col("sign"))).alias("direction")
            )
            if stat == "sum" and values is not None and layout.along not in layout.summarised:
                results.append(_of_a_kind(_totals(values, counted, keys, layout), stat))
        results.append(_of_a_kind(result, stat))
    return pl.concat(results, how="diagonal")


def crossed(values: pl.DataFrame, names: Iterable[str], layout: Layout) -> list[str]:
    """Return those dimensions whose values share summarised rows: systems, but not groups of tests."""
    rows = dim_columns(layout.summarised)
    return [
        name
        for name in names
        if rows
        and name not in (METRIC, layout.along, *layout.summarised)
        and values.select(*rows, dim_column(name)).n_unique() > values.select(rows).n_unique()
    ]


def _keys(cells: pl.DataFrame, layout: Layout, beside: Sequence[str]) -> _Keys:
    def columns_of(names: Iterable[str]) -> list[str]:
        return ["pair" if "pair" in cells and name == layout.along else dim_column(name) for name in names]

    # What stands side by side is read as a comparison, even in a block without `compare`.
    side_by_side = [layout.along] if layout.along else [name for name in layout.cols if name != METRIC]
    across = [name for name in dict.fromkeys([*side_by_side, *beside]) if name not in layout.summarised]
    row = [_ALL, *columns_of(name for name in layout.keys if name not in across)]
    group = [name for name in row if name not in columns_of(layout.summarised)]
    return _Keys(row, [_ALL, *columns_of(across)], group)


def _usable(stat: str, display: str | None) -> pl.Expr:
    # A part that rose from zero has no ratio, but belongs to both totals.
    number = pl.col("of value") + pl.col("to value") if stat == "sum" and display else pl.col("value")
    usable = number.is_not_null() & pl.col(MARKS).is_null()
    return usable & (number > 0) if stat == "geomean" else usable


def _left_out_zeros() -> list[pl.Expr]:
    of, to, is_left_out = pl.col("of value"), pl.col("to value"), ~pl.col(_COUNTED) & pl.col(MARKS).is_null()
    return [
        (is_left_out & (zero == 0) & (other > 0)).sum().alias(name)
        for name, zero, other in ((_FELL, of, to), (_ROSE, to, of))
    ]


def _statistic(stat: str, display: str | None, layout: Layout) -> pl.Expr:
    value = pl.when(_COUNTED).then("value")
    if stat == "sum" and display and layout.along not in layout.summarised:
        of, to = (statistic(stat, pl.when(_COUNTED).then(f"{side} value")) for side in ("of", "to"))
        return subtracted(of, to) if display == "difference" else pl.when(of >= 0, to > 0).then(of / to)
    result = statistic(stat, value)
    return without_dust(result, value.abs().max()) if display == "difference" else result


def _totals(values: pl.DataFrame, counted: pl.DataFrame, keys: _Keys, layout: Layout) -> pl.DataFrame:
    """Add up each column of values, over the rows that the compared columns' totals have."""
    row = list(dict.fromkeys([*keys.row, *(name for name in keys.column if name != "pair")]))
    rows = counted.group_by(row).agg(pl.col(_COUNTED).any(), pl.col("total").first())
    parts = values.select(*key_columns(layout), "value", MARKS, pl.lit(0).alias(_ALL))
    parts = parts.join(rows, on=row, maintain_order="left")
    value = pl.when(pl.col(_COUNTED) & pl.col(MARKS).is_null()).then("value")
    column = dim_columns(name for name in layout.keys if name not in layout.summarised)
    return parts.group_by(column, maintain_order=True).agg(
        finite(statistic("sum", value)).alias("value"), value.count().alias("n"), pl.col("total").first()
    )


def _of_a_kind(result: pl.DataFrame, stat: str) -> pl.DataFrame:
    if _FELL in result:
        moves = (pl.when(pl.col(name) > 0).then(pl.format(f"{{}} {name}", name)) for name in (_FELL, _ROSE))
        zeros = pl.concat_str(moves, separator=", ", ignore_nulls=True)
        result = result.with_columns(pl.when(zeros != "").then(zeros).alias(ZEROS))
    note = pl.format("{} of {}", "n", "total").alias("note")
    return result.with_columns(note, kind=pl.lit("summary"), stat=pl.lit(stat))


def _with_absent_shares(cells: pl.DataFrame, keys: _Keys) -> pl.DataFrame:
    """Add a share of zero for each part that a row lacks: its shares add up without them."""
    along = keys.column[1]
    row = [*keys.row, *keys.column[2:]]
    whole = cells.filter((pl.col("value").is_not_null() & pl.col(MARKS).is_null()).all().over(row))
    rows = whole.select(*row, "total", "to value").unique(row, maintain_order=True)
    parts = cells.select(*keys.group, along).unique(maintain_order=True)
    refuse_too_many(joined_height(rows, parts, keys.group))
    wanted = rows.join(parts, on=keys.group, maintain_order="left_right")
    absent = wanted.join(cells, on=[*row, along], how="anti", maintain_order="left")
    zeros = (pl.lit(0.0).alias(name) for name in ("value", "of value"))
    return pl.concat([cells, absent.with_columns(zeros)], how="diagonal")


def _if_alike(column: str) -> pl.Expr:
    return pl.when(pl.col(column).n_unique() == 1).then(pl.col(column).first()).alias(column)
