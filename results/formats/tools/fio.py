"""fio's `--output-format=json` and `json+`, from 2.x on."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from results.formats.json_text import storable_json
from results.formats.options import ReadOptions
from results.formats.problems import InputError, Problem
from results.formats.rows import Metric, Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._json_documents import mapping
from results.formats.tools._log_runs import Log, Run
from results.formats.tools._logs import latency, percentile, rate, searched_text

Json = dict[str, Any]

DIRECTIONS = ("read", "write", "trim", "mixed")
TOTALS = {"iops": rate("iops"), "bw": rate("bandwidth", "KiB/s")}
LATENCIES = {"lat": "latency", "clat": "clat", "slat": "slat"}
DIMENSIONS = {
    "rw": "rw",
    "readwrite": "rw",
    "bs": "bs",
    "blocksize": "bs",
    "iodepth": "iodepth",
    "numjobs": "numjobs",
}
SETTINGS = (
    "ioengine",
    "direct",
    "size",
    "runtime",
    "rwmixread",
    "rwmixwrite",
    "filename",
    "directory",
    "fsync",
)
LOWEST_PERCENTILE = 50
LARGEST_NUMBER = 1e30

REPORT_START = re.compile(r'\{\s*"fio version"\s*:')
JOB_LIST = re.compile(r'"(?:jobs|client_stats)"\s*:\s*\[')
RANK = re.compile(r"\d{1,3}(?:\.\d{1,9})?", re.ASCII)


@dataclass(frozen=True)
class _Report:
    document: Json
    jobs: list[tuple[int, Json]]  # with the line of each
    line: int

    @property
    def longest_runtime(self) -> float:
        sections = [mapping(job.get(direction)) for _, job in self.jobs for direction in DIRECTIONS]
        return max((_number(section, "runtime") or 0 for section in sections), default=0)


def _detect(source: Source) -> bool:
    text = searched_text(source)
    return '"fio version"' in text and bool(REPORT_START.search(text) and JOB_LIST.search(text))


def _read(source: Source, options: ReadOptions) -> Rows:
    log = Log("fio", source)
    reports = list(_reports(log, source.text))
    for report, following in pairwise([*reports, None]):
        if report and following and _is_interim(report, following):
            log.warn("an interim report is left out: the last one covers the whole run", report.line)
        elif report:
            _add_report(log, report)
    return log.build()


def _reports(log: Log, text: str) -> Iterator[_Report]:
    """Yield each JSON document. fio prints warnings before them, and may print other formats after."""
    starts = [match.start() for match in REPORT_START.finditer(text)]
    line, counted = 1, 0
    for start, end in pairwise([*starts, len(text)]):
        line, counted = line + text.count("\n", counted, start), start
        part = text[start:end]
        try:
            document, _ = json.JSONDecoder().raw_decode(storable_json(part))
        except (ValueError, RecursionError) as error:
            at = line + getattr(error, "lineno", 1) - 1
            if len(starts) == 1:
                raise InputError(Problem("fio's JSON is cut short or malformed here", at)) from None
            log.warn("a report whose JSON is cut short or malformed is left out", at)
            continue
        listed = document.get("jobs") or document.get("client_stats")
        jobs = [job for job in listed if isinstance(job, dict)] if isinstance(listed, list) else []
        lines = [number for number, each in enumerate(part.split("\n"), line) if '"jobname"' in each]
        if len(lines) != len(jobs):  # not laid out as fio prints it
            lines = [line] * len(jobs)
        yield _Report(document, list(zip(lines, jobs, strict=True)), line)


def _is_interim(report: _Report, following: _Report) -> bool:
    """Return whether it holds running totals of the next report's jobs, as `--status-interval` prints."""
    before, after = _number(report.document, "timestamp_ms"), _number(following.document, "timestamp_ms")
    if before is None or after is None or len(report.jobs) != len(following.jobs):
        return False
    for (_, job), (_, later) in zip(report.jobs, following.jobs, strict=True):
        if any(job.get(name) != later.get(name) for name in ("jobname", "job options", "job_start")):
            return False
    return (
        0 <= after - before < following.longest_runtime
        and report.longest_runtime <= following.longest_runtime
    )


