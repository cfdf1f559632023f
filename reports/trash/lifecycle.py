"""Renaming, deleting and restoring. A deleted thing is only hidden, so a mistake can be undone."""

from typing import Any

from django.db import transaction
from django.db.models import F, Manager, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from benchsite.accounts import log
from benchsite.accounts.models import Action, Project, User
from benchsite.web.errors import RefusedError
from reports import former_names
from reports.models import Report
from reports.revisions import pinning
from reports.revisions.revisions import lock
from reports.sharing import former_sharing
from results import corrections
from results.formats.problems import quoted
from results.models import Dataset, Upload
from results.refusals import refusing_bad_input


@transaction.atomic
def rename_report(report: Report, slug: str, by: User | None = None) -> None:
    lock(report)
    if slug != report.slug:
        log.record(report.project, by, Action.REPORT_RENAMED, report=slug, before=report.slug, after=slug)
        former_names.rename(report, slug)


@transaction.atomic
def delete_report(report: Report, by: User | None = None) -> None:
    lock(report)
    if report.overview_of_id:
        raise RefusedError("An overview is deleted with its dataset.", 409)
    report.deleted_at = timezone.now()
    report.save()
    report.log(by, Action.REPORT_DELETED)


@transaction.atomic
def restore_report(report: Report, by: User | None = None) -> None:
    lock(report)
    if gone := Dataset.everything.filter(reports=report).exclude(deleted_at=None).first():
        raise RefusedError(f"Restore the dataset `{gone.slug}` first.", 409)
    former_sharing.suspend(report, by)
    report.slug = former_names.free_report_name(report.project, report.slug)
    report.deleted_at, report.stale = None, True  # data may have come meanwhile
    report.save()
    report.log(by, Action.REPORT_RESTORED, after=report.visibility)


@transaction.atomic
def rename_dataset(dataset: Dataset, slug: str) -> None:
    dataset.project.lock()
    dataset.refresh_from_db()
    if slug != dataset.slug:
        _refuse_in_use(dataset, Report.everything)
        former_names.rename(dataset, slug)
        for overview in dataset.reports.all():
            pinning.follow_data(overview)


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
    if not former_names.is_free("dataset", dataset.project.slug, dataset.slug):
        raise RefusedError(f"Another dataset has, or had, the name `{dataset.slug}`.", 409)
    dataset.deleted_at = None
    dataset.save(update_fields=["deleted_at"])
    restore_report(Report.everything.get(overview_of=dataset), by)


@transaction.atomic
def rename_project(project: Project, slug: str, by: User | None = None) -> None:
    project.lock()
    project.refresh_from_db()
    if slug != project.slug:
        log.record(project, by, Action.PROJECT_RENAMED, before=project.slug, after=slug)
        former_names.rename(project, slug)


@transaction.atomic
def set_project_deleted(project: Project, deleted: bool, by: User | None = None) -> None:
    project.lock()
    log.record(project, by, Action.PROJECT_DELETED if deleted else Action.PROJECT_RESTORED)
    if not deleted:
        for report in project.reports.exclude(pinned=None):
            former_sharing.suspend(report, by)
    project.deleted_at = timezone.now() if deleted else None
    project.save(update_fields=["deleted_at"])


def _refuse_in_use(dataset: Dataset, reports: Manager[Report], spared: Dataset | None = None) -> None:
    written = reports.filter(datasets=dataset, latest__generated=False)
    if slugs := list(
        (written.exclude(overview_of=spared) if spared else written).values_list("slug", flat=True)
    ):
        raise RefusedError(f"These reports name the dataset in their text: {quoted(slugs)}.", 409)


def deleted_things(project: Project) -> dict[str, QuerySet[Any]]:
    return {
        "report": Report.everything.filter(project=project, overview_of=None).exclude(deleted_at=None),
        "dataset": Dataset.everything.filter(project=project).exclude(deleted_at=None),
        "upload": _uploads_of(project).exclude(deleted_at=None).annotate(slug=F("name")),
    }


def _uploads_of(project: Project) -> QuerySet[Upload]:
    return Upload.objects.filter(dataset__project=project, dataset__deleted_at=None)


def restore(project: Project, by: User, kind: str, id: int) -> Report | Dataset | Upload:
    if kind == "upload":  # a replaced one too
        with refusing_bad_input():
            return corrections.restore(get_object_or_404(_uploads_of(project), pk=id), by).uploads[0]
    found: Report | Dataset = get_object_or_404(deleted_things(project)[kind], pk=id)
    if isinstance(found, Report):
        restore_report(found, by)
    else:
        restore_dataset(found, by)
    return found
