"""Finding a dimension's rows in a frame that many blocks filter, without reading its text for each."""

import polars as pl


class Lookup:
    def __init__(self, frame: pl.DataFrame) -> None:
        self.frame = frame
        self._distinct: dict[str, pl.Series] = {}
        self._places: dict[str, pl.Series] = {}
        self._asked: set[str] = set()

    def distinct(self, column: str) -> pl.Series:
        if column not in self._distinct:
            self._distinct[column] = self.frame[column].unique(maintain_order=True)
        return self._distinct[column]

    def rows_with(self, column: str, is_kept: pl.Series) -> pl.DataFrame:
        """`is_kept` says so of each of the column's distinct values."""
        values, distinct = self.frame[column], self.distinct(column)
        if column not in self._asked:  # numbering the values pays only from the second time
            self._asked.add(column)
            return self.frame.filter(values.is_in(distinct.filter(is_kept).implode(), nulls_equal=True))
        if column not in self._places:
            self._places[column] = values.replace_strict(
                distinct, range(len(distinct)), return_dtype=pl.UInt32
            )
        return self.frame.filter(is_kept.gather(self._places[column]))
