"""BenchmarkDotNet's summary: the CSV report, and the Markdown or console table."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace

from results.formats.options import ReadOptions
from results.formats.problems import InputError, Problem
from results.formats.rows import Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._bdn_columns import (
    COMPUTED,
    JOB_COLUMNS,
    header_facts,
    known_unit,
    metric,
    split_heading,
)
from results.formats.tools._benchmarks import (
    Result,
    Values,
    build_rows,
    snake_case,
    summary_margins,
    summary_spreads,
)
from results.formats.tools._csv_records import Record, records
from results.formats.tools._logs import stops_after_opening
from results.formats.tools._skips import Skips

IDENTITY = {"Namespace": "namespace", "Type": "type"}
USUAL_NOTES = ("Runtime", "Job")
MISSING = ("", "NA", "N/A", "?", "NaN")

_CSV_HEADER = re.compile(
    r'^[ "]{0,9}(?:(?:Namespace|Type)[ ",;\t]{1,9}){0,2}Method[ "]{0,9}([,;\t])(?:[^\n]*\1)?[ "]{0,9}Mean\b',
    re.MULTILINE,
)
_TABLE_HEADER = re.compile(
    r"^[ |]*(?:Namespace *\| *)?(?:Type *\| *)?Method *\|(?:[^\n]*\|)? *Mean\b", re.MULTILINE
)
_BANNER = re.compile(r"BenchmarkDotNet[ =]v?[0-9]")
_TIME_CELL = re.compile(r"[0-9] (?:[nmuμµ]?s)\b")
_CELL = re.compile(r"(-?[0-9](?:[0-9.,]|[\s'’](?=[0-9]))*)\s?([^\s0-9]*)")
_COULD_BE_GROUPED = re.compile(r"-?[1-9][0-9]{0,2}[.,][0-9]{3}")


def detect(source: Source) -> bool:
    head = source.head
    if "Method" not in head or "Mean" not in head:
        return stops_after_opening(source, rf"(?:```\w*\s+)?{_BANNER.pattern}", lines=5)
    if found := _CSV_HEADER.search(head):
        return "LaunchCount" in found[0] and "WarmupCount" in found[0]
    if not (found := _TABLE_HEADER.search(head)):
        return False
    # Anyone's table may have a method and a mean, so it takes the banner or more of the tool's columns.
    rest = head[found.end() :]
    headings = {split_heading(each.strip())[0] for each in rest.partition("\n")[0].split("|")}
    is_typical = {"error", "stddev"} <= headings or bool({"allocated", "ratiosd"} & headings)
    return bool(_BANNER.search(head) or (is_typical and _TIME_CELL.search(rest)))


def read(source: Source, options: ReadOptions) -> Rows:
    skips = Skips()
    if _CSV_HEADER.search(source.head):
        rows = list(records(source, _CSV_HEADER, skips))
    else:
        rows = _without_reprints(list(_table_records(source, skips)))
    decimal = options.decimal or _decimal_mark(rows)
    settings = [_settings(row) for row in rows]
    # Some forty settings are printed, nearly all of them at their defaults.
    worth_keeping = {*USUAL_NOTES} | {
        name for each in settings for name, text in each.items() if text != settings[0].get(name)
    }
    results, facts = [], header_facts(source)
    for row, own in zip(rows, settings, strict=True):
        # A job without a name gets a random one, so the settings themselves come first.
        names = sorted(own.keys() & worth_keeping, key=lambda name: (name != "Runtime", name == "Job", name))
        context = {snake_case(name): own[name] for name in names}
        results.append(replace(_result(row, decimal, skips), context=context, facts=facts))
    return build_rows("benchmarkdotnet", results, skips, source)


def _table_records(source: Source, skips: Skips) -> Iterator[Record]:
    header: list[str] = []
    for number, line in enumerate(source.lines, 1):
        if _TABLE_HEADER.match(line):
            header = _table_cells(line)
        elif "|" not in line:
            header = []
        elif line.strip("|-: "):
            cells = _table_cells(line)
            if (
                header
                and len(cells) == len(header)
                and (number < len(source.lines) or line.rstrip()[-1] == "|")
            ):
                yield Record(number, header, cells, "|")
            else:
                skips.add("skipped a row that is under no summary header, or does not fit it", number)


def _table_cells(line: str) -> list[str]:
    cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
    plain = (cell.strip().removeprefix("**").removesuffix("**") for cell in cells)
    return [html.unescape(cell).replace("\\|", "|").strip() for cell in plain]


def _without_reprints(rows: list[Record]) -> list[Record]:
    """Drop the rows of a summary that a log shows twice."""
    return list({(*row.header, *row.fields): row for row in rows}.values())


def _mean_at(row: Record) -> int:
    for index, heading in enumerate(row.header):
        if split_heading(heading)[0] == "mean" and heading.startswith("Mean"):
            return index
    raise InputError(Problem("the header above this line has no `Mean`", row.line))


def _is_setting(row: Record, index: int) -> bool:
    """Return whether a column is a job's setting. In a CSV, parameters follow WarmupCount."""
    heading = row.header[index]
    if row.separator != "|" and "WarmupCount" in row.header and heading != "Categories":
        return index <= row.header.index("WarmupCount") and heading not in ("Method", *IDENTITY)
    return heading in JOB_COLUMNS


