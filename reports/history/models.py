import re
from collections.abc import Collection
from datetime import datetime
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from django.core.validators import RegexValidator
from django.db import models
from django.db.models import Q
from django.urls import reverse
from numpy.typing import NDArray

from benchsite.accounts.models import User
from reports.analysis.data import FILE
from reports.analysis.history.judging import RESULTS, ratio, results_json, series_json, size_of
from reports.analysis.history.remarks import no_main_line, other_series
from reports.analysis.history.series import VALUES
from reports.analysis.history.series import Run as MeasuredRun
from reports.analysis.history.series import Series as SeriesName
from reports.analysis.runs import LONGEST_KEY, RunKey, run_name
from results.formats.shape import Shape
from results.models import Dataset, Upload
from results.storage import IDS_PER_QUERY
from results.twins import digest, in_parts

Row = TypeVar("Row")
_LINKABLE = RegexValidator("^https?://")
BULK = ("values", "results", "missing")  # a run's fields that grow with its series


def among(rows: models.QuerySet[Any, Row], field: str, values: Collection[Any]) -> list[Row]:
    """Return the rows whose field has one of these values, which may be more than one query takes."""
    parts = in_parts(list(values), IDS_PER_QUERY)
    return [row for some in parts for row in rows.filter(**{f"{field}__in": some})]


class History(models.Model):
    """A dataset's settings as a history, and how far its runs have been judged."""

    dataset = models.OneToOneField(Dataset, models.CASCADE, related_name="history")
    main_branch = models.CharField(max_length=LONGEST_KEY, blank=True)
    repository = models.CharField(max_length=500, blank=True, validators=[_LINKABLE])
    seen = models.BigIntegerField(null=True, help_text="The dataset's `sequence` that the runs are of")
    columns = models.JSONField(default=list, help_text="What the runs take the dataset's columns for")
    described_by = models.JSONField(default=list, help_text="The dimensions that series leave out")
    refused = models.JSONField(default=dict, help_text="Why an upload is in no run, by its id")
    has_failed = models.BooleanField(default=False, help_text="Whether its last job was given up")

    def __str__(self) -> str:
        return f"history of {self.dataset}"

    def get_absolute_url(self) -> str:
        return self.path("runs")

    def path(self, route: str, *more: Any) -> str:
        return reverse(route, args=[self.dataset.project.slug, self.dataset.slug, *more])

    @property
    def shape(self) -> Shape:
        return Shape.from_json(self.dataset.shape)

    @cached_property
    def lacks_main_branch(self) -> bool:
        """Return whether runs are on branches, and none on the main one. Some may have no branch."""
        on_main = self.runs.filter(is_main_line=True).exclude(branch="")
        return self.runs.filter(is_main_line=False).exists() and not on_main.exists()

    def series_named(self, keys: Collection[int]) -> dict[int, SeriesName]:
        """Return these series by their keys, in the order in which they first came."""
        found = sorted(among(self.series.all(), "key", keys), key=lambda each: each.pk)
        return {each.key: each.described for each in found}

    def repository_url(self, *commits: str) -> str:
        """Return the address of a commit, or of the range between two, if there is one."""
        if not self.repository or not all(re.fullmatch(r"\w[\w.+-]*", each) for each in commits):
            return ""
        ends = list(dict.fromkeys(commits))
        return f"{self.repository}/{'compare' if ends[1:] else 'commit'}/{'...'.join(ends)}"


class Series(models.Model):
    history = models.ForeignKey(History, models.CASCADE, related_name="series")
    key = models.BigIntegerField(help_text="analysis.history.series.Series.key")
    dims = models.JSONField(help_text="As [name, value] pairs, because jsonb reorders keys")
    metric = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["history", "key"], name="series_key")]

    def __str__(self) -> str:
        return self.described.name

    @property
    def described(self) -> SeriesName:
        return SeriesName(dict(self.dims), self.metric)


class Runs(models.QuerySet["Run"]):
    def newest_first(self) -> "Runs":
        return self.order_by("-at", "-pk")

    def oldest_first(self) -> "Runs":
        return self.order_by("at", "pk")

    def before(self, run: "Run") -> "Runs":
        return self.filter(Q(at__lt=run.at) | Q(pk__lt=run.pk), at__lte=run.at)

    def since(self, run: "Run") -> "Runs":
        """Return the run and those after it."""
        return self.filter(Q(at__gt=run.at) | Q(pk__gte=run.pk), at__gte=run.at)

    def main_line(self, testbed: str) -> "Runs":
        return self.filter(is_main_line=True, testbed=testbed)

    def listed(self) -> "Runs":
        return self.defer(*BULK)


