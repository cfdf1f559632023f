"""Collects a tool's results a row at a time, or many rows as columns."""

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cache
from itertools import compress
from math import inf, isfinite, isnan, nan
from typing import Any
from unicodedata import normalize

import numpy as np
import polars as pl

from results.formats.problems import InputError, NoResultsError, Problem
from results.formats.records import Cells, Records
from results.formats.rows import (
    BOOKKEEPING,
    FAILED,
    LINE,
    PROCESS,
    SAMPLE,
    STATED,
    TIME,
    Metric,
    Rows,
    dim_column,
    margin_column,
    metric_column,
    note_column,
    spread_column,
)
from results.formats.shapes import Floats, Ints
from results.formats.sheet import check_width
from results.formats.text import storable
from results.formats.values.name_directions import is_time
from results.formats.values.units import conversion_factor

REPEAT = "run"
METRIC_DIMENSION = "metric_name"  # for a dimension that calls itself `metric`: reports use that word

Texts = Mapping[str, str | list[str | None] | None]  # of many rows; a list has each one's own


class RowsBuilder:
    def __init__(self, format_name: str, *, knows_metrics: bool = True) -> None:
        """Start with no rows. Unset `knows_metrics` where users add their own: "none" then means unknown."""
        self._format = format_name
        self._knows_metrics = knows_metrics
        self._records = Records()
        self._dimensions: dict[str, None] = {}
        self._notes: dict[str, None] = {}
        self._metrics: dict[str, Metric] = {}
        self._optional_columns: dict[str, pl.DataType] = {}
        self._facts: dict[str, dict[str, None]] = {}
        self._has_repeats = False
        self._warnings: list[Problem] = []

    def add(
        self,
        dims: Mapping[str, str | None],
        values: Mapping[Metric, float | None],
        *,
        line: int | None,
        time: float | None = None,
        run: int | None = None,
        notes: Mapping[str, str | None] | None = None,
        failed: str | None = None,
        stated: Mapping[str, str | None] | None = None,
        process: int | None = None,
        spreads: Mapping[str, float | None] | None = None,
        margins: Mapping[Metric, float | None] | None = None,
    ) -> None:
        """Add a row. `time`, in seconds, makes it a per-interval sample; `run` numbers a repeat.

        Repeats with one `process` are its iterations. `spreads` is for the metrics that sum up iterations.
        `margins` are what the tool prints after a value's `±`, in the value's unit.
        A metric keeps the unit it first came in, and later values are converted to that.
        """
        dims = _storable(dims)
        if time is not None:
            dims[TIME] = _time_text(time)
        if run is not None:
            dims[REPEAT] = str(run)
            self._has_repeats = True
        notes = _storable(notes or {})
        if "metric" in dims:
            dims[METRIC_DIMENSION] = dims.pop("metric")
        self._dimensions.update(dict.fromkeys(dims))
        self._notes.update(dict.fromkeys(notes))
        record: dict[str, Any] = {LINE: line, SAMPLE: time is not None, FAILED: failed and storable(failed)}
        record.update((dim_column(name), text) for name, text in dims.items())
        record.update((note_column(name), text) for name, text in notes.items())
        for metric, value in values.items():
            if value is not None:
                if not metric.name.isprintable():
                    metric = replace(metric, name=storable(metric.name))
                record[metric_column(metric.name)] = self._usable(metric, value, line)
                if value == inf and is_time(metric.name, metric.unit):
                    record[FAILED] = record[FAILED] or f"`{metric.name}` is infinite"
        if stated is not None:
            record[STATED] = json.dumps(_storable(stated), sort_keys=True, ensure_ascii=False)
            self._optional_columns[STATED] = pl.String()
        if process is not None:
            record[PROCESS], self._optional_columns[PROCESS] = process, pl.UInt32()
        shares = {spread_column(name): spread for name, spread in (spreads or {}).items()}
        for metric, margin in (margins or {}).items():
            if margin is not None and (value := values.get(metric)):
                shares[margin_column(metric.name)] = abs(margin / value)
        for column, share in shares.items():
            if share is not None and isfinite(share):
                record[column], self._optional_columns[column] = share, pl.Float64()
        self._records.add(record)

    def add_many(
        self,
        dims: Texts,
        values: Mapping[Metric, Floats],
        *,
        lines: Ints,
        times: Floats | None = None,
        notes: Texts | None = None,
        **same: Any,
    ) -> None:
        """Add a row for each of `lines`, as `add` would."""
        if not len(lines):
            return
        table, notes = np.array([*values.values()]).reshape(len(values), len(lines)), notes or {}
        is_infinite, is_missing = np.isinf(table), np.isnan(table)
        own = _own_texts(dims, dim_column) | _own_texts(notes, note_column)
        # `add` sees the rows that bring something new: a metric, a dimension or a warning.
        new = {0, *is_missing.argmin(1).tolist(), *np.flatnonzero(is_infinite.any(0)).tolist()}
        rows = sorted(new | {next((at for at, text in enumerate(each) if text), 0) for each in own.values()})
        for row in rows:
            self.add(
                _texts_of(row, dims),
                {m: each for m, each in zip(values, table[:, row].tolist(), strict=True) if not isnan(each)},
                line=int(lines[row]),
                time=None if times is None else times[row],
                notes=_texts_of(row, notes),
                **same,
            )
        if len(rows) == len(lines):
            return
        seen = self._records.take_back(len(rows))
        columns: dict[str, Cells] = {LINE: lines, **own}
        if times is not None:
            columns[dim_column(TIME)] = _time_texts(times)
        if is_infinite.any():
            table[is_infinite] = nan
            reasons = {row: record[FAILED] for row, record in zip(rows, seen, strict=True)}
            columns[FAILED] = [reasons.get(row, same.get("failed")) for row in range(len(lines))]
        measured = self._in_first_units(compress(zip(values, table, strict=True), ~is_missing.all(1)))
        record = {name: cell for name, cell in seen[0].items() if name not in measured}
        self._records.add(record, len(lines), columns | measured)

    def add_facts(self, facts: Mapping[str, str | None]) -> None:
        """Record how the results were made. Where a file's runs differ in a fact, it lists their texts."""
        for name, text in _storable(facts).items():
            self._facts.setdefault(name, {})[text] = None

    def warn(self, message: str, line: int | None = None) -> None:
        self._warnings.append(Problem(message, line))

    def build(self) -> Rows:
        if not self._metrics:
            raise NoResultsError(f"this looks like {self._format} output, but it holds no results")
        schema: dict[str, pl.DataType] = {dim_column(name): pl.String() for name in self._dimensions}
        schema |= {metric_column(name): pl.Float64() for name in self._metrics}
        schema |= {note_column(name): pl.String() for name in self._notes}
        check_width(len(schema), self._records.height)
        metrics = list(self._metrics.values())
        if self._knows_metrics:
            metrics = [replace(metric, undirected=not metric.sign) for metric in metrics]
        return Rows(
            format=self._format,
            frame=self._records.frame(schema | BOOKKEEPING | self._optional_columns),
            dimensions=list(self._dimensions),
            metrics=metrics,
            notes=list(self._notes),
            repeat=REPEAT if self._has_repeats else None,
            warnings=self._warnings,
            facts={name: "; ".join(texts) for name, texts in self._facts.items()},
        )

    def _in_first_units(self, values: Iterable[tuple[Metric, Floats]]) -> dict[str, Floats]:
        columns: dict[str, Floats] = {}
        for metric, cells in values:
            first = self._metrics[storable(metric.name)]
            if metric.unit != first.unit:
                cells = cells * (conversion_factor(metric.unit or "", first.unit or "") or 1)
            column = metric_column(first.name)
            columns[column] = np.fmax(columns[column], cells) if column in columns else cells
        return columns

    def _usable(self, metric: Metric, value: float, line: int | None) -> float | None:
        first = self._metrics.setdefault(metric.name, metric)
        if first.better != metric.better:
            self._metrics[metric.name] = replace(first, better="none")
        if metric.unit != first.unit:
            factor = conversion_factor(metric.unit or "", first.unit or "")
            if factor is None:
                message = f"`{metric.name}` is in {metric.unit} here, and in {first.unit} earlier"
                raise InputError(Problem(message, line, metric.name))
            value *= factor
        if not isfinite(value):
            self.warn(f"`{metric.name}` is {value}, which is not a usable value; taken as missing", line)
            return None
        return float(value)


def _storable(texts: Mapping[str, str | None]) -> dict[str, str]:
    return {storable(name): _label(text) for name, text in texts.items() if text is not None}


def _time_text(time: float) -> str:
    return f"{time:.6f}".rstrip("0").rstrip(".")


def _time_texts(times: Floats) -> list[str]:
    if (np.abs(times) < 2**53).all() and ((whole := times.astype(np.int64)) == times).all():
        return list(map(str, whole.tolist()))
    return list(map(_time_text, times.tolist()))


def _texts_of(row: int, texts: Texts) -> dict[str, str | None]:
    return {name: each[row] if isinstance(each, list) else each for name, each in texts.items()}


def _own_texts(texts: Texts, column: Callable[[str], str]) -> dict[str, list[str | None]]:
    """Return the columns of the texts that each row has for itself."""
    tidy = cache(lambda text: text and _label(text))
    return {column(name): list(map(tidy, each)) for name, each in texts.items() if isinstance(each, list)}


def _label(text: str) -> str:
    """Tidy text as a table's cell is tidied, so that both name one test."""
    return normalize("NFC", storable(text)).strip()
