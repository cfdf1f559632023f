"""Google Benchmark's runs, in whichever form they were written, as results."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace

from results.formats.rows import Metric
from results.formats.tools._benchmarks import (
    Result,
    Texts,
    Values,
    snake_case,
    summary_margins,
    summary_spreads,
)
from results.formats.tools._skips import Skips
from results.formats.values.name_directions import guess_better
from results.formats.values.names import unit_in_name, words
from results.formats.values.units import WORK

TIMES = ("real_time", "cpu_time")
RATES = {"bytes_per_second": "B/s", "items_per_second": "1/s"}
STATISTICS = ("mean", "median", "stddev", "cv")
SETTINGS = ("repeats", "iterations", "min_time", "min_warmup_time")
TIMERS = ("real_time", "manual_time", "process_time")

_NAMED_ARGUMENT = re.compile(r"([A-Za-z_][\w .-]*):(-?[0-9.]+[kMG]?)")
_ARGUMENT = re.compile(r"-?[0-9]+[kMG]?")


@dataclass
class Run:
    name: str
    line: int | None = None
    values: Values = field(default_factory=dict)
    statistic: str | None = None  # `mean` and so on, for an aggregate
    is_typed: bool = False  # whether the file says which runs are aggregates
    iterations: str | None = None
    label: str | None = None
    failed: str | None = None
    context: Texts = field(default_factory=dict)
    facts: Texts = field(default_factory=dict)
    entry: Hashable = None


def time_metric(name: str, unit: str) -> Metric:
    return Metric(name, unit, "lower")


def counter_metric(name: str, unit: str | None = None) -> Metric:
    if name in RATES:
        return Metric(name, RATES[name], "higher")
    # Only the console shows a unit, so the guess is by the name alone. What is counted per
    # query need not be a cost.
    parts = words(name)
    counted = " ".join(parts[:-2]) if parts[-2:-1] == ("/",) and parts[-1] in WORK else name
    return Metric(name, unit, guess_better(counted, unit_in_name(counted)))


def results(runs: list[Run], skips: Skips) -> Iterator[Result]:
    groups: dict[Hashable, list[Run]] = defaultdict(list)
    for run in _with_statistics(runs):
        if run.statistic != "cv":  # in the time columns, but no time
            groups[run.name, run.entry, tuple(run.context.values())].append(run)
    for group in groups.values():
        repeats = [run for run in group if run.statistic is None]
        aggregates = [run for run in group if run.statistic is not None]
        if not repeats:
            repeats = [run for run in aggregates if run.statistic == "mean"]
            skips.add("only aggregates were reported; the mean stands for its process", group[0].line)
        summaries = list(_summaries(aggregates))
        process = 0
        for before, run in zip([None, *repeats], repeats, strict=False):
            if run.failed:
                skips.add("a benchmark failed", run.line)
            # One process prints a benchmark's repetitions together.
            process += bool(before and before.line and run.line != before.line + 1)
            notes = {"iterations": run.iterations, "label": run.label}
            stated = summaries[process] if run.statistic and process < len(summaries) else Result(None, {})
            spreads = {name: stated.spreads.get(f"{name}_mean") for name in TIMES}
            margins = {
                each: stated.margins.get(replace(each, name=f"{each.name}_mean")) for each in run.values
            }
            yield replace(_result(run), notes=notes, process=process, spreads=spreads, margins=margins)
        yield from summaries


def _with_statistics(runs: list[Run]) -> Iterator[Run]:
    """Mark the aggregates that only a name's ending tells from a benchmark called `rolling_mean`."""
    names = {run.name for run in runs}
    for run in runs:
        base, _, ending = run.name.rpartition("_")
        if run.is_typed or not base:
            yield run
            continue
        has_aggregates = f"{base}_mean" in names and f"{base}_stddev" in names
        # No benchmark's own name goes on after its arguments, so this is a statistic of the author's.
        follows_arguments = "/" in base and (base[-1].isdigit() or base.endswith(TIMERS))
        is_statistic = has_aggregates and (ending in STATISTICS or follows_arguments)
        is_cut_off = base in names and ending in STATISTICS and follows_arguments
        yield replace(run, name=base, statistic=ending) if is_statistic or is_cut_off else run


def _summaries(aggregates: list[Run]) -> Iterator[Result]:
    """Yield statistics under names of their own, which keeps them from being pooled with repeats."""
    values: Values = {}
    for index, run in enumerate(aggregates, 1):
        for metric, value in run.values.items():
            if metric.name in TIMES:
                name = f"{metric.name}_{snake_case(run.statistic or '')}"
                values[Metric(name, metric.unit, guess_better(name, metric.unit))] = value
        if index == len(aggregates) or aggregates[index].statistic == "mean":
            spreads = {k: v for name in TIMES for k, v in summary_spreads(values, f"{name}_").items()}
            margins = {k: v for name in TIMES for k, v in summary_margins(values, f"{name}_").items()}
            yield replace(_result(run), values=values, is_repeat=False, spreads=spreads, margins=margins)
            values = {}


def _result(run: Run) -> Result:
    test, params = _split_name(run.name)
    return Result(
        test,
        run.values,
        run.line,
        full_name=run.name,
        params=params,
        context=run.context,
        facts=run.facts,
        entry=run.entry,
        failed=run.failed,
    )


def _split_name(name: str) -> tuple[str, dict[str, str]]:
    """Split `BM_Copy/8/size:64/repeats:3/real_time` into `BM_Copy/real_time`, arg1 and size."""
    first, *parts = name.split("/")
    kept, params, position = [first], {}, 0
    for part in parts:
        named = _NAMED_ARGUMENT.fullmatch(part)
        if named and named[1] in SETTINGS:
            continue
        if named and named[1] not in params:
            params[named[1]] = named[2]
        elif _ARGUMENT.fullmatch(part):
            position += 1
            params[f"arg{position}"] = part
        else:
            kept.append(part)
    return "/".join(kept), params
