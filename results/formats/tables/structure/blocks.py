"""Gathers a layout's blocks into sheets, one for each distinct header."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from results.formats.options import ReadOptions
from results.formats.problems import InputError, NoResultsError, Problem
from results.formats.sheet import LABEL, Column, Sheet, line_series, new_sheet, text_series
from results.formats.tables.split.dialects import HEADER_ALONE, NO_TABLE
from results.formats.tables.split.records import Dialect, Record
from results.formats.tables.structure.layout import Block, Layout
from results.formats.tables.structure.ragged_rows import square
from results.formats.tables.structure.titles import bare_title, with_titles_from_headers
from results.formats.text import counted, excerpt, first_lines
from results.formats.values.name_kinds import Kind

FAMILY = "family"
TITLE = "title"


def gather_sheets(
    layout: Layout,
    dialect: Dialect,
    options: ReadOptions,
    warnings: list[Problem],
    rest: pl.DataFrame | None = None,
) -> list[Sheet]:
    """Return a sheet for each header. `rest` has more lines and cells for a layout of one block."""
    warnings += layout.warnings
    layout = replace(layout, blocks=with_titles_from_headers(layout.blocks))
    groups: dict[tuple[str, ...], list[Block]] = {}
    for block in layout.blocks:
        groups.setdefault(tuple(cell.casefold() for cell in _explained(block)), []).append(block)
    tables = [
        blocks for blocks in groups.values() if any(row.has_number for block in blocks for row in block.rows)
    ]
    tables = tables or list(groups.values())[:1]
    if not tables:
        raise NoResultsError(HEADER_ALONE if layout.has_header else NO_TABLE)
    kept = [block for blocks in tables for block in blocks]
    titles = dict(zip(map(id, kept), _titles(kept, options), strict=True))
    sheets = [_sheet(blocks, dialect, options, warnings, rest) for blocks in tables]
    title = options.title or (TITLE if any(_has_label(sheet) for sheet in sheets) else LABEL)
    for sheet, blocks in zip(sheets, tables, strict=True):
        sheet.captions = [record.text for record in blocks[0].titles] if len(blocks) == 1 else []
        if any(titles.values()):
            _add_titles(sheet, blocks, [titles[id(block)] for block in blocks], title, options)
            sheet.title_line = next(block.titles[-1].line for block in kept if block.titles)
        families = [str(family) for block in blocks for family in block.families]
        if any(1 < block.families[-1] < len(block.rows) for block in blocks):
            name = sheet.free_name(FAMILY)
            sheet.columns.append(Column(name, name, text_series(families), sheet.lines))
    unread = [row for block in layout.blocks if id(block) not in titles for row in block.rows]
    _warn_of_skipped([*layout.remarks, *unread], set(titles.values()), warnings)
    return sheets


def _has_label(sheet: Sheet) -> bool:
    """Return whether a column is, or will be, named `test`."""
    return any(
        column.name == LABEL or (not column.numbers and (not column.is_named or column.kind is Kind.COUNT))
        for column in sheet.columns
    )


def _explained(block: Block) -> list[str]:
    cells = block.header.cells if block.header else []
    return [block.legend.get(cell.casefold(), cell) for cell in cells if cell]


def _sheet(
    blocks: list[Block],
    dialect: Dialect,
    options: ReadOptions,
    warnings: list[Problem],
    rest: pl.DataFrame | None,
) -> Sheet:
    header, legend = blocks[0].header, blocks[0].legend
    records = [row for block in blocks for row in block.rows]
    names, rows = square(header.cells if header else None, records, dialect, warnings)
    cells = [text_series(column) for column in zip(*rows, strict=True)]
    lines = line_series([record.line for record in records])
    if rest is not None:
        lines, *cells = [pl.concat([mine, more]) for mine, more in zip([lines, *cells], rest, strict=False)]
    used = [index for index, name in enumerate(names) if name or cells[index].count()]
    names, cells = [names[index] for index in used], [cells[index] for index in used]
    if options.columns:
        names = _given_names(options.columns, cells, records[0])
        if header:
            warnings.append(Problem("the names in `columns` replace this header", header.line))
    elif not header:
        names = _legend_keys(cells, legend)
        if not any(names):
            message = "the file has no header, so this line is a row; `columns` names the columns"
            warnings.append(Problem(message, records[0].line))
    explained = {
        legend[name.casefold()]
        for name in names
        if name.casefold() in legend and not _is_label(cells[names.index(name)])
    }
    names = [legend[name.casefold()] if legend.get(name.casefold()) in explained else name for name in names]
    sheet = new_sheet(names, cells, lines, header.line if header else None)
    for column in sheet.columns:
        column.in_legend = column.header in explained
    _set_margin_aside(sheet, warnings)
    return sheet


def _set_margin_aside(sheet: Sheet, warnings: list[Problem]) -> None:
    """Keep what is jotted beside a table, under no header, from being a metric or a dimension."""
    named = [column for column in sheet.columns if column.is_named]
    if not any(column.numbers for column in named):
        return
    margin = sheet.columns[sheet.columns.index(named[-1]) + 1 :]
    has_labels = any(not column.numbers for column in sheet.columns if column not in margin)
    for column in margin:
        blanks = column.cells.null_count()
        if not _is_label(column.cells):
            column.role, fate = "ignore", "was left out; give it a header to have it read"
        elif blanks and (has_labels or blanks * 2 >= len(column.cells)):
            column.name = column.header = sheet.free_name("note")
            column.role, column.is_named, fate = "note", True, f"is kept as `{column.name}`"
        else:
            continue  # the label comes last
        line = column.lines[column.cells.is_not_null().arg_max() or 0]
        warnings.append(Problem(f"a column with no header {fate}", line))


def _is_label(cells: pl.Series) -> bool:
    column = Column("", "", cells, cells)
    return column.numbers * 2 < len(column.sample)


def _given_names(given: list[str], cells: Sequence[pl.Series], first: Record) -> list[str]:
    if len(given) == len(cells):
        return given
    if len(given) == len(cells) - 1 and _is_label(cells[-1]) and not _is_label(cells[0]):
        return [*given, ""]
    message = f"`columns` has {counted(len(given), 'name')}, but the rows have {counted(len(cells), 'field')}"
    raise InputError(Problem(message, first.line))


def _legend_keys(cells: Sequence[pl.Series], legend: dict[str, str]) -> list[str]:
    """Name the numeric columns of a block without a header, from a `col-N` legend."""
    keys = [key for key in legend if re.fullmatch(r"col-?\d+", key)]
    numeric = [index for index, column in enumerate(cells) if keys and not _is_label(column)]
    placed = dict(zip(numeric, keys, strict=True)) if len(keys) == len(numeric) else {}
    return [placed.get(index, "") for index in range(len(cells))]


def _titles(blocks: list[Block], options: ReadOptions) -> list[str | None]:
    """Return what sets each block's title apart. A title that they all share is only a caption."""
    lines = [
        [_bare(record) for record in block.titles if _bare(record).lower() != "absolute"] for block in blocks
    ]
    common = set(lines[0]).intersection(*lines)
    own = [tuple(text for text in texts if text not in common) for texts in lines]
    if len(set(filter(None, own))) < 2:
        return [texts[-1] if texts and options.title else None for texts in lines]
    nested = (
        len({texts[-1:] for texts in own}) < len(set(own))
        and blocks[-1].titles[-1:]
        and blocks[-1].titles[-1].kind == "heading"
    )
    return [(" / ".join(texts) if nested else texts[-1]) if texts else None for texts in own]


