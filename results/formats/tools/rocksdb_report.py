"""The report.tsv of RocksDB's benchmark.sh, and the summaries that are pieced together from its rows."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from results.formats.options import ReadOptions
from results.formats.problems import InputError, Problem, TooLargeError
from results.formats.rows import Metric, Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._csv_records import header_with, with_point
from results.formats.tools._log_runs import Log
from results.formats.tools._logs import clean, has_line, rate
from results.formats.tools._runs import Run

NAME = "rocksdb-report-tsv"
OPS = rate("ops_sec")
METRICS = {
    "ops_sec": OPS,
    "mb_sec": rate("mb_sec", "MiB/s"),
    "lsm_sz": Metric("lsm_sz", "GiB", "lower"),
    "blob_sz": Metric("blob_sz", "GiB", "lower"),
    "c_wgb": Metric("c_wgb", "GiB"),
    "w_amp": Metric("w_amp", None, "lower"),
    "c_mbps": Metric("c_mbps", "MiB/s"),
    "c_wsecs": Metric("c_wsecs", "s"),
    "c_csecs": Metric("c_csecs", "s"),
    "b_rgb": Metric("b_rgb", "GiB"),
    "b_wgb": Metric("b_wgb", "GiB"),
    "usec_op": Metric("usec_op", "us", "lower"),
    "p50": Metric("p50", "us", "lower"),
    "p99": Metric("p99", "us", "lower"),
    "p99.9": Metric("p99_9", "us", "lower"),
    "p99.99": Metric("p99_99", "us", "lower"),
    "pmax": Metric("pmax", "us", "lower"),
    "uptime": Metric("uptime", "s"),
    "stall%": Metric("stall_pct", "%", "lower"),
    "Nstall": Metric("nstall", None, "lower"),
    "u_cpu": Metric("u_cpu", "s"),
    "s_cpu": Metric("s_cpu", "s"),
    "rss": Metric("rss", "GiB", "lower"),
}
NOTES = ("date", "job_id", "githash")
USUAL_COLUMNS = [*METRICS, "test", "date", "version", "job_id", "githash"]
OLDER_METRICS = {"p75": Metric("p75", "us", "lower")}
OLDER_NAMES = {
    "total_size_gb": "lsm_sz",
    "sum_gb": "c_wgb",
    "write_amplification": "w_amp",
    "write_mbps": "c_mbps",
    "stall_percent": "stall%",
    "test_name": "test",
    "test_date": "date",
    "rocksdb_version": "version",
}
IN_THOUSANDS = ("u_cpu", "s_cpu")
GIBIBYTES = {"KB": 2**-20, "MB": 2**-10, "GB": 1, "TB": 2**10}
MISSING = ("", "na", "n/a", "nan", "-nan", "-")
MOST_REPORTS = 1000
FEWEST_CELLS = 8  # a shorter line among the rows is a title or a computed figure

KEY_COLUMNS = ("ops_sec", "mb_sec", "usec_op", "test")
RESAVED_HEADER = header_with(*KEY_COLUMNS)
HEADER = re.compile(r"ops_sec mb_sec (?:\S+ ){0,40}usec_op (?:\S+ ){0,40}test(?:_name)?(?: |$)")
DATE = re.compile(r"\d{4}-\d\d-\d\d?T[\d:]+")
ANY_DATE = re.compile(r"\d[-/]\d\d?[-/]\d")
BARE_ROW = re.compile(rf"\d+ [\d.]+ \d+[KMGT]B [\d.]+GB,? (?:\S+ ){{15,19}}[a-z]\S+ {DATE.pattern} \d")
REPORT_PATH = re.compile(r"\S+/report\.tsv")
COMMIT = re.compile(r"[0-9a-f]{7,40}")


def _detect(source: Source) -> bool:
    if has_line(source, {"ops_sec": HEADER}) or _resaved_header(source):
        return True
    first = source.head.lstrip().partition("\n")[0]
    return first.count("\t") >= len(METRICS) and BARE_ROW.match(clean(first)) is not None


def _resaved_header(source: Source) -> re.Match[str] | None:
    """Find a header that has only the report's columns, in any order and between any separators."""
    found = RESAVED_HEADER.search(source.head)
    names = set(re.findall(r"[\w.%|]+", found[0])) if found else set()
    return found if len(names) > FEWEST_CELLS and names <= {*USUAL_COLUMNS} else None