class Run(models.Model):
    """A run's values and verdicts. Runs are in order of `at`, and then of their ids."""

    history = models.ForeignKey(History, models.CASCADE, related_name="runs")
    slug = models.CharField(max_length=16, help_text="Hash of the next four")
    commit = models.CharField(max_length=LONGEST_KEY, blank=True)
    branch = models.CharField(max_length=LONGEST_KEY, blank=True)
    date = models.CharField(max_length=LONGEST_KEY, blank=True)
    testbed = models.CharField(max_length=LONGEST_KEY, blank=True)
    at = models.DateTimeField(help_text="Its date, or else the latest of the runs that arrived before it")
    ran_at = models.DateTimeField(help_text="Its date, or else when it arrived")
    arrived_at = models.DateTimeField(help_text="When its newest upload did")
    reported_at = models.DateTimeField(help_text="`ran_at`, or when it was last run again")
    is_main_line = models.BooleanField()
    constants = models.JSONField(help_text="analysis.history.series.Constants")
    files = models.JSONField()
    failed = models.JSONField()
    values = models.BinaryField(help_text="analysis.history.series.VALUES")

    is_judged = models.BooleanField(default=False)
    results = models.BinaryField(default=b"", help_text="analysis.history.judging.RESULTS")
    whole_run = models.JSONField(default=dict)
    counts = models.JSONField(default=dict)
    earlier_runs = models.PositiveSmallIntegerField(default=0)
    missing = models.JSONField(default=list)

    objects = Runs.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["history", "slug"], name="run_slug")]
        indexes = [
            models.Index(fields=["history", "at", "id"], name="runs_in_order"),
            models.Index(fields=["history", "is_main_line", "testbed", "at", "id"], name="main_line"),
            models.Index(fields=["history", "commit"], name="runs_of_commit"),
            models.Index(fields=["history", "at", "id"], condition=Q(is_judged=False), name="runs_to_judge"),
        ]

    def __str__(self) -> str:
        return run_name(self.commit, self.date)

    def get_absolute_url(self) -> str:
        return self.history.path("run", self.slug)

    @staticmethod
    def slug_of(key: RunKey) -> str:
        return digest(*(each or "" for each in key))[:16]

    @property
    def key(self) -> RunKey:
        return RunKey._make(getattr(self, name) or None for name in RunKey._fields)

    @property
    def place(self) -> tuple[datetime, int]:
        return self.at, self.pk

    @cached_property
    def measured(self) -> MeasuredRun:
        return MeasuredRun(self.key, np.frombuffer(self.values, VALUES), self.files)

    @property
    def judged(self) -> NDArray[np.void]:
        return np.frombuffer(self.results, RESULTS)

    @property
    def upload_ids(self) -> list[int]:
        return list(self.uploads.order_by("upload").values_list("upload", flat=True))

    @cached_property
    def described_results(self) -> list[dict[str, Any]]:
        named = self.history.series_named(self.judged["series"].tolist())
        return results_json(self.judged, self.files, named, self.history.shape.metrics)

    @cached_property
    def described_missing(self) -> list[dict[str, Any]]:
        return series_json(self.history.series_named(self.missing))

    @property
    def described_by(self) -> list[tuple[str, str]]:
        return [
            (name, self.constants[name]) for name in self.history.described_by if self.constants.get(name)
        ]

    @property
    def remark(self) -> str | None:
        if self.branch and self.history.lacks_main_branch:
            return no_main_line(self.history.main_branch)
        return other_series(self.described_results, self.described_missing)

    @property
    def is_worse(self) -> bool:
        return bool(self.counts.get(Direction.WORSE)) or self.whole_run.get("verdict") == Direction.WORSE

    @property
    def commit_url(self) -> str:
        return self.history.repository_url(self.commit)


