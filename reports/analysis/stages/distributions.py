"""`type: box` and `type: cdf`: any number of observations become a few cells, which are all that is kept."""

from dataclasses import replace

import numpy as np
import polars as pl

from reports.analysis.data import FILE_LINE, MARKS, METRIC, Data, dim_columns, finite, folded_marks
from reports.analysis.errors import BlockError
from reports.analysis.groups import Floats, SortedGroups
from reports.analysis.language.spec import Block, ChartBlock
from reports.analysis.layout import Layout, bucket_dimension, folded_names, is_distribution, measured_names
from reports.analysis.margins import MOST_COUNTED
from reports.analysis.ordering import RANKINGS
from reports.analysis.stages import derive
from reports.analysis.stages.buckets import SIZE, WEIGHT, bucket_sizes, own_counts
from reports.analysis.stages.select import Source
from reports.analysis.table import Table
from reports.analysis.table_limits import refuse_too_many
from results.formats.problems import quoted
from results.formats.rows import TIME, Metric, dim_column, metric_column, name_key

_ENDS: dict[float, str] = {0: "min", 50: "median", 100: "max"}
# Each statistic, and the share of the observations that it has at or below it.
BOX_STATS, CDF_STATS = (
    {_ENDS.get(each, f"p{each:g}"): each / 100 for each in percentiles}
    for percentiles in ((0, 1, 25, 50, 75, 99, 100), (*range(100), 99.5, 99.9, 99.99, 100))
)
COUNT = "count"
WIDE = 100  # values so many times apart get a logarithmic axis, unless the block says
MOST_VALUES_TOLD_APART = 30  # a dimension with more only numbers the observations
_GROUP = "group"


def rows(spec: Block, source: Source, named: set[str]) -> tuple[Block, Data]:
    """Return a block's rows, and the block with only metrics in `y`.

    A box or a cdf reads the per-interval samples, where all that it shows has some.
    """
    if not (isinstance(spec, ChartBlock) and is_distribution(spec)):
        return spec, source.rows(spec, named)
    try:
        data = source.rows(spec, named if spec.compare else {*named, TIME})
    except BlockError:  # `where` may choose among the other rows
        data = source.rows(spec, named)
    own = _of_metrics(spec, data)
    are_there = [data.frame[metric_column(metric.name)].count() for metric in derive.inputs(data, own)]
    if not (all if derive.wanted_metrics(own) else any)(are_there):
        data = source.rows(spec, named)
    if FILE_LINE not in named and FILE_LINE in data.implicit:  # two rows of one key are two observations
        data = data.with_frame(data.frame.drop(dim_column(FILE_LINE), strict=False))
    data = _with_buckets(data, spec)
    return _of_metrics(spec, data), data


def _of_metrics(spec: ChartBlock, data: Data) -> ChartBlock:
    dimensions = {name_key(name) for name in (*data.dimensions, *spec.group)}
    names = [*(spec.x or [] if spec.type == "cdf" else []), *spec.y]
    metrics = [name for name in names if name_key(name) not in dimensions]
    return spec.model_copy(update={"y": metrics, "metrics": [] if data.buckets else spec.metrics})


def _with_buckets(data: Data, spec: ChartBlock) -> Data:
    """Make a dimension of a metric whose values another metric counts."""
    present = {
        name_key(metric.name): metric
        for metric in data.metrics
        if data.frame.is_empty() or data.frame[metric_column(metric.name)].count()
    }
    measured = {name_key(name) for name in measured_names(spec) or spec.metrics}
    if spec.type == "cdf" and spec.x and spec.y:
        key = name_key(spec.x[0])
    elif len(present) == 2 and COUNT in present and measured != {COUNT} and not (spec.compare or spec.reduce):
        [key] = present.keys() - {COUNT}
        key = key if measured <= present.keys() else ""
    else:
        return data
    if (metric := present.get(key)) is None:
        return data
    # The unit goes with each value, as it does in a dimension of quantities.
    bound = pl.col(metric_column(metric.name)).cast(pl.String).str.strip_suffix(".0")
    frame = data.frame.with_columns((bound + f" {metric.unit or ''}".rstrip()).alias(dim_column(metric.name)))
    return replace(
        data,
        frame=frame.drop_nulls(dim_column(metric.name)),
        dimensions=[*data.dimensions, metric.name],
        metrics=[each for each in data.metrics if each != metric],
        buckets=metric.name,
    )


