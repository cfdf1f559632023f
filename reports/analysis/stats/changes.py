"""Change points along versions, dates or commits.

Seeded binary segmentation (Kovács, Bühlmann, Li and Munk, 2023) proposes steps in the mean. A step is
kept only if a t-test still holds after allowing for every place in the table where one could have been.
"""

import re
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl

from reports.analysis.data import MARKS, Data
from reports.analysis.errors import BlockError
from reports.analysis.groups import Floats
from reports.analysis.language.spec import Block, Thresholds
from reports.analysis.layout import Layout, key_columns
from reports.analysis.ordering import RANKINGS, are_dates, are_versions
from reports.analysis.runs import COMMIT, moment
from reports.analysis.table import Axis, Table
from results.formats.rows import name_key
from results.formats.values.natural import natural_key

FEWEST_POINTS = 6
OUTLIER = 10  # times the noise, away from both neighbours
FINEST_SHARE = 0.001  # of a long series: no shorter stretch is searched
STRICTNESS = 0.05  # of `alpha`: the noise is estimated from the segmentation that is being tested
LARGEST_LOG = 700  # of a ratio that a float holds
_COMMITS = re.compile(r"commit|^sha$|^rev(ision)?$", re.IGNORECASE)


def wanted_dimension(data: Data, spec: Block, layout: Layout) -> str | None:
    if spec.changes in (None, "none", "false", "off"):
        return None
    name = data.dimension(spec.changes or "", "changes")
    if name not in layout.keys:
        raise BlockError(
            f"`{name}` must be placed or compared, for change points to be found along it", "changes"
        )
    return name


def with_change_points(table: Table, spec: Block, wanted: str | None) -> Table:
    along = wanted if spec.changes else _ordered_dimension(table)
    if along is None:
        return table
    axis = table.axes[along]
    if not (named := _oldest_first(axis, spec)):
        return table
    usable = table.cells.filter(
        pl.col("kind") == "value",
        pl.col("value") > 0,
        pl.col(MARKS).is_null(),
        pl.col(axis.column).is_in(named),
    )
    series = (
        usable.sort(pl.col(axis.column).replace_strict(named, range(len(named)), return_dtype=pl.UInt32))
        .group_by(key_columns(table.layout, without=along))
        .agg("id", pl.col("value").log())
        .filter(pl.col("id").list.len() >= FEWEST_POINTS)
    )
    searched = int(series["id"].list.len().sum())
    found = {
        ids[index]: ratio
        for ids, logs in zip(series["id"], series["value"], strict=True)
        for index, ratio in steps(logs.to_numpy(), spec.stats, searched)
    }
    if not found:
        return replace(table, changes_along=along)
    # A ratio is marked where its numerator is.
    cell = pl.when(pl.col("kind") == "value").then("id").when(pl.col("kind") == "ratio").then("of_cell")
    change = cell.replace_strict(found, default=None, return_dtype=pl.Float64).alias("change")
    return replace(table, changes_along=along, cells=table.cells.with_columns(change))


def steps(logs: Floats, thresholds: Thresholds, searched: int) -> list[tuple[int, float]]:
    """Return where each new level starts, and its ratio to the last. `searched` counts all the candidates."""
    if np.ptp(logs) < np.log1p(thresholds.effect):
        return []
    # The median difference between neighbours measures the noise, and a few steps barely move it.
    noise = max(np.median(np.abs(np.diff(logs))) / 0.954, 1e-4)
    # One odd point is no level, and left in it would pass for noise that hides a real step.
    rises = np.diff(logs) / noise
    into, out = np.append(-rises[0], rises), np.append(rises, -rises[-1])
    kept = np.flatnonzero((into * out > 0) | (np.minimum(np.abs(into), np.abs(out)) < OUTLIER))
    if kept.size < FEWEST_POINTS:
        return []
    from changeforest import Control, changeforest  # slow: it imports matplotlib.pyplot

    logs = logs[kept]
    control = Control(
        minimal_relative_segment_length=max(0.5 / logs.size, FINEST_SHARE),
        minimal_gain_to_split=np.log(logs.size),
    )
    scaled = ((logs - logs.mean()) / noise).reshape(-1, 1)
    starts = changeforest(scaled, "change_in_mean", "sbs", control).split_points()
    while starts:
        levels = [logs[start:stop] for start, stop in pairwise([0, *starts, logs.size])]
        shifts = np.diff([level.mean() for level in levels])
        t, significant = _tested(levels, shifts, thresholds, searched)
        is_single = np.array([level.size == 1 for level in levels])
        holds = significant & ~is_single[:-1] & ~is_single[1:]
        if holds.all():
            return list(
                zip(
                    kept[starts].tolist(),
                    np.exp(shifts.clip(-LARGEST_LOG, LARGEST_LOG)).tolist(),
                    strict=True,
                )
            )
        del starts[int(np.argmin(np.where(holds if significant.all() else significant, np.inf, t)))]
    return []


def _tested(
    levels: list[Floats], shifts: Floats, thresholds: Thresholds, searched: int
) -> tuple[Floats, Any]:
    """Return each step's t statistic, and whether the step is both significant and large enough."""
    from scipy.special import stdtr

    sizes = np.array([level.size for level in levels])
    freedom = max(sizes.sum() - len(levels), 1)
    variance = max(sum(level.var() * level.size for level in levels) / freedom, 1e-18)
    t = np.abs(shifts) / np.sqrt(variance * (1 / sizes[:-1] + 1 / sizes[1:]))
    unlikely = 2 * stdtr(freedom, -t) * searched <= thresholds.alpha * STRICTNESS
    return t, unlikely & (np.abs(np.expm1(shifts.clip(max=LARGEST_LOG))) >= thresholds.effect)


def _oldest_first(axis: Axis, spec: Block) -> list[int]:
    """Return the axis's indexes in time's order: showing the newest first must not flip a drop."""
    codes = {level: code for code, level in enumerate(axis.levels) if level is not None}
    levels = pl.Series(list(codes), dtype=pl.String)
    if are_dates(levels) and all(map(moment, codes)):
        return [codes[level] for level in sorted(codes, key=lambda level: str(moment(level)))]
    if are_dates(levels) or (are_versions(axis.name, levels) and name_key(axis.name) != COMMIT):
        return [codes[level] for level in sorted(codes, key=natural_key)]
    orders = {name_key(name): order for name, order in spec.order.items()}
    is_compared = spec.compare and name_key(spec.compare.along) == name_key(axis.name)
    if is_compared and orders.get(name_key(axis.name)) in RANKINGS:
        return []  # sorted results always have steps
    return list(codes.values())[:: -1 if orders.get(name_key(axis.name)) == "reverse" else 1]


def _ordered_dimension(table: Table) -> str | None:
    layout = table.layout
    if table.chart and table.chart.type == "scatter":
        return None
    for name in dict.fromkeys(filter(None, [layout.along, *layout.rows, *layout.cols])):
        levels = pl.Series(table.axes[name].levels, dtype=pl.String).drop_nulls()
        # Whole numbers under the default name for column headers are loads or sizes more often than builds.
        is_sweep = name == "config" and levels.str.contains("^[0-9]+$").all()
        is_history = _COMMITS.search(name) or are_dates(levels) or are_versions(name, levels)
        if levels.len() >= FEWEST_POINTS and is_history and not is_sweep:
            return name
    return None
