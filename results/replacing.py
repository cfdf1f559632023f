"""Which rows of an earlier upload a file of the same name and labels replaces.

Scripts write tonight's results over last night's file, and another run is never a correction. Nor is another
part of one run, such as each job of a CI matrix sends.
"""

import re
from functools import cached_property

import polars as pl
from django.db.models import Q, QuerySet

from results import storage
from results.formats.rows import (
    FAILED,
    RUN_DIMENSIONS,
    SAMPLE,
    TIME,
    Rows,
    dim_column,
    metric_column,
    name_key,
    note_column,
)
from results.formats.shape import Shape
from results.models import Blob, Upload
from results.twins import digest

HEAD_BYTES = 4096
_SAID = re.compile(
    rf"^[^\w\n]*({'|'.join(RUN_DIMENSIONS)}) *[:=] *(\S+(?: +\S+)*)", re.IGNORECASE | re.MULTILINE
)
_TEST_NAMES = ("test", "benchmark", "name")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_COMMIT = re.compile(r"(?=.*[a-f])(?=.*[0-9])[0-9a-f]{7,40}")

Bounds = dict[str, list[str]]  # the least and the greatest value of a column, by name_key


class Replacement:
    """A new file, set against the uploads that have its name and labels."""

    def __init__(self, rows: Rows, head: bytes) -> None:
        self._head, self._has_results = head, bool(rows.metrics)
        self._frame, self._shape = rows.frame, Shape.of(rows)
        self._columns = _text_columns(self._frame, self._shape)

    def candidates(self, same_name: QuerySet[Upload]) -> list[Upload]:
        """Return the uploads that it may replace. An index rules out those of another single run."""
        columns, values = _run_hashes(self._bounds)
        # Each is a range of that index, which a database does not see in their union.
        ranges = [
            Q(run_columns__lt=columns),
            Q(run_columns__gt=columns),
            Q(run_columns=columns, run_values=values),
        ]
        first, *others = (
            same_name.filter(each).defer("warnings", "options", "dimension_values") for each in ranges
        )
        return sorted(first.union(*others, all=True), key=lambda each: each.pk)

    def left_of(self, earlier: Upload) -> pl.DataFrame | None:
        """Return the earlier upload's rows of other runs or parts, or None if that is all of it."""
        theirs = _stored_bounds(earlier)
        if any(_are_apart(key, own, theirs[key]) for key, own in self._bounds.items() if key in theirs):
            return None
        others = {key: ends for key, ends in theirs.items() if key not in self._bounds}
        if not self._has_results and any(
            _marks_a_run(key, others[key]) for key in others.keys() - {"version"}
        ):
            return None  # a run that crashed cannot say which it was
        frame, shape = _frame_of(earlier), Shape.from_json(earlier.shape)
        columns = _text_columns(frame, shape)
        # Any file of its run replaces a crashed one, or no rerun could ever clear the failure.
        if shape.metrics and shape.is_history and self._shape.is_history:
            replaced = self._in_runs_measured_again(frame, shape, columns)
        else:
            replaced = _in_runs_of(self._columns, columns)
        left = frame.filter(~replaced)
        return None if left.height == frame.height else left

    def _in_runs_measured_again(
        self, frame: pl.DataFrame, shape: Shape, columns: dict[str, pl.Series]
    ) -> pl.Expr:
        """Return whether each earlier row is of a run in which the two files share a series."""
        runs = _run_keys(self._columns, columns)
        repeats = {name_key(name) for name in (*shape.repeats, *self._shape.repeats)}
        dims = {*shape.key_dimensions, *self._shape.key_dimensions} - {*repeats, *RUN_DIMENSIONS}
        keys = [*dims.union(runs)]
        own, theirs = _hashes(self._frame, self._columns, keys), _hashes(frame, columns, keys)
        own_metrics = {name_key(each.name): each.name for each in self._shape.metrics}
        shared = pl.repeat(False, frame.height, eager=True)
        for metric in shape.metrics:
            if name := own_metrics.get(name_key(metric.name)):
                again = own.filter(_was_measured(self._frame, name)).implode()
                shared |= _was_measured(frame, metric.name) & theirs.is_in(again)
        run = _hashes(frame, columns, runs)
        return pl.lit(run.is_in(run.filter(shared).implode()))

    @cached_property
    def _bounds(self) -> Bounds:
        return _bounds_of(self._columns, self._head)


def rows_kept(rows: Rows, partial: Upload) -> pl.DataFrame:
    """Return those of a file's rows that its partly replaced upload still holds."""
    held = _text_columns(storage.frame_of(partial.rows.data), Shape.from_json(partial.shape))
    return rows.frame.filter(_in_runs_of(held, _text_columns(rows.frame, Shape.of(rows))))


