"""The files of `pgbench --log`: a line for each transaction, or for each `--aggregate-interval`."""

import re
from itertools import pairwise
from math import ceil, nan

import polars as pl

from results.formats.options import ReadOptions
from results.formats.problems import InputError, Problem
from results.formats.rows import Metric, Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._log_runs import Log
from results.formats.tools._logs import latency, percentile, rate
from results.formats.tools._runs import Row
from results.formats.tools._samples import in_columns

NAME = "pgbench-log"
# Not `tps`: each thread has a file of its own, and `--sampling-rate` logs only a share.
TPS = rate("logged_tps")
FAILED, SKIPPED = (Metric(f"{name}_transactions", None, "lower") for name in ("failed", "skipped"))
RANKS = ("50", "95", "99", "99.9")
MOST_SAMPLES = 20_000
LINES_TRIED = 50

EPOCH = r"[12][0-9]{9}"
TRANSACTION = (
    r"^(?P<client>[0-9]{1,6}) (?P<number>[0-9]{1,15}) "
    r"(?P<took>[0-9]{1,12}|skipped|failed|serialization|deadlock) "
    rf"[0-9]{{1,3}} (?P<second>{EPOCH}) (?P<micros>[0-9]{{1,6}})(?: [0-9]{{1,12}}){{0,2}}$"
)
INTERVAL = (
    rf"^(?P<second>{EPOCH}) (?P<count>[0-9]{{1,12}}) (?P<sum>[0-9]{{1,18}}) (?P<squares>[0-9]{{1,30}}) "
    r"(?P<min>[0-9]{1,12}) (?P<max>[0-9]{1,12})(?:(?: [0-9]{1,30}){4}(?: (?P<skipped>[0-9]{1,12})"
    r"(?:(?: [0-9]{1,12}){2} (?P<serialization>[0-9]{1,12}) (?P<deadlock>[0-9]{1,12}))?)?)?$"
)
SEVERAL_RUNS = "another run starts here; give each run of pgbench a file of its own"


def _head(source: Source, pattern: str) -> list[re.Match[str]]:
    """Return the matches of the first whole lines, if all that start with a digit match."""
    matches = []
    for line in source.first_lines[:-1]:
        if line.lstrip()[:1].isdecimal():
            if not (match := re.match(pattern, " ".join(line.split()))):
                return []
            matches.append(match)
    return matches


def _has_transactions(source: Source) -> bool:
    """Return whether the lines have times to the microsecond, which rise with a client's numbers."""
    found = [
        [int(each[name]) for name in ("client", "second", "micros", "number")]
        for each in _head(source, TRANSACTION)
    ]
    steps = [later[3] >= first[3] for first, later in pairwise(sorted(found)) if first[0] == later[0]]
    return len({each[2] for each in found if each[2] > 9999}) > 1 and sum(steps) >= 0.8 * len(steps)


def _has_intervals(source: Source) -> bool:
    """Return whether each line's sum and sum of squares fit its count, minimum and maximum."""
    names = ("count", "sum", "squares", "min", "max")
    found = [[int(each[name]) for name in names] for each in _head(source, INTERVAL)]
    return any(each[0] > 1 and each[3] for each in found) and all(
        count * low <= total <= count * high and high**2 <= squares * 1.001 <= total * high * 1.002
        for count, total, squares, low, high in found
    )


def _read(source: Source, options: ReadOptions) -> Rows:
    log = Log(NAME, source, options.interval)
    is_aggregated = bool(_head(source, INTERVAL))
    frame = _fields(log, source, INTERVAL if is_aggregated else TRANSACTION)
    if frame.height:
        (_add_intervals if is_aggregated else _add_transactions)(log, frame)
    return log.build()


def _fields(log: Log, source: Source, pattern: str) -> pl.DataFrame:
    lines = pl.Series([source.text]).str.split("\n").explode().str.strip_chars()
    if "\t" in source.text or "  " in source.text:
        lines = lines.str.replace_all(r"\s+", " ")
    if lines[-1] and not (len(lines) > 1 and _is_whole(lines[-1].split(), lines[-2].split(), pattern)):
        log.pass_over(len(lines))
        lines = lines[:-1]
    frame = lines.to_frame("text").with_row_index("line", 1).filter(pl.col("text") != "")
    is_row = pl.col("text").str.contains(r"^\d")
    for line in frame.filter(~is_row)["line"].head(LINES_TRIED):
        log.warn("a line of text, such as a title or a prompt, is left out", line)
    frame = frame.filter(is_row).select("line", pl.col("text").str.extract_groups(pattern)).unnest("text")
    if damaged := frame["line"].filter(frame["second"].is_null()).head(1).to_list():
        raise InputError(Problem("this line is not like the others of pgbench's log", damaged[0]))
    return frame.with_columns(pl.exclude("line", "took").cast(pl.Float64))


