"""fio's plain text, put into the shape of its JSON."""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime

from results.formats.tools._fio_jobs import DIRECTIONS, SETTINGS, Json, Report
from results.formats.tools._fio_options import ORDER, does
from results.formats.tools._log_runs import Log
from results.formats.tools._logs import COUNT, echoed_arguments, flags

Description = tuple[str, ...]  # a job's rw, bs, ioengine and iodepth

NANOSECONDS = {"n": 1, "u": 1e3, "m": 1e6}
NUMBER = r"\d{1,20}(?:\.\d{1,9})?"
AMOUNT = rf"{NUMBER}[kKMGT]?i?(?:B|bit)?"
ROUNDING = 1.015  # how far apart two figures of three digits can be

DESCRIPTION = re.compile(
    r"(.{1,200}?): \(g=(\d{1,9})\): rw=(\w+), bs=(.{1,200}), ioengine=(\S+), iodepth=(\d+)"
)
VERSION = re.compile(r"fio[- ]\d\S{0,40}$")
STARTING = re.compile(rf"Starting {COUNT} (?:thread|process)\w*(?: and {COUNT} process\w*)?$")
# The progress line has no line end, so a job's first line can follow it directly.
JOB = re.compile(
    r"(?:Jobs: .*\[eta [^\]]{1,30}\] ?)?(?P<name>.{1,200}?): "
    r"\(groupid=(?P<group>\d{1,9}), jobs=(?P<jobs>\d{1,9})\): "
    r"err= ?(?P<error>\d{1,9})\b.{0,300}?: pid=(?P<pid>\d+)(?:: (?P<time>.{18,19} \d{4}))?"
)
SECTION_START = re.compile(r"(?:read|write|trim|mixed) ?: (?:IOPS|io)=")
SECTION = re.compile(
    rf"(?P<direction>\w+) ?: IOPS=(?P<iops>{AMOUNT}), BW=(?P<bw>{AMOUNT})(?:/s)? "
    rf"\((?P<other>{AMOUNT})(?:/s)?\)\((?P<io>{AMOUNT})/(?P<runtime>\d{{1,15}})msec\)"
)
OLD_SECTION = re.compile(
    rf"(?P<direction>\w+) ?: io=(?P<io>{AMOUNT})(?: ?B)? ?, bw=(?P<bw>{AMOUNT})(?: ?B)? ?/s, "
    rf"iops=(?P<iops>{AMOUNT}) ?, runt= ?(?P<runtime>\d{{1,15}})msec"
)
LATENCY = re.compile(rf"([sc]?lat|sync) \(([num])sec\): min=[^,]+, max= ?({AMOUNT}) ?, avg= ?({NUMBER}),")
PERCENTILES = re.compile(r"([sc]?lat|sync) percentiles \(([num])sec\)")
PERCENTILE = re.compile(r"(\d{1,3}\.\d{1,9})th=\[ ?(\d{1,20})\]")
ISSUED = re.compile(rf"issued rwts?: total={COUNT},{COUNT},{COUNT}[, ]")
SIZE_RANGE = re.compile(rf"({AMOUNT})-({AMOUNT})")
SIGNATURES = {"(groupid=": JOB}

_AMOUNT = re.compile(r"([\d.]+)([kKMGT]?)(i?)(bit)?")