def check_keys(spec: ChartBlock, data: Data) -> None:
    buckets = bucket_dimension(data, spec)
    if spec.cumulative is not None and not buckets:
        raise BlockError("`cumulative` is for a histogram's counts, and no buckets are named", "cumulative")
    if spec.summary:
        raise BlockError(f"a {spec.type} chart shows the whole spread, so it has no `summary`", "summary")
    if spec.type == "cdf" and spec.x and spec.y and not buckets:
        raise BlockError("with `x` and `y`, a cdf is of a histogram: `x` must be its column of buckets", "x")
    if (
        buckets
        and spec.compare
        and (spec.compare.display != "share" or data.axis(spec.compare.along) != buckets)
    ):
        raise BlockError(
            f"a {spec.type} chart of a histogram compares nothing; add `compare: null`", "compare"
        )
    ranked = [*spec.top, *(name for name, order in spec.order.items() if order in RANKINGS)]
    if buckets and name_key(buckets) in map(name_key, ranked):
        raise BlockError(f"`{buckets}` holds the histogram's buckets, so it cannot be ranked", "order")
    if buckets and any(order in ("best", "worst") for order in spec.order.values()):
        raise BlockError("a histogram's buckets have no direction; order by `lowest` or `highest`", "order")
    if buckets and name_key(buckets) in folded_names(spec):
        raise BlockError(f"`{buckets}` holds the histogram's buckets, so it cannot be folded", "reduce")


def pooled(data: Data, spec: ChartBlock, layout: Layout) -> Data:
    """Count as repeats the dimensions that have no place, and name those that may deserve one."""
    if layout.along and layout.along != bucket_dimension(data, spec):
        return data  # it is of the ratios, which come from the usual cells
    names = [name for name in data.dimensions if name not in layout.keys]
    keys = dim_columns(name for name in layout.keys if name != METRIC)
    few = [
        name
        for name in names
        if name_key(name) != TIME
        and 1 < data.frame[dim_column(name)].n_unique() <= MOST_VALUES_TOLD_APART
        and data.frame.select(pl.col(dim_column(name)).n_unique().over(pl.lit(0), *keys).max() > 1).item()
    ]
    if few:
        listed = ", ".join(few)
        data = data.warned(
            f"each {_noun(spec)} takes in every value of {quoted(few)}; "
            f"`facet: [{listed}]` shows them apart, and `repeats: [{listed}]` says that this is meant"
        )
    dimensions = [name for name in data.dimensions if name not in names]
    return replace(data, dimensions=dimensions, repeats=[*data.repeats, *names])


def distributed(table: Table, spec: ChartBlock, *, to_rank: bool = False) -> Table:
    """Return the table with the cells of its boxes or curves."""
    counted = table.layout.rows if spec.type == "cdf" else table.layout.summarised
    has_ratios = spec.compare and spec.compare.display != "share"
    if buckets := None if has_ratios else next(iter(counted), None):
        table = _of_histogram(table, spec, buckets, to_rank)
    elif table.is_relative:
        cells = table.shown_cells.filter(pl.col(MARKS).is_null())  # as in a summary
        keys = ["pair" if name == table.layout.along else dim_column(name) for name in _keys(table.layout)]
        found = _quantiles(cells.drop_nulls("value"), keys, spec)
        table = _with_cells(replace(table, shown=["summary"]), found, beside=table.cells)
    else:
        is_known = pl.col("value").is_not_null()
        cells = table.shown_cells.select(
            *dim_columns(table.layout.keys), MARKS, value=pl.when(is_known).then("repeats")
        )
        found = _quantiles(cells.explode("value"), dim_columns(table.layout.keys), spec)
        table = _with_cells(replace(table, shown=["summary"]), found)
    if not buckets and table.shown_cells["n"].max() == 1:
        cure = (
            "`compare: null` shows the values and not their ratios"
            if spec.compare
            else f"name fewer dimensions in `{'x' if spec.type == 'box' else 'series'}`, "
            f"or a histogram's buckets in `{'y' if spec.type == 'box' else 'x'}`"
        )
        raise BlockError(f"each {_noun(spec)} would be of one number; {cure}", "type")
    return _with_log_if_wide(replace(table, changes_along=None), spec)


