"""Recognising a changed copy of an excluded file, which must not count again unasked."""

from functools import cached_property

import polars as pl

from benchsite.web.prepared import Prepared, Slot
from results import storage
from results.formats.rows import Rows, dim_column, metric_column
from results.formats.shape import Shape
from results.models import Dataset, Upload
from results.replacing import Replacement

SHARE_OF_A_COPY = 0.75  # of the excluded file's rows, values included; under its name, one row is enough
_EXCLUDED = Prepared(lambda: Upload.objects.filter(dataset=Slot("dataset"), excluded_because__gt=""))


class Exclusions:
    """A dataset's excluded uploads, replaced ones too."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset

    def __bool__(self) -> bool:
        return bool(self._uploads)

    def reason_for(self, upload: Upload, rows: Rows, head: bytes) -> str:
        """Return the reason of an excluded upload that this file copies or follows, or nothing."""
        replacement = Replacement(rows, head)
        for each in self._uploads.values():
            is_retired = each.identity == upload.identity and each.replaced_at and not each.reports.exists()
            if is_retired and replacement.left_of(each) is not None:
                return each.excluded_because
        own = _hashed(rows.frame, Shape.of(rows)).implode()
        shares = self._rows.group_by("id").agg(share=pl.col("row").is_in(own).mean())
        for pk, share in shares.sort("id").iter_rows():
            if share >= SHARE_OF_A_COPY or (share and self._uploads[pk].identity == upload.identity):
                return self._uploads[pk].excluded_because
        return ""

    @cached_property
    def _uploads(self) -> dict[int, Upload]:
        return {each.pk: each for each in _EXCLUDED(dataset=self._dataset.pk)}

    @cached_property
    def _rows(self) -> pl.DataFrame:
        return pl.concat(
            pl.DataFrame(
                {"id": pk, "row": _hashed(storage.frame_of(each.rows.data), Shape.from_json(each.shape))}
            )
            for pk, each in self._uploads.items()
        )


def _hashed(frame: pl.DataFrame, shape: Shape) -> pl.Series:
    columns = [*map(dim_column, shape.dimensions), *(metric_column(each.name) for each in shape.metrics)]
    return frame.select(sorted(columns, key=str.casefold)).hash_rows()