def _settings(row: Record) -> dict[str, str]:
    return {row.header[at]: row.fields[at] for at in range(_mean_at(row)) if _is_setting(row, at)}


def _result(row: Record, decimal: str, skips: Skips) -> Result:
    if "Method" not in row.header:
        raise InputError(Problem("the header above this line has no `Method`", row.line))
    first, method = _mean_at(row), row.header.index("Method")
    dims = {IDENTITY[row.header[at]]: row.fields[at] for at in range(method) if row.header[at] in IDENTITY}
    params = {
        row.header[at]: None if row.fields[at] == "?" else row.fields[at]
        for at in range(method + 1, first)
        if not _is_setting(row, at)
    }
    values: Values = {}
    notes = {}
    for heading, cell in zip(row.header[first:], map(str.strip, row.fields[first:]), strict=True):
        name, heading_unit = split_heading(heading)
        if name in COMPUTED or name.endswith("_ratio") or cell in MISSING:
            continue
        found = _CELL.fullmatch(cell)
        unit = known_unit(written := (found[2] if found else "") or heading_unit)
        if cell == "-":  # how the diagnosers show zero
            if name.startswith(("allocated", "native_memory", "gen", "lock_", "exceptions", "completed_")):
                values[metric(name, "B" if "allocated" in name or "memory" in name else None)] = 0.0
        elif found and (unit or not written):
            values[metric(name, unit)] = _number(found[1], decimal, row.line, heading)
        elif metric(name, None).better != "none" or name in ("error", "stddev"):
            raise InputError(Problem(f"`{cell[:40]}` is not a number with a known unit", row.line, heading))
        else:
            notes[f"{name}_text"] = cell
    failed = None if row.fields[first].strip() not in MISSING else "the benchmark gave no result"
    if failed:
        skips.add("a benchmark failed", row.line)
    test = row.fields[method]
    if len(test) > 2 and test[0] == test[-1] == "'":  # around a description
        test = test[1:-1]
    return Result(
        test,
        values,
        row.line,
        dims=dims,
        params=params,
        notes=notes,
        entry=row.line,
        failed=failed,
        spreads=summary_spreads(values),
        margins=summary_margins(values) or summary_margins(values, margin="error"),
    )


def _decimal_mark(rows: list[Record]) -> str:
    """Find the run's decimal mark. `5,763 ns` needs another cell to settle it."""
    unsure = None
    for row in rows:
        for cell in row.fields[_mean_at(row) :]:
            digits = found[1] if (found := _CELL.fullmatch(cell.strip())) else ""
            marks = re.findall("[.,]", digits)
            if _COULD_BE_GROUPED.fullmatch(digits):
                unsure = unsure or ((digits, row.line) if marks == [","] or row.separator == ";" else None)
            elif marks:
                return marks[-1] if marks.count(marks[-1]) == 1 else {".": ",", ",": "."}[marks[-1]]
    if unsure:
        digits, line = unsure
        readings = f"{digits.replace(',', '.')} or {re.sub('[.,]', '', digits)}"
        raise InputError(Problem(f"`{digits}` may be {readings}; say which with `decimal`", line))
    return "."


def _number(digits: str, decimal: str, line: int, heading: str) -> float:
    whole, _, fraction = digits.partition(decimal)
    first, *groups = re.split(r"[^0-9-]", whole)
    if any(len(group) != 3 for group in groups) or not (fraction or "0").isdecimal():
        raise InputError(
            Problem(f"`{digits}` is not a number with `{decimal}` as its decimal mark", line, heading)
        )
    return float(f"{first}{''.join(groups)}.{fraction}")


FORMAT = Format("benchmarkdotnet", detect, read)
