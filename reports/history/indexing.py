"""Turning the uploads that changed into runs. It reads no others, unless they share a run with those."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Max, Q

from reports.analysis.history import series
from reports.analysis.runs import BEFORE_ALL_DATES, RunKey, is_main_line, moment, places
from reports.history import verdicts
from reports.history.models import History, Run, RunUpload, Series, among
from results.formats.shape import Shape
from results.storage import load_uploads

RERUN_AFTER = timedelta(hours=1)  # a later file for a run shows that its history still reports
RUNS_SEEN = 50  # to tell which dimensions describe runs
_MEASURED = ("at", "ran_at", "is_main_line", "files", "failed", "values")


class Arrival(NamedTuple):
    first_seen_at: datetime
    created_at: datetime


@dataclass
class Reading:
    """What has changed in a history's runs. It is made before the transaction, which then stays short."""

    history: History
    is_whole: bool
    described_by: list[str]
    uploads: Collection[int] = ()  # the ids of those that changed
    stored: dict[str, Run] = field(default_factory=dict)  # the runs that those were or are in, by slug
    runs: list[tuple[Run, list[int]]] = field(default_factory=list)  # as they are now, with their uploads
    named: dict[int, series.Series] = field(default_factory=dict)
    refused: dict[str, str] = field(default_factory=dict)


def read(history: History, described_by: list[str] | None = None) -> Reading:
    """Read the changed uploads; or all, if runs are now to be taken otherwise."""
    dataset = history.dataset
    is_whole = described_by is not None or _has_to_start_over(history)
    uploads = dataset.uploads.filter(changed__lte=dataset.sequence)
    changed = uploads if is_whole else uploads.filter(changed__gt=history.seen)
    counting = Q(replaced_at=None, excluded_because="")
    arrivals = _arrivals(changed.filter(counting).values_list("pk", *Arrival._fields))
    reading = Reading(history, is_whole, history.described_by if described_by is None else described_by)
    _measure(reading, arrivals)
    slugs = {run.slug for run, _ in reading.runs}
    runs = history.runs.defer("results")
    if is_whole:
        stored = {run.slug: run for run in runs}
    else:
        left = set(RunUpload.objects.filter(upload__in=changed).values_list("run", flat=True))
        stored = {run.slug: run for run in [*among(runs, "pk", left), *among(runs, "slug", slugs)]}
        beside = uploads.filter(counting).values_list("pk", *Arrival._fields)
        others = _arrivals(among(beside, "runs__run", [run.pk for run in stored.values()]))
        if others.keys() - arrivals.keys():
            _measure(reading, arrivals | others)
            reading.runs = [each for each in reading.runs if each[0].slug in stored or each[0].slug in slugs]
    reading.uploads, reading.stored = set(changed.values_list("pk", flat=True)), stored
    _place(reading)
    if described_by is None and (found := _describing(reading)) != reading.described_by:
        return read(history, found)
    return reading


def _has_to_start_over(history: History) -> bool:
    if history.seen is None or history.seen < history.dataset.last_erasure:
        return True
    return not {*history.columns} <= {*_columns(history.shape)}


def _arrivals(rows: Collection[tuple[int, datetime, datetime]]) -> dict[int, Arrival]:
    return {pk: Arrival(*times) for pk, *times in rows}


def _measure(reading: Reading, arrivals: dict[int, Arrival]) -> None:
    rows = load_uploads(list(arrivals), reading.history.shape)
    measured = series.measure(rows, reading.described_by)
    reading.named, reading.runs = measured.series, []
    reading.refused = {str(rows.ids[index]): why for index, why in measured.refused.items()}
    for each in measured.runs:
        uploads = [rows.ids[index] for index in each.uploads]
        first = min(arrivals[pk].first_seen_at for pk in uploads)
        last = max(arrivals[pk].created_at for pk in uploads)
        ran_at = moment(each.key.date) or first
        run = Run(
            history=reading.history,
            slug=Run.slug_of(each.key),
            **{name: text or "" for name, text in zip(RunKey._fields, each.key, strict=True)},
            ran_at=ran_at,
            arrived_at=last,
            reported_at=max(ran_at, last) if last - first > RERUN_AFTER else ran_at,
            is_main_line=is_main_line(each.key.branch, reading.history.main_branch),
            constants=each.constants,
            files=each.files,
            failed=each.failed,
            values=each.values.tobytes(),
        )
        reading.runs.append((run, uploads))


