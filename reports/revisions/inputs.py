"""What a revision is computed from: uploads and attachments."""

from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

from reports.former_names import datasets_named
from reports.models import Report, Revision
from reports.render.prose.attached import mentions
from results import snapshots
from results.models import Dataset
from results.snapshots import Snapshot

RELEASE = version("benchsite")


@dataclass(frozen=True)
class Inputs:
    datasets: dict[str, Snapshot]  # by the name that the text uses
    attachments: dict[str, Any]

    @classmethod
    def of(cls, revision: Revision) -> "Inputs":
        return cls(revision.inputs, revision.attachments)

    @classmethod
    def newest(cls, report: Report, source: str, datasets: Iterable[str]) -> "Inputs":
        """Return what members see under this text, which names these datasets."""
        named = datasets_named(report.project, datasets)
        taken = {name: newest_snapshot(report, dataset) for name, dataset in named.items()}
        return cls(taken, _attachments_snapshot(report, source)).like(
            cls.of(report.latest) if report.latest else None
        )

    @classmethod
    def of_overview(cls, report: Report, dataset: Dataset) -> "Inputs":
        return cls({dataset.slug: overview_snapshot(dataset)}, {}).like(
            cls.of(report.latest) if report.latest else None
        )

    def like(self, other: "Inputs | None") -> "Inputs":
        """Return it with the other's snapshots wherever they load the same, so that they compare equal."""
        theirs = other.datasets if other else {}
        alike = {
            name: theirs[name]
            for name, own in self.datasets.items()
            if name in theirs and snapshots.are_alike(own, theirs[name])
        }
        return Inputs(self.datasets | alike, self.attachments)


def overview_snapshot(dataset: Dataset) -> Snapshot:
    """Return what an overview is written from: the data, the release, and a history's main branch."""
    taken = snapshots.snapshot(dataset) | {"release": RELEASE}
    if branch := Dataset.everything.values_list("history__main_branch", flat=True).get(pk=dataset.pk):
        taken["main_branch"] = branch
    return taken


def is_overview_of_another_release(revision: Revision) -> bool:
    return revision.generated and any(each.get("release") != RELEASE for each in revision.inputs.values())


def newest_snapshot(report: Report, dataset: Dataset) -> Snapshot:
    """Return the files that the report was published with, or else the whole dataset."""
    own = list(report.files.filter(dataset=dataset)) if report.pk else []
    return snapshots.snapshot_of(own) if own else snapshots.snapshot(dataset)


def _attachments_snapshot(report: Report, source: str) -> dict[str, Any]:
    current = dict(report.current_attachments.values_list("name", "pk"))
    if not current:
        return {}
    mentioned = mentions(source)
    return {
        name: {"id": current[name], "linked": name in mentioned.linked}
        for name in mentioned.names
        if name in current
    }
