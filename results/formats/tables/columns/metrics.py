"""What a table states of its metrics: in their headers, or in a title."""

import re
from dataclasses import replace

from results.formats.options import ReadOptions
from results.formats.problems import Problem, quoted
from results.formats.rows import Metric
from results.formats.sheet import Sheet
from results.formats.tables.columns.known_headers import known_metrics
from results.formats.tables.columns.percentiles import percentiles_better, without_amounts
from results.formats.tables.columns.row_units import VALUE_HEADERS, is_generic
from results.formats.tables.columns.spreads import Spreads
from results.formats.values.name_directions import guess_better, is_throughput, is_time
from results.formats.values.name_kinds import Kind
from results.formats.values.names import customary_unit
from results.formats.values.stated_directions import stated_better
from results.formats.values.units import canonical_unit, unit_kind

_CAPTION_UNIT = re.compile(r"(?:\bin|\b[Uu]nits?:) ([\w/µ%]+)|[(\[]([^()\[\],]{1,20})[)\],]")


def stated_metrics(
    sheet: Sheet, units: list[str | None], options: ReadOptions, spreads: Spreads, warnings: list[Problem]
) -> list[Metric]:
    """Return the metrics, given their cells' units. Directions that nothing states are guessed later."""
    known, measured, metrics = known_metrics(sheet), sheet.with_role("metric"), []
    derived = [each for each in measured if each in spreads.columns or each.kind is Kind.COMPUTED]
    own = {column: unit for column, unit in zip(measured, units, strict=True) if column not in derived}
    bare = [c for c in own if is_generic(c, options) and not (own[c] or c.name in {*known, *VALUE_HEADERS})]
    others = [c for c in own if c not in bare and (is_time(c.name, own[c]) or is_throughput(c.name, own[c]))]
    shown = percentiles_better(sheet, bare, others) if bare else None
    for column, unit in zip(measured, units, strict=True):
        metric = known.get(column.name, Metric(column.name))
        metric = replace(metric, unit=unit or metric.unit)
        if column in derived:
            metrics.append(replace(metric, undirected=True))
            continue
        is_lone = len(own) == 1 or (column in bare and not others)
        is_unnamed = column.origins is not None or is_generic(column, options) or not column.is_named
        is_unnamed &= not (column in bare and shown == "none")  # as under `Latency against QPS`
        for caption in sheet.captions:
            metric = _captioned(metric, caption[:500], is_lone=is_lone, is_unnamed=is_lone and is_unnamed)
        better = stated_better(column.header)
        if shown and column in bare and not (better or metric.sign):
            metric = replace(metric, better=shown, undirected=shown == "none" and is_time(metric.name, None))
        metrics.append(replace(metric, better=better, undirected=False) if better else metric)
    if unsure := [m.name for c, m in zip(measured, metrics, strict=True) if c in bare and m.undirected]:
        message = f"{quoted(unsure)} may be of a time or of a throughput; give a direction with `better`"
        warnings += [] if options.better else [Problem(message, sheet.header_line)]
    return metrics


def _captioned(metric: Metric, caption: str, *, is_lone: bool, is_unnamed: bool) -> Metric:
    """Take from a title such as `time in ms, lower is better` what it says of a lone metric, or of times."""
    found = [canonical_unit(each[1] or each[2]) for each in _CAPTION_UNIT.finditer(caption)]
    unit, said = next(filter(None, found), None), stated_better(caption) if is_lone else None
    if is_unnamed:
        unit = unit or customary_unit(without_amounts(caption))
    elif not (
        is_time(metric.name, None)
        and unit_kind(unit) == "time"
        and re.search(r"(?i)\b(?:units?|times?)\b", caption)
    ):
        unit = None
    guessed = guess_better(metric.name, unit) if unit and is_unnamed and not metric.sign else metric.better
    if re.search(r"(?i)relative|ratio\b|normali[sz]ed", caption):
        unit = None
    return replace(metric, unit=metric.unit or unit, better=said or guessed)
