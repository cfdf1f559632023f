"""Reads a table of any dialect: the way into this package."""

from dataclasses import replace
from pathlib import PurePosixPath

import polars as pl

from results.formats.column_hints import ColumnHints
from results.formats.memory_budget import admit_irregular
from results.formats.options import ReadOptions
from results.formats.problems import InputError, NoResultsError, Problem, TooLargeError
from results.formats.rows import LINE, Metric, Rows, metric_column
from results.formats.sheet import Column, Sheet, check_width
from results.formats.source import Source
from results.formats.tables.columns.understand import understand
from results.formats.tables.logs.bare_numbers import read_bare_numbers
from results.formats.tables.logs.choice import Found, better_than, despite, instead_of_table
from results.formats.tables.logs.status import read_status
from results.formats.tables.split.data_frames import with_index_names
from results.formats.tables.split.dialects import ALIGNED, NO_TABLE, find_dialect, split, without_excel_hint
from results.formats.tables.split.headers import is_known_name
from results.formats.tables.split.json_records import looks_like_json, read_json
from results.formats.tables.split.line_pattern import match_lines
from results.formats.tables.split.pairs import read_pairs
from results.formats.tables.split.parquet import is_parquet, parquet_as_csv
from results.formats.tables.split.records import PARQUET, Dialect
from results.formats.tables.split.workbook import is_workbook, split_workbook
from results.formats.tables.structure.blocks import gather_sheets
from results.formats.tables.structure.bulk import HEAD, read_in_bulk
from results.formats.tables.structure.layout import Layout, find_layout
from results.formats.values.measures import scaled
from results.formats.values.name_kinds import Kind
from results.formats.values.units import exact_factor

BINARY_FORMATS = ("xlsx", "parquet")
TABLE_FORMATS = ("csv", "tsv", "text", "markdown", "json", "jsonl", *BINARY_FORMATS, "line")
WORKSHEET = "sheet"
MOST_TABLES = 200
LONGEST_PLAIN_HEAD = 4 * 2**20  # characters


def is_binary_table(data: bytes) -> bool:
    return is_workbook(data) or is_parquet(data)


def read_table(source: Source, options: ReadOptions, hints: ColumnHints) -> tuple[Rows, set[str]]:
    """Return the rows, and the name_keys of the columns whose roles are settled."""
    is_free = options.format in (None, "text") and not (options.separator or options.columns or options.line)
    if not is_free or is_binary_table(source.data) or looks_like_json(source.head):
        return _understood(_as_table(source, options), options, hints)
    if rows := read_status(source):
        return rows, set()
    if sheet := read_bare_numbers(source):
        return _understood(Found(ALIGNED, [sheet]), options, hints)
    if found := instead_of_table(source, options):
        return _understood(found, options, hints)
    try:
        found = _as_table(source, options)
        if not (table := better_than(found, source, options)):
            return _understood(found, options, hints)
    except InputError as error:
        if not (table := despite(error, source, options)):
            raise
    return _understood(table, options, hints)


def _as_table(source: Source, options: ReadOptions) -> Found:
    warnings: list[Problem] = []
    dialect, sheets = _sheets(source, options, warnings)
    own_name = PurePosixPath(source.name).name
    for column in sheets[0].columns if dialect.format == "json" and "." in own_name else ():
        if column.sample and all(cell.rpartition("/")[2] == own_name for cell in column.sample):
            column.kind = Kind.NOTE  # where the script saved its results
    return Found(dialect, sheets, warnings)


def _understood(found: Found, options: ReadOptions, hints: ColumnHints) -> tuple[Rows, set[str]]:
    dialect, sheets, warnings = found.dialect, found.sheets, found.warnings
    if len(sheets) > MOST_TABLES:
        raise TooLargeError(
            f"the file has {len(sheets):,} tables with different headers; the most is {MOST_TABLES}"
        )
    parts: list[Rows] = []
    settled: set[str] = set()
    for sheet in sheets:
        try:
            rows, keys = understand(sheet, dialect, options, hints, warnings)
        except NoResultsError:
            if sheet is sheets[-1] and not parts:
                raise
            warnings.append(Problem("skipped a table that has no metric", sheet.header_line))
            continue
        parts.append(rows)
        settled |= keys
    return replace(_joined(parts), warnings=warnings), settled