def _lines(source: Source) -> Iterator[str]:
    """Yield the lines, with tabs and decimal points where a spreadsheet has saved others."""
    found = _resaved_header(source)
    for raw in source.lines:
        if found and (found[1] != "\t" or '"' in raw):
            cells = [
                cell.strip('" ')
                for cell in re.findall(rf'( ?"[^"]*"|[^{found[1]}]*){found[1]}', raw + found[1])
            ]
            raw = "\t".join(with_point(cell, cells) for cell in cells)
        yield raw


def _read(source: Source, options: ReadOptions) -> Rows:
    log = Log(NAME, source)
    columns = USUAL_COLUMNS
    paths: list[str] = []
    # benchmark_compare.sh lists the reports, then gives each test's row from each report in that order.
    sections: list[tuple[list[str], list[Run]]] = [(paths, [])]
    for line, raw in enumerate(_lines(source), 1):
        text = clean(raw)
        if not text or text.startswith(("#", "```")):
            continue
        if HEADER.match(text) or {*KEY_COLUMNS} <= {*text.split()} <= {*USUAL_COLUMNS}:
            columns = [OLDER_NAMES.get(name, name.replace("percentile_", "p")) for name in text.split()]
        elif REPORT_PATH.fullmatch(text):
            if sections[-1][1]:
                sections.append((paths := [], []))
            paths.append(text)
        elif not _is_row(raw, text, columns):
            log.warn("a line that is no row of the report, such as a computed figure, is left out", line)
        elif cells := _cells(log, raw, columns, line):
            sections[-1][1].append(_add_row(log, cells, line))
    for paths, runs in sections:
        if paths and runs:
            _name_configs(log, paths, runs)
    return log.build()


def _is_row(raw: str, text: str, columns: list[str]) -> bool:
    """Return whether it is a run: a computed line has no date, and a failed run no first cell."""
    dated = ANY_DATE.search(text) is not None
    if raw.count("\t") < FEWEST_CELLS:
        return dated and text.count(" ") >= FEWEST_CELLS and text.split()[0].isdigit()
    cells = dict(zip(columns, map(str.strip, raw.split("\t")), strict=False))
    dated |= bool(cells.get("date")) and _is_test_name(cells.get("test", ""))  # in a spreadsheet's own way
    failed = raw.startswith("\t\t") and any(map(_is_test_name, text.split()))
    return dated or failed or "date" not in columns


def _cells(log: Log, raw: str, columns: list[str], line: int) -> dict[str, str] | None:
    if raw.count("\t") >= FEWEST_CELLS:
        first, *others = raw.split("\t")
        cells = [clean(first), *map(str.strip, others)]
        while not cells[0] and len(cells) > 1 and _overruns(cells, columns):
            del cells[0]  # indentation; an empty first cell in a row of the right length is a failed run
    else:
        cells = _spaced_cells(clean(raw).split(), columns)
    row = dict(zip(columns, cells, strict=False))
    # Editors strip the tabs before empty last cells, so only those may be absent.
    short = any(name not in NOTES for name in columns[len(cells) :])
    if log.is_unfinished(line) and (short or len(cells) < len(columns) - 1):
        log.warn("the file ends in the middle of this row, which is left out", line)
        return None
    if (
        short
        or any(cells[len(columns) :])
        or _overruns(cells, columns)
        or not _is_test_name(row.get("test", ""))
    ):
        message = (
            f"this row's {len(cells)} cells do not line up with the {len(columns)} columns; "
            "if its tabs became spaces its empty cells are lost, so upload the original file"
        )
        raise InputError(Problem(message, line))
    return row


def _overruns(cells: list[str], columns: list[str]) -> bool:
    """Return whether the date sits to the right of its column."""
    return "date" in columns and any(map(DATE.fullmatch, cells[columns.index("date") + 1 :][:2]))