def _place(reading: Reading) -> None:
    """Put the runs in order. One that is stored keeps its place."""
    latest = reading.history.runs.aggregate(at=Max("at"))["at"] or BEFORE_ALL_DATES
    runs = [run for run, _ in reading.runs]
    for run, at in zip(runs, places((run.key for run in runs), latest), strict=True):
        run.at = reading.stored[run.slug].at if run.slug in reading.stored else at


def _describing(reading: Reading) -> list[str]:
    """Return the dimensions that describe the newest runs. Of those that they lack, nothing changes."""
    history = reading.history
    newest = history.runs.newest_first().only("history", "slug", "at", *RunKey._fields, "constants")
    kept = [run for run in newest[:RUNS_SEEN] if run.slug not in reading.stored]
    runs = sorted([*reversed(kept), *(run for run, _ in reading.runs)], key=lambda run: run.at)[-RUNS_SEEN:]
    unseen = {*history.described_by}.difference(*(run.constants for run in runs))
    return sorted(
        {*unseen, *series.describing([(run.key, run.constants) for run in runs], history.main_branch)}
    )


def _columns(shape: Shape) -> list[str]:
    """Return what runs rest on. More may be added, but if one of these changes, all runs do."""
    metrics = [f"{each.name!r} in {each.unit}: {series.sign_of(each)}" for each in shape.metrics]
    return [*metrics, *(f"{name!r}: {name in shape.repeats}" for name in shape.dimensions)]


def store(reading: Reading) -> None:
    """Store the runs, and mark those whose verdicts may now be others."""
    history, stored = reading.history, reading.stored
    _store_series(history, reading.named)
    gone = stored.keys() - {run.slug for run, _ in reading.runs}
    changed = [stored[slug] for slug in gone]
    for run, _ in reading.runs:
        if old := stored.get(run.slug):
            run.pk = old.pk
            fields = ["arrived_at", "reported_at", "constants"]
            if reading.is_whole or any(getattr(old, name) != getattr(run, name) for name in _MEASURED):
                fields += [*_MEASURED, "is_judged"]
                changed += [old, run]
            run.save(update_fields=fields)
    changed += Run.objects.bulk_create([run for run, _ in reading.runs if not run.pk], batch_size=100)
    verdicts.forget_since(history, changed)
    for run in stored.values():
        run.delete() if run.slug in gone else run.uploads.all().delete()
    links = [RunUpload(run=run, upload_id=pk) for run, uploads in reading.runs for pk in uploads]
    RunUpload.objects.bulk_create(links, batch_size=400)
    if reading.is_whole:  # an erased upload leaves not even its tests' names
        history.refused = {}
        for each in history.series.only("history", "key"):
            if each.key not in reading.named:
                each.delete()
    still = {pk: why for pk, why in history.refused.items() if int(pk) not in reading.uploads}
    history.refused = reading.refused | still
    history.seen, history.columns = history.dataset.sequence, _columns(history.shape)
    history.described_by = reading.described_by
    history.save(update_fields=["refused", "seen", "columns", "described_by"])


def _store_series(history: History, found: dict[int, series.Series]) -> None:
    known = {each.key: each for each in among(history.series.all(), "key", found)}
    new = [
        Series(history=history, key=key, dims=list(each.dims.items()), metric=each.metric)
        for key, each in found.items()
        if key not in known
    ]
    Series.objects.bulk_create(new, batch_size=200)
    for key, each in known.items():
        if each.described != found[key]:  # the dataset spells a name otherwise now
            each.dims, each.metric = list(found[key].dims.items()), found[key].metric
            each.save()