class _Reader:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.reports: list[Report] = []
        self.is_open = False  # the last report may get more jobs
        self.version: Json = {}
        self.starts = 0  # of fio, before this one
        self.started = 0  # jobs
        self.descriptions: dict[int, dict[str, list[Description]]] = {}  # by group and name
        self.pid: str | None = None  # of the first job reported since the descriptions
        self.commands: list[list[str]] = []
        self.job: Json = {}
        self.section: Json = {}
        self.unit = "n"
        self.percentiles: tuple[Json, float] | None = None

    def read_line(self, line: int, text: str) -> None:
        if text.startswith("|") and self.percentiles:
            ranks, scale = self.percentiles
            ranks |= {rank: int(time) * scale for rank, time in PERCENTILE.findall(text)}
            return
        self.percentiles = None
        if "(g=" in text and (match := DESCRIPTION.match(text)):
            self._start()
            self.descriptions.setdefault(int(match[2]), {}).setdefault(match[1], []).append(
                match.groups()[2:]
            )
        elif VERSION.match(text):
            self._start()
            self.version = {"fio version": text[4:]}
        elif match := STARTING.match(text):
            self._start()
            self.started = int(match[1]) + int(match[2] or 0)
        elif "(groupid=" in text and (match := JOB.match(text)):
            self._job(line, match)
        elif text.startswith("Run status group") and self.is_open:
            self.reports[-1].is_whole, self.is_open, self.job = True, False, {}
        elif (arguments := echoed_arguments(text, "fio")) is not None:
            self._start()
            self.commands.append(arguments)
        elif text.startswith("Jobs: "):
            self.log.stretch()  # passes over the progress lines
        elif self.job:
            self._figures(line, text)

    def _start(self) -> None:
        """Forget what was said of the start of fio that has reported."""
        if self.pid:
            self.version, self.started, self.descriptions, self.pid = {}, 0, {}, None
            self.commands = []
            self.starts += 1
        self.is_open, self.job = False, {}

    def _job(self, line: int, match: re.Match[str]) -> None:
        stamp = _milliseconds(match["time"])
        if not self.is_open or abs(stamp - self.reports[-1].document["timestamp_ms"]) > 2000:
            if self.pid not in (None, match["pid"]):  # --status-interval reports the same processes again
                self._start()
            document = self.version | {"timestamp_ms": stamp, "started": self.started}
            document |= {"descriptions": self.descriptions, "command": _settings(self.commands)}
            self.reports.append(
                Report(document | ({"time": match["time"]} if stamp else {}), [], line, False)
            )
            self.is_open, self.pid = True, match["pid"]
        self.section = {}
        self.job = {"jobname": match["name"], "groupid": int(match["group"]), "error": int(match["error"])}
        self.job |= {"job_start": self.starts, "members": int(match["jobs"])}
        self.reports[-1].jobs.append((line, self.job))

    def _figures(self, line: int, text: str) -> None:
        if SECTION_START.match(text):
            self._section(line, SECTION.match(text) or OLD_SECTION.match(text))
        elif match := LATENCY.match(text):
            scale = NANOSECONDS[match[2]] / NANOSECONDS[self.unit]
            self._timing(match[1]).update(
                max=_amount(match[3]) * scale, mean=round(float(match[4]) * scale, 6)
            )
        elif match := PERCENTILES.match(text):
            ranks = self._timing(match[1]).setdefault("percentile", {})
            self.percentiles = ranks, NANOSECONDS[match[2]] / NANOSECONDS[self.unit]
        elif match := ISSUED.match(text):
            for direction, count in zip(ORDER, match.groups(), strict=True):
                section = self.job.get(direction, {})
                # Early 3.x rounds 10.96k to 10.0k.
                if (
                    (section.get("iops") or 0) >= 10_000
                    and section["iops"] % 1000 == 0
                    and section["runtime"]
                ):
                    section["iops"] += 1000 * (
                        940 < int(count) / section["runtime"] * 1000 - section["iops"] < 1010
                    )

    def _section(self, line: int, match: re.Match[str] | None) -> None:
        self.section = {}
        if not match:
            self.log.pass_over(line)
            return
        is_old = match.re is OLD_SECTION
        self.unit, kilo = ("u", 1024) if is_old else ("n", 1000)
        bandwidth = _amount(match["bw"], kilo)
        if not is_old and (other := _amount(match["other"])) > bandwidth * ROUNDING:
            bandwidth = other  # early 3.x rounds 11.98 to 11.0
        self.section = {
            "iops": _amount(match["iops"]) or None,  # 2.x rounds it down
            "bw": bandwidth / 1024,
            "runtime": int(match["runtime"]),
        }
        self.section["io_bytes"] = _amount(match["io"], kilo)
        if match["direction"] in self.job:  # the next job's first line is lost
            self.log.pass_over(line)
        self.job.setdefault(match["direction"], self.section)

    def _timing(self, name: str) -> Json:
        owner = self.job.setdefault("sync", {}) if name == "sync" else self.section
        key = "lat_ns" if name == "sync" else f"{name}_ns" if self.unit == "n" else name
        timing: Json = owner.setdefault(key, {})
        return timing