def _is_test_name(text: str) -> bool:
    return text[:1].isalpha() and text.lower() not in MISSING


def _spaced_cells(words: list[str], columns: list[str]) -> list[str]:
    """Restore the one empty cell that can be told without tabs: a job_id before a commit."""
    if (
        columns[-2:] == ["job_id", "githash"]
        and len(words) == len(columns) - 1
        and COMMIT.fullmatch(words[-1])
    ):
        return [*words[:-1], "", words[-1]]
    return words


def _add_row(log: Log, cells: dict[str, str], line: int) -> Run:
    run = log.begin(line)
    run.complete = run.known_repeat = True
    values = run.summary(line).values
    for column, cell in cells.items():
        if metric := METRICS.get(column) or OLDER_METRICS.get(column):
            values[metric] = _value(log, column, cell, line)
        elif cell and column in ("test", "version"):
            run.dims[column] = cell
        elif cell:
            run.notes[column] = cell
            if column in ("job_id", "githash"):
                run.settings[column] = cell
    if values.get(OPS) is None:
        run.failed = "db_bench reported no throughput"
    return run


def _value(log: Log, column: str, cell: str, line: int) -> float | None:
    if cell.lower() in MISSING:
        log.warn("cells that are empty or `NA` are taken as missing", line)
        return None
    size = cell.rstrip(",")
    if column in ("lsm_sz", "blob_sz") and size[-2:] in GIBIBYTES:
        return log.number(size[:-2], line, GIBIBYTES[size[-2:]])
    return log.number(cell, line, 1000 if column in IN_THOUSANDS else 1)


def _name_configs(log: Log, paths: list[str], runs: list[Run]) -> None:
    """Tell rows apart by their reports' folders, where several reports are of one version."""
    by_test: dict[str, list[Run]] = defaultdict(list)
    for run in runs:
        by_test[run.dims["test"]].append(run)
    if len(paths) == 1 or all(len(set(_versions(rows))) == len(rows) for rows in by_test.values()):
        return
    whole = next((rows for rows in by_test.values() if len(rows) == len(paths)), None)
    if whole is None:
        message = f"rows cannot be matched to the {len(paths)} listed reports: no test has a row from each"
        raise InputError(Problem(message, runs[0].line))
    if len(paths) > MOST_REPORTS:
        raise TooLargeError(Problem(f"more than {MOST_REPORTS} reports are listed", runs[0].line))
    configs, listed = _config_names(paths), _versions(whole)
    for rows in by_test.values():
        indexes = range(len(rows)) if len(rows) == len(paths) else _certain_indexes(_versions(rows), listed)
        for run, index in zip(rows, indexes, strict=True):
            if index is None:
                log.warn("left out: this row could be from more than one of the listed reports", run.line)
                run.summaries, run.dims = {}, {}
                continue
            run.dims["config"] = configs[index]
            # As a dimension the version would keep one config's row from being compared with another's.
            if version := run.dims.pop("version", None):
                run.notes["version"] = version


def _versions(runs: list[Run]) -> list[str | None]:
    return [run.dims.get("version") for run in runs]


def _config_names(paths: list[str]) -> list[str]:
    """Return the reports' folders, without the parents that they all share."""
    folders = [PurePosixPath(path).parent.parts for path in paths]
    shared = 0
    while all(len(parts) > shared + 1 and parts[shared] == folders[0][shared] for parts in folders):
        shared += 1
    return ["/".join(parts[shared:]) or "." for parts in folders]


def _certain_indexes(versions: list[str | None], listed: list[str | None]) -> list[int | None]:
    """Return each row's report, where matching from either end agrees."""

    def match(wanted: Iterable[str | None], indexes: Iterable[int]) -> list[int | None]:
        remaining = iter(indexes)
        return [next((index for index in remaining if listed[index] == each), None) for each in wanted]

    earliest = match(versions, range(len(listed)))
    latest = match(reversed(versions), reversed(range(len(listed))))[::-1]
    return [first if first == last else None for first, last in zip(earliest, latest, strict=True)]


FORMAT = Format(NAME, _detect, _read)
