"""Making revisions: when a text is saved, and when its data has changed. Callers hold the project's lock."""

from dataclasses import dataclass, field, replace

from django.db import transaction

from benchsite.accounts.access import locked_project
from benchsite.accounts.models import User
from benchsite.jobs.queue import enqueue
from reports.analysis.compute import check_names
from reports.analysis.document import parse
from reports.models import Report, Revision, Status
from results import storage
from results.formats.shape import Shape

COMPUTE_REVISION = "reports.compute_revision"
FOLLOW_DATA = "reports.follow_data"


@dataclass(frozen=True)
class Text:
    title: str
    source: str = ""
    generated: bool = False
    tags: list[str] = field(default_factory=list)
    params: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, revision: Revision) -> "Text":
        text = cls(revision.title, revision.source, revision.generated, revision.tags, revision.params)
        return replace(text, source="") if revision.generated else text


def save_report(
    user: User, project_slug: str, slug: str, source: str, params: dict[str, str]
) -> tuple[Report, bool]:
    """The report, and whether it is new. Saving also publishes, to whoever it is shared with."""
    document = parse(source, params)
    with transaction.atomic():
        project = locked_project(user, project_slug)
        datasets = {dataset.slug: dataset for dataset in project.datasets.all()}
        check_names(document, {name: Shape.from_json(dataset.shape) for name, dataset in datasets.items()})
        report, created = project.reports.get_or_create(slug=slug)
        report.datasets.set(datasets[name] for name in document.datasets)
        revise(report, Text(document.title or slug, source, tags=document.front.tags, params=params), user)
        pin(report)
    return report, created


def revise(report: Report, text: Text, author: User | None = None) -> None:
    """Make this text over the data as it is now the latest revision, unless it already is."""
    inputs = {dataset.slug: storage.snapshot(dataset) for dataset in report.datasets.all()}
    latest = report.latest
    # Saving again is how an editor retries a revision whose job never finished.
    crashed = author and latest and latest.status == Status.FAILED and not latest.blocks.exists()
    if latest is None or crashed or (Text.of(latest), latest.inputs) != (text, inputs):
        number = latest.number + 1 if latest else 1
        report.latest = report.revisions.create(number=number, inputs=inputs, author=author, **vars(text))
        enqueue(COMPUTE_REVISION, report.latest.pk)
    if report.follow:
        report.pinned = report.latest
    report.stale = False
    report.save()


def pin(report: Report) -> None:
    """Show non-members the data as it is at this moment, and nothing that arrives later."""
    if report.stale:
        revise(report, Text.of(report.newest))
    report.pinned = report.latest
    report.save()


def lock(report: Report) -> None:
    report.project.lock()
    report.refresh_from_db()


def catch_up(report: Report) -> None:
    """Revise a stale report. While a revision is computing it waits, so a burst of uploads makes few."""

    def is_due() -> bool:
        return report.stale and report.newest.status != Status.COMPUTING

    if is_due():
        with transaction.atomic():
            lock(report)
            if is_due():
                revise(report, Text.of(report.newest))
