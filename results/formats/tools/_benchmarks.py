"""Turns a microbenchmark tool's results into rows, so that only repetitions of one benchmark share a key."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace

from results.formats.builder import REPEAT, RowsBuilder
from results.formats.limits import limits
from results.formats.problems import TooLargeError
from results.formats.processes import BATCHES, stated_spread
from results.formats.rows import TIME, Metric, Rows, name_key
from results.formats.source import Source
from results.formats.tools._skips import Skips
from results.formats.tools._titles import TITLE, telling_titles
from results.formats.values.units import conversion_factor

Texts = Mapping[str, str | None]
Values = dict[Metric, float | None]

FULL_NAME = "full_name"
IQR_IN_DEVIATIONS = 1.349  # of a normal distribution
_CENTERS = ("mean", "median", "min", "ops")
_NEW_EACH_RUN = ("date", "job")  # BenchmarkDotNet gives a job without a name a random one
_RESERVED = ("test", "metric", "file", TIME, REPEAT, FULL_NAME)


@dataclass(frozen=True)
class Result:
    test: str | None  # None for a failure of no one benchmark
    values: Values
    line: int | None = None
    full_name: str | None = None  # as the tool prints it, with the parameters in it
    dims: Texts = field(default_factory=dict)  # the format's own
    params: Texts = field(default_factory=dict)  # named by the benchmark's author
    notes: Texts = field(default_factory=dict)
    context: Texts = field(default_factory=dict)  # describes the run; the most telling first
    entry: Hashable = None  # differs between results that the tool lists as separate benchmarks
    is_repeat: bool = True  # false for statistics over the repeats
    failed: str | None = None
    process: int | None = None  # the same for repeats that shared one
    spreads: Mapping[str, float | None] = field(default_factory=dict)  # by metric: see `processes.spread`
    margins: Mapping[Metric, float | None] = field(default_factory=dict)  # the `±`, in the value's unit
    facts: Texts = field(default_factory=dict)  # beside `context`; these need no column


def snake_case(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name).strip("_").lower()


def summary_spreads(values: Values, prefix: str = "") -> dict[str, float | None]:
    """Return the spread that `mean` and `stddev` give, for each metric as steady as the mean."""
    found = {metric.name.removeprefix(prefix): (value, metric.unit or "") for metric, value in values.items()}
    (mean, unit), (deviation, own_unit) = (found.get(name, (None, "")) for name in ("mean", "stddev"))
    spread = stated_spread(mean, deviation and deviation * (conversion_factor(own_unit, unit) or 1))
    return {prefix + name: spread for name in _CENTERS if name in found}


def summary_margins(values: Values, prefix: str = "", margin: str = "stddev") -> Values:
    """Return the metric named `margin` as the margin of `mean`."""
    found = {metric.name.removeprefix(prefix): metric for metric in values}
    if "mean" not in found or margin not in found or (size := values[found[margin]]) is None:
        return {}
    return {
        found["mean"]: size * (conversion_factor(found[margin].unit or "", found["mean"].unit or "") or 1)
    }


def with_deviation(result: Result, metric: Metric, value: float | None, deviation: float | None) -> Result:
    """Add the mean of one process's iterations, with their standard deviation."""
    return replace(
        result,
        values={**result.values, metric: value},
        margins={**result.margins, metric: deviation},
        spreads={**result.spreads, metric.name: stated_spread(value, deviation)},
    )


def with_interval(result: Result, metric: Metric, value: float | None, margin: float | None) -> Result:
    """Add such a mean with half its 95% interval, which tells how far batches of iterations lay apart."""
    result = with_deviation(result, metric, value, margin and margin / 1.96 * BATCHES**0.5)
    return replace(result, margins={**result.margins, metric: margin})


def warn_of_failures(results: list[Result], skips: Skips) -> list[Result]:
    for each in results:
        if each.failed:
            skips.add(each.failed, each.line)
    return results


