"""Rows on their way to a frame, which come one at a time or many at once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from results.formats.shapes import Floats, Ints

Cells = Floats | Ints | Sequence[str | None]


class Records:
    def __init__(self) -> None:
        self.height = 0
        self._records: list[dict[str, Any]] = []
        self._counts: list[int] = []
        self._columns = defaultdict[str, list[tuple[int, Cells]]](list)  # with the row that each starts in

    def add(self, record: dict[str, Any], count: int = 1, columns: Mapping[str, Cells] | None = None) -> None:
        """Add so many rows. They all have the cells of `record`, and each its own of `columns`."""
        for name, cells in (columns or {}).items():
            self._columns[name].append((self.height, cells))
        self._records.append(record)
        self._counts.append(count)
        self.height += count

    def take_back(self, count: int) -> list[dict[str, Any]]:
        """Remove and return the last rows, which came one at a time."""
        taken = self._records[-count:]
        del self._records[-count:], self._counts[-count:]
        self.height -= count
        return taken

    def frame(self, schema: dict[str, pl.DataType]) -> pl.DataFrame:
        if not self._columns:
            return pl.from_dicts(self._records, schema=schema)
        counts = np.array(self._counts)
        same = pl.from_dicts(self._records, {name: schema[name] for name in schema.keys() - self._columns})
        rows = pl.Series(np.arange(len(counts), dtype=np.uint32).repeat(counts))
        columns = {column.name: column[rows] for column in same}  # far quicker than the frame's gather
        return pl.DataFrame(
            [
                columns[name] if name in columns else self._column(name, kind, counts)
                for name, kind in schema.items()
            ]
        )

    def _column(self, name: str, kind: pl.DataType, counts: Ints) -> pl.Series:
        is_text = kind == pl.String
        column = np.array([each.get(name) for each in self._records], object if is_text else float)
        column = column.repeat(counts)
        for start, cells in self._columns.pop(name):
            column[start : start + len(cells)] = cells
        return pl.Series(name, column.tolist() if is_text else column, kind, nan_to_null=True)
