"""`{{ block[dim="value"] }}` in prose: a number taken from a table, so that it cannot go stale."""

import re
from dataclasses import dataclass
from typing import Any

from reports.analysis.address import AddressError, select
from reports.analysis.compute import Computed
from reports.analysis.errors import BlockError
from reports.analysis.language.document import Document
from reports.analysis.language.params import Params, filled, param_text
from reports.analysis.stats.statistics import may_be_noise
from reports.analysis.table import TEXT, Table
from reports.render.table.cells_json import failures
from reports.render.table.grid import describe_cell
from reports.render.table.numbers import Numbers, coverage
from results.formats.problems import no_such, quoted

_REFERENCE = re.compile(r"(?P<block>[\w.-]+)\s*(?:\[(?P<keys>.*)\])?")
_TEXT = r"""(?:"(?:[^"\\]|\\.)*"|'[^']*'|[^\s,="'][^,=]*)"""
_KEY = re.compile(rf"\s*(?P<name>{_TEXT})\s*=\s*(?P<value>{_TEXT})\s*(?:,|$)")
_NOT_DIMENSIONS = ("metric", "of", "to", "pair", "stat", "kind")


@dataclass(frozen=True)
class Resolved:
    line: int
    text: str | None = None
    error: str | None = None
    block: str | None = None  # with `cell`: where the number is displayed, if it is
    cell: int | None = None
    caveat: str | None = None


def resolve_references(document: Document, computed: Computed) -> dict[str, Resolved]:
    resolved = {}
    for text, line in document.references.items():
        try:
            resolved[text] = _resolve(text, line, document, computed)
        except (AddressError, BlockError) as error:
            resolved[text] = Resolved(line, error=str(error))
    return resolved


def _resolve(text: str, line: int, document: Document, computed: Computed) -> Resolved:
    if (param := text.removeprefix("params.")) in document.params:
        return Resolved(line, param_text(document.params[param]))
    match = _REFERENCE.fullmatch(text)
    if match is None:
        raise AddressError('expected a param, or a cell such as `id[test="scan", threads=1]`')
    block_id = match["block"]
    if block_id not in document.blocks:
        raise AddressError(no_such("block or param", block_id, [*document.blocks, *document.params]))
    if block_id not in computed.tables:
        raise AddressError(f"the block `{block_id}` failed")
    table = computed.tables[block_id]
    cell = cell_named(table, match["keys"] or "", document.params)
    if cell["value"] is None and not cell[TEXT]:
        raise AddressError(f"that cell has no number: {cell['note']}")
    displayed = not document.blocks[block_id].hidden
    return Resolved(
        line,
        Numbers(table).text(cell, cell["value"]),
        block=block_id if displayed else None,
        cell=cell["id"] if displayed else None,
        caveat=_caveat(cell),
    )


def _caveat(cell: dict[str, Any]) -> str | None:
    """Return what the table would have shown beside the number."""
    if failures(cell):
        return "rests on a failed run"
    if cell["kind"] == "summary" and cell["n"] < cell["total"]:
        return coverage(cell)
    return "may be noise" if may_be_noise(cell) else None


def cell_named(table: Table, keys: str, params: Params) -> dict[str, Any]:
    """Return the one displayed cell that `test="scan", threads=1` means."""
    return _one_cell(table, _address(filled(_keys(keys), params), table))


def _keys(text: str) -> dict[str, str | None]:
    keys: dict[str, str | None] = {}
    position, text = 0, text.strip()
    while position < len(text):
        if (match := _KEY.match(text, position)) is None:
            raise AddressError(f"expected name=value, not `{text[position:].strip()}`")
        value = match["value"].strip()
        keys[_unquoted(match["name"].strip())] = None if value == "null" else _unquoted(value)
        position = match.end()
    return keys


def _unquoted(text: str) -> str:
    if text.startswith('"'):
        return re.sub(r"\\(.)", r"\1", text[1:-1])
    return text[1:-1] if text.startswith("'") else text


def _address(keys: dict[str, Any], table: Table) -> dict[str, Any]:
    special = [
        name for name in _NOT_DIMENSIONS if name in keys and (name == "metric" or name not in table.axes)
    ]
    if listed := [name for name, value in keys.items() if isinstance(value, list)]:
        raise AddressError(f"`{listed[0]}` is given a list, and a cell has one value")
    dims = {name: value for name, value in keys.items() if name not in special}
    return {"dims": dims} | {name: keys[name] for name in special}


def _one_cell(table: Table, address: dict[str, Any]) -> dict[str, Any]:
    # Prose is public with the report, so it may quote only the kinds of cell that the block shows.
    shown = table.only_shown()
    cells = select(shown, address).cells(shown)
    along = table.layout.along
    if cells.is_empty() and along and along in address["dims"]:
        dims = dict(address["dims"])
        cells = select(shown, {"of": dims.pop(along), **address, "dims": dims}).cells(shown)
    if cells.is_empty():
        raise AddressError(f"`{table.id}` has no such cell")
    if cells.height > 1:
        first, last = (describe_cell(table, cells.row(index, named=True)) for index in (0, -1))
        differing = dict.fromkeys(name for name, value in first if (name, value) not in last)
        names = [*differing, *(["pair"] if cells["pair"].count() and along in differing else [])]
        raise AddressError(f"{cells.height:,} cells of `{table.id}` match; say which, with {quoted(names)}")
    return cells.row(0, named=True)