def _is_whole(last: list[str], before: list[str], pattern: str) -> bool:
    """Return whether a line without a line end has all the digits that are read."""
    has_time = pattern == TRANSACTION and (len(last) > 6 or len(last[-1]) == 6)
    return len(last) == len(before) and (has_time or last[-1] == "0")


def _add_transactions(log: Log, frame: pl.DataFrame) -> None:
    _refuse_second_run(frame.filter(pl.col("number").diff().over("client") < 0))
    took = pl.col("took").cast(pl.Float64, strict=False)
    end = pl.col("second") - pl.col("second").min() + pl.col("micros") / 1e6
    frame = frame.select(
        "line",
        end=end - (end - took.fill_null(0) / 1e6).min(),
        count=took.is_not_null(),
        **dict.fromkeys(("sum", "min", "max"), took),
        skipped=pl.col("took") == "skipped",
        failed=took.is_null() & (pl.col("took") != "skipped"),
    )
    lasted = frame.select(pl.col("end").max()).item()
    period = max(log.interval or 1, ceil(lasted / MOST_SAMPLES))
    intervals = _added_up(frame.with_columns(index=(pl.col("end") // period).cast(pl.Int64)))
    # The last interval is not over. One without a line is a stall.
    whole = pl.DataFrame({"index": range(int(lasted // period))}, {"index": pl.Int64})
    whole = whole.join(intervals, "index", "left", maintain_order="left")
    row = _add_run(
        log, intervals, whole.with_columns(pl.col("count", "failed", "skipped").fill_null(0)), period
    )
    row.values[TPS] = frame["count"].sum() / lasted if lasted else None
    for rank in RANKS:
        row.values[latency(percentile(rank))] = _ms(frame["max"].quantile(float(rank) / 100, "higher"))


def _add_intervals(log: Log, frame: pl.DataFrame) -> None:
    starts = frame.unique("second", keep="first").sort("second").with_columns(step=pl.col("second").diff())
    period = starts.select(pl.col("step").min()).item() or log.interval or 1
    _refuse_second_run(starts.filter(pl.col("step") > period))
    frame = frame.with_columns(
        pl.when(pl.col("count") > 0).then(pl.col("min", "max")),
        index=((pl.col("second") - pl.col("second").min()) // period).cast(pl.Int64),
        failed=pl.col("serialization") + pl.col("deadlock"),
    )
    intervals = _added_up(frame)
    row = _add_run(log, intervals, intervals, period)
    # The first interval begins on a whole second, before the run does.
    log.runs[0].samples[0].values[TPS][0] = nan
    row.values[TPS] = intervals[1:].select(pl.col("count").mean() / period).item()


def _refuse_second_run(starts: pl.DataFrame) -> None:
    if starts.height:
        raise InputError(Problem(SEVERAL_RUNS, starts["line"][0]))


def _added_up(frame: pl.DataFrame) -> pl.DataFrame:
    sums = pl.col("count", "sum", "failed", "skipped").sum()
    return frame.group_by("index").agg(sums, pl.col("line", "min").min(), pl.col("max").max()).sort("index")


def _add_run(log: Log, intervals: pl.DataFrame, samples: pl.DataFrame, period: float) -> Row:
    """Add the samples, and return the summary of all `intervals`."""
    found = [
        (each["line"] or 1, (each["index"] + 1) * period, {TPS: each["count"] / period} | _figures(each))
        for each in samples.iter_rows(named=True)
    ]
    for each in in_columns(found):
        log.sample(each)
    total = _added_up(intervals.with_columns(index=0)).row(0, named=True)
    run = log.put({TPS: None} | _figures(total), total["line"])
    run.complete = True
    log.judge_requests(
        run, total["failed"], total["count"] + total["failed"] + total["skipped"], "transactions failed"
    )
    return run.summary(total["line"])


def _figures(sums: dict[str, float]) -> dict[Metric, float | None]:
    times = {
        "avg": sums["sum"] / sums["count"] if sums["count"] else None,
        "min": sums["min"],
        "max": sums["max"],
    }
    return {latency(name): _ms(time) for name, time in times.items()} | {
        FAILED: sums["failed"],
        SKIPPED: sums["skipped"],
    }


def _ms(microseconds: float | None) -> float | None:
    return None if microseconds is None else microseconds / 1000


FORMAT = Format(NAME, lambda source: _has_transactions(source) or _has_intervals(source), _read)
