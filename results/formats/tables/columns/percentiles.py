"""Whether bare `p50` and `p99` are of a time, as they mostly are, or of a throughput."""

import re

import polars as pl

from results.formats.rows import Better
from results.formats.sheet import Column, Sheet
from results.formats.values.name_directions import is_throughput, is_time
from results.formats.values.names import COSTS, HIGHER, SOFT_COSTS, split_unit, unit_in_name, words

_RANK = re.compile(r"p(100|\d\d?)[\d._]{0,6}")
_AMOUNT = re.compile(r"(?<!\w)\d[\d,.]{0,12}k? ?[A-Za-z/]{1,12}|[A-Za-z/]{1,12} ?[=:] ?\d")
_NEAR = 0.2


def without_amounts(title: str) -> str:
    """Return the title without `500 rps` or `qps=500`, which are settings and no units."""
    return _AMOUNT.sub("", title[:500])


def percentiles_better(sheet: Sheet, statistics: list[Column], others: list[Column]) -> Better | None:
    """Return what the table shows of its bare statistics. `others` are its named times and throughputs."""
    titles = [*sheet.captions, *(sheet.titles.sample if sheet.titles else ())]
    said = set() if others else {better for title in set(titles) for better in _named_in(title)}
    if said:
        return said.pop() if len(said) == 1 else "none"
    ranks = {int(found[1]): _numbers(c) for c in statistics if (found := _RANK.fullmatch(c.name))}
    if not ranks:
        return None
    rates = [_numbers(each) for each in others if is_throughput(each.name, each.unit)]
    if max(ranks) < 50:  # only of a throughput is the low end watched
        return "higher" if len(rates) == len(others) > 0 else None if others else "none"
    if 50 in ranks and _holds(ranks[max(ranks)] < ranks[50]):
        return "higher"
    middles = [_numbers(each) for each in statistics if each.name in ("p50", "median", "mean", "avg")]
    if any(_holds((rate / middle - 1).abs() < _NEAR) for rate in rates for middle in middles):
        return "higher" if len(sheet.lines) > 2 else "none"
    return "none" if min(ranks) < 50 and not others else None


def _named_in(title: str) -> set[Better]:
    text = without_amounts(title)
    name, unit = split_unit(text)
    parts, unit = words(name), unit or unit_in_name(name)
    said: dict[Better, bool] = {
        "higher": not HIGHER.isdisjoint(parts) or is_throughput("", unit),
        # `Response time` is a cost, but not `Time series`.
        "lower": bool(COSTS.intersection(parts) or SOFT_COSTS.intersection(parts[-1:])) or is_time("", unit),
    }
    return {better for better, is_said in said.items() if is_said}


def _numbers(column: Column) -> pl.Series:
    return column.cells.cast(pl.Float64, strict=False)


def _holds(rows: pl.Series) -> bool:
    return bool(rows.count() and rows.all())
