"""JMH's scores, in whichever form they were written, as results."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from results.formats.problems import InputError, Problem
from results.formats.processes import stated_spread
from results.formats.rows import Metric
from results.formats.tools._benchmarks import Result, Texts, Values, snake_case
from results.formats.tools._skips import Skips
from results.formats.values.name_directions import guess_better
from results.formats.values.units import canonical_unit, unit_kind

MODES = {"thrpt": "throughput", "avgt": "average_time", "sample": "sample_time", "ss": "single_shot_time"}
# JMH's profilers count a megabyte as 1024 * 1024 bytes.
_UNITS = {"MB/sec": "MiB/s", "KB": "KiB", "counts": None, "#": None, "#/op": None}
_PERCENTILE = re.compile(r"(?:^|[^a-zA-Z0-9])p([01]\.[0-9]{1,8})$")


@dataclass(frozen=True)
class Fork:
    """Iterations share a JVM, and so its compiled code and heap: only forks are independent."""

    mean: float
    spread: float | None


@dataclass
class Score:
    name: str
    mode: str
    value: float | None
    unit: str
    error: float | None = None
    line: int | None = None
    threads: str | None = None
    samples: str | None = None
    params: Texts = field(default_factory=dict)
    context: Texts = field(default_factory=dict)
    facts: Texts = field(default_factory=dict)
    forks: list[Fork] = field(default_factory=list)
    secondary: dict[str, tuple[float | None, str]] = field(default_factory=dict)


def with_secondary_rows(rows: list[Score]) -> list[Score]:
    """Fold a profiler's `name:label` rows into the benchmark's own row above them."""
    scores: list[Score] = []
    for row in rows:
        name, _, label = row.name.partition(":")
        last = scores[-1] if scores else None
        if label and last and (last.name, last.mode, last.params) == (name, row.mode, row.params):
            last.secondary[label] = row.value, row.unit
        elif label:
            raise InputError(Problem(f"`{row.name}` has no row for `{name}` above it", row.line))
        else:
            scores.append(row)
    return scores


def results(scores: list[Score], skips: Skips) -> Iterator[Result]:
    for entry, score in enumerate(scores):
        metric = _metric(score, skips)
        overall: Values = {Metric(f"{metric.name}_error", metric.unit, undirected=True): score.error}
        for label, (value, unit) in score.secondary.items():
            overall[_secondary_metric(label, unit, metric, unit == score.unit)] = value
        result = Result(
            score.name,
            {metric: score.value} | overall,
            score.line,
            dims={"mode": score.mode, "threads": score.threads},
            params=score.params,
            notes={"samples": score.samples},
            context=score.context,
            facts=score.facts,
            entry=entry,
        )
        if len(score.forks) < 2:
            spread = score.forks[0].spread if score.forks else _stated_spread(score)
            yield replace(result, spreads={metric.name: spread}, margins={metric: score.error})
            continue
        for fork in score.forks:
            yield replace(result, values={metric: fork.mean}, spreads={metric.name: fork.spread})
        mean = replace(metric, name=f"{metric.name}_mean")
        yield replace(
            result, values={mean: score.value} | overall, is_repeat=False, margins={mean: score.error}
        )


def _metric(score: Score, skips: Skips) -> Metric:
    if score.mode not in MODES:
        raise InputError(Problem(f"`{score.mode}` is not one of JMH's modes", score.line))
    mode, unit = score.mode, _unit(score.unit)
    is_rate = score.unit.startswith("ops/") or (unit_kind(unit) or "").endswith("/time")
    if (is_rate and mode != "thrpt") or (unit_kind(unit) == "time" and mode == "thrpt"):
        skips.add(
            f"mode `{mode}` does not go with the unit `{score.unit}`; the unit was believed", score.line
        )
        mode = "thrpt" if is_rate else "avgt"
    return Metric(MODES[mode], unit, "higher" if mode == "thrpt" else "lower")


def _stated_spread(score: Score) -> float | None:
    """Return the spread from the error, half of a 99.9% interval. `sample` counts no iterations."""
    from scipy.special import stdtrit

    count = int(score.samples) if score.samples and re.fullmatch("[0-9]{1,9}", score.samples) else 0
    if count < 2 or score.error is None or score.mode == "sample":
        return None
    return stated_spread(score.value, score.error * count**0.5 / float(stdtrit(count - 1, 0.9995)))


def _unit(text: str) -> str | None:
    if text in _UNITS:
        return _UNITS[text]
    return canonical_unit(text.removesuffix("/op")) or text.replace("ops/", "1/").removesuffix("/op") or None


def _secondary_metric(label: str, unit: str, primary: Metric, in_primary_unit: bool) -> Metric:
    if in_primary_unit and (found := _PERCENTILE.search(label)):
        percent = f"{float(found[1]) * 100:g}".replace(".", "_")
        # In a group, each method has percentiles of its own: `read:p0.99`.
        method = snake_case(label[: found.start()]) if ":" in label else ""
        return replace(primary, name="_".join(filter(None, (primary.name, method, f"p{percent}"))))
    name = snake_case(label)
    if in_primary_unit and "." not in label:
        # A group's method or an auxiliary counter: more of the latter per second may be good or bad.
        return Metric(
            f"{primary.name}_{name}", primary.unit, "lower" if primary.better == "lower" else "none"
        )
    if unit.endswith("/op"):
        return Metric(name, _unit(unit), "lower")
    if name.startswith("gc_") and "/" in unit:  # allocation per second rises with the throughput
        return Metric(name, _unit(unit), undirected=True)
    return Metric(name, _unit(unit), "none" if "/" in unit else guess_better(name, _unit(unit)))