class RunUpload(models.Model):
    """An upload that has rows of a run."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="uploads")
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="runs")

    def __str__(self) -> str:
        return f"{self.upload} in {self.run}"


class Direction(models.TextChoices):
    WORSE = "worse"
    BETTER = "better"


class State(models.TextChoices):
    OPEN = "open"
    CONFIRMED = "confirmed"
    EXPECTED = "expected"
    NOISE = "noise"
    FIXED = "fixed"


class Findings(models.QuerySet["Finding"]):
    def listed(self) -> "Findings":
        """Return those that the runs show, or that someone has worked on, newest first."""
        discussed = models.Exists(FindingComment.objects.filter(finding=models.OuterRef("pk")))
        kept = self.filter(
            Q(is_shown=True) | ~Q(triaged_by=None, assignee=None, link="") | discussed,
            dataset__deleted_at=None,
        )
        return kept.select_related("dataset__project", "dataset__history", "assignee").order_by("-at", "-pk")

    def with_changes(self) -> "Findings":
        return self.prefetch_related(models.Prefetch("changes", Change.objects.select_related("series")))

    def unresolved(self) -> "Findings":
        """Return the losses that still last, and that no one has accepted."""
        states = (State.OPEN, State.CONFIRMED)
        return self.filter(direction=Direction.WORSE, state__in=states, undone_by="", is_shown=True)


class Finding(models.Model):
    """A lasting change on the main line. It names its runs by value, so that it outlives them."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="findings")
    commit = models.CharField(max_length=LONGEST_KEY, blank=True, help_text="The first at the new level")
    date = models.CharField(max_length=LONGEST_KEY, blank=True)
    at = models.DateTimeField()
    previous_commit = models.CharField(max_length=LONGEST_KEY, blank=True)
    previous_at = models.DateTimeField()
    series = models.JSONField(default=list, help_text="The keys of those that moved, to know it again by")
    direction = models.CharField(max_length=10, choices=Direction, help_text="`worse` if any series is")
    title = models.TextField()
    undone_by = models.CharField(max_length=LONGEST_KEY, blank=True, help_text="A commit, or else a date")
    is_shown = models.BooleanField(default=True, help_text="Whether the runs still show it")
    is_stale = models.BooleanField(default=True, help_text="Whether the fields above lag behind its changes")
    is_announced = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    assignee = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    link = models.CharField(
        max_length=500, blank=True, validators=[_LINKABLE], help_text="To an issue or a fix"
    )
    triaged_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")

    objects = Findings.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["dataset", "at"], name="findings_in_order"),
            models.Index(fields=["dataset", "commit", "date"], name="findings_of_commit"),
            models.Index(fields=["dataset"], condition=Q(is_stale=True), name="stale_findings"),
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("finding", args=[self.dataset.project.slug, self.pk])

    @property
    def run_name(self) -> str:
        return run_name(self.commit, self.date)

    @property
    def previous_name(self) -> str:
        return run_name(self.previous_commit, None)

    @property
    def undone_name(self) -> str:
        return run_name(self.undone_by, None)

    @property
    def ranked_changes(self) -> list["Change"]:
        """Return its changes, the largest loss first."""
        return sorted(
            self.changes.all(), key=lambda each: (each.direction != self.direction, -each.size, each.pk)
        )

    @property
    def results(self) -> list[dict[str, Any]]:
        units = {metric.name: metric.unit for metric in Shape.from_json(self.dataset.shape).metrics}
        return [
            {
                "series": each.series.key,
                "dims": each.described.dims,
                "metric": each.series.metric,
                "unit": units.get(each.series.metric),
                "testbed": each.testbed or None,
                "before": each.before,
                "after": each.after,
                "change": ratio(each.after, each.before),
                "verdict": each.direction,
                "undone": each.undone_by_id is not None,
            }
            for each in self.ranked_changes
        ]

    @property
    def range_url(self) -> str:
        return self.dataset.history.repository_url(self.previous_commit, self.commit)


class Change(models.Model):
    """One series' part in a finding."""

    finding = models.ForeignKey(Finding, models.CASCADE, related_name="changes")
    series = models.ForeignKey(Series, models.CASCADE, related_name="changes")
    file = models.TextField(blank=True)
    testbed = models.CharField(max_length=LONGEST_KEY, blank=True)
    direction = models.CharField(max_length=10, choices=Direction)
    before = models.FloatField()
    after = models.FloatField()
    first = models.ForeignKey(Run, models.CASCADE, related_name="+", help_text="At the new level")
    confirmed_by = models.ForeignKey(Run, models.CASCADE, related_name="+")
    undone_by = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    undone_as_of = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return f"{self.series} in finding {self.finding_id}"

    @property
    def described(self) -> SeriesName:
        dims, metric = self.series.described
        return SeriesName({**dims, FILE: self.file} if self.file else dims, metric)

    @property
    def size(self) -> float:
        return size_of(self.after, self.before)


class FindingComment(models.Model):
    finding = models.ForeignKey(Finding, models.CASCADE, related_name="comments")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    body = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"comment {self.pk} on finding {self.finding_id}"

    def get_absolute_url(self) -> str:
        return f"{self.finding.get_absolute_url()}#comment-{self.pk}"


class Note(models.Model):
    """What someone says of a run, such as "new kernel". Charts mark it."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="notes")
    run = models.CharField(max_length=16, help_text="Its slug")
    text = models.CharField(max_length=200)
    is_last = models.BooleanField(default=False, help_text="Whether it says that no run will follow")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["dataset", "run", "text"], name="noted_once")]

    def __str__(self) -> str:
        return self.text
