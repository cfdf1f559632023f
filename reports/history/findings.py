"""Keeping lasting changes as findings: one for a commit, and the same one when its runs are judged again."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from reports.analysis.history.judging import LastingChange, ratio
from reports.analysis.runs import RunKey
from reports.history import signals
from reports.history.models import BULK, Change, Direction, Finding, History, Run, Runs, State, among
from reports.history.wording import title

LEFT_WHEN_UNDONE = 0.3  # of a change's size, at most
NEWS_RUNS, NEWS_AGE = 20, timedelta(days=7)  # what was confirmed before these is an old story


def forget(runs: Runs) -> None:
    """Drop what these runs confirmed, since they are to be judged again."""
    confirmed, undone = (
        Change.objects.filter(**{name: runs}) for name in ("confirmed_by__in", "undone_as_of__in")
    )
    for changes in (confirmed, undone):
        Finding.objects.filter(pk__in=changes.values("finding")).update(is_stale=True)
    confirmed.delete()
    undone.update(undone_by=None, undone_as_of=None)


def record(run: Run, found: list[LastingChange], runs: Mapping[RunKey, Run]) -> None:
    """Add the changes that a run confirms to their findings, and mark the ones that they undo."""
    keys = {each.series for each in found}
    series = {each.key: each for each in among(run.history.series.all(), "key", keys)}
    since = min(runs[each.first.key].at for each in found)
    earlier = defaultdict[tuple[int, str, str], list[Change]](list)
    for direction in {each.direction for each in found}:
        ids = {series[each.series].pk for each in found if each.direction == direction}
        for change in among(_bearing_on(direction, run.testbed, since), "series", ids):
            earlier[change.series_id, change.file, direction].append(change)
    by_first, previous = defaultdict[Run, list[Change]](list), dict[Run, Run]()
    for each in found:
        first, own = runs[each.first.key], series[each.series]
        change = Change(series=own, file=each.file, testbed=run.testbed, first=first, confirmed_by=run)
        change.direction, change.before, change.after = each.direction, each.before, each.after
        others = earlier[own.pk, each.file, each.direction]
        if not _is_known(change, others) and not _only_undoes(change, others):
            by_first[first].append(change)
            previous[first] = min(
                previous.get(first, first), runs[each.previous.key], key=lambda one: one.place
            )
    for first, changes in by_first.items():
        finding = _finding_for(first, previous[first], changes)
        for change in changes:
            change.finding = finding
        Change.objects.bulk_create(changes, batch_size=80)


def _bearing_on(direction: str, testbed: str, since: datetime) -> QuerySet[Change]:
    """Return the changes that a new one may repeat or undo. A long history has many more."""
    repeated = Q(direction=direction, confirmed_by__at__gte=since)
    opposite = ~Q(direction=direction) & (Q(undone_by=None) | Q(undone_as_of__at__gte=since))
    changes = Change.objects.filter(repeated | opposite, testbed=testbed)
    bulk = (f"{run}__{name}" for run in ("confirmed_by", "undone_as_of") for name in BULK)
    return changes.select_related("confirmed_by", "undone_as_of").defer(*bulk)


def _is_known(change: Change, earlier: Iterable[Change]) -> bool:
    """Return whether the series has already been seen to move this way, as of the change's first run."""
    seen = (
        each.confirmed_by if each.direction == change.direction else each.undone_as_of for each in earlier
    )
    return any(run and run.place >= change.first.place for run in seen)


def _only_undoes(change: Change, earlier: Iterable[Change]) -> bool:
    """Mark the changes that this one undoes. Return whether it is no more than the end of a loss."""
    undone = [
        each
        for each in earlier
        if each.direction != change.direction
        and not each.undone_by_id
        and (change.after - each.before) / (each.after - each.before) <= LEFT_WHEN_UNDONE
    ]
    ids = [each.pk for each in undone]
    Change.objects.filter(pk__in=ids).update(undone_by=change.first, undone_as_of=change.confirmed_by)
    Finding.objects.filter(changes__in=ids).update(is_stale=True)
    return change.direction == Direction.BETTER and any(
        (change.after - each.before) / (each.after - each.before) >= -LEFT_WHEN_UNDONE for each in undone
    )


def _finding_for(first: Run, previous: Run, changes: list[Change]) -> Finding:
    """Return the finding of a run. It may be one that stood beside it, before a late run or a correction."""
    findings, keys = (
        first.history.dataset.findings.select_for_update(of=["self"], no_key=True).order_by("pk"),
        {each.series.key for each in changes},
    )
    same = findings.filter(Q(commit=first.commit) & (Q() if first.commit else Q(date=first.date)))
    # A commit that is run every night may see one series change twice.
    own = (
        Change.objects.filter(testbed=first.testbed)
        .exclude(first=first)
        .values_list("series__key", flat=True)
    )
    found = next((each for each in same if keys.isdisjoint(own.filter(finding=each))), None)
    beside = findings.filter(changes=None, at__gte=previous.ran_at, previous_at__lte=first.ran_at)
    found = found or next(
        (
            each
            for each in beside
            if each.direction in {c.direction for c in changes} and keys & {*each.series}
        ),
        Finding(dataset=first.history.dataset),
    )
    if not (found.pk and found.changes.exists()):
        found.commit, found.date, found.at = first.commit, first.date, first.ran_at
        found.previous_commit, found.previous_at = previous.commit, previous.ran_at
    found.is_stale = True
    found.save()
    return found


def settle(history: History) -> None:
    """Bring the findings up to their changes, and announce the news. Call it when every run is judged."""
    for finding in (
        history.dataset.findings.filter(is_stale=True).select_for_update(no_key=True).order_by("at", "pk")
    ):
        was_undone = bool(finding.undone_by)
        _sum_up(finding)
        is_new = not finding.is_announced and not finding.undone_by and _is_news(finding, history)
        finding.is_announced |= is_new
        finding.save()
        if is_new:
            signals.finding_opened.send(Finding, finding=finding)
        elif finding.is_announced and finding.undone_by and not was_undone:
            signals.finding_undone.send(Finding, finding=finding)


def _sum_up(finding: Finding) -> None:
    changes = list(finding.changes.select_related("series"))
    finding.is_stale, finding.is_shown = False, bool(changes)
    if not changes:
        finding.title = f"A change at {finding.run_name} that the runs no longer show"
        return
    finding.direction = max(each.direction for each in changes)  # `worse` is after `better`
    finding.series = sorted({each.series.key for each in changes})
    leading = [each for each in changes if each.direction == finding.direction]
    largest = max(leading, key=lambda each: (each.size, -each.series_id))
    finding.title = title(largest.described, ratio(largest.after, largest.before), finding, len(changes) - 1)
    undoing = {each.undone_by_id or 0 for each in leading}
    last = None if 0 in undoing else Run.objects.listed().filter(pk__in=undoing).newest_first().first()
    finding.undone_by = last.commit or last.date if last else ""
    if not finding.triaged_by_id:
        finding.state = State.FIXED if last and finding.direction == Direction.WORSE else State.OPEN


def _is_news(finding: Finding, history: History) -> bool:
    recent = finding.changes.filter(confirmed_by__arrived_at__gt=timezone.now() - NEWS_AGE)
    return any(
        history.runs.main_line(run.testbed).since(run)[: NEWS_RUNS + 1].count() <= NEWS_RUNS
        for run in history.runs.listed().filter(pk__in=recent.values("confirmed_by"))
    )
