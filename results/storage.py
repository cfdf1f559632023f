"""Uploads as blobs in the database, and back to rows."""

import io
import zlib
from collections.abc import Sequence
from typing import Any

import polars as pl

from results.formats.combine import Dataset as DatasetRows
from results.formats.combine import Part, combine
from results.formats.natural import natural_key
from results.formats.shape import Shape
from results.models import Blob, Dataset, StagedFile, Upload

FORMAT_VERSION = 1
UPLOADS_PER_QUERY = 500


def packed_original(data: bytes) -> bytes:
    return zlib.compress(data, level=1)


def unpacked(stored: Blob | StagedFile) -> bytes:
    return zlib.decompress(stored.data)


def packed_rows(frame: pl.DataFrame) -> bytes:
    buffer = io.BytesIO()
    frame.write_parquet(buffer, compression="zstd", compression_level=1, statistics=False)
    return buffer.getvalue()


def frame_of(blob: bytes | memoryview) -> pl.DataFrame:
    return pl.read_parquet(io.BytesIO(blob))


def snapshot(dataset: Dataset) -> dict[str, Any]:
    """All that it takes to load the dataset as it is now, at any later time."""
    uploads = list(dataset.current_uploads.order_by("pk").values_list("pk", "name", "excluded_because"))
    return {
        "shape": dataset.shape,
        "uploads": [pk for pk, _, reason in uploads if not reason],
        "excluded": [{"name": name, "reason": reason} for _, name, reason in uploads if reason],
    }


def load(taken: dict[str, Any]) -> DatasetRows:
    ids: Sequence[int] = taken["uploads"]
    found = []
    for start in range(0, len(ids), UPLOADS_PER_QUERY):
        uploads = Upload.objects.filter(pk__in=ids[start : start + UPLOADS_PER_QUERY])
        for name, sha256, first_seen, shape, blob in uploads.values_list(
            "name", "sha256", "first_seen_at", "shape", "rows__data"
        ):
            # A hash for a name says nothing of order.
            order = natural_key("" if name == sha256 else name), first_seen
            found.append((order, Part(name, Shape.from_json(shape), frame_of(blob))))
    found.sort(key=lambda each: each[0])
    return combine([part for _, part in found], Shape.from_json(taken["shape"]))
