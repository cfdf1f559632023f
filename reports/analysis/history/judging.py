"""A run beside the main-line runs before it: its verdicts, and the lasting changes that it confirms."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reports.analysis.data import FILE
from reports.analysis.history.costs import LEAST_CHANGE
from reports.analysis.history.judge import WINDOW, judge
from reports.analysis.history.levels import lasting_changes
from reports.analysis.history.series import Run, Series
from reports.analysis.runs import in_order, is_main_line
from results.formats.rows import Metric

VERDICTS = WORSE, BETTER, SAME, UNKNOWN = "worse", "better", "same", "unknown"
MOST_LOOKED_AT = 10 * WINDOW  # runs, where suites take turns
RESULTS = np.dtype(
    [("series", "<i8"), ("file", "<i4"), ("sign", "i1"), ("verdict", "i1")]
    + [(name, "<f8") for name in ("value", "expected", "low", "high")]
)
NO_FILE = -1  # the series is not told from others by its file


@dataclass(frozen=True)
class Judgement:
    results: NDArray[np.void]  # RESULTS
    whole_run: dict[str, Any]
    earlier_runs: int
    missing: list[int]  # the series of the run before that this one lacks

    @property
    def counts(self) -> dict[str, int]:
        return dict(zip(VERDICTS, np.bincount(self.results["verdict"], minlength=4).tolist(), strict=True))

    def beside(self, main_line: "Judgement") -> "Judgement":
        """Return a branch's verdicts, with room for what the main line's last run lost."""
        results, lost = self.results.copy(), main_line.results
        lost = lost[(lost["verdict"] == VERDICTS.index(WORSE)) & (lost["file"] == NO_FILE)]
        _, own, theirs = np.intersect1d(results["series"], lost["series"], return_indices=True)
        loss = (lost["value"] - lost["expected"])[theirs]
        results["low"][own] += np.minimum(loss, 0)
        results["high"][own] += np.maximum(loss, 0)
        is_within = (results["low"] <= results["value"]) & (results["value"] <= results["high"])
        results["verdict"][is_within & (results["verdict"] == VERDICTS.index(WORSE))] = VERDICTS.index(SAME)
        whole_run, before = self.whole_run, main_line.whole_run
        if whole_run["verdict"] == before["verdict"] == WORSE:
            further = abs(math.log(whole_run["change"])) - abs(math.log(before["change"]))
            whole_run = whole_run | {"verdict": WORSE if further > LEAST_CHANGE else SAME}
        return replace(self, results=results, whole_run=whole_run)


class LastingChange(NamedTuple):
    series: int
    file: str
    first: Run  # at the new level
    previous: Run
    before: float
    after: float
    direction: str


class Window:
    """A run's series, in it and in the newest runs before it that have any of them."""

    def __init__(self, run: Run, earlier: Iterable[Run]) -> None:
        """`earlier` are the main-line runs on its testbed, newest first; only those needed are read."""
        rest = islice(earlier, MOST_LOOKED_AT)
        self._previous = list(islice(rest, 1))
        related = (each for each in chain(self._previous, rest) if _found(each.series, run.series).any())
        self._runs = [*reversed(list(islice(related, WINDOW))), run]
        self._apart = _apart(self._runs)
        keys, firsts = np.unique(self._keys(run), return_index=True)
        self._columns = run.values[firsts]
        self._columns["file"][~np.isin(self._columns["series"], self._apart)] = NO_FILE
        self._values = np.array([self._row(each, keys) for each in self._runs])

    @cached_property
    def judgement(self) -> Judgement:
        results = np.zeros(len(self._columns), RESULTS)
        if not results.size:
            return Judgement(results, {"verdict": UNKNOWN, "change": None}, 0, [])
        found = judge(self._values[:-1], self._values[-1], self._columns["sign"])
        for name in ("series", "file", "sign"):
            results[name] = self._columns[name]
        results["value"], results["expected"] = self._values[-1], found.expected
        results["low"], results["high"] = found.low, found.high
        results["verdict"] = [VERDICTS.index(each) for each in found.verdicts]
        *earlier, run = self._runs
        # Suites may take turns. But a run that cannot be judged shows what the run before had instead.
        before = self._previous if np.isnan(found.expected).all() else earlier[-1:]
        missing = np.setdiff1d(before[0].series, run.series).tolist() if before else []
        whole_run = {"verdict": found.whole_verdict, "change": _number(found.whole_change)}
        return Judgement(results, whole_run, len(earlier), missing)

    def lasting_changes(self) -> Iterator[LastingChange]:
        for change in lasting_changes(self._values, self._columns["sign"]) if self._columns.size else ():
            series, file, sign, _ = self._columns[change.series].item()
            first = len(self._runs) - 1 - change.runs_ago
            previous = np.flatnonzero(~np.isnan(self._values[:first, change.series]))[-1]
            yield LastingChange(
                series,
                "" if file == NO_FILE else self._runs[-1].files[file],
                self._runs[first],
                self._runs[previous],
                float(change.before),
                float(change.after),
                BETTER if (change.after - change.before) * sign > 0 else WORSE,
            )

    def _keys(self, run: Run) -> NDArray[np.int64]:
        return (
            np.where(np.isin(run.series, self._apart), run.by_file, run.series)
            if self._apart.size
            else run.series
        )

    def _row(self, run: Run, wanted: NDArray[np.int64]) -> NDArray[np.float64]:
        keys, values = self._keys(run), run.values["value"]
        if self._apart.size or run.shared.size:
            keys, values = _medians(keys, values)
        indexes = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        return np.where(keys[indexes] == wanted, values[indexes], np.nan)


