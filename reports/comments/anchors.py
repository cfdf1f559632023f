"""Anchors are dimension values, never positions, so a thread stays on its cell when the data changes."""

from dataclasses import dataclass
from typing import Any

from benchsite.web.errors import RefusedError
from reports.access import Reader
from reports.analysis.address import AddressError, Selection, select, selection_of
from reports.analysis.table import Table
from reports.comments.models import Thread
from reports.models import Revision
from reports.render.grid import describe_cell, qualified
from reports.render.numbers import Numbers

Anchor = dict[str, Any]
NO_SUCH_CELL = "`anchor`: there is no such cell"


@dataclass(frozen=True)
class Target:
    """What an anchor points at in one revision, as one reader may see it."""

    table: Table
    selection: Selection
    cell: dict[str, Any] | None  # None where it is a row, or the whole block

    @property
    def anchor(self) -> Anchor:
        address = self.selection.address(self.table) if self.selection.wanted else {}
        return {"block": self.table.id, **address}

    @property
    def value(self) -> float | None:
        return self.cell["value"] if self.cell else None

    @property
    def subject(self) -> str:
        if self.cell:
            return " · ".join(qualified(*part) for part in describe_cell(self.table, self.cell))
        return describe_anchor(self.anchor)

    def text(self, value: float | None) -> str:
        return Numbers(self.table).text(self.cell, value) if self.cell else ""


def describe_anchor(anchor: Anchor) -> str:
    dims = [f"{name} {value}" for name, value in sorted(anchor.get("dims", {}).items())]
    pair = [f"{anchor['of']} / {anchor.get('to', 'best')}"] if "of" in anchor else []
    return " · ".join(
        [anchor["block"], *dims, *pair, *(anchor[key] for key in ("metric", "stat") if key in anchor)]
    )


def stored_anchor(reader: Reader, revision: Revision, given: Anchor) -> tuple[Anchor, Target]:
    """Check an anchor in the reader's own words, and give it in the dataset's."""
    whole = reader.whole_table(revision, given["block"])
    if whole is None:
        raise RefusedError(f"`anchor`: the report has no table or chart `{given['block']}`")
    view = reader.view_of(whole).only_shown()
    if "cell" in given:
        cells = view.cells.filter(id=given["cell"])
        selection = selection_of(view, cells.row(0, named=True)) if cells.height else Selection()
    else:
        selection = _selection(reader, view, given)
        cells = selection.cells(view) if selection.wanted else view.cells
    if cells.is_empty():
        raise RefusedError(NO_SUCH_CELL)
    cell = cells.row(0, named=True) if cells.height == 1 and selection.wanted else None
    selection = selection_of(view, cell) if cell else selection
    return Target(whole, selection, cell).anchor, Target(view, selection, cell)


def _selection(reader: Reader, view: Table, given: Anchor) -> Selection:
    try:
        return select(view, given)
    except AddressError as error:
        # The message suggests values, and an axis may have some that no displayed cell does.
        raise RefusedError(f"`anchor`: {error}" if reader.is_member else NO_SUCH_CELL) from None


def locate(reader: Reader, revision: Revision, anchor: Anchor, on_one_cell: bool) -> Target | None:
    """None if the revision does not show this reader what the anchor points at."""
    whole = reader.whole_table(revision, anchor["block"])
    if whole is None:
        return None
    view = reader.view_of(whole).only_shown()
    try:
        selection = select(whole, anchor)
    except AddressError:
        return None
    if not selection.wanted:
        return Target(view, selection, None)
    cells = selection.cells(view)
    if cells.is_empty() or (on_one_cell and cells.height > 1):
        return None
    return Target(view, selection, cells.row(0, named=True) if on_one_cell else None)


def target_of(reader: Reader, revision: Revision | None, thread: Thread) -> Target | None:
    return locate(reader, revision, thread.anchor, thread.on_one_cell) if thread.anchor and revision else None
