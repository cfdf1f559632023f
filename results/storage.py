"""Uploads as blobs in the database, and back to rows."""

import io
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast
from isal import isal_zlib

from benchsite.web.binary_queries import in_binary
from benchsite.web.errors import RefusedError
from results.formats.combine import UPLOAD, Alike, combine_alike
from results.formats.combine import Dataset as DatasetRows
from results.formats.processes import with_known_processes
from results.formats.shape import Shape
from results.formats.values.natural import natural_key
from results.models import FORMAT_VERSION, Blob, Dataset, StagedFile, Upload

IDS_PER_QUERY = 900  # SQLite may allow no more than 999 parameters
Snapshot = dict[str, Any]  # `shape`, the ids of the `uploads` that count, and the `excluded` ones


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
    buffer, rows = io.BytesIO(), max(frame.height, 1)
    frame.write_parquet(
        buffer, compression="zstd", compression_level=1, statistics=False, row_group_size=rows
    )
    return buffer.getvalue()


def frame_of(blob: bytes | memoryview) -> pl.DataFrame:
    return pl.read_parquet(io.BytesIO(blob))


def snapshot(dataset: Dataset) -> Snapshot:
    """Return all that it takes to load the dataset as it is now, at any later time."""
    uploads = dataset.current_uploads.order_by("pk").values_list("pk", "name", "excluded_because")
    return _snapshot(dataset.shape, list(uploads))


def snapshot_of(uploads: Iterable[Upload]) -> Snapshot:
    """Return the snapshot that a dataset would have with only these uploads."""
    by_name = sorted(uploads, key=lambda each: (each.name, each.pk))
    shape = Shape.of_all(Shape.from_json(each.shape) for each in by_name)
    return _snapshot(shape.to_json(), sorted((each.pk, each.name, each.excluded_because) for each in by_name))


def _snapshot(shape: dict[str, Any], uploads: list[tuple[int, str, str]]) -> Snapshot:
    return {
        "shape": shape,
        "uploads": [pk for pk, _, reason in uploads if not reason],
        "excluded": [{"name": name, "reason": reason} for _, name, reason in uploads if reason],
    }


class _Listed(NamedTuple):
    name: str
    sha256: str
    first_seen_at: datetime
    id: int
    format: str
    format_version: int
    rows: int
    row_count: int
    shape_text: str

    def order(self) -> tuple[Any, ...]:
        """Return the sort key: by name, unless that is only a hash, and then by arrival."""
        return natural_key("" if self.name == self.sha256 else self.name), self.first_seen_at, self.id


def load(taken: Snapshot) -> DatasetRows:
    """Return the rows of a snapshot's uploads, as one dataset."""
    rows = load_uploads(taken["uploads"], Shape.from_json(taken["shape"]))
    return replace(rows, excluded=[each["name"] for each in taken.get("excluded", [])])


def _listed(uploads: QuerySet[Upload]) -> list[_Listed]:
    rows = uploads.annotate(shape_text=Cast("shape", TextField())).values_list(*_Listed._fields)
    return [_Listed(*row) for row in rows]


def load_uploads(uploads: QuerySet[Upload] | Sequence[int], shape: Shape) -> DatasetRows:
    """Return these uploads' rows as one dataset, with their `ids`. `shape` has all their columns."""
    if isinstance(uploads, QuerySet):
        found = _listed(uploads)
    else:
        found = [each for ids in _batches(uploads) for each in _listed(Upload.objects.filter(pk__in=ids))]
        if len(found) != len(uploads):
            raise LookupError("an upload that is to be read is not in the database")
    found.sort(key=_Listed.order)
    indexes = defaultdict[tuple[str, str], list[int]](list)
    for index, upload in enumerate(found):
        require_known_format(f"The upload `{upload.name}`", upload.format_version)
        indexes[upload.shape_text, upload.format].append(index)
    groups = [_read_alike(*kind, {index: found[index] for index in alike}) for kind, alike in indexes.items()]
    rows = combine_alike(groups, [upload.name for upload in found], shape)
    return replace(rows, formats=[each.format for each in found], ids=[each.id for each in found])


def _read_alike(shape: str, format_name: str, uploads: dict[int, _Listed]) -> Alike:
    """Read uploads of one shape in one call, which is many times faster than a call for each."""
    stored = Blob.objects.values_list("pk", "data")
    with in_binary():
        ids = [upload.rows for upload in uploads.values()]
        blobs = {pk: bytes(data) for some in _batches(ids) for pk, data in stored.filter(pk__in=some)}
    frame = with_known_processes(pl.read_parquet([blobs[pk] for pk in ids]), format_name)
    indexes: pl.Expr | pl.Series = pl.lit(next(iter(uploads)), pl.UInt32)  # a Series would rechunk the frame
    if len(uploads) > 1:
        counts = [upload.row_count for upload in uploads.values()]
        indexes = pl.Series(np.repeat(np.array(list(uploads), np.uint32), counts))
    return Shape.from_json(json.loads(shape)), frame.with_columns(indexes.alias(UPLOAD))


def _batches(ids: Sequence[int]) -> Iterator[Sequence[int]]:
    return (ids[start : start + IDS_PER_QUERY] for start in range(0, len(ids), IDS_PER_QUERY))


class LoadedOnUse(Mapping[str, DatasetRows]):
    """Datasets by slug, from their snapshots. It keeps none, so that its user decides how long they live."""

    def __init__(self, snapshots: dict[str, Snapshot]) -> None:
        self._snapshots = snapshots

    def __getitem__(self, slug: str) -> DatasetRows:
        return load(self._snapshots[slug])

    def __contains__(self, slug: object) -> bool:
        return slug in self._snapshots

    def __iter__(self) -> Iterator[str]:
        return iter(self._snapshots)

    def __len__(self) -> int:
        return len(self._snapshots)