def text_reports(log: Log) -> list[Report]:
    reader = _Reader(log)
    for line, text in log.lines():
        reader.read_line(line, text)
    for report in reader.reports:
        _describe(report)
    return reader.reports


def _settings(commands: list[list[str]]) -> dict[str, str]:
    """Return an echoed command's options, unless it is one of several in a row, or has several jobs."""
    if len(commands) != 1 or sum(each.lstrip("-").partition("=")[0] == "name" for each in commands[0]) > 1:
        return {}
    return {name: text for name, text in flags(commands[0]).items() if name in SETTINGS}


def _describe(report: Report) -> None:
    """Give each job its options, and fail a report that may lack a part of a sum."""
    namesakes: dict[tuple[str, int], list[Json]] = defaultdict(list)
    for _, job in report.jobs:
        namesakes[job["jobname"], job["groupid"]].append(job)
    members = sum(job["members"] for _, job in report.jobs if job["jobname"] != "All clients")
    if members < report.document["started"] or (not report.is_whole and len(namesakes) < len(report.jobs)):
        report.failed = "the report lacks some of its jobs, or is cut short"
    for (name, group), jobs in namesakes.items():
        descriptions = report.document["descriptions"].get(group, {})
        # Other output may be left in front of the first description.
        named = descriptions.get(name) or (
            next(iter(descriptions.values())) if len(descriptions) == 1 else []
        )
        if jobs[0]["members"] > 1:  # group_reporting
            _share(jobs, [each for same in descriptions.values() for each in same])
        elif len(named) == len(jobs):
            clones = defaultdict(list)
            for job, description in zip(jobs, named, strict=True):
                clones[description].append(job)
            for description, alike in clones.items():
                _share(alike, [description])
        else:
            _share(jobs, named)


def _share(jobs: list[Json], descriptions: list[Description]) -> None:
    count = {"numjobs": str(sum(job["members"] for job in jobs))}
    described = {direction: _options(descriptions, direction) | count for direction in DIRECTIONS}
    for job in jobs:
        job |= {"job options": descriptions[:1], "described": described}


def _options(descriptions: list[Description], direction: str) -> dict[str, str | None]:
    """Return the options of the jobs that went in this direction; None where they differ."""
    options: dict[str, str | None] = {}
    for rw, bs, engine, depth in [each for each in descriptions if does(each[0], direction)] or descriptions:
        stated = {"rw": rw, "bs": _block_size(bs, direction), "ioengine": engine, "iodepth": depth}
        options = {name: text if options.get(name, text) == text else None for name, text in stated.items()}
    return options


def _block_size(text: str, direction: str) -> str | None:
    """Spell the direction's size as a job file does: `4k`, or `4k-16k`."""
    ranges = SIZE_RANGE.findall(text)[: ORDER.index(direction) + 1 if direction in ORDER else 1]
    sizes = [_amount(size, 1000 if "B" in size else 1024) for size in ranges[-1]] if ranges else []
    return "-".join(dict.fromkeys(map(_spelled, sizes))) or None


def _spelled(size: float) -> str:
    power = next(power for power in (2, 1, 0) if size % 1024**power == 0 or not power)
    return f"{size / 1024**power:.0f}{('', 'k', 'm')[power]}"


def _amount(text: str, kilo: int = 1000) -> float:
    [(number, prefix, binary, bits)] = _AMOUNT.findall(text)
    scale: int = (1024 if binary else kilo) ** " KMGT".index(prefix.upper() or " ")
    return round(float(number) * scale / (8 if bits else 1), 6)


def _milliseconds(time: str | None) -> float:
    with suppress(ValueError):
        return datetime.strptime(time or "", "%a %b %d %H:%M:%S %Y").replace(tzinfo=UTC).timestamp() * 1000
    return 0
