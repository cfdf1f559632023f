"""The stages that work on metrics: `derive`, `check` and `metrics`."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from math import isfinite

import polars as pl

from reports.analysis import gaps
from reports.analysis.data import METRIC, Data, check_mark, finite
from reports.analysis.errors import BlockError, likely_typos, spelled
from reports.analysis.language import expression
from reports.analysis.language.expression import ExpressionError, Term
from reports.analysis.language.params import Params, param_text
from reports.analysis.language.spec import Block, ChartBlock
from reports.analysis.margins import with_margin
from reports.analysis.processes import with_spread
from reports.analysis.stages.joined_rows import with_inherited_joined_row
from reports.analysis.stages.valueless import rows_with_values
from results.formats.problems import quoted
from results.formats.rows import Metric, dim_column, metric_column, name_key


def derive(data: Data, spec: Block, params: Params) -> Data:
    for name, derived in spec.derive.items():
        term = _parsed(derived.expr, data, params, "derive", name)
        if term.is_condition:
            raise BlockError("this is a condition, which belongs under `check`", "derive", name)
        others = [metric for metric in data.metrics if name_key(metric.name) != name_key(name)]
        known = _parsed(derived.expr, data, params, "derive", name, without_gaps=True).values
        frame = gaps.through_formula(data, name, derived.expr, finite(known).is_null())
        used = [data.aliases.get(each, each) for each in expression.names_in(derived.expr)]
        keys = {name_key(each) for each in used}
        frame = with_margin(
            frame, name, term.values, (m.name for m in data.metrics if name_key(m.name) in keys)
        )
        frame = frame.with_columns(finite(term.values).alias(metric_column(name)))
        metric = Metric(
            name, derived.unit, derived.better or term.better, undirected=derived.better == "none"
        )
        frame = with_inherited_joined_row(with_spread(frame, name, used), name, used)
        data = replace(data, frame=frame, metrics=[*others, metric])
        data = data.warned(*_typos(derived.expr, data, "derive"))
        if frame.height and not frame[metric_column(name)].count():
            data = data.warned(f"`derive`: no row has all that `{name}` needs, so it is empty")
    return data


def check(data: Data, spec: Block, params: Params) -> Data:
    for name, text in spec.check.items():
        term = _parsed(text, data, params, "check", name)
        if not term.is_condition:
            raise BlockError("expected a condition, such as `qps >= 100`", "check", name)
        # A row that lacks what the check needs has not passed it.
        data = data.with_frame(data.frame.with_columns(check_mark(name, ~term.values.fill_null(False))))
        data = data.warned(*_typos(text, data, "check"))
    return data


def _typos(formula: str, data: Data, key: str) -> Iterator[str]:
    """Warn of a text that only just misses a dimension's value: its condition would never hold."""
    dimensions = {name_key(name): name for name in data.nameable}
    for written, text in expression.compared_texts(formula):
        if name := dimensions.get(name_key(written)):
            known = data.frame[dim_column(name)].unique(maintain_order=True)
            yield from (f"`{key}`: {typo}" for typo in likely_typos(f"`{name}` value", [text], known))


def wanted_metrics(spec: Block) -> list[tuple[str, str]]:
    """Return the metrics that a block names for display, each with the key that names it."""
    if isinstance(spec, ChartBlock) and spec.y:
        across = (spec.x or []) if spec.type == "scatter" else []
        return [*((name, "x") for name in across), *((name, "y") for name in spec.y)]
    if not spec.metrics and spec.compare and spec.compare.along == METRIC:
        return [(name, "compare") for pair in spec.compare.pairs.values() for name in pair]
    return [(name, "metrics") for name in spec.metrics]


def keep_metrics(data: Data, spec: Block) -> Data:
    wanted = wanted_metrics(spec)
    metrics = list(dict.fromkeys(data.metric(name, key) for name, key in wanted))
    if data.frame.is_empty():
        return replace(data, metrics=metrics or data.metrics)
    metrics = metrics or [metric for metric in data.metrics if data.frame[metric_column(metric.name)].count()]
    kept = rows_with_values(data, spec, metrics)
    if kept.frame.is_empty():
        names = quoted(metric.name for metric in metrics or data.metrics)
        raise BlockError(
            f"none of the rows has a value for {names}", next((key for _, key in wanted), "from")
        )
    return replace(kept, metrics=metrics)


def drop_rows_without_inputs(data: Data, spec: Block) -> Data:
    """Leave other tools' rows out of a mixed dataset before they are reduced or joined."""
    kept = rows_with_values(data, spec, inputs(data, spec)) if wanted_metrics(spec) else data
    return data if kept.frame.is_empty() else kept


def inputs(data: Data, spec: Block) -> list[Metric]:
    """Return the metrics that a block shows or computes with; all of them, if it names none to show."""
    if not (shown := [name for name, _ in wanted_metrics(spec)]):
        return data.metrics
    formulas = [*(derived.expr for derived in spec.derive.values()), *spec.check.values()]
    names = [*shown, *(name for text in formulas for name in expression.names_in(text))]
    keys = {name_key(name) for name in names}
    return [
        metric
        for metric in data.metrics
        if any(key == name_key(metric.name) or key.startswith(f"{name_key(metric.name)}.") for key in keys)
    ]


def _parsed(text: str, data: Data, params: Params, *path: str, without_gaps: bool = False) -> Term:
    metrics = data.metrics_by_name

    def resolve(written: str) -> Term:
        name = spelled("metric, dimension or param", written, [*metrics, *data.nameable, *params], *path)
        if name in metrics:
            metric = metrics[name]
            number = pl.col(metric_column(metric.name))
            if without_gaps and (gap := gaps.gap_column(metric.name)) in data.frame:
                number = pl.when(pl.col(gap).is_null()).then(number)
            return Term(number, better=metric.better, is_measured=True)
        if name in data.nameable:
            values, text = data.frame[dim_column(name)].drop_nulls(), pl.col(dim_column(name))
            odd = values.filter(values.cast(pl.Float64, strict=False).is_null())
            why = f"`{name}` has the value `{odd[0]}`, which is not a number" if len(odd) else None
            return Term(text.cast(pl.Float64), text=text, not_a_number=why)
        return _param(name, param_text(params[name]))

    try:
        return expression.parse(text, resolve)
    except ExpressionError as error:
        raise BlockError(str(error), *path) from None


def _param(name: str, text: str) -> Term:
    with suppress(ValueError):
        if isfinite(number := float(text)):
            return replace(expression.constant(number), text=pl.lit(text))
    why = f"the param `{name}` is `{text}`, which is not a number"
    return Term(pl.lit(None), text=pl.lit(text), not_a_number=why)