def _sheets(source: Source, options: ReadOptions, warnings: list[Problem]) -> tuple[Dialect, list[Sheet]]:
    if is_workbook(source.data):
        return Dialect("xlsx"), _worksheets(source.data, options, warnings)
    if is_parquet(source.data):
        layout, rest = _layout(parquet_as_csv(source.data), PARQUET, options)
        return PARQUET, gather_sheets(layout, PARQUET, options, warnings, rest)
    if options.format in BINARY_FORMATS:
        kind = "an xlsx workbook" if options.format == "xlsx" else "Parquet"
        raise InputError(f"the file is not {kind}, as `from` says")
    if options.line:
        admit_irregular(source.text, None)
        return Dialect("line"), [match_lines(source.lines, options.line, warnings)]
    if options.format == "line":
        raise InputError("`from=line` needs a regular expression in `line`")
    if options.format in ("json", "jsonl") or (not options.format and looks_like_json(source.head)):
        admit_irregular(source.text, r"[,\[{]")
        name, found = read_json(source.text, warnings, has_names=bool(options.columns))
        dialect = Dialect(name)
        if isinstance(found, Sheet):
            return dialect, [found]
        return dialect, gather_sheets(find_layout(found, dialect, options), dialect, options, warnings)
    is_open = options.format in (None, "text") and not (options.separator or options.columns)
    if is_open and (sheet := read_pairs(source.head, source.text, warnings)):
        return ALIGNED, [sheet]
    text, hinted = without_excel_hint(with_index_names(source.text))
    dialect = find_dialect(text, options, hinted)
    layout, rest = _layout(text, dialect, options, source.as_utf8 if text is source.text else None)
    is_guess = dialect == ALIGNED and not (options.format or options.separator or options.columns)
    names = [cell for block in layout.blocks if block.header for cell in block.header.cells]
    first = names or [cell for block in layout.blocks[:1] for row in block.rows[:1] for cell in row.cells]
    if (is_guess or (is_open and not names)) and sum("|" in cell for cell in first) > 1:
        raise NoResultsError(NO_TABLE)  # groups of columns between bars, which spaces would split wrongly
    try:
        return dialect, gather_sheets(layout, dialect, options, warnings, rest)
    except InputError as error:
        # Uneven lines of spaced words, under no header that means anything, were never a table.
        if (
            type(error) is InputError
            and is_guess
            and not options.title
            and not any(map(is_known_name, names))
        ):
            raise NoResultsError(
                *(replace(p, message=f"no table: {p.message}") for p in error.problems)
            ) from None
        raise


def _layout(
    text: str, dialect: Dialect, options: ReadOptions, encoded: bytes | None = None
) -> tuple[Layout, pl.DataFrame | None]:
    cell = r"\S+" if dialect == ALIGNED else "\n|" + pl.escape_regex(dialect.separator or "|")
    if not HEAD.match(text, 0, LONGEST_PLAIN_HEAD):  # even the fast path splits the head in Python
        admit_irregular(text, cell)
    if found := read_in_bulk(text, dialect, options, encoded):
        return found
    admit_irregular(text, cell)
    return find_layout(split(text, dialect), dialect, options), None


def _worksheets(data: bytes, options: ReadOptions, warnings: list[Problem]) -> list[Sheet]:
    dialect = Dialect("xlsx")
    layouts = {
        name: find_layout(records, dialect, options)
        for name, records in split_workbook(data, options.skip).items()
        if records
    }
    if not layouts:
        raise NoResultsError("the workbook is empty")
    numeric = [
        name
        for name, layout in layouts.items()
        if any(row.has_number for b in layout.blocks for row in b.rows)
    ]
    # A cover sheet may hold a stray number or two, but it has no header.
    kept = [name for name in numeric if layouts[name].has_header] or numeric or list(layouts)[:1]
    warnings += [
        Problem(f"skipped the worksheet `{name}`, which holds no table")
        for name in layouts
        if name not in kept
    ]
    sheets = []
    for name in kept:
        for sheet in gather_sheets(layouts[name], dialect, options, warnings):
            if len(kept) > 1 or (options.title and not sheet.find(options.title)):
                title = sheet.free_name(options.title or WORKSHEET, WORKSHEET)
                cells = pl.repeat(name, len(sheet.lines), eager=True)
                column = Column(title, title, cells, sheet.lines, role="dimension")
                sheet.columns.insert(0, column)
                sheet.titles = sheet.titles or column
            sheets.append(sheet)
    return sheets


def _joined(parts: list[Rows]) -> Rows:
    if len(parts) == 1:
        return parts[0]
    metrics: dict[str, Metric] = {}
    frames = []
    for part in parts:
        frame = part.frame
        for metric in part.metrics:
            first = metrics.setdefault(metric.name, metric)
            factor = exact_factor(metric.unit or "", first.unit or "")
            if factor is None:
                here, earlier = metric.unit or "no unit", first.unit or "no unit"
                message = f"`{metric.name}` is in {here} here, and in {earlier} in an earlier table"
                raise InputError(Problem(message, frame[LINE][0], metric.name))
            frame = frame.with_columns(scaled(frame[metric_column(metric.name)], factor))
        frames.append(frame)
    check_width(
        len({name for frame in frames for name in frame.columns}) - 3, sum(frame.height for frame in frames)
    )
    return replace(
        parts[0],
        frame=pl.concat(frames, how="diagonal"),
        dimensions=list(dict.fromkeys(name for part in parts for name in part.dimensions)),
        metrics=list(metrics.values()),
        notes=list(dict.fromkeys(name for part in parts for name in part.notes)),
        ignored=list(dict.fromkeys(name for part in parts for name in part.ignored)),
        across=next((part.across for part in parts if part.across), None),
    )