def _add_report(log: Log, report: _Report) -> None:
    # numjobs clones a job. Jobs in different groups ran one after the other, so theirs do not add up.
    clones: dict[str, list[tuple[int, Json]]] = defaultdict(list)
    for line, job in report.jobs:
        clones[repr([job.get(name) for name in ("jobname", "groupid", "hostname")])].append((line, job))
    for group in clones.values():
        line, jobs = group[0][0], [job for _, job in group]
        run = log.begin(line)
        run.complete = True
        _describe(run, report.document, jobs[0])
        if errors := [error for job in jobs if (error := _number(job, "error"))]:
            run.failed = f"fio reported error {errors[0]:.0f}"
        for direction in DIRECTIONS:
            sections = [mapping(job.get(direction)) for job in jobs]
            if used := [each for each in sections if _number(each, "io_bytes") or _number(each, "iops")]:
                run.summary(line, direction=direction).values.update(_measures(used))
                if len(used) > 1:
                    message = (
                        "jobs of one name are added up, but their percentiles cannot be and are left out; "
                        "run fio with group_reporting to have them"
                    )
                    log.warn(message, line)


def _describe(run: Run, document: Json, job: Json) -> None:
    given = mapping(document.get("global options")) | mapping(job.get("job options"))
    run.dims["test"] = str(job.get("jobname", "unnamed"))
    run.dims |= {name: str(given[option]) for option, name in DIMENSIONS.items() if option in given}
    if "hostname" in job and run.dims["test"] != "All clients":
        run.dims["host"] = str(job["hostname"])
    run.settings |= {option: str(given[option]) for option in SETTINGS if option in given}
    run.settings["group"] = str(job.get("groupid"))
    run.note_version(str(document["fio version"]).removeprefix("fio-"))
    if "time" in document:
        run.notes["date"] = str(document["time"])


def _measures(sections: list[Json]) -> dict[Metric, float | None]:
    values: dict[Metric, float | None] = {}
    for key, metric in TOTALS.items():
        parts = _all_numbers(sections, key)
        values[metric] = sum(parts) if parts else None
    weights = _all_numbers(sections, "total_ios") or _all_numbers(sections, "io_bytes")
    for key, name in LATENCIES.items():
        # 3.x has `clat_ns` where 2.x has `clat`, in microseconds.
        key, unit = (f"{key}_ns", "ns") if f"{key}_ns" in sections[0] else (key, "us")
        timings = [mapping(section.get(key)) for section in sections]
        means, maxima = _all_numbers(timings, "mean"), _all_numbers(timings, "max")
        if not means or not any(maxima):  # all zero where this latency was not measured
            continue
        if len(timings) == 1:
            values[latency("avg", unit, name)] = means[0]
        elif sum(weights):
            total = sum(mean * weight for mean, weight in zip(means, weights, strict=True))
            values[latency("avg", unit, name)] = total / sum(weights)
        if name != "slat":
            values[latency("max", unit, name)] = max(maxima)
        ranks = mapping(timings[0].get("percentile")) if len(timings) == 1 else {}
        for rank in ranks:
            if RANK.fullmatch(rank) and float(rank) >= LOWEST_PERCENTILE:
                values[latency(percentile(rank), unit, name)] = _number(ranks, rank)
    return values


def _number(parent: Json, key: str) -> float | None:
    value = parent.get(key)
    return float(value) if isinstance(value, int | float) and abs(value) < LARGEST_NUMBER else None


def _all_numbers(parents: list[Json], key: str) -> list[float]:
    """Return each parent's number, or none at all: a sum that lacks a part would be wrong."""
    numbers = [number for parent in parents if (number := _number(parent, key)) is not None]
    return numbers if len(numbers) == len(parents) else []


FORMAT = Format("fio", _detect, _read)
