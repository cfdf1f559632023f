"""Files that wait, unseen, until a report's PUT commits them all at once."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta
from operator import attrgetter

import polars as pl
from django.db import transaction
from django.utils import timezone

from benchsite.accounts.access import locked_project
from benchsite.accounts.models import User
from benchsite.web.errors import RefusedError
from results import storage, uploads
from results.admission import admitted
from results.formats import reader
from results.formats.column_hints import ColumnHints
from results.formats.folders.bundle import Bundle, ReadFile
from results.formats.memory_budget import reserve
from results.formats.options import parse_options
from results.formats.output import warnings_of
from results.formats.problems import InputError
from results.formats.rows import Rows
from results.formats.shape import Shape
from results.models import Batch, Blob, Dataset, StagedFile, Upload

LIFE = timedelta(days=7)  # of a batch that nothing has been added to


@transaction.atomic
def stage(user: User, project: str, name: str, files: Iterable[StagedFile]) -> None:
    """Add files to the batch of that name. Sending a file again changes nothing."""
    batch = _opened(user, project, name)
    for file in files:
        known_as = file.name or hashlib.sha256(storage.unpacked(file)).hexdigest()
        file.batch, file.key = batch, uploads.digest(file.dataset, known_as, file.options)
        batch.files.filter(key=file.key).delete()  # not updated: the order of ids says which was sent last
        file.save()


def stage_attachment(user: User, project: str, name: str, file_name: str, data: bytes) -> None:
    stage(user, project, name, [StagedFile(name=file_name, options=[], data=storage.packed_original(data))])


def stage_uploads(
    user: User, project: str, name: str, dataset: str, bundle: Bundle, options: uploads.Options
) -> uploads.Outcome:
    """Add read files to a batch. Return what storing them would give, as far as that is known yet."""
    drafts = [uploads.Draft.of(file, options, user) for file in bundle.files]
    staged = [
        StagedFile(
            dataset=dataset,
            name=file.name,
            options=list(options),
            data=draft.original.data,
            rows=draft.packed_rows,
            columns=json.dumps(file.rows.to_json()),
            hints=_digest_of(file.hints),
        )
        for file, draft in zip(bundle.files, drafts, strict=True)
    ]
    stage(user, project, name, staged)
    known = Dataset.objects.filter(project__slug=project, slug=dataset).first()
    outcome = uploads.Outcome(warnings=warnings_of(bundle))
    for upload in (draft.upload for draft in drafts):
        twin = known and known.current_uploads.filter(content=upload.content, options=upload.options).first()
        outcome.uploads.append(twin or upload)
        outcome.stored += [] if twin else [upload]
    return outcome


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

    As in `benchsite render`, a file's columns take their roles only from the files before it by name. Those
    that were not sent again are among `earlier`, the report's files so far.
    """
    drafts: dict[str, dict[str, uploads.Draft]] = {}
    hints = defaultdict[str, ColumnHints](ColumnHints)
    staged = list(batch.files.exclude(dataset="").defer("data", "rows", "columns").order_by("pk"))
    sent = {(file.dataset, file.name) for file in staged}
    unsent = [each for each in earlier if (each.dataset.slug, each.name) not in sent]
    kept = None if batch.kept is None else set(batch.kept)
    held = 0
    files: list[StagedFile | Upload] = [*staged, *unsent]
    for file in sorted(files, key=attrgetter("name")):
        if isinstance(file, Upload):
            if kept is None or file.pk in kept:
                hints[file.dataset.slug] = hints[file.dataset.slug].learn(_columns_of(file))
            continue
        if (whole := batch.files.filter(pk=file.pk).first()) is None:
            continue  # sent again or committed meanwhile, which `is_waiting` finds
        data, options = storage.unpacked(whole), [(name, text) for name, text in file.options]
        reserve(held := held + len(data))
        read = ReadFile(file.name, data, _rows_of(whole, data, hints[file.dataset]), hints[file.dataset])
        hints[file.dataset] = read.hints.learn(read.rows)
        draft = uploads.Draft.of(read, options, batch.author, Blob(data=whole.data))
        drafts.setdefault(file.dataset, {})[draft.upload.identity] = draft  # the last one sent wins
    return {dataset: list(each.values()) for dataset, each in drafts.items()}


def _rows_of(file: StagedFile, data: bytes, hints: ColumnHints) -> Rows:
    """Return the rows read on arrival, unless the files before this one now give it other hints."""
    if file.hints == _digest_of(hints):
        return Rows.from_json(json.loads(file.columns), storage.frame_of(file.rows))
    try:
        return reader.read(data, file.name, parse_options(file.options), hints, lenient=True)
    except InputError as error:
        raise error.in_file(file.name) from None


def _digest_of(hints: ColumnHints) -> str:
    return uploads.digest(hints.to_json())


def _columns_of(upload: Upload) -> Rows:
    shape = Shape.from_json(upload.shape)
    repeat = next(iter(shape.repeats), None)
    return Rows(
        "", pl.DataFrame(), shape.dimensions, shape.metrics, shape.notes, repeat, labels=upload.labels
    )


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
