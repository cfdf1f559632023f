"""How a file was understood, as JSON, CSV or aligned text."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import polars as pl

from results.formats.combine import UPLOAD, Dataset, combine_files
from results.formats.folders.bundle import Bundle
from results.formats.problems import Problem, condensed
from results.formats.role_marks import Marks, needed_marks
from results.formats.rows import (
    FAILED,
    LINE,
    Metric,
    count_column,
    dim_column,
    margin_column,
    metric_column,
    name_key,
    note_column,
    spread_column,
)
from results.formats.sheet import role_mark
from results.formats.values.name_directions import guess_better
from results.formats.values.outcomes import REASONS
from results.formats.values.stated_directions import ARROWS

_DIGITS = 6  # of a margin
_FORMULA = re.compile(r"'*[=+\-@]")
_NUMBER = re.compile(r"[-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Understood:
    def __init__(self, bundle: Bundle) -> None:
        kept, copies = bundle.without_copies()
        bundle = replace(bundle, files=kept)
        self._dataset = combine_files([(file.name, file.rows) for file in bundle.files])
        self._written = with_reasons(self._dataset)
        self.shape = self._dataset.shape
        self.count = self._dataset.frame.height
        self.files = len(bundle.files)
        self.format = ", ".join(dict.fromkeys(file.rows.format for file in bundle.files))
        self.ignored = list(dict.fromkeys(name for file in bundle.files for name in file.rows.ignored))
        self.across = next((file.rows.across for file in bundle.files if file.rows.across), None)
        self.warnings = condensed([*warnings_of(bundle), *copies])
        self.skipped = condensed(bundle.skipped)
        self.all_skipped = bundle.skipped

    def to_json(self) -> dict[str, Any]:
        return {
            "format": self.format,
            "dimensions": self.shape.dimensions,
            "repeat": next(iter(self.shape.repeats), None),
            "metrics": [metric.to_json() for metric in self.shape.metrics],
            "notes": self.shape.notes,
            "rows": [self._row_json(row) for row in self._dataset.frame.iter_rows(named=True)],
            "warnings": [warning.to_json() for warning in self.warnings],
            "skipped": [problem.to_json() for problem in self.all_skipped],
        }

    def to_csv(self) -> str:
        return self._csv(needed_marks(self._written, self._csv))

    def _csv(self, marks: Marks) -> str:
        shape, frame = self._written.shape, self._written.frame
        apart = frame.select(cells.alias(text) for text, cells in spread_columns(frame.lazy(), shape.metrics))
        rows = self._grid(apart=apart.get_columns())
        names = [*[""] * (self.files > 1), *shape.dimensions, *shape.notes, *(m.name for m in shape.metrics)]
        names += [""] * apart.width
        header = [
            text + role_mark(marks[name]) if name in marks else text
            for name, text in zip(names, next(rows), strict=True)
        ]
        buffer = io.StringIO()
        # Unquoted, a row that starts like a comment would be read back as one.
        plain, quoted = (
            csv.writer(buffer, lineterminator="\n", quoting=q) for q in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL)
        )
        for row in chain([header], rows):
            (quoted if row[0].startswith(("#", "//")) else plain).writerow(map(spreadsheet_text, row))
        return buffer.getvalue()

    def to_text(self) -> str:
        dimensions = [
            f"{n} (numbers repeats)" if n in self.shape.repeats else n for n in self.shape.dimensions
        ]
        facts = {
            "format": self.format,
            "rows": f"{self.count:,}" + (f" in {self.files:,} files" if self.files > 1 else ""),
            "dimensions": ", ".join(dimensions),
            "metrics": ", ".join(map(_metric_text, self.shape.metrics)),
            "notes": ", ".join(self.shape.notes),
            "ignored": ", ".join(self.ignored),
        }
        lines = [terminal_text(f"{name + ':':<12}{text}") for name, text in facts.items() if text]
        labels = len(self.shape.dimensions) + len(self._written.shape.notes) + (self.files > 1)
        return "\n".join([*lines, "", *aligned(list(self.grid()), labels), ""])

    def grid(self, most: int | None = None) -> Iterator[list[str]]:
        """Yield the header, then the rows, as text."""
        return self._grid(most)

    def _grid(self, most: int | None = None, apart: Sequence[pl.Series] | None = None) -> Iterator[list[str]]:
        """With `apart`, those columns come last, and no cell has a `±`: other programs want plain numbers."""
        shape, frame, several = self._written.shape, self._written.frame, self.files > 1
        texts = [*map(dim_column, shape.dimensions), *map(note_column, shape.notes)]
        headers = list(map(metric_header, shape.metrics))
        yield [
            *["file"] * several,
            *shape.dimensions,
            *shape.notes,
            *headers,
            *(each.name for each in apart or ()),
        ]
        numbers = [metric_column(metric.name) for metric in shape.metrics]
        frame = frame.slice(0, most)
        columns = [*frame.select(UPLOAD, *texts, *numbers), *(apart or ())]
        for index, metric in enumerate(shape.metrics if apart is None else (), 1 + len(texts)):
            if margin_column(metric.name) in frame.columns:
                pairs = zip(columns[index], frame.select(_margins(metric)).to_series(), strict=True)
                cells = [
                    _text(value) + ("" if each is None else f" ± {_text(each)}") for value, each in pairs
                ]
                columns[index] = pl.Series(cells, dtype=pl.String)
        for upload, *row in zip(*columns, strict=True):
            yield [*[self._dataset.files[upload]] * several, *map(_text, row)]

    def _row_json(self, row: dict[str, Any]) -> dict[str, Any]:
        def present(names: Sequence[str], column: Any) -> dict[str, Any]:
            return {name: plain_number(row[column(name)]) for name in names if row[column(name)] is not None}

        described = {
            "dims": present(self.shape.dimensions, dim_column),
            "values": present([metric.name for metric in self.shape.metrics], metric_column),
            "line": row[LINE],
        }
        margins = {
            metric.name: float(f"{abs(share * value):.{_DIGITS}g}")
            for metric in self.shape.metrics
            if (share := row.get(margin_column(metric.name))) is not None
            and (value := row[metric_column(metric.name)]) is not None
        }
        extras = {
            "margins": {name: plain_number(margin) for name, margin in margins.items()},
            "runs": {name: int(count) for name in margins if (count := row.get(count_column(name)))},
            "notes": present(self.shape.notes, note_column),
            "failed": row[FAILED],
            "file": self._dataset.files[row[UPLOAD]] if self.files > 1 else None,
        }
        return described | {name: value for name, value in extras.items() if value}


def metric_header(metric: Metric) -> str:
    """Return the name and the unit, and an arrow where those would be read back the wrong way round."""
    is_misleading = guess_better(metric.name, metric.unit) not in (metric.better, "none")
    name = f"{metric.name} ({metric.unit})" if metric.unit else metric.name
    return name + ARROWS.get(metric.better, "") * is_misleading


def _margins(metric: Metric) -> pl.Expr:
    """Return what follows each value's `±`, in the value's unit."""
    margins = pl.col(margin_column(metric.name)) * pl.col(metric_column(metric.name))
    return margins.abs().round_sig_figs(_DIGITS)


def spread_columns(rows: pl.LazyFrame, metrics: Sequence[Metric]) -> Iterator[tuple[str, pl.Expr]]:
    """Yield a column `qps ±` for a margin, or `qps ± sd` and `qps ± runs` where those are known."""
    known = rows.collect_schema()
    for metric in (each for each in metrics if margin_column(each.name) in known):
        share, count, spread = (
            pl.col(each(metric.name)) if each(metric.name) in known else pl.lit(None, pl.Float64)
            for each in (margin_column, count_column, spread_column)
        )
        asked = rows.select(runs=count.count() > 0, sd=(spread == share * share).any())
        has_runs, is_deviation = asked.collect(engine="streaming").row(0)
        yield f"{metric.name} ±{' sd' if has_runs or is_deviation else ''}", _margins(metric)
        if has_runs:
            yield f"{metric.name} ± runs", count


def _text(value: Any) -> str:
    return "" if value is None else str(plain_number(value))


def with_reasons(dataset: Dataset) -> Dataset:
    """Add a note of why each run failed, which marks it again when the rows are read back."""
    shape, frame = dataset.shape, dataset.frame
    taken = set(map(name_key, [*shape.dimensions, *(metric.name for metric in shape.metrics)]))
    name = next((name for name in REASONS if name not in taken), None)
    if not name or not frame[FAILED].count():
        return dataset
    reasons = pl.coalesce(FAILED, *([note_column(name)] if name in shape.notes else []))
    shape = replace(shape, notes=list(dict.fromkeys([*shape.notes, name])))
    return replace(dataset, shape=shape, frame=frame.with_columns(reasons.alias(note_column(name))))


def warnings_of(bundle: Bundle) -> list[Problem]:
    several = len(bundle.files) + len(bundle.skipped) > 1
    return [
        replace(each, file=file.name) if several else each
        for file in bundle.files
        for each in file.rows.warnings
    ]


def plain_number(value: Any) -> Any:
    """Return 5603 for 5603.0."""
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value


def spreadsheet_text(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def terminal_text(text: str) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def aligned(rows: list[list[str]], labels: int) -> list[str]:
    """Align the first `labels` columns to the left, and the numbers to the right."""
    rows = [[terminal_text(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell.ljust(widths[i]) if i < labels else cell.rjust(widths[i]) for i, cell in enumerate(row)
        ).rstrip()
        for row in rows
    ]


def _metric_text(metric: Metric) -> str:
    direction = f"{metric.better} is better" if metric.sign else "no direction"
    return f"{metric.name} ({', '.join(filter(None, [metric.unit, direction]))})"
