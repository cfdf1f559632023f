"""A log with a line for each request. It can have millions, so polars reads it and sums it up."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from io import BytesIO

import polars as pl

from results.formats.pieces import pieces
from results.formats.problems import InputError, Problem
from results.formats.rows import FAILED, LINE, PROCESS, SAMPLE, Metric, Rows, dim_column, metric_column
from results.formats.source import Source
from results.formats.tools._log_runs import Log
from results.formats.tools._logs import latency
from results.formats.tools._requests import AVG, MAX, MIN, RECEIVED, REQUESTS, RPS, SENT, Part, add_parts

ELAPSED = Metric("elapsed", "ms", "lower")
REQUEST = "request"
RANKS = (50, 90, 95, 99)
LONG_PAUSE_MS = 60_000
CUT = "the file stops in the middle of a line"
PAUSED = "no request was made for most of the time, as when runs share a file; the rates are left out"


def read_cells(
    source: Source, header: re.Pattern[str], wanted: Iterable[str], unnamed: Sequence[str]
) -> tuple[pl.DataFrame, str | None]:
    """Return LINE and the `wanted` columns as text, and why the run failed if the last row is not whole.

    A file with no `header` has the columns `unnamed`.
    """
    columns, separator, skip = list(unnamed), ",", 0
    if found := header.search(source.head):
        columns, separator = (
            [re.sub(r'[ _"]', "", name).lower() for name in found[0].split(found[1])],
            found[1],
        )
        skip = source.head.count("\n", 0, found.start()) + 1
    names = [name for name in wanted if name in columns]
    if not names:
        raise InputError(Problem("the header has more than one kind of separator", skip))
    data, is_cut = _rows(source.text, found.end() + 1 if found else 0, separator, len(columns))
    try:
        cells = pl.scan_csv(data, separator=separator, infer_schema=False, truncate_ragged_lines=True)
        breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))
        frame = cells.select(
            *(
                pl.col(f"c{columns.index(name)}").str.strip_chars().replace("", None).alias(name)
                for name in names
            ),
            ((breaks + 1).cum_sum() - breaks + skip).cast(pl.UInt32).alias(LINE),
        ).collect(engine="streaming")
    except pl.exceptions.PolarsError:
        raise InputError("the CSV is broken or cut short: a quotation mark is out of place") from None
    is_header = pl.col(names[0]).str.to_lowercase().eq_missing(names[0])
    return frame.filter(~pl.all_horizontal(pl.col(names).is_null()), ~is_header), CUT if is_cut else None


def _rows(text: str, start: int, separator: str, width: int) -> tuple[bytes, bool]:
    """Return the whole rows under a header of numbered columns, and whether one more was cut short."""
    end = len(text) - 4 * text.endswith("```\n", start)
    last = text[max(start, text.rfind("\n", start, end) + 1) : end]
    is_cut = bool(last.strip() and (last.count(separator) < width - 1 or last.count('"') % 2))
    end -= is_cut * (len(last) + 1)
    data = BytesIO()  # filled in pieces, since each copy of a large file counts
    data.write(separator.join(f"c{index}" for index in range(width)).encode() + b"\n")
    data.writelines(piece.encode() for _, piece in pieces(text, start=start, end=end))
    return data.getvalue(), is_cut


def checked(frame: pl.DataFrame, name: str, parsed: pl.Expr, what: str) -> pl.Series:
    """Return a column as `parsed`, or raise an error for its first cell that is not `what`."""
    values = frame.select(parsed).to_series()
    if values.has_nulls():
        line, cell = frame.select(LINE, name).filter(values.is_null()).row(0)
        raise InputError(Problem(f"`{cell[:40]}` is not {what}" if cell else "the cell is empty", line, name))
    return values


def amounts(frame: pl.DataFrame, name: str) -> pl.Series:
    number = pl.col(name).str.strip_suffix(".0").cast(pl.UInt64, strict=False)
    return checked(frame, name, number.cast(pl.Float64), "a whole number")


def sum_up(log: Log, requests: pl.DataFrame, failed: str | None = None) -> Rows:
    """Return each test's statistics, and the `elapsed` of its requests as repeats that share a process.

    `requests` has LINE and `elapsed`. It may have `test`, `start` (ms), `is_error`, `received` and `sent`
    (bytes), and `overlaps` for those that the total leaves out, since others cover their time.
    """
    defaults = {"test": pl.String, "start": pl.Float64, "is_error": pl.Boolean, "overlaps": pl.Boolean}
    defaults |= {"received": pl.Float64, "sent": pl.Float64}
    requests = requests.with_columns(
        pl.lit(None, kind).alias(name) for name, kind in defaults.items() if name not in requests
    )
    starts = requests["start"].drop_nulls().sort()
    gaps = starts.diff()
    is_pause = gaps > LONG_PAUSE_MS
    if gaps.filter(is_pause).sum() > gaps.sum() / 2:
        log.warn(PAUSED, requests.filter(start=starts.filter(is_pause)[0])[LINE][0])
        requests = requests.with_columns(start=pl.lit(None, pl.Float64))
    parts = _parts(requests)
    if len(parts) > 1:
        own = requests.filter(pl.col("overlaps").ne_missing(True) | pl.col("overlaps").all())
        parts += _parts(own.with_columns(test=None))
    runs = add_parts(log, parts, failed)
    rows = log.build()
    failures = {run.dims.get("test", ""): run.failed for run in runs}
    each = requests.select(
        LINE,
        *([pl.col("test").alias(dim_column("test"))] if rows.dimensions else []),
        pl.int_range(1, pl.len() + 1).over("test").cast(pl.String).alias(dim_column(REQUEST)),
        pl.col("elapsed").alias(metric_column(ELAPSED.name)),
        pl.lit(False).alias(SAMPLE),
        pl.col("test")
        .fill_null("")
        .replace_strict(failures, default=None, return_dtype=pl.String)
        .alias(FAILED),
        pl.lit(0, pl.UInt32).alias(PROCESS),
    )
    return replace(
        rows,
        frame=pl.concat([rows.frame, each], how="diagonal", rechunk=True),
        dimensions=[*rows.dimensions, REQUEST],
        metrics=[*rows.metrics, ELAPSED],
        repeat=REQUEST,
    )


def _parts(requests: pl.DataFrame) -> list[Part]:
    elapsed, start = pl.col("elapsed"), pl.col("start")
    span = ((start + elapsed).max() - start.min()) / 1000

    def a_second(amount: pl.Expr) -> pl.Expr:
        return pl.when(span > 0).then(amount / span)

    def total(name: str) -> pl.Expr:
        return pl.when(pl.col(name).count() > 0).then(pl.col(name).sum())

    def nearest(rank: int) -> pl.Expr:  # as JMeter's aggregate report does
        return elapsed.sort().get((pl.len().cast(pl.Int64) * rank + 50) // 100 - 1)

    statistics = {
        RPS: a_second(pl.len()),
        AVG: elapsed.mean(),
        **{latency(f"p{rank}"): nearest(rank) for rank in RANKS},
        MIN: elapsed.min(),
        MAX: elapsed.max(),
        REQUESTS: pl.len(),
        RECEIVED: a_second(total("received") / 1024),
        SENT: a_second(total("sent") / 1024),
    }
    found = requests.group_by("test", maintain_order=True).agg(
        pl.col(LINE).first(), total("is_error"), *(each.alias(m.name) for m, each in statistics.items())
    )
    return [
        Part(test, line, dict(zip(statistics, values, strict=True)), errors)
        for test, line, errors, *values in found.iter_rows()
    ]
