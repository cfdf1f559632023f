"""fio's jobs, in the shape of its JSON, as runs: one for each direction that a job used."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

from results.formats.rows import Metric
from results.formats.tools._fio_options import ALIASES, Options, fitting_options
from results.formats.tools._json_documents import mapping
from results.formats.tools._log_runs import Log
from results.formats.tools._logs import latency, percentile, rate
from results.formats.tools._runs import Run

Json = dict[str, Any]

DIRECTIONS = ("read", "write", "trim", "mixed")
TOTALS = {"iops": rate("iops"), "bw": rate("bandwidth", "KiB/s")}
LATENCIES = {"lat": "latency", "clat": "clat", "slat": "slat"}
DIMENSIONS = ("rw", "bs", "iodepth", "numjobs")
SETTINGS = (
    "ioengine", "direct", "size", "runtime", "rwmixread", "rwmixwrite", "filename", "directory",
    "fsync", "fdatasync", "bsrange", "bssplit", "rate", "rate_iops",
)  # fmt: skip
LOWEST_PERCENTILE = 50
LARGEST_NUMBER = 1e30
ADDED_UP = (
    "jobs of one name are added up, but their percentiles cannot be and are left out; "
    "run fio with group_reporting to have them"
)

RANK = re.compile(r"\d{1,3}(?:\.\d{1,9})?", re.ASCII)


@dataclass
class Report:
    document: Json
    jobs: list[tuple[int, Json]]  # with the line of each
    line: int
    is_whole: bool = True
    failed: str | None = None

    @property
    def longest_runtime(self) -> float:
        sections = [mapping(job.get(direction)) for _, job in self.jobs for direction in DIRECTIONS]
        return max((_number(section, "runtime") or 0 for section in sections), default=0)


def is_interim(report: Report, following: Report) -> bool:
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


def add_report(log: Log, report: Report) -> None:
    # numjobs clones a job. Jobs in different groups ran one after the other, so theirs do not add up.
    clones: dict[tuple[str, str], list[tuple[int, Json]]] = defaultdict(list)
    for line, job in report.jobs:
        name = repr([job.get(key) for key in ("jobname", "groupid", "hostname")])
        clones[name, repr(job.get("job options"))].append((line, job))
    namesakes = Counter(name for name, _ in clones)
    for number, ((name, _), group) in enumerate(clones.items(), 1):
        for run in _add_jobs(log, report, [job for _, job in group], group[0][0]):
            if namesakes[name] > 1:
                run.settings["job"] = str(number)


def _add_jobs(log: Log, report: Report, jobs: list[Json], line: int) -> list[Run]:
    used = {
        direction: [each for job in jobs if _is_used(each := mapping(job.get(direction)))]
        for direction in DIRECTIONS
    }
    used = {direction: sections for direction, sections in used.items() if sections}
    if len(used) > 1:
        used.pop("mixed", None)  # the sum of the others
    errors = [error for job in jobs if (error := _number(job, "error"))]
    runs = []
    for direction, sections in used.items() or [("", [])]:
        runs.append(run := log.begin(line))
        run.complete = report.is_whole
        run.failed = f"fio reported error {errors[0]:.0f}" if errors else report.failed
        options, doubted = _options(report, jobs[0], direction, sections)
        _describe(run, report.document, jobs[0], options)
        if doubted := [name for name in doubted if name in DIMENSIONS]:
            names = ", ".join(f"`{name}`" for name in doubted)
            log.warn(f"{names} left out: fio gives the options of several jobs or sections as one", line)
        if sections:
            run.dims["direction"] = direction
            run.summary(line).values.update(_measures(sections))
        if len(sections) > 1:
            log.warn(ADDED_UP, line)
    # A sync follows writes, which come after the reads.
    syncs = [mapping(mapping(job.get("sync")).get("lat_ns")) for job in jobs]
    runs[-1].summary(line).values.update(_latencies("sync_latency", "ns", syncs, _all_numbers(syncs, "N")))
    return runs


def _is_used(section: Json) -> bool:
    return bool(_number(section, "io_bytes") or _number(section, "iops"))


def _options(report: Report, job: Json, direction: str, sections: list[Json]) -> tuple[Json, list[str]]:
    """Return the options that hold for a direction of the job, and the names of those in doubt."""
    if "described" in job:  # the text describes every job of a group
        options = mapping(report.document.get("command")) | mapping(mapping(job["described"]).get(direction))
        return options, [name for name, text in options.items() if text is None]
    shared, own = report.document.get("global options"), mapping(job.get("job options"))
    given = dict(shared.every) if isinstance(shared, Options) else {}
    given |= {ALIASES.get(name, name): [str(text)] for name, text in own.items()}
    sizes = [
        sum(_all_numbers(sections, amount)) * scale / count
        for amount, scale, per in (("bw", 1024, "iops"), ("io_bytes", 1, "total_ios"))
        if (count := sum(_all_numbers(sections, per))) >= 20  # 2.x rounds them
    ]
    options = fitting_options(given, direction, sizes)
    return options, [name for name in given if name not in options]


def _describe(run: Run, document: Json, job: Json, options: Json) -> None:
    run.dims["test"] = str(job.get("jobname", "unnamed"))
    run.dims |= {name: str(options[name]) for name in DIMENSIONS if options.get(name)}
    if "hostname" in job and run.dims["test"] != "All clients":
        run.dims["host"] = str(job["hostname"])
    run.settings |= {name: str(options[name]) for name in SETTINGS if options.get(name)}
    run.settings["group"] = str(job.get("groupid"))
    if "fio version" in document:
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
        values |= _latencies(name, unit, [mapping(section.get(key)) for section in sections], weights)
    return values


def _latencies(name: str, unit: str, timings: list[Json], weights: list[float]) -> dict[Metric, float | None]:
    values: dict[Metric, float | None] = {}
    means, maxima = _all_numbers(timings, "mean"), _all_numbers(timings, "max")
    if not means or not any(maxima):  # all zero where this latency was not measured
        return values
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
