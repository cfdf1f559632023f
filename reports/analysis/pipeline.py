"""One block, from its dataset to its table, in the order that the keys apply."""

from collections.abc import Callable
from dataclasses import replace

import polars as pl

from reports.analysis import gaps
from reports.analysis.data import METRIC, Data
from reports.analysis.errors import BlockError
from reports.analysis.facts import block as facts
from reports.analysis.facts import processors
from reports.analysis.language.params import Params
from reports.analysis.language.spec import Block, ChartBlock, FactsBlock, TableBlock
from reports.analysis.layout import Layout, all_names, key_columns, placed_names
from reports.analysis.repeats.repeats import refuse_unlike_rows, settle_repeats
from reports.analysis.stages import (
    axes,
    charts,
    compare,
    derive,
    distributions,
    fold,
    ranking,
    select,
    shares,
    summary,
)
from reports.analysis.stages.join import join
from reports.analysis.stages.judged import without_spare_cells
from reports.analysis.stages.names import part_names
from reports.analysis.stages.reduce import needs_blank_rows, reduce
from reports.analysis.stages.references import with_references
from reports.analysis.stages.valueless import with_failed_runs, with_valueless_baselines
from reports.analysis.stats import changes, differences, statistics
from reports.analysis.table import CELL_COLUMNS, Axis, Kind, Pair, Style, Table
from reports.analysis.table_limits import refuse_too_many, refuse_too_sparse, refuse_too_wide
from results.formats.limits import limits
from results.formats.rows import metric_column

MOST_REPEATS_KEPT = 500_000  # more take a third of a table's time and size


def prepare(spec: Block, source: select.Source, params: Params, rows_of: Callable[[str], Data]) -> Data:
    """Run the stages that work on rows. On a dataset without rows they check names and nothing else."""
    if isinstance(spec, FactsBlock):
        return facts.rows(spec, source)
    placed, named = placed_names(spec), all_names(spec)
    source = source.with_parts(spec, named)
    spec, data = distributions.rows(spec, source, named)
    if not needs_blank_rows(data, spec):
        data = derive.drop_rows_without_inputs(data, spec)
    data = select.drop_unused(data, named)
    for key, added in (("group", spec.group), ("derive", spec.derive), ("check", spec.check)):
        refuse_too_wide(len(added), data.frame.height, key)
    data = select.group(data, spec)
    data = settle_repeats(data, spec, source.files, derive.inputs(data, spec) or data.metrics)
    data = reduce(shares.before_reduce(data, spec), spec, placed)
    for other in dict.fromkeys(spec.join):
        data = join(select.drop_unused(data, placed), rows_of(other), other, spec)
    data = derive.derive(data, spec, params)
    data = derive.check(data, spec, params)
    data = gaps.through_checks(data, spec)
    data = derive.keep_metrics(data, spec)
    return select.drop_unused(data, placed)


def arrange(spec: Block, data: Data) -> Layout:
    if isinstance(spec, FactsBlock):
        return facts.arrange(spec, data)
    axes.check_names(data, spec)
    if isinstance(spec, ChartBlock):
        charts.check_keys(spec, data)
    elif isinstance(spec, TableBlock) and spec.shown - {"summary"} == {"ratios"} and not spec.compare:
        raise BlockError("there are no ratios to show without `compare`", "show")
    elif isinstance(spec, TableBlock) and spec.shown == {"summary"} and not spec.summary:
        raise BlockError("there is no summary to show without `summary`", "show")
    layout = summary.place_with_totals(data, spec)
    summary.refuse_senseless(spec.summary, layout, _display(spec))
    changes.wanted_dimension(data, spec, layout)
    ranking.tops(data, spec, layout)
    return layout


