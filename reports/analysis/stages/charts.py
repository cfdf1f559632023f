"""What each type of chart needs of its block, and what it adds to its table."""

from reports.analysis.data import METRIC, Data
from reports.analysis.errors import BlockError
from reports.analysis.language.spec import Block, ChartBlock
from reports.analysis.layout import Layout, is_distribution, place
from reports.analysis.ordering import RANKINGS
from reports.analysis.stages import distributions
from reports.analysis.stages.compare import in_like_units
from reports.analysis.stages.pareto import with_front
from reports.analysis.table import Chart, Table


def check_keys(spec: ChartBlock, data: Data) -> None:
    if spec.type == "scatter" and (len(spec.x or []), len(spec.y), len(data.metrics)) != (1, 1, 2):
        raise BlockError("a scatter chart needs one metric for `x` and another for `y`", "type")
    if spec.pareto and spec.type != "scatter":
        raise BlockError("`pareto` needs `type: scatter`", "pareto")
    if spec.cumulative is not None and not is_distribution(spec):
        raise BlockError("`cumulative` needs `type: box` or `type: cdf`", "cumulative")
    _check_axis(spec)
    if spec.stack:
        _check_stack(spec, data)
    if is_distribution(spec):
        distributions.check_keys(spec, data)


def _check_axis(spec: ChartBlock) -> None:
    display = spec.compare.display if spec.compare else None
    least, most = spec.range or (None, None)
    if least is not None and most is not None and least >= most:
        raise BlockError("`range` goes from the lower end to the higher one", "range")
    if spec.zero and "y" not in spec.log and ((least or 0) > 0 or (most or 0) < 0):
        raise BlockError("`range` leaves out the 0 that `zero` asks for", "range")
    if display == "difference" and ("x" if spec.type == "cdf" else "y") in spec.log:
        raise BlockError("a difference may be zero or negative, so it has no logarithmic axis", "log")
    if "y" in spec.log:
        floor = -100 if display == "percent" and spec.type != "cdf" else 0
        if any(end is not None and end <= floor for end in (least, most)):
            raise BlockError(f"on a logarithmic axis the ends of `range` must be above {floor}", "range")


def _check_stack(spec: ChartBlock, data: Data) -> None:
    display = spec.compare.display if spec.compare else None
    if spec.type != "bar":
        raise BlockError("`stack` needs `type: bar`", "stack")
    if display in ("ratio", "percent"):
        raise BlockError("ratios do not add up; stack `as: difference` or `as: share`", "stack")
    if "y" in spec.log or spec.zero is False:
        raise BlockError("a stack's parts are to scale only on a linear axis from 0", "stack")
    layout = place(data, spec)
    if not layout.cols and not data.frame.is_empty():
        raise BlockError("`stack` needs `series`, or several metrics, for its parts", "stack")
    if display == "share" and layout.cols != [layout.along]:
        raise BlockError(
            f"these shares add up across `{layout.along}`, so only that can be `series`", "stack"
        )
    if display == "difference" and layout.along in layout.cols:
        raise BlockError(
            f"the differences of several `{layout.along}` values do not add up; put it in `x`", "stack"
        )
    if METRIC in layout.cols:
        by_unit = {metric.unit: metric.name for metric in in_like_units(data).metrics if metric.unit}
        if len(by_unit) > 1:
            (unit, name), (other_unit, other), *_ = by_unit.items()
            message = f"`{name}` is in {unit} and `{other}` in {other_unit}, so they cannot be stacked"
            raise BlockError(f"{message}; choose with `y`", "stack")


def ready(data: Data, spec: Block, layout: Layout) -> Data:
    """Return the rows as a chart's cells are made from them."""
    if not isinstance(spec, ChartBlock):
        return data
    if is_distribution(spec):
        return distributions.pooled(data, spec, layout)
    return in_like_units(data) if spec.stack and METRIC in layout.cols else data


def chart_of(spec: ChartBlock) -> Chart:
    """Return the block's keys, with `range` no longer as its axis is labelled, but in the cells' numbers."""
    display = "share" if spec.type == "cdf" else spec.compare.display if spec.compare else "value"
    is_of_buckets = spec.type == "box" and display == "share"
    origin, factor = {"percent": (1, 100), "share": (0, 100)}.get("" if is_of_buckets else display, (0, 1))
    ends = spec.range and [None if end is None else origin + end / factor for end in spec.range]
    return Chart(spec.type, list(spec.log), spec.zero, spec.stack, ends)


def for_ranking(table: Table, spec: Block) -> Table:
    """Return the table whose cells `order` and `top` go by."""
    is_ranked = bool(spec.top) or any(order in RANKINGS for order in spec.order.values())
    if isinstance(spec, ChartBlock) and is_distribution(spec) and is_ranked:
        return distributions.medians(table, spec)
    return table


def finished(table: Table, spec: ChartBlock) -> Table:
    if is_distribution(spec):
        return distributions.distributed(table, spec)
    return with_front(table) if spec.pareto else table
