"""What new data does to reports: the overview is made, and every report that reads it falls behind."""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.dispatch import receiver

from benchsite.web.prepared import Prepared, Slot
from reports import former_names
from reports.models import PublishedFile, Report, Revision, Status
from reports.revisions.inputs import is_overview_of_another_release
from reports.revisions.revisions import revise_over_newest
from reports.revisions.scheduling import follow_later, retry
from results.models import Dataset, Upload
from results.signals import Dependents, dataset_written, upload_read_again


@Prepared
def _reports_over() -> QuerySet[Any]:
    files = PublishedFile.objects.filter(report=OuterRef("pk"), upload__dataset=Slot("dataset"))
    failed = Revision.objects.filter(
        Q(pk=OuterRef("latest")) | Q(pk=OuterRef("pinned")), status=Status.FAILED
    )
    reports = Report.objects.filter(datasets=Slot("dataset")).select_related("project")
    described: QuerySet[Any] = reports.annotate(has_own_files=Exists(files), has_failed=Exists(failed))
    return described.order_by("pk")


@receiver(dataset_written)
def follow_dataset(dataset: Dataset, changed: bool, dependents: Dependents, **_: Any) -> None:
    reports = _reports_over(dataset=dataset.pk)
    if changed and (fresh := [report.pk for report in reports if not report.stale]):
        Report.objects.filter(pk__in=fresh).update(stale=True)
    for report in reports:
        is_followed = report.is_followed
        if changed and is_followed:  # any other is revised when a member looks
            follow_later(report)
        if report.has_failed and report.overview_of_id:  # it has no text to save again
            _retry_overview(report, is_replaced=changed or report.stale)
        if report.has_own_files:
            continue
        if report.overview_of_id != dataset.pk:
            dependents.written.append(report.get_absolute_url())
        if is_followed:
            dependents.following.append(report.get_absolute_url())
    overview = next((report for report in reports if report.overview_of_id == dataset.pk), None)
    overview = overview or Report.everything.filter(overview_of=dataset).first() or _new_overview(dataset)
    if not changed and is_overview_of_another_release(overview.newest):  # which may have guessed worse
        Report.objects.filter(pk=overview.pk).update(stale=True)
    dependents.overview = overview.get_absolute_url()


@receiver(upload_read_again)
def follow_correction(old: Upload, new: Upload, **_: Any) -> None:
    PublishedFile.objects.filter(upload=old).update(upload=new)


def _retry_overview(report: Report, is_replaced: bool) -> None:
    """Compute an overview's crashed revisions again, but for one that new data replaces anyway."""
    if not is_replaced:
        retry(report.newest)
    if report.pinned and not report.follow:
        retry(report.pinned)


def _new_overview(dataset: Dataset) -> Report:
    slug = former_names.free_report_name(dataset.project, dataset.slug, "-overview")
    report: Report = Report.objects.create(project=dataset.project, slug=slug, overview_of=dataset)
    report.datasets.add(dataset)
    revise_over_newest(report)
    return report
