"""Judging the runs that wait for their verdicts, oldest first."""

import time
from collections.abc import Iterable, Iterator

from reports.analysis.history import series
from reports.analysis.history.judge import WINDOW
from reports.analysis.history.judging import Judgement, Window
from reports.analysis.runs import RunKey
from reports.history import findings
from reports.history.models import History, Run

LONGEST_TURN = 1.0  # seconds in one transaction, which on SQLite holds up every other writer
MOST_IN_A_TURN = 200


def forget_since(history: History, changed: Iterable[Run]) -> None:
    """Have the runs after these judged again, where these are on the main line."""
    oldest_last = sorted(
        (run for run in changed if run.is_main_line), key=lambda run: run.place, reverse=True
    )
    for testbed, oldest in {run.testbed: run for run in oldest_last}.items():
        later = history.runs.filter(testbed=testbed).since(oldest)
        findings.forget(later)
        later.filter(is_judged=True).update(is_judged=False)


def judge_some(history: History) -> bool:
    """Judge runs for a short while. Return whether any still wait."""
    end, earlier = time.monotonic() + LONGEST_TURN, _Earlier(history)
    waiting = history.runs.filter(is_judged=False).oldest_first()
    for pk in waiting.values_list("pk", flat=True)[:MOST_IN_A_TURN]:
        run = history.runs.defer("results").get(pk=pk)
        window = Window(run.measured, earlier.of(run))
        found = window.judgement
        if not run.is_main_line:
            before = history.runs.main_line(run.testbed).before(run).defer("values").newest_first()
            if last := before.first():
                found = found.beside(Judgement(last.judged, last.whole_run, last.earlier_runs, last.missing))
        history.runs.filter(pk=pk).update(
            is_judged=True,
            results=found.results.tobytes(),
            whole_run=found.whole_run,
            counts=found.counts,
            earlier_runs=found.earlier_runs,
            missing=found.missing,
        )
        if run.is_main_line and (changes := list(window.lasting_changes())):
            findings.record(run, changes, earlier.by_key | {run.key: run})
        if time.monotonic() > end:
            break
    return waiting.exists()


class _Earlier:
    """The main-line runs that a turn has loaded."""

    def __init__(self, history: History) -> None:
        self._runs = history.runs.only("history", *RunKey._fields, "at", "ran_at", "files", "values")
        self._loaded: dict[int, Run] = {}
        self.by_key: dict[RunKey, Run] = {}

    def of(self, run: Run) -> Iterator[series.Run]:
        """Yield those before a run, newest first."""
        while True:
            before = self._runs.main_line(run.testbed).before(run).newest_first()
            ids = list(before.values_list("pk", flat=True)[:WINDOW])
            for each in self._runs.filter(pk__in=[pk for pk in ids if pk not in self._loaded]):
                self._loaded[each.pk] = self.by_key[each.key] = each
            yield from (self._loaded[pk].measured for pk in ids)
            if len(ids) < WINDOW:
                return
            run = self._loaded[ids[-1]]
