"""Renaming, deleting and restoring. A deleted thing is only hidden, so a mistake can be undone."""

from django.db import transaction
from django.db.models import Manager
from django.utils import timezone

from benchsite.accounts import log
from benchsite.accounts.models import Action, Project, User
from benchsite.web.addresses import LONGEST_NAME
from benchsite.web.errors import RefusedError
from reports.models import FormerName, Report
from reports.revisions import Text, lock, revise
from results.formats.problems import quoted
from results.models import Dataset


@transaction.atomic
def rename_report(report: Report, slug: str, by: User | None = None) -> None:
    lock(report)
    if slug != report.slug:
        _refuse_taken(report.project.reports.filter(slug=slug).exists(), "report", slug)
        _remember_name(report)
        log.record(report.project, by, Action.REPORT_RENAMED, report=slug, before=report.slug, after=slug)
        report.slug = slug
        report.save()


@transaction.atomic
def delete_report(report: Report, by: User | None = None) -> None:
    lock(report)
    if report.overview_of_id:
        raise RefusedError("An overview is deleted with its dataset.", 409)
    report.deleted_at = timezone.now()
    report.save()
    log.record(report.project, by, Action.REPORT_DELETED, report=report.slug)


@transaction.atomic
def restore_report(report: Report, by: User | None = None) -> None:
    lock(report)
    if gone := Dataset.everything.filter(reports=report).exclude(deleted_at=None).first():
        raise RefusedError(f"Restore the dataset `{gone.slug}` first.", 409)
    report.slug = _free_slug(report.project.reports, report.slug)
    report.deleted_at, report.stale = None, True  # data may have come meanwhile
    report.save()
    log.record(report.project, by, Action.REPORT_RESTORED, report=report.slug, after=report.visibility)


@transaction.atomic
def rename_dataset(dataset: Dataset, slug: str) -> None:
    dataset.project.lock()
    if slug != dataset.slug:
        _refuse_taken(dataset.project.datasets.filter(slug=slug).exists(), "dataset", slug)
        _refuse_in_use(dataset, Report.everything)
        dataset.slug = slug
        dataset.save(update_fields=["slug"])
        for overview in dataset.reports.all():
            revise(overview, Text.overview_of(dataset))


@transaction.atomic
def delete_dataset(dataset: Dataset, by: User | None = None) -> None:
    dataset.project.lock()
    _refuse_in_use(dataset, Report.objects, spared=dataset)
    dataset.deleted_at = timezone.now()
    dataset.save(update_fields=["deleted_at"])
    overviews = Report.objects.filter(overview_of=dataset)
    for overview in overviews:
        log.record(dataset.project, by, Action.REPORT_DELETED, report=overview.slug)
    overviews.update(deleted_at=dataset.deleted_at)


@transaction.atomic
def restore_dataset(dataset: Dataset, by: User | None = None) -> None:
    dataset.project.lock()
    # Reports name their datasets, so under another name it would be of no use to them.
    _refuse_taken(dataset.project.datasets.filter(slug=dataset.slug).exists(), "dataset", dataset.slug)
    dataset.deleted_at = None
    dataset.save(update_fields=["deleted_at"])
    restore_report(Report.everything.get(overview_of=dataset), by)


@transaction.atomic
def rename_project(project: Project, slug: str, by: User | None = None) -> None:
    project.lock()
    if slug != project.slug:
        _refuse_taken(Project.objects.filter(slug=slug).exists(), "project", slug)
        for report in project.reports.all():
            _remember_name(report)
        log.record(project, by, Action.PROJECT_RENAMED, before=project.slug, after=slug)
        project.slug = slug
        project.save(update_fields=["slug"])


@transaction.atomic
def set_project_deleted(project: Project, deleted: bool, by: User | None = None) -> None:
    log.record(project, by, Action.PROJECT_DELETED if deleted else Action.PROJECT_RESTORED)
    project.deleted_at = timezone.now() if deleted else None
    project.save(update_fields=["deleted_at"])


def _remember_name(report: Report) -> None:
    FormerName.objects.update_or_create(
        project=report.project.slug, slug=report.slug, defaults={"report": report}
    )


def _refuse_taken(taken: bool, kind: str, slug: str) -> None:
    if taken:
        raise RefusedError(f"There is already a {kind} `{slug}`.", 409)


def _refuse_in_use(dataset: Dataset, reports: Manager[Report], spared: Dataset | None = None) -> None:
    written = reports.filter(datasets=dataset, latest__generated=False)
    if slugs := list(
        (written.exclude(overview_of=spared) if spared else written).values_list("slug", flat=True)
    ):
        raise RefusedError(f"These reports name the dataset in their text: {quoted(slugs)}.", 409)


def _free_slug(reports: Manager[Report], slug: str) -> str:
    candidate, number = slug, 1
    while reports.filter(slug=candidate).exists():
        number += 1
        candidate = f"{slug[: LONGEST_NAME - 10]}-{number}"
    return candidate
