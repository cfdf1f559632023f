"""Changing what a dataset holds: its columns and patterns, and each upload's file, labels and presence."""

from collections.abc import Iterable, Mapping

from django.db import transaction
from django.utils import timezone

from benchsite.accounts.models import User
from benchsite.web.errors import RefusedError
from results.admission import admitted
from results.formats.archives.unpack import Unpacker
from results.formats.column_hints import REMEMBERED_PATTERNS, ColumnHints
from results.formats.labels import PATH
from results.formats.memory_budget import reserve
from results.formats.name_patterns import NamePatterns
from results.formats.options import parse_options
from results.formats.patterns import Pattern
from results.formats.problems import InputError, no_such
from results.formats.rows import name_key
from results.models import Dataset, Upload, UploadChange
from results.rereading import (
    ROLE_OPTIONS,
    differs,
    label_changes,
    lock_unchanged,
    read_again,
    supersede,
    with_patterns_of,
)
from results.signals import announce, upload_read_again
from results.uploads import (
    Draft,
    Options,
    Outcome,
    commit,
    refresh,
    refuse_unit_gap,
    remember,
    replaced_by,
    retire,
    still_excluded,
    twin_of,
    withdraw,
)

CORRECTABLE = (*ROLE_OPTIONS, "across", "value", "better", "unit", *REMEMBERED_PATTERNS)
GONE = "This upload has been replaced, relabelled or deleted since."


@admitted()
def correct(dataset: Dataset, changes: Options, author: User) -> Outcome:
    """Read every current upload again with these options. Earlier revisions keep the earlier readings."""
    hints = with_patterns_of(changes, ColumnHints.from_json(dataset.memory))
    _check_names(changes, hints, dataset)
    uploads = list(dataset.current_uploads.order_by("pk"))
    reserve(sum(upload.size for upload in uploads))
    drafts = {upload: read_again(upload, changes, hints, author) for upload in uploads}
    differing = {upload: draft for upload, draft in drafts.items() if differs(draft, upload)}
    with transaction.atomic():
        lock_unchanged(dataset, uploads)
        supersede(dataset, differing)
        # A report that was published with a file keeps the dimensions that its own `read` gives.
        if not any(name in REMEMBERED_PATTERNS for name, _ in changes):
            for upload, draft in differing.items():
                upload_read_again.send(Upload, old=upload, new=draft.upload)
        remember_patterns(dataset, changes)
        remember(dataset, [draft.rows for draft in drafts.values()])
        return Outcome(
            stored=[draft.upload for draft in differing.values()],
            warnings=[warning for draft in differing.values() for warning in draft.warnings],
            dependents=announce(dataset, changed=bool(differing)),
        )


def remember_patterns(dataset: Dataset, changes: Options) -> None:
    dataset.memory = with_patterns_of(changes, ColumnHints.from_json(dataset.memory)).to_json()
    dataset.save(update_fields=["memory"])


@admitted()
def relabel(upload: Upload, labels: Mapping[str, str], author: User) -> Outcome:
    """Give an upload these labels in place of its own. What its path says stays, unless a label beats it."""
    from_path = {name: text for name, text in upload.labels.items() if name not in upload.given_labels}
    changes = label_changes({name: text for name, text in labels.items() if from_path.get(name) != text})
    reserve(upload.size)
    return _put_in_place(upload, read_again(upload, changes, _hints_for(upload), author))


def replace_file(upload: Upload, files: Iterable[tuple[str, bytes]], author: User) -> Outcome:
    """Put a corrected file in an upload's place. Of an archive, that is the member of its name."""
    unpacked = Unpacker(several=False)
    for name, data in files:
        unpacked.add(name, data)
    found = [data for name, data in unpacked.files.items() if len(unpacked.files) == 1 or name == upload.name]
    if not found:
        raise InputError(f"give one file, or an archive that holds `{upload}`")
    return _put_in_place(upload, read_again(upload, [], _hints_for(upload), author, found[0]))


@transaction.atomic
def _put_in_place(upload: Upload, draft: Draft) -> Outcome:
    dataset = _locked(upload)
    if upload.replaced_at:
        raise RefusedError(GONE, 409)
    if draft.is_same_as(upload):
        return Outcome([upload], dependents=announce(dataset, changed=False))
    twin, is_corrected = twin_of(dataset, draft), draft.upload.sha256 != upload.sha256
    if twin and twin != upload and (is_corrected or twin.name == upload.name):
        raise RefusedError(f"The same bytes and labels are already here as `{twin}`.", 409)
    if draft.upload.identity != upload.identity and replaced_by(dataset, draft):
        raise RefusedError(f"Another `{upload}` has these labels. Delete or relabel that one first.", 409)
    supersede(dataset, {upload: draft})
    remember(dataset, [draft.rows])
    warnings = [*draft.warnings, *still_excluded([draft.upload])]
    return Outcome([draft.upload], [draft.upload], [upload], warnings, announce(dataset, changed=True))


