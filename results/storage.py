"""Uploads as blobs in the database, and back to rows."""

import io
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple, TypeVar

import polars as pl
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from isal import isal_zlib

from benchsite.web.binary_queries import in_binary
from benchsite.web.errors import RefusedError
from results.dimension_values import DimensionValues, dimension_values
from results.formats.combine import Alike, combine_alike, numbered
from results.formats.combine import Dataset as DatasetRows
from results.formats.packing import as_parquet
from results.formats.processes import with_known_processes
from results.formats.shape import Shape
from results.formats.values.natural import natural_key
from results.models import FORMAT_VERSION, Blob, StagedFile, Upload
from results.side_files import facts_of
from results.snapshots import Snapshot, uploads_in
from results.twins import in_parts

IDS_PER_QUERY = 900  # SQLite may allow no more than 999 parameters
AnyUpload = TypeVar("AnyUpload")  # an Upload, or some of its fields


def require_known_format(what: str, version: int, newest: int = FORMAT_VERSION) -> None:
    if not 1 <= version <= newest:
        raise RefusedError(f"{what} is stored in format {version}, which needs a later release of benchsite.")


def packed_original(data: bytes) -> bytes:
    """Compress a file in zlib's format, at four times zlib's speed."""
    return isal_zlib.compress(data, 1)


def unpacked(stored: Blob | StagedFile) -> bytes:
    require_known_format("The file", stored.format_version)
    return isal_zlib.decompress(stored.data)


def packed_rows(frame: pl.DataFrame) -> bytes:
    """Write Parquet as one row group: several are read as chunks, which polars joins in a second copy."""
    return as_parquet(frame, max(frame.height, 1))


def frame_of(blob: bytes | memoryview) -> pl.DataFrame:
    return pl.read_parquet(io.BytesIO(blob))


class _Listed(NamedTuple):
    name: str
    sha256: str
    first_seen_at: datetime
    arrived: int | None
    id: int
    format: str
    format_version: int
    rows: int
    row_count: int
    shape_text: str
    dataset_id: int
    facts: dict[str, str]
    side_files: list[str]


def load(taken: Snapshot) -> DatasetRows:
    """Return the rows of a snapshot's uploads, as one dataset that is not yet `in_order`."""
    rows = load_uploads(uploads_in(taken), Shape.from_json(taken["shape"]), is_ordered=False)
    return replace(rows, excluded=[each["name"] for each in taken.get("excluded", [])])


def load_uploads(
    uploads: QuerySet[Upload] | Sequence[int], shape: Shape, *, is_ordered: bool = True
) -> DatasetRows:
    """Return these uploads' rows as one dataset, with their `ids`. `shape` has all their columns."""
    found = in_order(
        _Listed(*row)
        for some in as_queries(uploads)
        for row in some.annotate(shape_text=Cast("shape", TextField())).values_list(*_Listed._fields)
    )
    if not isinstance(uploads, QuerySet) and len(found) != len(uploads):
        raise LookupError("an upload that is to be read is not in the database")
    indexes = defaultdict[tuple[str, str], list[int]](list)
    for index, upload in enumerate(found):
        require_known_format(f"The upload `{upload.name}`", upload.format_version)
        indexes[upload.shape_text, upload.format].append(index)
    groups = [_read_alike(*kind, {index: found[index] for index in alike}) for kind, alike in indexes.items()]
    rows = combine_alike(groups, [upload.name for upload in found], shape, in_order=is_ordered)
    formats, ids = [each.format for each in found], [each.id for each in found]
    return replace(rows, formats=formats, ids=ids, arrival=arrival_ranks(found), facts=facts_of(found))


def without_rows(taken: Snapshot) -> tuple[DatasetRows, list[DimensionValues]]:
    """Return what `load` would but for the rows, and each upload's dimension values."""
    fields = "name", "sha256", "first_seen_at", "arrived", "id", "dimension_values"
    found = in_order(
        row for some in as_queries(uploads_in(taken)) for row in some.values_list(*fields, named=True)
    )
    dataset = replace(
        DatasetRows.without_rows(Shape.from_json(taken["shape"])),
        files=[each.name for each in found],
        ids=[each.id for each in found],
        arrival=arrival_ranks(found),
        excluded=[each["name"] for each in taken["excluded"]],
    )
    return dataset, [each.dimension_values or _stored_dimension_values(each.id) for each in found]


def _stored_dimension_values(upload_id: int) -> DimensionValues:
    upload = Upload.objects.select_related("rows").get(pk=upload_id)
    require_known_format(f"The upload `{upload.name}`", upload.format_version)
    values = dimension_values(frame_of(upload.rows.data), upload.shape["dimensions"])
    Upload.objects.filter(pk=upload_id).update(dimension_values=values)
    return values


def as_queries(uploads: QuerySet[Upload] | Sequence[int]) -> Iterator[QuerySet[Upload]]:
    if isinstance(uploads, QuerySet):
        yield uploads
    else:
        yield from (Upload.objects.filter(pk__in=ids) for ids in in_parts(uploads, IDS_PER_QUERY))


def in_order(uploads: Iterable[AnyUpload]) -> list[AnyUpload]:
    """Sort uploads as their rows come: by name, unless that is only a hash, and then by arrival."""
    key = cache(natural_key)

    def place(upload: Any) -> tuple[Any, ...]:
        return key("" if upload.name == upload.sha256 else upload.name), upload.first_seen_at, upload.id

    return sorted(uploads, key=place)


def arrival_ranks(uploads: Sequence[Any]) -> list[int]:
    """Rank uploads by when they first came. Those from before `arrived` was kept each came alone."""
    times = [(0, each.first_seen_at) if each.arrived is None else (1, each.arrived) for each in uploads]
    ranks = {time: rank for rank, time in enumerate(sorted(set(times)))}
    return [ranks[time] for time in times]


def _read_alike(shape: str, format_name: str, uploads: dict[int, _Listed]) -> Alike:
    """Read uploads of one shape in one call, which is many times faster than a call for each."""
    stored = Blob.objects.values_list("pk", "data")
    with in_binary():
        ids = [upload.rows for upload in uploads.values()]
        blobs = {
            pk: bytes(data)
            for some in in_parts(ids, IDS_PER_QUERY)
            for pk, data in stored.filter(pk__in=some)
        }
    frame = with_known_processes(pl.read_parquet([blobs[pk] for pk in ids]), format_name)
    counts = {index: upload.row_count for index, upload in uploads.items()}
    return Shape.from_json(json.loads(shape)), numbered(frame, counts)


class LoadedOnUse(Mapping[str, DatasetRows]):
    """Datasets by slug, from their snapshots. It keeps none, so that its user decides how long they live."""

    def __init__(self, snapshots: dict[str, Snapshot], others: Mapping[str, DatasetRows]) -> None:
        self._snapshots, self._others = snapshots, others
        self._slugs = dict.fromkeys([*others, *snapshots])

    def __getitem__(self, slug: str) -> DatasetRows:
        return load(self._snapshots[slug]) if slug in self._snapshots else self._others[slug]

    def __contains__(self, slug: object) -> bool:
        return slug in self._slugs

    def __iter__(self) -> Iterator[str]:
        return iter(self._slugs)

    def __len__(self) -> int:
        return len(self._slugs)
