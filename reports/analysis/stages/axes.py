"""`order` and `rename`: each placed dimension becomes an axis, and its values indexes on that axis."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import polars as pl

from reports.analysis.data import FILE, FILE_GROUP, METRIC, Data
from reports.analysis.errors import BlockError, likely_typos
from reports.analysis.language.spec import Block, ChartBlock
from reports.analysis.layout import Layout
from reports.analysis.ordering import RANKINGS, ordered
from reports.analysis.run_axes import label_length
from reports.analysis.stages import baseline
from reports.analysis.table import Axis
from results.formats.problems import quoted
from results.formats.rows import dim_column, name_key


def check_names(data: Data, spec: Block) -> None:
    for name in spec.order:
        data.axis(name, "order", name)
    for name, new in spec.rename.items():
        if isinstance(new, dict):
            data.axis(name, "rename", name)


def make_axes(data: Data, spec: Block, layout: Layout) -> tuple[Data, dict[str, Axis]]:
    orders = {data.axis(name): wanted for name, wanted in spec.order.items()}
    if isinstance(spec, ChartBlock) and spec.type == "scatter":
        orders.pop(METRIC, None)  # it would swap `x` and `y`
    names = pl.Series([metric.name for metric in data.metrics])
    metric_order = ordered(METRIC, names, orders[METRIC]) if METRIC in orders else names.to_list()
    data = replace(data, metrics=sorted(data.metrics, key=lambda metric: metric_order.index(metric.name)))
    axes = {METRIC: _axis(METRIC, metric_order, spec)}
    codes, precedences = [], {}
    for name in (key for key in data.nameable if key in layout.keys):
        column = data.frame[dim_column(name)]
        wanted: Any = orders.get(name, data.groups.get(name))
        if wanted in RANKINGS:
            wanted = data.groups.get(name)  # it breaks ties; `ranking` needs the cells
        # The order of what is compared chooses its baseline, so the alphabet's is not good enough.
        is_open = name in (layout.along, FILE, FILE_GROUP) and not isinstance(orders.get(name), str)
        firsts = baseline.first_rows(data, name) if is_open else column.to_frame()
        if found := baseline.precedences(data, name, firsts) if is_open else {}:
            first = wanted or []
            precedences[name] = {
                level: precedence for level, precedence in found.items() if level not in first
            }
            wanted = list(dict.fromkeys([*first, *found]))
        elif name in data.run_ranks and (wanted == "reverse" or not isinstance(wanted, str)):
            runs = list(data.run_ranks[name])
            wanted = runs[::-1] if wanted == "reverse" else list(dict.fromkeys([*(wanted or []), *runs]))
        levels = ordered(name, firsts.to_series(), wanted)
        axes[name] = _axis(name, levels, spec, data.labels.get(name))
        codes.append(_codes(column.name, levels))
    labels = [axis.label for axis in axes.values()]
    if len(set(labels)) < len(labels):
        raise BlockError(f"two of {quoted(axes)} would have the same name", "rename")
    data = data.with_frame(data.frame.with_columns(codes)).warned(*_typos(data, spec, axes))
    if spec.compare and layout.along in precedences:
        along = axes[layout.along]
        data = data.not_judged(*baseline.doubts(data, spec.compare, layout, along, precedences[along.name]))
    return data, axes


def _codes(column: str, levels: list[str | None]) -> pl.Expr:
    """Return each row's index in `levels`."""
    codes = (
        pl.col(column)
        .cast(pl.Enum([each for each in levels if each is not None]))
        .to_physical()
        .cast(pl.UInt32)
    )
    if None not in levels:
        return codes
    null = pl.lit(levels.index(None), pl.UInt32)
    return (codes + (codes >= null)).fill_null(null)


def _typos(data: Data, spec: Block, axes: dict[str, Axis]) -> Iterator[str]:
    """Warn of typos: one in `order` can change the baseline, and one in `rename` publishes the old name."""
    for key, entries in (("order", spec.order), ("rename", spec.rename)):
        for written, names in entries.items():
            if not isinstance(names, str) and (axis := axes.get(data.axis(written))):
                yield from (
                    f"`{key}`: {typo}" for typo in likely_typos(f"`{axis.name}` value", names, axis.levels)
                )
    anywhere = [old for old, new in spec.rename.items() if isinstance(new, str)]
    known = chain(axes, *(axis.levels for axis in axes.values()))
    yield from (f"`rename`: {typo}" for typo in likely_typos("name", anywhere, known))


def _axis(name: str, levels: list[str | None], spec: Block, label: str | None = None) -> Axis:
    anywhere = {old: new for old, new in spec.rename.items() if isinstance(new, str)}
    own = next(
        (
            new
            for old, new in spec.rename.items()
            if isinstance(new, dict) and name_key(old) == name_key(name)
        ),
        {},
    )
    wanted = anywhere | own
    present = set(levels) if wanted else set()
    renamed = {old: new for old, new in wanted.items() if old in present}
    length = None if renamed else label_length(name, levels)
    axis = Axis(name, anywhere.get(name, label or name), dim_column(name), levels, renamed, length)
    if renamed and len({axis.label_of(code) for code in range(len(levels))}) < len(levels):
        raise BlockError(f"two values of `{name}` would have the same name; `group` joins values", "rename")
    return axis
