"""Making revisions: when a text is saved, and when its data has changed. Callers hold the project's lock."""

from dataclasses import dataclass, field, replace

from django.db import transaction

from benchsite.accounts.models import User
from reports import attachments, pacing
from reports.models import Attachment, Report, Revision, Status
from results import storage
from results.models import Dataset
from results.uploads import digest


@dataclass(frozen=True)
class Text:
    title: str
    source: str = ""
    generated: bool = False
    tags: list[str] = field(default_factory=list)
    params: dict[str, str] = field(default_factory=dict)

    @classmethod
    def overview_of(cls, dataset: Dataset) -> "Text":
        return cls(f"Overview of {dataset.slug}", generated=True)

    @classmethod
    def of(cls, revision: Revision) -> "Text":
        text = cls(revision.title, revision.source, revision.generated, revision.tags, revision.params)
        return replace(text, source="") if revision.generated else text


def text_version(revision: Revision) -> str:
    """Changes with the text, and not with the data. It is the ETag that If-Match takes."""
    text = Text.of(revision)
    return digest(text.source, sorted(text.params.items()))[:32]


@transaction.atomic
def change_attachment(
    report: Report, name: str, data: bytes | None, author: User
) -> tuple[Attachment | None, bool]:
    """None removes it. Like an upload, this publishes nothing."""
    lock(report)
    stored, changed = (
        attachments.attach(report, name, data, author) if data else (None, attachments.detach(report, name))
    )
    revise(report, Text.of(report.newest))
    return stored, changed


def revise(report: Report, text: Text, author: User | None = None) -> None:
    """Make this text over the data as it is now the latest revision, unless it already is."""
    inputs = {dataset.slug: storage.snapshot(dataset) for dataset in report.datasets.all()}
    attached = attachments.snapshot(report, text.source)
    latest = report.latest
    # Saving again is how an editor retries a revision whose job never finished.
    crashed = author and latest and latest.status == Status.FAILED and not latest.blocks.exists()
    if (
        latest is None
        or crashed
        or (Text.of(latest), latest.inputs, latest.attachments) != (text, inputs, attached)
    ):
        number = latest.number + 1 if latest else 1
        report.latest = report.revisions.create(
            number=number, inputs=inputs, attachments=attached, author=author, **vars(text)
        )
        pacing.schedule(report.latest)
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
