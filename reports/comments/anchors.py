"""Resolving what a thread is on. Anchors are dimension values or words, so a thread stays on its subject."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from django.http import QueryDict

from benchsite.web.errors import RefusedError
from reports.access import ReportAccess
from reports.analysis.address import AddressError, Selection, select, selection_of
from reports.analysis.table import Table
from reports.models import Revision
from reports.render.prose import paragraphs
from reports.render.prose.paragraphs import Paragraph
from reports.render.table.grid import describe_cell, qualified
from reports.render.table.numbers import Numbers
from reports.render.table.view import View

Anchor = dict[str, Any]
NO_SUCH_CELL = "`anchor`: there is no such cell"
LONGEST_QUOTE = 90
_IS_DIFFERENCE = "is_difference"  # a key of a stored anchor


@dataclass(frozen=True)
class Target:
    """What an anchor points at in one revision, as one reader may see it."""

    anchor: Anchor
    subject: str
    position: dict[str, str | int]  # how the page finds it, as data attributes
    cell: dict[str, Any] | None = None
    numbers: Numbers | None = None

    @property
    def value(self) -> float | None:
        return self.cell["value"] if self.cell else None

    def text(self, value: float | None) -> str:
        return self.numbers.text(self.cell, value) if self.cell and self.numbers else ""


@dataclass(frozen=True)
class Block:
    whole: Table  # only for matching names
    shown: Table
    numbers: Numbers

    def is_difference(self, target: Target) -> bool:
        return bool(target.cell and self.shown.is_difference and self.shown.has_compared(target.cell))

    def target(self, selection: Selection, on_one_cell: bool) -> Target | None:
        table = self.shown
        if not selection.wanted:
            subject = f"{'Chart' if table.chart else 'Table'}: {table.title or table.id}"
            return Target({"block": table.id}, subject, {"block": table.id})
        cells = selection.cells(table)
        if cells.is_empty() or (on_one_cell and cells.height > 1):
            return None
        anchor = {"block": table.id, **selection.address(table)}
        if not on_one_cell:
            ends = f"{cells['id'][0]} {cells['id'][-1]}"
            return Target(anchor, describe_anchor(anchor), {"block": table.id, "ends": ends})
        cell = cells.row(0, named=True)
        subject = " · ".join(qualified(*part) for part in describe_cell(table, cell))
        return Target(anchor, subject, {"block": table.id, "cell": cell["id"]}, cell, self.numbers)


@dataclass
class AnchorResolver:
    """Resolves anchors in one revision, for one reader. Each table, and the prose, is prepared once."""

    access: ReportAccess
    revision: Revision
    _blocks: dict[str, Block | None] = field(default_factory=dict)
    _targets: dict[tuple[str, bool], Target | None] = field(default_factory=dict)

    def locate(self, stored: Anchor, on_one_cell: bool) -> Target | None:
        """Return what a stored anchor points at, or None if the revision does not show this reader that."""
        key = json.dumps(stored, sort_keys=True), on_one_cell
        if key not in self._targets:
            self._targets[key] = self._locate(stored, on_one_cell)
        return self._targets[key]

    def resolve(self, given: Anchor) -> tuple[Anchor, Target]:
        """Check an anchor in the reader's words or their page's numbers. Return the one to store."""
        if "paragraph" in given:
            paragraph = self._paragraph(given["paragraph"])
            return paragraphs.description(paragraph, self._paragraphs), _paragraph_target(paragraph)
        if (block := self.block(given.get("block", ""))) is None:
            raise RefusedError(f"`anchor`: the report has no table or chart `{given.get('block', '')}`")
        selection = self._selection(block.shown, given)
        cells = selection.cells(block.shown)
        on_one_cell = bool(selection.wanted) and cells.height == 1 and "row" not in given
        if on_one_cell:
            selection = selection_of(block.shown, cells.row(0, named=True))
        if (target := block.target(selection, on_one_cell)) is None:
            raise RefusedError(NO_SUCH_CELL)
        address = selection.address(block.whole) if selection.wanted else {}
        form = {_IS_DIFFERENCE: True} if block.is_difference(target) else {}
        return {"block": block.whole.id, **address, **form}, target

    def _locate(self, stored: Anchor, on_one_cell: bool) -> Target | None:
        if "paragraph" in stored:
            found = paragraphs.find_again(stored, self._paragraphs)
            return _paragraph_target(found) if found else None
        if (block := self.block(stored["block"])) is None:
            return None
        try:
            target = block.target(select(block.whole, stored), on_one_cell)
        except AddressError:
            return None
        # A ratio that became a difference is another number, and the one written about would be misread.
        return target if target and block.is_difference(target) == (_IS_DIFFERENCE in stored) else None

    def block(self, name: str) -> Block | None:
        if name not in self._blocks:
            self._blocks[name] = None
            if whole := self.access.whole_table(self.revision, name):
                shown = self.access.view_of(whole).only_shown()
                self._blocks[name] = Block(whole, shown, Numbers(shown))
        return self._blocks[name]

    def _selection(self, table: Table, given: Anchor) -> Selection:
        if "row" in given:
            view = View.of(table.id, QueryDict(given.get("view", "")).dict())
            whole_view = self.access.get_table(self.revision, table.id)
            return _row_of(view.grid(view.numbers(whole_view)).table, given["row"])
        if "cell" in given:
            return selection_of(table, _cell(table, given["cell"]))
        try:
            return select(table, given)
        except AddressError as error:
            # The message suggests values, and an axis may have some that no displayed cell does.
            raise RefusedError(f"`anchor`: {error}" if self.access.is_member else NO_SUCH_CELL) from None

    @cached_property
    def _paragraphs(self) -> list[Paragraph]:
        numbers = {text: resolved["text"] for text, resolved in self.revision.references if resolved["text"]}
        return paragraphs.paragraphs(self.revision.source_for(self.access.is_member), numbers)

    def _paragraph(self, given: str | int) -> Paragraph:
        if isinstance(given, int):
            found = self._paragraphs[given : given + 1]
        else:
            found = paragraphs.quoting(given, self._paragraphs)
        if not found:
            raise RefusedError("`anchor`: there is no such paragraph")
        if len(found) > 1:
            raise RefusedError(f"`anchor`: {len(found)} paragraphs have those words; quote more of one")
        return found[0]


def as_given(stored: Anchor) -> Anchor:
    """Return a stored anchor without what is kept only to find its subject again."""
    if "paragraph" in stored:
        return {"paragraph": stored["paragraph"]}
    return {key: value for key, value in stored.items() if key != _IS_DIFFERENCE}


def describe_anchor(anchor: Anchor) -> str:
    if text := anchor.get("paragraph"):
        return f"“{text}”" if len(text) <= LONGEST_QUOTE else f"“{text[:LONGEST_QUOTE].rstrip()}…”"
    dims = [f"{name} {value}" for name, value in sorted(anchor.get("dims", {}).items())]
    pair = [f"{anchor['of']} / {anchor.get('to', 'best')}"] if "of" in anchor else []
    return " · ".join(
        [anchor["block"], *dims, *pair, *(anchor[key] for key in ("metric", "stat") if key in anchor)]
    )


def _paragraph_target(paragraph: Paragraph) -> Target:
    anchor = {"paragraph": paragraph.text}
    return Target(anchor, describe_anchor(anchor), {"paragraph": paragraph.number})


def _cell(table: Table, cell_id: int) -> dict[str, Any]:
    if (cell := table.cell(cell_id)) is None:
        raise RefusedError(NO_SUCH_CELL)
    return cell


def _row_of(table: Table, cell_id: int) -> Selection:
    """Select what a cell shares with those beside it, as the table is laid out."""
    down = [*table.layout.facet, *table.layout.rows]
    columns = {table.axes[name].column for name in down} | {"stat"}
    if table.layout.along in down:
        columns |= {"of", "to", "kind"}
    wanted = selection_of(table, _cell(table, cell_id)).wanted
    return Selection({column: code for column, code in wanted.items() if column in columns})