def medians(table: Table, spec: ChartBlock) -> Table:
    """Return the table with the medians in place of its values or its summary, to be ranked by."""
    if spec.type == "cdf" and table.layout.rows:
        table = replace(table, layout=replace(table.layout, rows=[], summarised=table.layout.rows))
    boxes = distributed(table, spec.model_copy(update={"type": "box"}), to_rank=True)
    cells = boxes.cells.filter(pl.col("stat").fill_null("median") == "median")
    if boxes.is_relative:
        return replace(boxes, cells=cells)
    cells = cells.with_columns(kind=pl.lit("value"))
    return replace(boxes, cells=cells, layout=replace(boxes.layout, summarised=[]))


def _keys(layout: Layout) -> list[str]:
    return [name for name in layout.keys if name not in layout.summarised]


def _noun(spec: ChartBlock) -> str:
    return "box" if spec.type == "box" else "curve"


def _of_histogram(table: Table, spec: ChartBlock, buckets: str, to_rank: bool) -> Table:
    axis = table.axes[buckets]
    labels = [axis.label_of(code) for code in range(len(axis.levels))]
    bounds, unit = bucket_sizes(labels)
    if bounds is None:
        some = quoted(label or "null" for label in labels[:3] + labels[3:][-1:])
        raise BlockError(
            f"`{buckets}` has {some}, but a histogram's buckets must be numbers or like quantities; "
            "`rename` or `where` can make them so",
            "type",
        )
    keys = dim_columns(name for name in table.layout.keys if name != buckets)
    cells = replace(table, shown=["value"]).shown_cells
    if cells.select(pl.col("repeats").list.min().min() < 0).item():
        raise BlockError("a histogram's counts cannot be negative", "type")
    # A bucket that has no count leaves the others' shares unknown.
    is_known = ~pl.col("value").has_nulls().over(keys)
    size = bounds.gather(cells[axis.column])
    cells = cells.select(
        *keys,
        axis.column,
        MARKS,
        pl.when(is_known).then(pl.col("repeats").list.sum()).alias(WEIGHT),
        size.alias(SIZE),
        value=pl.when(is_known).then(size),
    )
    cells, warnings = own_counts(cells, keys, buckets, spec.cumulative)
    table = replace(table, warnings=[*table.warnings, *warnings])
    if spec.type == "cdf":
        weight = pl.col(WEIGHT)
        shares = cells.with_columns(
            kind=pl.lit("share"),
            value=finite(weight.cum_sum() / weight.sum()).over(keys),
            n=weight.sum().over(keys).round().clip(upper_bound=MOST_COUNTED),
        ).filter(pl.col(SIZE).is_finite())  # the axis has no place for the last of Prometheus's
        style = replace(table.style, display="share", digits=2 if spec.digits is None else spec.digits)
        layout = replace(table.layout, along=buckets)
        return _with_cells(
            replace(table, layout=layout, style=style, shown=["share"], is_relative=True), shares
        )
    if to_rank:  # a median in the last of Prometheus's buckets is above any other
        cells = cells.with_columns(
            pl.col("value").replace(np.inf, 2 * bounds.filter(bounds.is_finite()).abs().sum() + 1)
        )
    elif cells.filter(pl.col(SIZE).is_infinite())[WEIGHT].sum():
        raise BlockError(
            f"some values are above the last `{buckets}`, so a box has no end; use a cdf", "type"
        )
    metric_axis = table.axes[METRIC]
    names = [f"{axis.label} of {metric_axis.label_of(code)}" for code in range(len(table.metrics))]
    names = names if len(names) > 1 else [axis.label]
    table = replace(
        table,
        axes=table.axes | {METRIC: replace(metric_axis, levels=[*names], renamed={})},
        metrics=[Metric(name, unit) for name in names],
        layout=replace(table.layout, along=None),
        style=replace(table.style, display="ratio"),
        shown=["summary"],
        is_relative=False,
    )
    return _with_cells(table, _quantiles(cells.filter(pl.col(WEIGHT).ne_missing(0)), keys, spec))