@transaction.atomic
def delete(upload: Upload, author: User) -> Outcome:
    """Take an upload out of its dataset. The reports that were published with it keep it."""
    dataset = _locked(upload)
    if not upload.deleted_at:
        if upload.replaced_at:
            raise RefusedError(GONE, 409)
        upload.deleted_at = timezone.now()
        upload.save(update_fields=["deleted_at"])
        upload.changes.create(kind=UploadChange.Kind.DELETED, author=author)
        withdraw(dataset, [upload])
    return Outcome(replaced=[upload], dependents=announce(dataset, changed=False))


@admitted()
def restore(upload: Upload, author: User) -> Outcome:
    """Bring back a deleted or replaced upload, as the dataset now reads files, in place of its successor."""
    hints = ColumnHints.from_json(upload.dataset.memory)
    reserve(upload.size)
    draft = read_again(upload, hints.with_patterns([]), hints, author, keep=False)
    with transaction.atomic():
        dataset = _locked(upload)
        if not upload.replaced_at:
            return Outcome([upload], dependents=announce(dataset, changed=False))
        upload.readings.update(deleted_at=None)
        successors = list(dataset.current_uploads.filter(first_seen_at=upload.first_seen_at))
        if twin := twin_of(dataset, draft):
            return Outcome([twin], dependents=announce(dataset, changed=False))
        others = {each: left for each, left in replaced_by(dataset, draft).items() if each not in successors}
        if len(successors) > 1 or any(left.height for left in others.values()):
            outcome = commit(dataset, [draft])  # they hold other runs too, which stay
        else:
            outcome = _put_back(upload, draft, [*successors, *others])
        outcome.uploads[0].changes.create(kind=UploadChange.Kind.RESTORED, author=author)
        return outcome


def _put_back(upload: Upload, draft: Draft, displaced: list[Upload]) -> Outcome:
    dataset, back = upload.dataset, upload
    for each in displaced:
        retire(each)
    if differs(draft, upload):
        supersede(dataset, {upload: draft})
        back = draft.upload
    else:
        upload.replaced_at = upload.deleted_at = upload.changed = None
        upload.save(update_fields=["replaced_at", "changed"])
        refuse_unit_gap(dataset, [draft])
        refresh(dataset, [], anew=True)
    return Outcome([back], [back], displaced, still_excluded([back]), announce(dataset, changed=True))


@transaction.atomic
def set_exclusion(upload: Upload, reason: str, author: User) -> Outcome:
    """Leave an upload out of every report. An empty reason brings it back."""
    dataset = _locked(upload)
    if not dataset.uploads_in_use.filter(pk=upload.pk).exists():
        raise RefusedError(GONE, 409)
    if changed := upload.excluded_because != reason:
        kind = UploadChange.Kind.EXCLUDED if reason else UploadChange.Kind.BROUGHT_BACK
        upload.changes.create(kind=kind, author=author)
    upload.excluded_because = reason
    # Its other readings too, which reports may have as their own files.
    readings = dataset.uploads.filter(content=upload.content) | upload.readings
    changed |= bool(readings.exclude(excluded_because=reason).update(excluded_because=reason, changed=None))
    return Outcome([upload], dependents=announce(dataset, changed=changed))


def _locked(upload: Upload) -> Dataset:
    upload.dataset.project.lock()
    try:
        upload.refresh_from_db()
    except Upload.DoesNotExist:
        raise RefusedError("This upload has been erased.", 409) from None
    return upload.dataset


def _hints_for(upload: Upload) -> ColumnHints:
    return ColumnHints.from_json(upload.dataset.memory)


def _check_names(changes: Options, hints: ColumnHints, dataset: Dataset) -> None:
    for option, _ in changes:
        if option not in CORRECTABLE:
            raise InputError(no_such("option that can be corrected", option, CORRECTABLE))
    options = parse_options(changes)
    # Compiled here, since an empty dataset would remember a faulty pattern unread.
    made = NamePatterns("paths", options.paths).names
    made += [name for _, expression in options.extract for name in Pattern("extract", expression).names]
    columns = {
        name_key(name): name
        for name in [*dataset.shape["dimensions"], *(c.name for c in hints.columns.values()), *made]
    }
    # The headers of a wide file are not remembered as columns, yet a correction may name them.
    named = [] if hints.across else [*options.dims, *options.metrics, *options.notes, *options.ignore]
    new_metrics = {name_key(name) for name in [*options.metrics, options.value or ""]}
    named += [name for name in [*options.better, *options.unit] if name_key(name) not in new_metrics]
    named += [source for source, _ in options.extract if name_key(source) != PATH]
    for name in named:
        if name_key(name) not in columns:
            raise InputError(no_such("column", name, columns.values()))