def _in_runs_of(runs: dict[str, pl.Series], rows: dict[str, pl.Series]) -> pl.Expr:
    """Return whether each of `rows` is of a run that `runs` has. Without such columns, all are."""
    keys = _run_keys(runs, rows)
    if not keys:
        return pl.lit(True)
    known, asked = (pl.DataFrame({key: each[key] for key in keys}).hash_rows() for each in (runs, rows))
    return pl.lit(asked.is_in(known.unique().implode()))


def _run_keys(one: dict[str, pl.Series], other: dict[str, pl.Series]) -> list[str]:
    return [key for key in one if key in other and _names_a_run(key, _ends(one[key]))]


def _hashes(frame: pl.DataFrame, columns: dict[str, pl.Series], keys: list[str]) -> pl.Series:
    """Hash each row's values of `keys`. A column that the file lacks is empty, and so is a sample's time."""
    empty = pl.repeat(None, frame.height, dtype=pl.String, eager=True)
    columns = columns | {TIME: empty.zip_with(frame[SAMPLE], columns.get(TIME, empty))}
    return pl.DataFrame({"": empty} | {key: columns.get(key, empty) for key in keys}).hash_rows()


def _was_measured(frame: pl.DataFrame, metric: str) -> pl.Series:
    return frame[metric_column(metric)].is_not_null() | frame[FAILED].is_not_null()


def _text_columns(frame: pl.DataFrame, shape: Shape) -> dict[str, pl.Series]:
    """Return the dimensions, and the notes that say which run it was or when, by name_key."""
    notes = {name_key(name): frame[note_column(name)] for name in shape.notes}
    return {key: note for key, note in notes.items() if _marks_a_run(key, _ends(note))} | {
        name_key(name): frame[dim_column(name)] for name in shape.dimensions
    }


def _names_a_run(key: str, ends: list[str]) -> bool:
    return key in RUN_DIMENSIONS or any(map(_COMMIT.fullmatch, ends))


def _marks_a_run(key: str, ends: list[str]) -> bool:
    """Return whether a column tells files apart. Times and versions do, though they name no run."""
    return _names_a_run(key, ends) or key == "version" or bool(_DATE.match(ends[0]))


def _ends(column: pl.Series) -> list[str]:
    return [str(column.min()), str(column.max())]


def _are_apart(key: str, one: list[str], other: list[str]) -> bool:
    """Return whether two files' ranges of a run's column, or of a label in effect, do not overlap."""
    is_label = one[0] == one[1] and other[0] == other[1] and key not in _TEST_NAMES
    return (is_label or _marks_a_run(key, one)) and (one[1] < other[0] or other[1] < one[0])


def _run_hashes(bounds: Bounds) -> tuple[str, str]:
    """Hash the names and the values of constant columns. Files unlike only in the values are apart."""
    constant = {key: ends[0] for key, ends in sorted(bounds.items()) if ends[0] == ends[1]}
    telling = {key: value for key, value in constant.items() if _marks_a_run(key, bounds[key])}
    telling = telling or {key: value for key, value in constant.items() if key not in _TEST_NAMES}
    return digest(*telling), digest(*telling.values())


def _bounds_of(columns: dict[str, pl.Series], head: bytes) -> Bounds:
    """Return each column's range, and what a line such as `# commit: 9c04aa8` says."""
    said = _SAID.findall(head.decode(errors="replace"))
    return {name.lower(): [value, value] for name, value in reversed(said)} | {
        key: _ends(each) for key, each in columns.items() if each.count()
    }


def _frame_of(upload: Upload) -> pl.DataFrame:
    """Load an upload's rows. Not through `upload.rows`, which would keep a whole folder's in memory."""
    return storage.frame_of(Blob.objects.get(pk=upload.rows_id).data)


def _stored_bounds(upload: Upload) -> Bounds:
    """Return an upload's bounds, and store them, so that no upload reads every earlier night's rows."""
    if upload.bounds is None:
        frame = _frame_of(upload)
        columns = _text_columns(frame, Shape.from_json(upload.shape))
        upload.bounds = _bounds_of(
            columns, storage.unpacked(Blob.objects.get(pk=upload.original_id))[:HEAD_BYTES]
        )
    bounds: Bounds = upload.bounds
    if not upload.run_columns:
        upload.run_columns, upload.run_values = _run_hashes(bounds)
        upload.save(update_fields=["bounds", "run_columns", "run_values"])
    return bounds