def _bare(record: Record) -> str:
    return bare_title(record.text)


def _add_titles(
    sheet: Sheet, blocks: list[Block], titles: list[str | None], name: str, options: ReadOptions
) -> None:
    if sheet.find(name) and options.title:
        raise InputError(f"`title` names `{name}`, but the table has a column of that name")
    name = sheet.free_name(name)
    cells = text_series([title for title, block in zip(titles, blocks, strict=True) for _ in block.rows])
    cells = cells.extend_constant(titles[-1], len(sheet.lines) - len(cells))
    column = sheet.titles = Column(name, name, cells, sheet.lines)
    is_remark = not options.title and all(
        block.titles[-1].kind == "comment" for block in blocks if block.titles
    )
    # A comment names its block only if nothing else does, as with a date.
    column.kind = Kind.STAMP if is_remark else Kind.LABEL
    sheet.columns.insert(0, column)


def _warn_of_skipped(remarks: list[Record], titles: set[str | None], warnings: list[Problem]) -> None:
    skipped = [
        record
        for record in sorted(remarks, key=lambda record: record.line)
        if record.kind not in ("comment", "heading")
        and _bare(record) not in titles
        and _bare(record).lower() != "absolute"
    ]
    if skipped:
        lines = first_lines([record.line for record in skipped])
        count, example = counted(len(skipped), "line"), excerpt(skipped[0].text)
        message = f"skipped {count} outside the table, such as {example}: {lines}"
        warnings.append(Problem(message, skipped[0].line))