def build_rows(format_name: str, results: list[Result], skips: Skips, log: Source | None = None) -> Rows:
    """Return the rows. `log` is the text that they were printed in, whose titles may tell them apart."""
    columns = {name for each in results for name in (*each.values, *each.params, *each.notes, *each.context)}
    if len(columns) > (most := limits().columns):
        raise TooLargeError(f"the file has more than {most:,} different parameters and counters")
    results = _with_telling_context(_with_titles(results, log) if log else results, skips)
    results = _with_distinct_tests(results, skips)
    own = {name for result in results for name in (*result.dims, *result.notes)}
    names = _Names({*_RESERVED, *own})
    builder = RowsBuilder(format_name, knows_metrics=False)
    # Metrics choose their names before parameters, and those before what only describes the run.
    metrics = {metric: None for result in results for metric in result.values}
    renamed = {metric: replace(metric, name=names.free("counter", metric.name)) for metric in metrics}
    params = {name: names.free("param", name) for result in results for name in result.params}
    runs: Counter[Hashable] = Counter()
    for result in results:
        key = _key(result)
        runs[key] += result.is_repeat
        full_name = result.full_name if result.full_name != result.test else None
        context = {names.free("context", name): text for name, text in result.context.items()}
        builder.add(
            {"test": result.test, **result.dims, **{params[name]: v for name, v in result.params.items()}},
            {renamed[metric]: value for metric, value in result.values.items()},
            line=result.line,
            run=runs[key] if result.is_repeat else None,
            notes={FULL_NAME: full_name, **result.notes, **context},
            failed=result.failed,
            stated={name: text for name, text in result.context.items() if name not in _NEW_EACH_RUN} or None,
            process=result.process,
            spreads=result.spreads,
            margins={renamed[metric]: each for metric, each in result.margins.items() if metric in renamed},
        )
        builder.add_facts(result.context)
    for facts in {id(result.facts): result.facts for result in results}.values():  # most share theirs
        builder.add_facts(facts)
    return skips.build(builder)


class _Names:
    """Gives each column a name that no other has, by prefixing its kind."""

    def __init__(self, taken: set[str]) -> None:
        self._taken = {name_key(name) for name in taken}
        self._given: dict[tuple[str, str], str] = {}

    def free(self, kind: str, name: str) -> str:
        if (kind, name) not in self._given:
            given = name.strip() or kind
            while name_key(given) in self._taken:
                given = f"{kind}_{given}"
            self._taken.add(name_key(given))
            self._given[kind, name] = given
        return self._given[kind, name]


def _key(result: Result) -> Hashable:
    return result.test, _present(result.dims), _present(result.params)


def _present(texts: Texts) -> Hashable:
    return frozenset(item for item in texts.items() if item[1] is not None)


def _with_titles(results: list[Result], log: Source) -> list[Result]:
    titles = telling_titles(log, [((_key(each), each.full_name), each.line) for each in results])
    pairs = zip(results, titles, strict=True)
    return [replace(each, dims={**each.dims, TITLE: title}) if title else each for each, title in pairs]


def _with_telling_context(results: list[Result], skips: Skips) -> list[Result]:
    """Make a parameter of any context that alone tells two results apart."""
    if all(result.context == results[0].context for result in results):
        return results
    keys: list[Hashable] = [(_key(result), result.full_name) for result in results]
    params = {name for result in results for name in result.params}
    telling: dict[str, str] = {}
    for name in dict.fromkeys(name for result in results for name in result.context):
        split: list[Hashable] = [
            (key, result.context.get(name)) for key, result in zip(keys, results, strict=True)
        ]
        numbered = {key: number for number, key in enumerate(split)}
        if len(numbered) > len(set(keys)):
            keys = [numbered[key] for key in split]
            telling[name] = f"context_{name}" if name in params else name
            skips.add(f"`{name}` alone tells some results apart, so it is a dimension", None)
    return [
        replace(
            result,
            params={**result.params, **{telling[name]: result.context.get(name) for name in telling}},
            context={name: text for name, text in result.context.items() if name not in telling},
        )
        for result in results
    ]


def _with_distinct_tests(results: list[Result], skips: Skips) -> list[Result]:
    """Give separate benchmarks that came to one key their full names, or else a number."""
    full_names = defaultdict(set)
    for result in results:
        full_names[_key(result)].add(result.full_name)
    entries: dict[Hashable, dict[Hashable, int]] = defaultdict(dict)
    distinct = []
    for result in results:
        if len(full_names[_key(result)]) > 1:
            result = replace(result, test=result.full_name or result.test)
        seen = entries[_key(result)]
        is_new = result.entry not in seen
        number = seen.setdefault(result.entry, len(seen) + 1)
        if number > 1:
            result = replace(result, test=f"{result.test} #{number}")
            if is_new:
                skips.add("a benchmark is listed again; it is numbered `#2` and on, not pooled", result.line)
        distinct.append(result)
    return distinct
