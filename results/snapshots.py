"""Which uploads a revision reads: those that counted at a sequence number, or a list of its own."""

from collections.abc import Iterable
from typing import Any

from django.db.models import F, Q, QuerySet

from benchsite.web.prepared import Prepared, Slot
from results.formats.shape import Shape
from results.models import Dataset, Period, Upload

# `shape`, the `excluded` uploads, and either `dataset` and `sequence` or the ids of the `uploads`.
Snapshot = dict[str, Any]
_WHICH_UPLOADS = {"dataset", "sequence", "uploads"}
_NEXT_NUMBER = Prepared(
    lambda: Dataset.everything.filter(pk=Slot("dataset")).values_list(F("sequence") + 1, flat=True)
)


def number_changes(dataset: Dataset) -> None:
    """Give the next sequence number to the uploads whose `changed` is null. Callers hold the lock."""
    [dataset.sequence] = _NEXT_NUMBER(dataset=dataset.pk)
    dataset.save(update_fields=["sequence"])
    changed = dataset.uploads.filter(changed=None)
    Period.objects.filter(upload__in=changed, left=None).update(left=dataset.sequence)
    states = changed.values_list("pk", "replaced_at", "excluded_because")
    Period.objects.bulk_create(
        Period(dataset=dataset, upload_id=pk, joined=dataset.sequence)
        for pk, replaced_at, reason in states
        if not (replaced_at or reason)
    )
    changed.update(changed=dataset.sequence)


def snapshot(dataset: Dataset) -> Snapshot:
    """Return all that it takes to load the dataset as it is now, at any later time."""
    shape, sequence = Dataset.everything.values_list("shape", "sequence").get(pk=dataset.pk)
    excluded = _excluded(each for each in dataset.excluded_uploads() if not each.replaced_at)
    return {"shape": shape, "dataset": dataset.pk, "sequence": sequence, "excluded": excluded}


def snapshot_of(uploads: Iterable[Upload]) -> Snapshot:
    """Return the snapshot that a dataset would have with only these uploads."""
    by_name = sorted(uploads, key=lambda each: (each.name, each.pk))
    return {
        "shape": Shape.of_all(Shape.from_json(each.shape) for each in by_name).to_json(),
        "uploads": sorted(each.pk for each in by_name if not each.excluded_because),
        "excluded": _excluded(each for each in by_name if each.excluded_because),
    }


def _excluded(uploads: Iterable[Upload]) -> list[dict[str, str]]:
    by_id = sorted(uploads, key=lambda each: each.pk)
    return [{"name": each.name, "reason": each.excluded_because} for each in by_id]


def upload_ids(taken: Snapshot) -> list[int]:
    """Return the ids of the uploads that count in a snapshot, in order."""
    return sorted(
        taken["uploads"] if "uploads" in taken else _periods(taken).values_list("upload", flat=True)
    )


def uploads_in(taken: Snapshot) -> QuerySet[Upload] | list[int]:
    """Return the uploads that count in a snapshot, as a query where it has no list."""
    if "uploads" in taken:
        return upload_ids(taken)
    return Upload.objects.filter(pk__in=_periods(taken).values("upload"))


def difference(old: Snapshot | None, new: Snapshot | None) -> tuple[set[int], set[int]]:
    """Return the ids of the uploads that came, and of those that went."""
    if old and new and "dataset" in old and old["dataset"] == new.get("dataset"):
        between = sorted((old["sequence"], new["sequence"]))
        periods = Period.objects.filter(dataset=old["dataset"])
        moved = [*periods.filter(joined__range=between), *periods.filter(left__range=between)]
        before, after = ({each.upload_id for each in moved if is_during(taken, each)} for taken in (old, new))
    else:
        before, after = (set(upload_ids(each) if each else ()) for each in (old, new))
    return after - before, before - after


def is_during(taken: Snapshot, period: Period) -> bool:
    if taken.get("dataset") != period.dataset_id:
        return False
    return bool(
        period.joined <= taken["sequence"] and (period.left is None or taken["sequence"] < period.left)
    )


def are_alike(one: Snapshot, other: Snapshot) -> bool:
    """Return whether two snapshots load the same, as they do once a change has been undone."""
    is_described_alike = all(one.get(part) == other.get(part) for part in {*one, *other} - _WHICH_UPLOADS)
    return one == other or (is_described_alike and not any(difference(one, other)))


def _periods(taken: Snapshot) -> QuerySet[Period]:
    has_not_left = Q(left=None) | Q(left__gt=taken["sequence"])
    return Period.objects.filter(has_not_left, dataset=taken["dataset"], joined__lte=taken["sequence"])