def tabulate(spec: Block, data: Data, *, with_repeats: bool = False) -> Table:
    """Run the stages that work on cells. Without `with_repeats`, a large table may lack those."""
    layout = arrange(spec, data)
    if data.frame.is_empty():
        raise BlockError(f"the dataset `{spec.dataset}` has no rows", "from")
    if isinstance(spec, FactsBlock):
        return facts.tabulate(spec, data)
    if METRIC in (layout.along, *layout.summarised):
        data = compare.in_like_units(data)
    if METRIC in layout.summarised:
        summary.refuse_unlike_parts(data.metrics)
    data = charts.ready(data, spec, layout)
    data = refuse_unlike_rows(data, spec, layout, part_names(spec.paths, spec.split))
    data = with_references(data, spec, layout)
    data = shares.with_absent_parts(data, spec, layout)
    data, all_axes = axes.make_axes(data, spec, layout)
    data = data.with_own_files()
    orders = ranking.orders(data, spec, layout)
    ranking.refuse_undirected(data, orders)
    values = fold.fold(data, spec, layout, with_repeats=with_repeats or _keeps_repeats(spec, data))
    values = statistics.with_value_intervals(values)
    values = gaps.blanked(with_failed_runs(values, data, layout), data, layout)
    data = data.with_frame(data.frame.clear())  # only its names are needed from here
    if isinstance(spec, TableBlock):
        refuse_too_sparse(values, layout, all_axes)

    if layout.along in orders:
        values, all_axes = _compared_by_rank(spec, data, layout, values, all_axes)

    parts, pairs = [values], list[Pair]()
    if spec.compare and spec.compare.display == "share":
        refuse_too_many(2 * values.height)
        parts.append(shares.shares(values, layout))
    elif spec.compare and layout.along:
        with_base = layout.along in orders and "value" not in _shown(spec)
        ratios, pairs = compare.ratios(
            values, spec.compare, layout, all_axes[layout.along], data.metrics, with_base=with_base
        )
        ratios = with_valueless_baselines(ratios, data, layout.along, all_axes)
        ratios = statistics.with_verdicts(ratios, spec.stats, spec.band)
        if spec.compare.display == "difference":
            ratios = differences.from_ratios(ratios, values, spec.stats, spec.band)
        parts.append(statistics.within_stated_ranges(ratios))
        if not pairs:
            if "value" not in _shown(spec):
                raise BlockError(f"`{layout.along}` has one value, so there is nothing to compare", "compare")
            data = data.warned(f"`{layout.along}` has one value, so there is nothing to compare yet")
    if layout.along == METRIC:
        compare.refuse_unlike_units(data.metrics, pairs)
    if spec.summary:
        parts.append(_summaries(spec, layout, values, parts[-1], list(orders)))

    table = Table(
        id=spec.id,
        title=spec.title,
        axes=all_axes,
        metrics=data.metrics,
        pairs=pairs,
        layout=layout,
        shown=_shown(spec),
        is_relative=_is_relative(spec),
        base=spec.compare.rule if spec.compare else "",
        style=_style(spec),
        thresholds=spec.stats.model_dump(),
        cells=as_cells(parts, all_axes),
        chart=charts.chart_of(spec) if isinstance(spec, ChartBlock) else None,
        files=data.files,
        warnings=data.warnings,
        checks=list(spec.check),
        unjudged=data.unjudged,
    )
    table = processors.with_caution(table, data.facts)
    rankings = ranking.rankings(
        charts.for_ranking(table, spec), spec, orders, ranking.tops(data, spec, layout)
    )
    _refuse_too_many_panels(replace(table, rankings=rankings))
    table = changes.with_change_points(table, spec, changes.wanted_dimension(data, spec, layout))
    if table.shown == ["summary"]:
        table = without_spare_cells(table)
    table = charts.finished(table, spec) if isinstance(spec, ChartBlock) else table
    return replace(table, rankings=rankings)  # last, since `top` changes what is shown and nothing else


