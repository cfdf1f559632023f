"""When runs are judged: after new data, or when someone looks at a history that never was."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.dispatch import receiver

from benchsite.accounts.models import Project
from benchsite.jobs.queue import enqueue
from reports.analysis.runs import COMMIT, DATE
from reports.history.models import History
from results.formats.shape import Shape
from results.models import Dataset
from results.signals import dataset_written

JUDGE_RUNS = "reports.judge_runs"


@receiver(dataset_written)
def judge_new_data(dataset: Dataset, changed: bool, **_: Any) -> None:
    if Shape.from_json(dataset.shape).is_history:
        History.objects.get_or_create(dataset=dataset)
    # Sending a file again is how a job that was given up is tried again.
    histories = History.objects.filter(dataset=dataset)
    if (histories if changed else histories.filter(has_failed=True)).exists():
        histories.filter(has_failed=True).update(has_failed=False)
        enqueue(JUDGE_RUNS, dataset.pk, project=dataset.project_id)


def histories_of(datasets: Iterable[Dataset]) -> list[History]:
    """Return the histories among some datasets, and start on those stored by an earlier release or site."""
    found = []
    for dataset in datasets:
        if Shape.from_json(dataset.shape).is_history:
            if not hasattr(dataset, "history") or (
                dataset.history.seen is None and not dataset.history.has_failed
            ):
                with transaction.atomic():
                    dataset.history, _ = History.objects.get_or_create(dataset=dataset)
                    enqueue(JUDGE_RUNS, dataset.pk, project=dataset.project_id)
            found.append(dataset.history)
    return found


def histories_in(project: Project) -> list[History]:
    likely = Q(shape__dimensions__icontains=COMMIT) | Q(shape__dimensions__icontains=DATE)
    return histories_of(
        project.datasets.filter(likely).select_related("history").defer("memory").order_by("slug")
    )


def is_indexed(history: History, sequence: int | None = None) -> bool:
    """Return whether the runs have the uploads up to a sequence number, or all. Verdicts may still wait."""
    return history.seen is not None and history.seen >= (
        history.dataset.sequence if sequence is None else sequence
    )


def is_judged(history: History) -> bool:
    return is_indexed(history) and not history.runs.filter(is_judged=False).exists()
