"""Making revisions: when a text is saved, and when its data has changed. Callers hold the project's lock."""

from dataclasses import dataclass, field, replace

from benchsite.accounts.models import User
from reports.models import Report, Revision
from reports.revisions import scheduling
from reports.revisions.inputs import Inputs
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
    """Return a hash of the revision's source and params.

    It is the ETag for If-Match, so new data must not change it.
    """
    text = Text.of(revision)
    return digest(text.source, sorted(text.params.items()))[:32]


def revise(report: Report, text: Text, inputs: Inputs, author: User | None = None) -> None:
    """Make this text over these inputs the latest revision, unless it already is."""
    if not ((before := report.latest) and holds(before, text, inputs)):
        report.latest = report.revisions.create(
            number=report.latest.number + 1 if report.latest else 1,
            inputs=inputs.datasets,
            attachments=inputs.attachments,
            author=author,
            **vars(text),
        )
        scheduling.drop_if_superseded(report, before)
        scheduling.schedule(report.latest)
    report.stale = False
    report.save()


def revise_over_newest(report: Report) -> None:
    """Make the report's text over the data as it is now the latest revision."""
    latest, dataset = report.latest, report.overview_of
    if dataset and (latest is None or latest.generated):
        revise(report, Text.overview_of(dataset), Inputs.of_overview(report, dataset))
    else:
        latest = report.newest
        revise(report, Text.of(latest), Inputs.newest(report, latest.source, latest.inputs))


def holds(revision: Revision, text: Text, inputs: Inputs) -> bool:
    """Return whether the revision is this text over these inputs, and its job has not crashed."""
    return (Text.of(revision), Inputs.of(revision)) == (text, inputs) and not scheduling.has_crashed(revision)


def lock(report: Report) -> None:
    report.project.lock()
    report.refresh_from_db()
