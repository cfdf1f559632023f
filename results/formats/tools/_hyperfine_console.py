"""What hyperfine prints to the terminal."""

import re
from collections.abc import Iterator
from dataclasses import replace

from results.formats.rows import Metric
from results.formats.source import Source
from results.formats.tools._benchmarks import Result, Values, summary_margins, summary_spreads
from results.formats.tools._logs import clean_lines
from results.formats.tools._skips import Skips
from results.formats.values.numerals import parse_numeral
from results.formats.values.units import exact_factor, unit_kind

_TIME = r"([0-9.]{1,20} \S?s)"
_CPU = rf"(?: \[User: {_TIME}, System: {_TIME}\])?"
_TITLE = re.compile(r"Benchmark #?\d+: (.+)")
_PATTERNS = {
    ("mean", "stddev", "user", "system"): re.compile(rf"Time \(mean . .\): {_TIME} . {_TIME}{_CPU}"),
    ("mean", "user", "system"): re.compile(rf"Time \(abs .\): {_TIME}{_CPU}"),
    ("min", "max"): re.compile(rf"Range \(min \S+ max\): {_TIME} \S+ {_TIME}"),
}
SIGNATURES = {"Time (": re.compile(r"Time \((?:mean . .|abs .)\): [0-9]")}


def console_results(source: Source, skips: Skips) -> Iterator[Result]:
    titles: dict[int, str] = {}
    values: dict[int, Values] = {}
    failed: dict[int, str] = {}
    start = 0
    for line, text in clean_lines(source):
        if title := _TITLE.fullmatch(text):
            start = line
            titles[start], values[start] = title[1], {}
        elif text.startswith("Warning: Ignoring non-zero exit code"):
            failed[start] = "a run's exit code was not zero"
        elif text.startswith(("Time (", "Range (")):
            times = _times(text)
            if start and times and not times.keys() & values[start].keys():
                values[start] |= times
            else:
                skips.add("skipped a result that is malformed, or under no `Benchmark` line", line)
    for line, name in titles.items():
        if values[line]:
            own = values[line]
            result = Result(name, own, line, entry=line, is_repeat=False, failed=failed.get(line))
            yield replace(result, spreads=summary_spreads(own), margins=summary_margins(own))
        else:
            skips.add("a benchmark has no result", line)


def time_metric(name: str, unit: str | None = "s") -> Metric:
    return Metric(name, unit, "none" if name == "stddev" else "lower")


def _times(text: str) -> Values:
    for names, pattern in _PATTERNS.items():
        if found := pattern.match(text):
            seconds = list(map(_seconds, filter(None, found.groups())))
            return {} if None in seconds else dict(zip(map(time_metric, names), seconds, strict=False))
    return {}


def _seconds(text: str) -> float | None:
    numeral = parse_numeral(text)
    if not numeral or not numeral.unit or unit_kind(numeral.unit) != "time" or "." not in numeral.readings:
        return None
    factor = exact_factor(numeral.unit, "s") or 1
    return float(numeral.readings["."] * factor.numerator / factor.denominator)