def _quantiles(observed: pl.DataFrame, keys: list[str], spec: ChartBlock) -> pl.DataFrame:
    """Return a cell for each statistic of each group of `value`s, which may have weights."""
    stats = BOX_STATS if spec.type == "box" else CDF_STATS
    sides = [
        pl.when(pl.col(side).n_unique() == 1).then(pl.col(side).first()).alias(side)
        for side in ("of", "to")
        if side in observed.columns
    ]
    groups = observed.group_by(keys).agg(folded_marks(), *sides).sort(keys).with_row_index(_GROUP)
    refuse_too_many(groups.height * len(stats))
    known = observed.drop_nulls("value").join(groups.select(_GROUP, *keys), on=keys).sort(_GROUP, "value")
    found, counts = np.full((groups.height, len(stats)), np.nan), np.zeros(groups.height)
    if known.height:
        each = SortedGroups(known[_GROUP].to_numpy())
        values, shares = known["value"].to_numpy(), np.array(list(stats.values()))
        weights = known[WEIGHT].to_numpy() if WEIGHT in known.columns else np.ones(known.height)
        is_between = spec.type == "box" and WEIGHT not in known.columns
        at = each.keys[each.starts]
        with np.errstate(all="ignore"):
            found[at] = (
                _between(values, each, shares) if is_between else _reached(values, weights, each, shares)
            )
            counts[at] = each.total(weights)
    index = np.repeat(np.arange(groups.height), len(stats))
    n = pl.col("n").round().clip(upper_bound=MOST_COUNTED).cast(pl.UInt32)
    return (
        groups[index]
        .with_columns(
            kind=pl.lit("summary"),
            stat=pl.Series(list(stats) * groups.height, dtype=pl.String),
            value=pl.Series(found.ravel(), nan_to_null=True),
            n=pl.Series(counts[index]),
        )
        .with_columns(value=finite(pl.col("value")), n=n, total=n, note=pl.format("{} of {}", n, n))
    )


def _between(values: Floats, groups: SortedGroups, shares: Floats) -> Floats:
    """Interpolate linearly, as `reduce` does."""
    ranks = groups.starts[:, None] + (groups.counts[:, None] - 1) * shares
    return np.interp(ranks, np.arange(values.size), values)


def _reached(values: Floats, weights: Floats, groups: SortedGroups, shares: Floats) -> Floats:
    """Return the least value that has each share at or below it."""
    so_far, ends = np.cumsum(weights), groups.starts + groups.counts - 1
    before = (so_far - weights)[groups.starts, None]
    # The factor keeps 7% of 100 from being just above 7.
    wanted = before + groups.total(weights)[:, None] * shares * (1 - 1e-12)
    found: Floats = values[np.searchsorted(so_far, wanted).clip(groups.starts[:, None], ends[:, None])]
    return found


def _with_cells(table: Table, found: pl.DataFrame, beside: pl.DataFrame | None = None) -> Table:
    """Put `found` in place of the values. `benchsite check` still needs those that failed or are missing."""
    is_faulty = (pl.col("kind") == "value") & (pl.col(MARKS).is_not_null() | pl.col("value").is_null())
    few = pl.col("repeats", "uploads", "lines").list.head(1)
    kept = table.cells.filter(is_faulty).with_columns(few) if beside is None else beside
    found = found.with_row_index("id", table.cells.height)
    columns = (
        (pl.col(name) if name in found.columns else pl.lit(None)).cast(kind, strict=False).alias(name)
        for name, kind in kept.schema.items()
    )
    return replace(table, cells=pl.concat([kept, found.select(columns)]))


def _with_log_if_wide(table: Table, spec: ChartBlock) -> Table:
    """Give a long tail a logarithmic axis: on a linear one, all the rest would be a sliver."""
    assert table.chart is not None
    if "log" in spec.model_fields_set or (spec.type == "box" and (spec.zero or spec.range)):
        return table
    cells, along = table.shown_cells, table.along
    values = cells["value"]
    if table.shown == ["share"] and along:
        bounds, _ = bucket_sizes([along.label_of(code) for code in range(len(along.levels))])
        values = values if bounds is None else bounds.gather(cells[along.column])
    value, cells = pl.col("value"), cells.with_columns(value=values)
    if spec.type == "box":  # its extremes may be cut
        cells = cells.filter(~pl.col("stat").is_in(["min", "max"]))
    panel = dim_columns({*table.layout.facet, METRIC})
    ends = cells.group_by(panel).agg(least=value.min(), most=value.max())
    is_wide = (pl.col("least") > 0).all() & (pl.col("most") > WIDE * pl.col("least")).any()
    if table.style.display == "difference" or not ends.select(is_wide).item():
        return table
    return replace(table, chart=replace(table.chart, log=["y" if spec.type == "box" else "x"]))
