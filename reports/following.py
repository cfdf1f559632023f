"""What new data does to reports: the overview is made, and every report that reads it falls behind."""

from itertools import count
from typing import Any

from django.dispatch import receiver

from benchsite.jobs.queue import enqueue
from benchsite.web.addresses import LONGEST_NAME
from reports.models import Report
from reports.pacing import FOLLOW_DATA, SETTLE_SECONDS
from reports.revisions import Text, revise
from results.models import Dataset
from results.signals import Dependents, dataset_written


@receiver(dataset_written)
def follow_dataset(dataset: Dataset, changed: bool, dependents: Dependents, **_: Any) -> None:
    reports = list(dataset.reports.select_related("project").order_by("pk"))
    if changed and (fresh := [report.pk for report in reports if not report.stale]):
        Report.objects.filter(pk__in=fresh).update(stale=True)
    for report in reports:
        if changed:
            enqueue(FOLLOW_DATA, report.pk, delay=SETTLE_SECONDS)
        if report.overview_of_id != dataset.pk:
            dependents.written.append(report.get_absolute_url())
        if report.follow and report.is_shared:
            dependents.following.append(report.get_absolute_url())
    overview = next((report for report in reports if report.overview_of_id == dataset.pk), None)
    overview = overview or Report.everything.filter(overview_of=dataset).first() or _new_overview(dataset)
    dependents.overview = overview.get_absolute_url()


def _new_overview(dataset: Dataset) -> Report:
    endings = (f"-overview-{number}" if number > 1 else "-overview" for number in count(1))
    slugs = (dataset.slug[: LONGEST_NAME - len(ending)] + ending for ending in endings)
    slug = next(slug for slug in slugs if not dataset.project.reports.filter(slug=slug).exists())
    report = Report(project=dataset.project, slug=slug, overview_of=dataset)
    report.save()
    report.datasets.add(dataset)
    revise(report, Text.overview_of(dataset))
    return report
