"""Is anything wrong? Unresolved findings, each main line's latest run, and whether it has stopped."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median

from django.db.models import Max
from django.utils import timezone

from reports.analysis.history.judging import BETTER, SAME
from reports.analysis.history.levels import FEWEST_RUNS
from reports.history.models import Finding, History, Run
from reports.history.scheduling import is_judged

MOST_FINDINGS = 5
MOST_TESTBEDS = 50
RUNS_SEEN = 20  # to learn how often a history reports
SHORTEST_SILENCE = timedelta(days=2)


@dataclass(frozen=True)
class MainLine:
    latest: Run
    has_stopped: bool


@dataclass(frozen=True)
class HistoryStatus:
    history: History
    main_lines: list[MainLine]  # one for each testbed, the latest first
    is_judged: bool
    stray: Run | None  # the newest run on a branch, where none is on the main one


@dataclass(frozen=True)
class Status:
    histories: list[HistoryStatus]
    findings: list[Finding]
    finding_count: int

    @classmethod
    def of(cls, histories: list[History]) -> "Status":
        findings = Finding.objects.filter(dataset__in=[each.dataset_id for each in histories]).listed()
        unresolved = findings.unresolved()
        return cls([*map(_status_of, histories)], list(unresolved[:MOST_FINDINGS]), unresolved.count())

    @property
    def is_judged(self) -> bool:
        return all(each.is_judged for each in self.histories)

    @property
    def has_verdicts(self) -> bool:
        lines = [line for each in self.histories for line in each.main_lines]
        return not lines or any(
            line.latest.counts.get(SAME) or line.latest.counts.get(BETTER) for line in lines
        )

    @property
    def problems(self) -> list[str]:
        lines = [line for each in self.histories for line in each.main_lines]
        latest = [line.latest for line in lines if not line.has_stopped]
        counts = {
            ("open finding", "open findings"): self.finding_count,
            ("latest run is worse", "latest runs are worse"): sum(run.is_worse for run in latest),
            ("latest run has failures", "latest runs have failures"): sum(bool(run.failed) for run in latest),
            ("history has stopped reporting", "histories have stopped reporting"): len(lines) - len(latest),
            ("history cannot be judged", "histories cannot be judged"): sum(
                bool(each.stray or each.history.has_failed or each.history.refused) for each in self.histories
            ),
        }
        return [f"{count:,} {words[count > 1]}" for words, count in counts.items() if count]


def has_stopped(reports: list[datetime], now: datetime) -> bool:
    """Return whether a history has been silent for much longer than it usually is."""
    times = sorted(reports)
    if len(times) < FEWEST_RUNS or times[-1] - times[0] < SHORTEST_SILENCE:
        return False  # one study, which was never regular
    gaps = [(later - earlier).total_seconds() for earlier, later in pairwise(times)]
    usual = max(3 * median(gaps), 1.5 * sorted(gaps)[len(gaps) * 9 // 10 - 1])
    return now - times[-1] > max(timedelta(seconds=usual), SHORTEST_SILENCE)


def testbeds_of(history: History) -> list[str]:
    """Return the testbeds that have a main line, the one with the latest run first."""
    latest = history.runs.filter(is_main_line=True).values_list("testbed").annotate(latest=Max("at"))
    return [testbed for testbed, _ in latest.order_by("-latest", "testbed")[:MOST_TESTBEDS]]


def _status_of(history: History) -> HistoryStatus:
    lines, endings = [], history.dataset.notes.filter(is_last=True)
    for testbed in testbeds_of(history):
        runs = list(history.runs.main_line(testbed).listed().newest_first()[:RUNS_SEEN])
        if not endings.filter(run=runs[0].slug).exists():
            is_regular = any(run.earlier_runs >= FEWEST_RUNS for run in runs)  # no study with dates
            reports = [run.reported_at for run in runs]
            lines.append(MainLine(runs[0], is_regular and has_stopped(reports, timezone.now())))
    on_branches = history.runs.filter(is_main_line=False).listed().newest_first()
    stray = on_branches.first() if history.lacks_main_branch else None
    return HistoryStatus(history, lines, history.has_failed or is_judged(history), stray)
