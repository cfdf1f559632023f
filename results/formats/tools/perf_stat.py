"""Linux `perf stat`: its report, and the lines of `-x` and `-j`."""

import re
from collections import Counter
from dataclasses import dataclass, field

from results.formats.builder import RowsBuilder
from results.formats.options import ReadOptions
from results.formats.rows import Metric, Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._skips import Skips
from results.formats.tools._titles import TITLE, telling_titles

_UNITS = {"msec": "ms", "ns": "ns", "Joules": "J", "MiB": "MiB", "Bytes": "B"}

_HEADING = re.compile(r"Performance counter stats for (?:(process|thread) id )?'(.*)'(?: \((\d+) runs\))?:")
_CRASH = re.compile(
    r"\S{1,200}: (Segmentation fault|Aborted|Killed|Bus error|Illegal instruction|Floating point)"
)
_TIME = re.compile(
    r"(?P<value>\d{1,9}[.,]\d{1,9})(?: \+- \S+)? +seconds (?:time )?(?P<event>elapsed|user|sys)\b"
)
_SHARE = re.compile(r"(?:\+- {0,5}|[,;|\t]|\"variance\" : )(\d{1,4}[.,]\d{1,3})(?:%|, \")")
_STARTED = re.compile(r"# started on \w{3} \w{3} [ \d]\d [\d:]{8} \d{4}\n\n")
_EVENT = re.compile(r"task-clock|cpu-clock|cycles|instructions|-misses|-faults")


def _counter(gap: str, value: str, rest: str) -> re.Pattern[str]:
    """Return a line's pattern. `-I` puts a time before the value, and `-A` or `--per-core` a CPU."""
    part = rf"(?P<cpu>CPU\d+|(?P<several>[SN]\d[-A-Z\d]{{0,30}}))(?(several){gap}\d+){gap}"
    return re.compile(rf"(?:(?P<time>\d+\.\d{{9}}){gap})?(?:{part})?(?P<value><not \w+>|{value}){rest}")


_PRINTED = _counter(
    "[ \t]{1,40}",
    r"\d{1,20}(?:[,.'\u2019\u202f ]\d{2,9}){0,7}",
    rf"\s+(?:(?P<unit>{'|'.join(_UNITS)})\s+)?(?P<event>[^\s\d#(]\S*+)\s*(?:$|[#(\[])",
)
_SEPARATED = _counter(
    "[,;|\t]",
    r"\d{1,20}(?:[.,]\d{1,9})?",
    r"(?P<mark>[,;|\t])(?P<unit>[A-Za-z]{0,9})(?P=mark)(?P<event>[^\s\d]\S{0,200}?)"
    r"(?:(?P=mark)[\d.,]{1,9}%)?(?P=mark)\d{1,20}(?P=mark)\d{1,3}(?:[.,]\d\d?)?(?:(?P=mark)|$)",
)
_JSON = re.compile(
    r'\{(?:"interval" : (?P<time>\d+\.\d+), )?(?:"(?:cpu|core|die|socket|node)" ?: "(?P<cpu>[^"]+)", )?'
    r'(?:"(?:aggregate-number|counters)" : \d+, )?'
    r'"counter-value" : "(?P<value><not \w+>|\d{1,20}\.\d{1,9})", "unit" : "(?P<unit>\w*)", '
    r'"event" : "(?P<event>[^"]+)"'
)


@dataclass
class _Row:
    line: int
    values: dict[Metric, float | None] = field(default_factory=dict)
    margins: dict[Metric, float] = field(default_factory=dict)


@dataclass
class _Run:
    test: str | None = None
    runs: str | None = None  # that each value is the mean of
    failed: str | None = None
    rows: dict[tuple[str | None, str | None], _Row] = field(default_factory=dict)  # by time and CPU


def detect(source: Source) -> bool:
    head = source.head
    if "Performance counter stats for " in head:
        return any(_HEADING.match(line.strip()) for line in head.split("\n"))
    if " counts unit events" in head or _STARTED.match(head):  # `-I`, `-o`
        return True
    lines = map(_plain, head.split("\n", 20)[:20])
    return bool(_EVENT.search(head[:4000])) and any(
        _SEPARATED.match(line) or _JSON.match(line) for line in lines
    )


def _plain(line: str) -> str:
    """Return the line without its margins, or the quotes that a spreadsheet gave its cells."""
    return (line.replace('"', "") if line.startswith('"') else line).strip()


def read(source: Source, options: ReadOptions) -> Rows:
    builder, skips = RowsBuilder("perf-stat"), Skips()
    runs, counts = _runs(source, skips), Counter[tuple[str | None, str | None]]()
    titles = telling_titles(source, [(run.test, next(iter(run.rows.values())).line) for run in runs])
    for run, title in zip(runs, titles, strict=True):
        counts[run.test, title] += 1
        for (time, cpu), row in run.rows.items():
            builder.add(
                {"test": run.test, TITLE: title, "cpu": cpu},
                row.values,
                line=row.line,
                time=float(time) if time else None,
                run=counts[run.test, title] if len(runs) > 1 else None,
                notes={"runs": run.runs},
                failed=run.failed,
                margins=row.margins,
            )
    return skips.build(builder)


def _runs(source: Source, skips: Skips) -> list[_Run]:
    runs, crash, is_report = [_Run()], None, False
    for number, line in enumerate(map(_plain, source.lines), 1):
        # Without a line end, a name may be cut short.
        is_whole = number < len(source.lines)
        printed = _PRINTED.match(line) if is_report and is_whole else None
        if heading := _HEADING.match(line):
            runs.append(_Run(heading[1] or heading[2], heading[3], crash))
            crash, is_report = None, True
        elif found := _TIME.match(line) or printed or _SEPARATED.match(line) or _JSON.match(line):
            _add(runs, found, line if is_whole else "", number, skips)
            is_report &= found.re is not _TIME
        elif signal := _CRASH.match(line):
            crash = signal[0]
        elif line.startswith("#"):
            is_report |= " counts unit events" in line
        elif "#" not in line and any(map(str.isdigit, line)):
            skips.add("skipped a line that is none of perf's counters", number)
    return [run for run in runs if run.rows]


def _add(runs: list[_Run], found: re.Match[str], line: str, number: int, skips: Skips) -> None:
    cells = found.groupdict()
    event, text, key = cells["event"], cells["value"], (cells.get("time"), cells.get("cpu"))
    unit = "s" if found.re is _TIME else _UNITS.get(cells["unit"])
    if not unit and re.match(r"(?:task|cpu)-clock", event):  # old versions print ms, and some new ones ns
        unit = "ms" if re.search(r"[.,]\d{6}$", text) else "ns"
    metric = Metric(event, unit, "none" if event == "sys" else "lower")
    if metric in runs[-1].rows.get(key, _Row(0)).values:
        if runs[-1].test:
            skips.add(f"`{event}` is listed again; the first is kept", number)
            return
        runs.append(_Run())  # `--append`
    row = runs[-1].rows.setdefault(key, _Row(number))
    if text.startswith("<"):
        row.values[metric] = None
        skips.add(f"events that are {text.strip('<>')} are missing", number)
        return
    # The report groups digits by the locale, and never has three decimals.
    decimals = re.search(r"[.,](\d\d?|\d{4,})$" if found.re is _PRINTED else r"[.,](\d+)$", text)
    row.values[metric] = value = int(re.sub(r"\D", "", text)) / 10 ** len(decimals[1] if decimals else "")
    if share := _SHARE.search(line):
        row.margins[metric] = value * float(share[1].replace(",", ".")) / 100


FORMAT = Format("perf-stat", detect, read)
