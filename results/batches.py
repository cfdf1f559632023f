"""Files that wait, unseen, until a report's PUT or an upload's `commit` stores them all at once."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from benchsite.accounts.access import locked_project
from benchsite.accounts.models import User
from benchsite.web.errors import RefusedError
from results import staging, storage, uploads
from results.admission import admitted
from results.formats.column_hints import ColumnHints
from results.formats.folders.attempts import Attempt, Unread, described
from results.formats.folders.bundle import Bundle, ReadFile, attempt_all, read_alone, settle_in_memory, unpack
from results.formats.globs import COMPRESSED
from results.formats.options import parse_options
from results.formats.output import warnings_of
from results.formats.source import HEAD_CHARACTERS, Source
from results.models import Batch, Dataset, StagedFile, Upload
from results.twins import digest, in_parts, tell_apart

LIFE = timedelta(days=7)  # of a batch that nothing has been added to


@transaction.atomic
def stage(user: User, project: str, name: str, files: Iterable[StagedFile]) -> None:
    """Add files to the batch of that name. Sending a file again changes nothing."""
    batch, by_key = _opened(user, project, name), dict[str, StagedFile]()
    for file in files:
        known_as = file.name or hashlib.sha256(storage.unpacked(file)).hexdigest()
        sent_as = (file.facts.get("sent") or [known_as])[0]
        archive = [] if sent_as == known_as else [sent_as]
        file.batch, file.key = batch, digest(file.dataset, known_as, file.options, *archive)
        by_key.pop(file.key, None)
        by_key[file.key] = file
    for keys in in_parts(list(by_key)):
        batch.files.filter(key__in=keys).delete()  # not updated: the order of ids says which was sent last
    StagedFile.insert(list(by_key.values()))


def stage_attachment(user: User, project: str, name: str, file_name: str, data: bytes) -> None:
    stage(user, project, name, [StagedFile(name=file_name, options=[], data=storage.packed_original(data))])


def stage_uploads(
    user: User,
    project: str,
    name: str,
    dataset: str,
    files: Sequence[tuple[str, bytes]],
    options: uploads.Options,
    part_hints: ColumnHints | None,
) -> tuple[Bundle, uploads.Outcome]:
    """Read files into a batch. Return what storing them would give, as far as that is known yet.

    A part is read with `part_hints`, and which of its files are side files is left to the commit.
    A whole batch is read as `benchsite render` would read it.
    """
    parsed, hints = parse_options(options), part_hints or ColumnHints()
    unpacked = unpack(files, parsed, several=part_hints is not None)
    attempts: Sequence[Attempt]
    if unpacked.several:
        attempts = attempt_all(unpacked, parsed, hints)
        read = [each for each in attempts if isinstance(each, ReadFile)]
        skipped = [each.as_skipped for each in attempts if isinstance(each, Unread)]
        bundle = Bundle(read, skipped) if part_hints else settle_in_memory(attempts, parsed, hints)
        sent = {each: (each, hashlib.sha256(data).hexdigest()) for each, data in files}
        plain = {COMPRESSED.sub("", each): origin for each, origin in sent.items()} | sent
        origins = [plain.get(unpacked.archives.get(each.name, each.name)) for each in attempts]
        receipts = [staging.receipt(dataset, options, each) for each in set(sent.values()) - set(origins)]
    else:
        bundle = read_alone(unpacked, parsed, hints)
        attempts = [described(each, Source(each.name, each.data[:HEAD_CHARACTERS])) for each in bundle.files]
        origins, receipts = [None], []
    read_with = staging.digest_of_hints(hints)
    staged = [
        staging.staged_file(each, dataset, options, read_with, origin)
        for each, origin in zip(attempts, origins, strict=True)
    ]
    stage(user, project, name, [*staged, *receipts])
    known = Dataset.objects.filter(project__slug=project, slug=dataset).first()
    outcome = uploads.Outcome(warnings=warnings_of(bundle))
    hashes = {file.name: file.facts["sha256"] for file in staged}
    new = [uploads.upload_of(file, hashes[file.name], len(file.data), options, user) for file in bundle.files]
    tell_apart(known, new, published=[])
    twins = uploads.twins_of(known, new) if known else {}
    for upload in new:
        is_held = upload.content in twins and twins[upload.content].options == upload.options
        outcome.uploads.append(twins[upload.content] if is_held else upload)
        outcome.stored += [] if is_held else [upload]
    return bundle, outcome


@transaction.atomic
def keep(user: User, project: str, name: str, uploads: Sequence[int], attachments: Sequence[str]) -> None:
    """These current uploads and attachments are part of the batch too, and with them its list is complete."""
    batch = _opened(user, project, name)
    batch.kept, batch.kept_attachments = sorted(set(uploads)), sorted(set(attachments))
    batch.save()


def find(user: User, project: str, name: str) -> Batch | None:
    return Batch.objects.filter(project__slug=project, author=user, name=name).first() if name else None


@admitted()
def drafts_of(batch: Batch, earlier: Iterable[Upload]) -> dict[str, list[uploads.Draft]]:
    """Read the batch's files, by dataset. Slow, so it is done before the transaction that commits them.

    As in `benchsite render`, a file's columns take their roles only from the report's other files. Those
    that were not sent again are among `earlier`, the report's files so far.
    """
    staged = defaultdict[str, list[StagedFile]](list)
    for file in batch.files.exclude(dataset="").defer("data", "rows").order_by("pk"):
        staged[file.dataset].append(file)
    kept = None if batch.kept is None else set(batch.kept)
    listed = [each for each in earlier if kept is None or each.pk in kept]
    drafts = {}
    for dataset, files in staged.items():
        sent = {file.name for file in files}
        unsent = [each for each in listed if each.dataset.slug == dataset and each.name not in sent]
        try:
            found = staging.settled(files, unsent, ColumnHints(), batch.author).drafts
        except StagedFile.DoesNotExist:
            return {}  # sent again or committed meanwhile, which `is_waiting` finds
        if found:  # of one name and labels, the last one sent wins
            drafts[dataset] = list({draft.upload.identity: draft for draft in found}.values())
    return drafts


def clear(batch: Batch, dataset: str) -> None:
    """Remove a dataset's files, and the batch if that leaves it empty. Call it under the lock."""
    batch.files.filter(dataset=dataset).delete()
    if not batch.files.exists():
        batch.delete()


def is_waiting(batch: Batch) -> bool:
    """Return False if a repeat of this request has committed the batch. Call it under the lock."""
    now = Batch.objects.filter(pk=batch.pk).first()
    if now and now.updated_at != batch.updated_at:
        raise RefusedError("The batch was added to while it was being committed; save again.", 409)
    return now is not None


def kept_uploads(batch: Batch) -> list[Upload]:
    """Return the unchanged uploads that the batch lists. Call it under the project's lock."""
    kept = batch.kept or []
    whole = Upload.objects.filter(
        dataset__in=batch.project.datasets.all(), replaced_at=None, is_partial=False
    )
    current = whole.in_bulk(kept)
    if len(current) < len(kept):
        raise RefusedError("An upload that this batch keeps has been replaced meanwhile; publish again.", 409)
    return list(current.values())


def _opened(user: User, project: str, name: str) -> Batch:
    locked = locked_project(user, project)
    locked.batches.filter(updated_at__lt=timezone.now() - LIFE).delete()
    return locked.batches.update_or_create(author=user, name=name)[0]
