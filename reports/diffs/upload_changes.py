"""Which uploads came, went or were corrected in each revision, and who did it."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime

from reports.models import Report, Revision
from results.models import Upload, UploadChange
from results.snapshots import Snapshot, difference

MOST_NAMED = 3
Kind = UploadChange.Kind
ARRIVALS, DEPARTURES = (Kind.RESTORED, Kind.BROUGHT_BACK), (Kind.DELETED, Kind.EXCLUDED)


def upload_changes(report: Report, revisions: Iterable[Revision]) -> dict[int, list[str]]:
    """Return sentences such as `ann replaced run.log`, by the number of the revision."""
    made = {each.number: each.created_at for each in revisions}
    stored = report.revisions.filter(number__in={*made, *(number - 1 for number in made)})
    inputs = dict(stored.values_list("number", "inputs"))
    moved = {number: _came_and_went(inputs.get(number - 1, {}), inputs[number]) for number in made}
    differing = {number: came | went for number, (came, went) in moved.items()}
    uploads = (
        Upload.objects.select_related("author")
        .defer("shape", "warnings", "bounds", "dimension_values")
        .in_bulk(set[int]().union(*differing.values()))
    )
    changes = defaultdict[int, list[UploadChange]](list)
    recorded = UploadChange.objects.filter(upload__dataset__project=report.project_id)
    for change in recorded.select_related("author").order_by("-pk"):
        changes[change.upload_id].append(change)

    def sentences(number: int) -> list[str]:
        found = [uploads[pk] for pk in sorted(differing[number]) if pk in uploads]
        last = {each.pk: _last_before(changes[each.pk], made[number]) for each in found}
        came, went = ([each for each in found if each.pk in ids] for ids in moved[number])
        return _sentences(came, went, last)

    return {number: sentences(number) for number in made}


def _came_and_went(old: dict[str, Snapshot], new: dict[str, Snapshot]) -> tuple[set[int], set[int]]:
    differences = [difference(old.get(name), new.get(name)) for name in old | new]
    came, went = ({pk for each in differences for pk in each[side]} for side in (0, 1))
    return came - went, went - came  # a renamed dataset's are in both


def _last_before(changes: list[UploadChange], moment: datetime) -> UploadChange | None:
    return next((each for each in changes if each.created_at <= moment), None)


def _sentences(came: list[Upload], went: list[Upload], last: dict[int, UploadChange | None]) -> list[str]:
    # An upload that takes another's place has its `first_seen_at`.
    earlier, succeeded = {each.first_seen_at: each for each in went}, {each.first_seen_at for each in came}
    done = defaultdict[str, list[Upload]](list)
    for upload in came:
        if (change := last[upload.pk]) and change.kind in ARRIVALS:
            done[f"{change.author} {change.kind}"].append(upload)
        elif not upload.is_partial:
            done[f"{upload.author} {_verb(earlier.get(upload.first_seen_at), upload)}"].append(upload)
    for upload in went:
        if (change := last[upload.pk]) and change.kind in DEPARTURES:
            done[f"{change.author} {change.kind}"].append(upload)
        elif upload.first_seen_at not in succeeded:
            done["no longer reads"].append(upload)
    return [f"{what} {_listed(uploads)}" for what, uploads in done.items()]


def _verb(old: Upload | None, new: Upload) -> str:
    if old is None:
        return "added"
    if old.sha256 != new.sha256:
        return "replaced"
    return "relabelled" if old.labels != new.labels else "corrected the reading of"


def _listed(uploads: list[Upload]) -> str:
    more = len(uploads) - MOST_NAMED
    return ", ".join(each.with_labels for each in uploads[:MOST_NAMED]) + f" and {more:,} more" * (more > 0)
