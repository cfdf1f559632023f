"""A dataset's rows as one Parquet or CSV file, with the columns of `benchsite read --to csv`.

They pass through temporary files, so that only a few uploads are in memory at once.
"""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import polars as pl

from results import storage
from results.formats.combine import UPLOAD
from results.formats.combine import Dataset as DatasetRows
from results.formats.output import metric_header, spread_columns, spreadsheet_text, with_reasons
from results.formats.role_marks import Marks, needed_marks
from results.formats.rows import dim_column, metric_column, name_key, note_column
from results.formats.shape import Shape
from results.formats.sheet import role_mark
from results.models import Dataset
from results.snapshots import snapshot, uploads_in

CELLS_AT_ONCE = 2_000_000  # or one upload's, if it has more
CELLS_TRIED = 200_000  # these are read back, to see which headers must state a role
_FILE = "file"


def write_rows(dataset: Dataset, suffix: str, file: IO[bytes]) -> None:
    with TemporaryDirectory() as folder:
        shape, rows = _on_disk(dataset, Path(folder))
        table = _Table(shape, rows)
        if suffix == "csv":
            table.write_csv(rows, table.marks(), file)
        else:
            table.of(rows, table.marks()).sink_parquet(file)


def _on_disk(dataset: Dataset, folder: Path) -> tuple[Shape, pl.LazyFrame]:
    taken = snapshot(dataset)
    whole = shape = Shape.from_json(taken["shape"])
    fields = "name", "sha256", "first_seen_at", "id", "row_count"
    found = (
        row for some in storage.as_queries(uploads_in(taken)) for row in some.values_list(*fields, named=True)
    )
    parts: list[pl.LazyFrame] = []
    for ids in _in_parts(
        {each.id: each.row_count for each in storage.in_order(found)}, CELLS_AT_ONCE // _width(shape)
    ):
        part = with_reasons(storage.load_uploads(ids, shape))
        whole = part.shape if part.shape != shape else whole
        names = pl.Series(_FILE, part.files, pl.String).gather(part.frame[UPLOAD])
        part.frame.with_columns(names).write_parquet(path := folder / str(len(parts)), row_group_size=50_000)
        parts.append(pl.scan_parquet(path, glob=False))
    return whole, pl.concat(parts, how="diagonal", parallel=False)


def _in_parts(row_counts: dict[int, int], most_rows: int) -> Iterator[list[int]]:
    """Yield the uploads' ids. No uploads make one empty part, which has the columns."""
    ids, rows = list[int](), 0
    for upload, count in row_counts.items():
        if ids and rows + count > most_rows:
            yield ids
            ids, rows = [], 0
        ids.append(upload)
        rows += count
    yield ids


def _width(shape: Shape) -> int:
    return 1 + len(shape.dimensions) + len(shape.notes) + len(shape.metrics)


class _Table:
    def __init__(self, shape: Shape, rows: pl.LazyFrame) -> None:
        self._shape, self._rows = shape, rows
        # Each column's name, header and cells. A name may be a dimension in one file, and a note in another.
        self._columns = [(name, name, pl.col(dim_column(name))) for name in shape.dimensions]
        self._columns += [(name, name, pl.col(note_column(name))) for name in shape.notes]
        self._columns += [(m.name, metric_header(m), pl.col(metric_column(m.name))) for m in shape.metrics]
        self._columns += [("", *pair) for pair in spread_columns(rows, shape.metrics)]

    def of(self, rows: pl.LazyFrame, marks: Marks) -> pl.LazyFrame:
        columns: dict[str, pl.Expr] = {}
        for name, header, cells in [*self._columns, ("", _FILE, pl.col(_FILE))]:
            while name_key(header) in columns:
                name, header = "", f"{header}_2"
            columns[name_key(header)] = cells.alias(
                header + role_mark(marks[name]) if name in marks else header
            )
        *others, file = columns.values()
        return rows.select(file, *others)

    def write_csv(self, rows: pl.LazyFrame, marks: Marks, file: IO[bytes]) -> None:
        table = self.of(rows, marks).rename(spreadsheet_text)
        table = table.with_columns(pl.col(pl.String).map_batches(_disarmed, pl.String, is_elementwise=True))
        table.sink_csv(file, quote_style="non_numeric")  # or a row that starts like a comment would be one

    def marks(self) -> Marks:
        """Return the marks that the first rows need, and in a large dataset also rows from all over it."""
        height, most = self._rows.select(pl.len()).collect().item(), CELLS_TRIED // _width(self._shape) + 1
        spread = self._rows.with_row_index().filter(pl.col("index") % (height // most + 1) == 0)
        samples = [self._rows.head(most), spread][: (height > 0) + (height > most)]
        return {
            name: role
            for each in samples
            for name, role in self._needed(each.collect(engine="streaming")).items()
        }

    def _needed(self, sample: pl.DataFrame) -> Marks:
        def written(marks: Marks) -> str:
            return self.of(sample.lazy(), marks).collect().write_csv(quote_style="non_numeric")

        return needed_marks(DatasetRows(self._shape, [], sample), written)


def _disarmed(cells: pl.Series) -> pl.Series:
    suspects = cells.filter(cells.str.contains(r"^\W")).unique()
    return cells.replace(suspects, pl.Series(map(spreadsheet_text, suspects), dtype=pl.String))
