"""Block titles, and the dimension that they or worksheet names go into where `title` does not say."""

from dataclasses import replace
from itertools import compress

import polars as pl

from results.formats.column_hints import ColumnHints
from results.formats.options import ReadOptions
from results.formats.problems import Problem
from results.formats.rows import name_key
from results.formats.sheet import Column, Sheet
from results.formats.tables.split.records import Record
from results.formats.tables.structure.layout import Block
from results.formats.values.name_kinds import Kind, name_kind

_DECORATION = " \t-=#*:"


def bare_title(text: str) -> str:
    return (
        text.removeprefix("->")
        .removeprefix("=>")
        .lstrip(_DECORATION)
        .rstrip(" \t=:*")
        .removesuffix(" --")
        .rstrip("-")
        .strip()
    )


def with_titles_from_headers(blocks: list[Block]) -> list[Block]:
    """Take what stands over the labels as a title, where the headers differ in nothing else."""
    shapes = set(map(_shape, blocks))
    if len(shapes) != 1 or not (shape := shapes.pop()):
        return blocks
    index = shape[0]
    headers = [block.header for block in blocks if block.header]
    names = {header.cells[index] for header in headers}
    if len(names) < 2 and not min(names).startswith("->"):
        return blocks
    if all(not name or (name_kind(name) is Kind.LABEL and " " not in name) for name in names):
        return blocks  # tables of different things, such as `engine` and `compiler`
    return [
        replace(
            block,
            header=replace(header, cells=[*header.cells[:index], "", *header.cells[index + 1 :]]),
            titles=[*block.titles, Record(header.line, "text", header.cells[index])],
        )
        for block, header in zip(blocks, headers, strict=True)
    ]


def _shape(block: Block) -> tuple[int, tuple[str, ...]] | None:
    """Return where the first column of labels is, and the names of the columns of numbers."""
    numbers = block.rows[0].numbers
    if not block.header or all(numbers) or len(numbers) != len(block.header.cells):
        return None
    return numbers.index(False), tuple(compress(block.header.cells, numbers))


def name_titles(
    sheet: Sheet, options: ReadOptions, hints: ColumnHints, warnings: list[Problem]
) -> str | None:
    """Return the titles' dimension, if the user named it, now or for an earlier upload."""
    if options.title:
        return options.title if sheet.titles else None
    name = hints.title
    is_free = name and name_key(name) not in map(name_key, [*options.label, options.across or ""])
    if name and is_free and sheet.find(name) in (None, sheet.titles) and _recall(sheet, name, hints):
        return name
    if sheet.titles and sheet.title_line:
        message = f"the blocks' titles went into `{sheet.titles.name}`; `title` names another dimension"
        if all(warning.message != message for warning in warnings):
            warnings.append(Problem(message, sheet.title_line))
    return None


def _recall(sheet: Sheet, name: str, hints: ColumnHints) -> bool:
    """Take a lone title or a comment as the titles' dimension, if an earlier upload had it."""
    if column := sheet.titles:
        if column.kind is Kind.STAMP and not column.cells.is_in(hints.titles).any():
            return False
    elif sheet.captions and (text := bare_title(sheet.captions[-1])) in hints.titles:
        column = sheet.titles = Column(name, name, pl.repeat(text, len(sheet.lines), eager=True), sheet.lines)
        sheet.columns.insert(0, column)
    else:
        return False
    column.header, column.name, column.kind = name, name, Kind.LABEL
    return True
