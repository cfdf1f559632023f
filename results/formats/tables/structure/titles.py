"""The dimension that block titles or worksheet names go into, where `title` does not say."""

import polars as pl

from results.formats.column_hints import ColumnHints
from results.formats.options import ReadOptions
from results.formats.problems import Problem
from results.formats.rows import name_key
from results.formats.sheet import Column, Sheet
from results.formats.values.names import Kind

_DECORATION = " \t-=#*:"


def bare_title(text: str) -> str:
    return text.lstrip(_DECORATION).rstrip(" \t=:*").removesuffix(" --").rstrip("-").strip()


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
