"""Where threads stand in a revision, worked out for all of them at once and cached."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import polars as pl
from markdown_it.token import Token

from reports.analysis.address import AddressError, Selection, select
from reports.analysis.language.markup import block_kind, report_markdown, split_front_matter
from reports.analysis.table import Table
from reports.comments.anchors import Anchor, AnchorResolver
from reports.models import Revision
from reports.render.prose.paragraphs import number_paragraphs
from reports.revisions import cache

Stored = tuple[str, bool]  # a thread's anchor as JSON, and whether it is on one cell
BYTES_PER_POSITION = 500
_LAST = 2**32


@dataclass(frozen=True)
class ThreadPosition:
    key: str  # paragraph|block|cell|ends, as the page's script writes a `Target.position`
    order: tuple[int, ...]  # down the page


Positions = dict[Stored, ThreadPosition | None]


def positions_of(resolver: AnchorResolver, anchors: Iterable[Stored]) -> Positions:
    """Return where each anchor is, finding only those that are not yet cached.

    `AnchorResolver.locate` would take a pass over a table for each one.
    """
    key = "positions", resolver.access.is_member  # nothing else about the reader changes them
    known: Positions = cache.get_or_compute(resolver.revision, key, dict, len)
    if new := set(anchors) - known.keys():
        known = known | dict.fromkeys(new) | dict(_find(resolver, new))
        cache.put(resolver.revision, key, known, BYTES_PER_POSITION * len(known))
    return known


def _find(resolver: AnchorResolver, anchors: Iterable[Stored]) -> Iterator[tuple[Stored, ThreadPosition]]:
    paragraph_lines, block_lines = cache.get_or_compute(
        resolver.revision, "lines", lambda: _lines(resolver.revision), lambda _: len(resolver.revision.source)
    )
    in_blocks: dict[str, dict[Stored, Anchor]] = defaultdict(dict)
    for stored in anchors:
        anchor = json.loads(stored[0])
        if "block" in anchor:
            in_blocks[anchor["block"]][stored] = anchor
        elif target := resolver.locate(anchor, on_one_cell=False):
            number = int(target.position["paragraph"])
            yield stored, ThreadPosition(f"{number}|||", (paragraph_lines[number],))
    for name, in_block in in_blocks.items():
        if block := resolver.block(name):
            yield from _in_table(block.whole, block.shown, block_lines.get(name, _LAST), in_block)


def _in_table(
    whole: Table, shown: Table, line: int, anchors: dict[Stored, Anchor]
) -> Iterator[tuple[Stored, ThreadPosition]]:
    by_columns: dict[tuple[str, ...], list[tuple[Stored, Selection]]] = defaultdict(list)
    for stored, anchor in anchors.items():
        try:
            selection = select(whole, anchor)
        except AddressError:
            continue
        if not selection.wanted:
            yield stored, ThreadPosition(f"|{shown.id}||", (line,))
        elif set(selection.wanted) <= set(shown.cells.columns):
            by_columns[tuple(sorted(selection.wanted))].append((stored, selection))
    down = [shown.axes[name].column for name in (*shown.layout.facet, *shown.layout.rows)]
    for columns, selections in by_columns.items():
        for index, first, last, count in _matches(shown, columns, [each for _, each in selections]):
            stored, selection = selections[index]
            order = (line, *(int(selection.wanted.get(column, _LAST)) for column in down), first)
            if not stored[1]:
                yield stored, ThreadPosition(f"|{shown.id}||{first} {last}", order)
            elif count == 1:
                yield stored, ThreadPosition(f"|{shown.id}|{first}|", order)


def _matches(table: Table, columns: tuple[str, ...], selections: list[Selection]) -> list[tuple[int, ...]]:
    """Return for each selection with cells: its index, its first and last cell, and their count."""
    cells = table.cells if {"kind", "stat"} & set(columns) else Selection().cells(table)
    wanted = pl.DataFrame({column: [each.wanted[column] for each in selections] for column in columns})
    wanted = wanted.cast({column: cells.schema[column] for column in columns}, strict=False)
    joined = cells.select("id", *columns).join(
        wanted.with_row_index("selection"), on=list(columns), maintain_order="left"
    )
    ids = pl.col("id")
    return joined.group_by("selection").agg(first=ids.first(), last=ids.last(), count=pl.len()).rows()


def _lines(revision: Revision) -> tuple[list[int], dict[str, int]]:
    """Return the line of each paragraph by number, and of each block by name."""
    tokens = report_markdown().parse(split_front_matter(revision.source)[1])
    number_paragraphs(tokens)
    fences = [_line(token) for token in tokens if block_kind(token)]
    blocks = revision.blocks.filter(position__lt=len(fences)).values_list("name", "position")
    paragraphs = sorted(_line(token) for token in tokens if "data-paragraph" in token.attrs)
    return paragraphs, {name: fences[position] for name, position in blocks}


def _line(token: Token) -> int:
    return token.map[0] if token.map else 0
