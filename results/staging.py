"""A batch's files: read one by one as they arrive, and settled as a folder without holding it in memory."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, Self

import polars as pl

from benchsite.accounts.models import User
from benchsite.web.binary_queries import in_binary
from results import storage
from results.formats import reader
from results.formats.column_hints import ColumnHints
from results.formats.folders.attempts import Attempt, Attempts, ReadFile, Unread, described
from results.formats.folders.bundle import Bundle, cells_of, settle
from results.formats.memory_budget import reserve
from results.formats.options import parse_options
from results.formats.problems import InputError, Problem
from results.formats.rows import SAMPLE, Rows, dim_column, find_name, metric_column
from results.formats.shape import Shape
from results.formats.source import HEAD_CHARACTERS, Source
from results.models import Blob, StagedFile, Upload
from results.replacing import HEAD_BYTES
from results.side_files import digest_of
from results.twins import digest
from results.uploads import Draft, Options, check_name, upload_of

Sent = tuple[str, str]  # the name and sha256 of a file as it was sent, which may be an archive


def staged_file(
    attempt: Attempt, dataset: str, options: Options, hints: str, sent: Sent | None
) -> StagedFile:
    """Pack a file with its reading. One that was not `sent` as part of a folder is never a side file."""
    check_name(attempt.name)
    sha256 = hashlib.sha256(attempt.data).hexdigest()
    facts: dict[str, Any] = {"sent": sent, "sha256": sha256, "size": len(attempt.data)}
    if isinstance(attempt, ReadFile):
        reading = {"rows": attempt.rows.to_json(), "archive": attempt.archive}
        reading |= {"opening": attempt.opening, "headers": attempt.headers}
        frame = outline(attempt.rows).frame
        facts |= {"row_count": attempt.rows.frame.height, "cells": cells_of(attempt.rows)}
        facts["outline"] = frame.rows(), {name: str(kind) for name, kind in frame.schema.items()}
    return StagedFile(
        dataset=dataset,
        name=attempt.name,
        options=[list(pair) for pair in options],
        data=storage.packed_original(attempt.data),
        rows=storage.packed_rows(attempt.rows.frame) if isinstance(attempt, ReadFile) else b"",
        columns=json.dumps(
            facts | ({"read": reading} if isinstance(attempt, ReadFile) else {"unread": attempt.to_json()})
        ),
        hints=hints,
    )


def digest_of_hints(hints: ColumnHints) -> str:
    return digest("outlined", hints.to_json())


def receipt(dataset: str, options: Options, sent: Sent) -> StagedFile:
    """Record the arrival of a file that gave nothing, as an empty archive does."""
    check_name(sent[0])
    listed = [list(pair) for pair in options]
    columns = json.dumps({"sent": sent})
    return StagedFile(dataset=dataset, name=sent[0], options=listed, data=b"", columns=columns)


@dataclass(frozen=True)
class StagedDraft(Draft):
    """A draft whose `rows` are an outline. The bulk stays in the batch until it is needed."""

    staged: int = 0

    def whole(self) -> Draft:
        file = StagedFile.objects.defer("columns").get(pk=self.staged)
        packed = self.packed_rows or bytes(file.rows)
        rows = replace(self.rows, frame=storage.frame_of(packed))
        return Draft(self.upload, rows, packed, Blob(data=file.data), storage.unpacked(file)[:HEAD_BYTES])

    @classmethod
    def blobs_of(cls, drafts: Sequence[Self]) -> list[tuple[Blob, Blob]]:
        files = StagedFile.objects.filter(pk__in=[each.staged for each in drafts])
        with in_binary():
            bulk = {pk: (data, rows) for pk, data, rows in files.values_list("pk", "data", "rows")}
        return [
            (Blob(data=bulk[each.staged][0]), Blob(data=each.packed_rows or bulk[each.staged][1]))
            for each in drafts
        ]


@dataclass(frozen=True)
class StoredDraft(Draft):
    """An unchanged upload that has other side files. Its `rows` are an outline too."""

    stored: int = 0

    @classmethod
    def like(cls, stored: Upload, rows: Rows) -> "StoredDraft":
        upload = copy(stored)
        upload.pk, upload.changed, upload.side_files = None, None, list(map(digest_of, rows.side_files))
        return cls(upload, replace(rows, warnings=[]), b"", Blob(), b"", stored.pk)

    def whole(self) -> Draft:
        stored = Upload.objects.select_related("rows", "original").get(pk=self.stored)
        packed, head = bytes(stored.rows.data), storage.unpacked(stored.original)[:HEAD_BYTES]
        rows = replace(self.rows, frame=storage.frame_of(packed))
        return Draft(self.upload, rows, packed, Blob(data=stored.original.data), head)


@dataclass
class _File:
    staged: StagedFile
    sha256: str
    size: int
    row_count: int = 0
    cells: int = 0
    packed_rows: bytes = b""  # if it had to be read again

    def data(self) -> bytes:
        reserve(self.size)
        return storage.unpacked(StagedFile.objects.only("data", "format_version").get(pk=self.staged.pk))

    def outlined(self, rows: Rows) -> Rows:
        self.row_count, self.cells = rows.frame.height, cells_of(rows)
        self.packed_rows = storage.packed_rows(rows.frame)
        return outline(rows)


@dataclass
class Settled:
    bundle: Bundle  # with outlines, and with the unchanged uploads
    drafts: list[Draft] = field(default_factory=list)
    cells: int = 0


def settled(
    staged: Iterable[StagedFile],
    unchanged: Sequence[Upload],
    hints: ColumnHints,
    author: User,
    unsent: Sequence[Unread] = (),
) -> Settled:
    """Return what one request with all these files would. Raises StagedFile.DoesNotExist if one has gone."""
    files: list[_File] = []
    attempts: list[Attempt] = [*unsent, *map(_stored_attempt, unchanged, count())]
    fresh = digest_of_hints(hints)
    for each in staged:
        if (facts := each.facts).keys() != {"sent"}:
            files.append(file := _File(each, facts.get("sha256", ""), facts.get("size", 0)))
            attempts.append(
                replace(_attempt(file, hints, is_fresh=each.hints == fresh), index=len(files) - 1)
            )

    def again(attempt: Attempt, hints: ColumnHints, format_name: str | None) -> Rows:
        file = files[attempt.index]
        options = parse_options([*file.staged.options, ("from", format_name or "")])
        return file.outlined(reader.read(file.data(), attempt.name, options, hints, lenient=True))

    found = Settled(settle(attempts, hints, again))
    for read in (each for each in found.bundle.files if not each.is_stored):
        file = files[read.index]
        upload = upload_of(read, file.sha256, file.size, file.staged.options, author)
        upload.row_count = file.row_count
        found.drafts.append(StagedDraft(upload, read.rows, file.packed_rows, Blob(), b"", file.staged.pk))
        found.cells += file.cells
    for read in (each for each in found.bundle.files if each.is_stored):
        draft = StoredDraft.like(unchanged[read.index], read.rows)
        if not draft.is_same_as(unchanged[read.index]):
            found.drafts.append(draft)
    return found


def outline(rows: Rows) -> Rows:
    """Keep the few rows that show the layout, each sort of row, and which metrics are not all zero."""
    named = [name for name in (rows.across, find_name(rows.title or "", rows.dimensions)) if name]
    shown = [pl.col(SAMPLE), *(pl.col(dim_column(name)) for name in named)]
    shown += [pl.col(metric_column(metric.name)) != 0 for metric in rows.metrics]
    return replace(
        rows, frame=rows.frame.filter(pl.any_horizontal(each.is_first_distinct() for each in shown))
    )


def _attempt(file: _File, hints: ColumnHints, *, is_fresh: bool) -> Attempt:
    """Return the reading made on arrival, unless that had other hints."""
    staged, facts = file.staged, file.staged.facts
    if "unread" in facts and (is_fresh or not facts["unread"]["lines"]):
        return Unread.from_json(facts["unread"])
    if is_fresh:
        reserve(file.size)  # for storing it
        file.row_count, file.cells, (cells, kinds) = facts["row_count"], facts["cells"], facts["outline"]
        frame = pl.DataFrame(cells, {name: getattr(pl, kind) for name, kind in kinds.items()}, orient="row")
        rows = Rows.from_json(facts["read"]["rows"], frame)
        return ReadFile(staged.name, b"", hints=hints, **facts["read"] | {"rows": rows})
    data, options = file.data(), parse_options(staged.options)
    file.sha256, file.size = hashlib.sha256(data).hexdigest(), len(data)
    if facts.get("sent"):
        attempt = Attempts(options, hints).of(staged.name, data, facts.get("read", {}).get("archive", ""))
    else:
        try:
            attempt = ReadFile(
                staged.name, b"", reader.read(data, staged.name, options, hints, lenient=True), hints
            )
        except InputError as error:
            raise error.in_file(staged.name) from None
    if isinstance(attempt, ReadFile):
        attempt = replace(attempt, rows=file.outlined(attempt.rows))
    return replace(attempt, data=b"")


def _stored_attempt(upload: Upload, index: int) -> ReadFile:
    reserve(upload.size)
    shape, blobs = Shape.from_json(upload.shape), Blob.objects.in_bulk([upload.rows_id, upload.original_id])
    rows = Rows(
        upload.format,
        storage.frame_of(blobs[upload.rows_id].data),
        shape.dimensions,
        shape.metrics,
        shape.notes,
        next(iter(shape.repeats), None),
        labels=upload.labels,
        warnings=[Problem(**each) for each in upload.warnings],
    )
    start = storage.unpacked(blobs[upload.original_id])[:HEAD_CHARACTERS]
    file = ReadFile(upload.name, b"", outline(rows), ColumnHints(), is_stored=True, index=index)
    return described(file, Source(upload.name, start))