def _found(ordered: NDArray[np.int64], wanted: NDArray[np.int64]) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = np.searchsorted(ordered, wanted, "right") > np.searchsorted(ordered, wanted)
    return found


def _apart(runs: list[Run]) -> NDArray[np.int64]:
    """Return the series that are one for each file, as in `mysql.csv` and `pg.csv`.

    A second file is a rerun only where the history has the series, and no other run has that pair.
    """
    series = np.concatenate([run.series[run.shared] for run in runs])
    if not series.size:
        return series
    by_file = np.concatenate([run.by_file[run.shared] for run in runs])
    _, firsts, counts = np.unique(by_file, return_index=True, return_counts=True)
    recurring, files = np.unique(series[firsts[counts > 1]], return_counts=True)
    is_known = np.zeros(series.size, bool)
    for run in runs[:-1]:
        is_known |= _found(np.delete(run.series, run.shared), series)
    return np.union1d(recurring[files > 1], series[~is_known])


def _medians(keys: NDArray[np.int64], values: NDArray[np.float64]) -> tuple[Any, Any]:
    values = values[np.lexsort((values, keys))]
    distinct, starts, counts = np.unique(np.sort(keys), return_index=True, return_counts=True)
    return distinct, (values[starts + (counts - 1) // 2] + values[starts + counts // 2]) / 2


def judge_all(runs: Iterable[Run], main_branch: str = "") -> Iterator[tuple[Run, Judgement]]:
    """Judge runs that are given as they arrived. Yield them oldest first."""
    by_key = {run.key: run for run in runs}
    main_lines: dict[str | None, list[Run]] = {}
    last: dict[str | None, Judgement] = {}
    for key in in_order(list(by_key)):
        earlier = main_lines.setdefault(key.testbed, [])
        found = Window(by_key[key], reversed(earlier)).judgement
        if is_main_line(key.branch, main_branch):
            earlier.append(by_key[key])
            last[key.testbed] = found
        elif earlier:
            found = found.beside(last[key.testbed])
        yield by_key[key], found


def ratio(value: float | None, expected: float | None) -> float | None:
    if value is None or expected is None:
        return None
    return 1.0 if value == expected else _number(value / expected) if expected else None


def size_of(value: float, expected: float | None) -> float:
    """Return how far a value moved, to rank by: the same for half as for double, and most for from 0."""
    return abs(value - expected) / max(abs(value), abs(expected)) if expected not in (None, value) else 0


def results_json(
    results: NDArray[np.void], files: list[str], series: Mapping[int, Series], metrics: Iterable[Metric]
) -> list[dict[str, Any]]:
    """Return results as the API and `history --json` give them, in the order of `series`.

    Each has all of the run's dimensions, with an empty text for one that it lacks.
    """
    units = {metric.name: metric.unit for metric in metrics}
    order = {key: index for index, key in enumerate(series)}
    blank = dict.fromkeys((name for each in series.values() for name in each.dims), "")
    described = []
    for key, file, _, verdict, *numbers in sorted(results.tolist(), key=lambda row: order[row[0]]):
        dims, metric = blank | series[key].dims, series[key].metric
        value, expected, low, high = map(_number, numbers)
        described.append(
            {
                "series": key,
                "dims": dims if file == NO_FILE else {**dims, FILE: files[file]},
                "metric": metric,
                "unit": units.get(metric),
                "value": value,
                "expected": expected,
                "low": low,
                "high": high,
                "change": ratio(value, expected),
                "verdict": VERDICTS[verdict],
            }
        )
    return described


def series_json(series: Mapping[int, Series]) -> list[dict[str, Any]]:
    return [{"series": key, **each._asdict()} for key, each in series.items()]


def _number(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None