def _keeps_repeats(spec: Block, data: Data) -> bool:
    """Return whether they are few, or are read by more than a cell's panel."""
    values = [data.frame[metric_column(metric.name)] for metric in data.metrics]
    return (
        sum(each.count() for each in values) <= MOST_REPEATS_KEPT
        or not isinstance(spec, TableBlock)
        or _style(spec).display == "difference"
        or any((each <= 0).any() for each in values)
        or processors.differ(data.facts)
    )


def _compared_by_rank(
    spec: Block, data: Data, layout: Layout, values: pl.DataFrame, all_axes: dict[str, Axis]
) -> tuple[pl.DataFrame, dict[str, Axis]]:
    """Renumber the compared axis by its values' rank, which decides what `first` and `previous` are."""
    axis, parts = all_axes[layout.along or ""], [values]
    if spec.summary:
        is_scaled = _display(spec) in ("ratio", "percent") and spec.summary[0] != "sum"
        parts.append(summary.summaries(values, ["geomean" if is_scaled else spec.summary[0]], layout))
    table = Table("", "", all_axes, data.metrics, [], layout, [], Style(), as_cells(parts, all_axes))
    codes = ranking.overall_order(table, spec, axis.name, ranking.orders(data, spec, layout)[axis.name])
    renumbered = pl.col(axis.column).replace_strict(codes, range(len(codes)), return_dtype=pl.UInt32)
    values = values.with_columns(renumbered).sort(key_columns(layout)).drop("id").with_row_index("id")
    return values, all_axes | {axis.name: replace(axis, levels=[axis.levels[code] for code in codes])}


def _summaries(
    spec: Block, layout: Layout, values: pl.DataFrame, compared: pl.DataFrame, ranked: list[str]
) -> pl.DataFrame:
    # What is ranked is compared, and so are a chart's totals along x.
    beside = [*ranked, *(layout.rows if isinstance(spec, ChartBlock) and "sum" in spec.summary else [])]
    return summary.summaries(
        compared if _is_relative(spec) else values,
        spec.summary,
        layout,
        _display(spec),
        beside=summary.crossed(values, beside, layout),
        values=values if "value" in _shown(spec) else None,
    )


def _refuse_too_many_panels(table: Table) -> None:
    limited = {"facet": table.layout.facet, "series": table.layout.cols if table.chart else []}
    cells = table.kept_cells
    for key, names in limited.items():
        count = cells.select(table.axes[name].column for name in names).n_unique() if names else 1
        if count > (most := limits().facets):
            raise BlockError(f"`{key}` has {count:,} values, over the limit of {most:,}", key)


def _is_relative(spec: Block) -> bool:
    only_values = isinstance(spec, TableBlock) and "values" in spec.shown and "ratios" not in spec.shown
    return spec.compare is not None and not only_values


def _display(spec: Block) -> str | None:
    return spec.compare.display if spec.compare and _is_relative(spec) else None


def _shown(spec: Block) -> list[Kind]:
    compared: list[Kind] = ["ratio", "share"] if _is_relative(spec) else []
    if isinstance(spec, TableBlock):
        values: list[Kind] = ["value"] if "values" in spec.shown or not spec.show else []
        return ["summary"] if spec.shown == {"summary"} else [*values, *compared, "summary"]
    return ["summary"] if spec.summary else compared or ["value"]


def _style(spec: Block) -> Style:
    display = spec.compare.display if spec.compare else "ratio"
    intervals = isinstance(spec, TableBlock) and "intervals" in spec.show
    color = spec.color
    return Style(display, spec.center, spec.digits, color.mode, color.band, color.range, intervals)


def as_cells(parts: list[pl.DataFrame], all_axes: dict[str, Axis]) -> pl.DataFrame:
    schema = CELL_COLUMNS | {axis.column: pl.UInt32() for axis in all_axes.values()}
    del schema["id"]
    # Value cells come first, so the ids that ratios refer to stay true.
    return pl.concat(
        part.with_columns(pl.lit(None).alias(name) for name in schema if name not in part.columns).select(
            pl.col(name).cast(kind) for name, kind in schema.items()
        )
        for part in parts
    ).with_row_index("id")
