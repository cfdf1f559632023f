"""One block on the live page, as a reader has chosen to view it."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from html import escape
from typing import Any
from urllib.parse import urlencode

from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import mark_safe

from reports.access import Reader
from reports.analysis.address import selection_of
from reports.analysis.rebase import baseline_axis, baselines
from reports.analysis.table import Table
from reports.models import Revision
from reports.render import caption
from reports.render.charts import chart_descriptions
from reports.render.colors import MARKS_BY_CLASS
from reports.render.grid import Grid, Key
from reports.render.html_table import Headings, HtmlTable
from reports.render.view import View, can_transpose, column_name, show_choices

MOST_BASELINES_LISTED = 200


@dataclass(frozen=True)
class Figure:
    reader: Reader
    revision: Revision
    given: Table  # all that this reader may have
    view: View
    is_stored: bool = True

    @cached_property
    def table(self) -> Table:
        return self.view.numbers(self.given)

    @cached_property
    def html_table(self) -> HtmlTable:
        grid = self.view.grid(self.table)
        return HtmlTable(grid.table, grid, _Links(self, grid) if self.is_stored else None)

    @cached_property
    def baselines(self) -> dict[int, str]:
        axis = baseline_axis(self.given)
        return {code: axis.label_of(code) or "" for code in baselines(self.given)} if axis else {}

    def html(self, *, whole: bool = False, around: int | None = None) -> str:
        table = self.table
        context: dict[str, Any] = {
            "reader": self.reader,
            "revision": self.revision,
            "table": table,
            "whole": whole,
            "is_stored": self.is_stored,
            "caption": caption.caption(table),
            "tally": caption.tally(table),
            "findings": caption.findings(table),
            "charts": chart_descriptions(table) if table.chart else None,
            "path": self._path(),
            "view_query": urlencode(self.view.query(table.id)),
        }
        if whole or not table.chart:
            panels = self.html_table.panels(None if whole else self._placeholder, around)
            used = {tone.rstrip("123") for tone in self.html_table.tones}
            context |= {
                "has_table": True,
                "panels": mark_safe(panels),
                "key": {name: meaning for name, (_, meaning) in MARKS_BY_CLASS.items() if name in used},
                "view": self.view,
                "baselines": list(self.baselines.values())[:MOST_BASELINES_LISTED],
                "show_choices": show_choices(table),
                "can_transpose": bool(self.view.transpose) or can_transpose(table),
            }
        return render_to_string("reports/figure.html", context)

    def link_to(self, cell: dict[str, Any]) -> str:
        """By the cell's dimension values, so that it outlives a rerun."""
        address = {"block": self.given.id, **selection_of(self.table, cell).address(self.table)}
        view = View(base=self.view.base, show=self.view.show).query(self.given.id)
        query = urlencode({"cell": json.dumps(address, ensure_ascii=False, separators=(",", ":")), **view})
        return f"{self.reader.path}?{query}#block-{self.given.id}"

    def _path(self, suffix: str = "") -> str:
        query = urlencode({"revision": self.revision.number, **self.view.query(self.given.id)})
        return f"{self.reader.path}/tables/{self.given.id}{suffix}?{query}"

    def _placeholder(self, panel: int, start: int, count: int) -> str:
        if not self.is_stored:
            return ""
        return format_html(
            '<tbody class="unloaded" data-rows="{}" hx-get="{}&amp;panel={}&amp;start={}" '
            'hx-swap="outerHTML" hx-trigger="intersect once">'
            '<tr><td colspan="1000"><a href="{}">Rows {} to {}</a></td></tr></tbody>',
            *(count, self._path("/rows"), panel, start, self._path(), start + 1, start + count),
        )


class _Links(Headings):
    """A value's heading picks it as the baseline, and the arrow beside a column's sorts by it."""

    def __init__(self, figure: Figure, grid: Grid) -> None:
        self._figure, self._grid, self._view = figure, grid, figure.view
        axis = baseline_axis(figure.given)
        self._baseline_column = axis.column if axis else None

    def column(self, key: Key, text: str) -> str:
        cols = self._grid.layout.cols
        text = self.row(cols[len(key) - 1], key[-1], text) if key else text
        if len(key) < len(cols):
            return text
        name = column_name(self._grid, key)
        is_sorted = self._view.sort == name
        # Up, then down, then back to the report's order.
        if is_sorted and self._view.descending:
            glyph, view = "down", replace(self._view, sort="", descending="")
        else:
            glyph, view = (
                "up" if is_sorted else "",
                replace(self._view, sort=name, descending="1" * is_sorted),
            )
        return text + self._link(view, "", f'class="sort {glyph}" aria-label="Sort by {escape(name)}"')

    def row(self, axis: str, slot: int, text: str) -> str:
        table = self._grid.table
        if table.axes[axis].column != self._baseline_column:
            return text
        if self._grid.is_relative(axis, slot):
            slot = table.pairs[slot - len(table.axes[axis].levels)].of
        if (base := self._figure.baselines.get(slot)) is None:
            return text
        # The form above the table does the same by keyboard, without a stop on every row.
        attributes = f'class="rebase" tabindex="-1" title="Use {escape(base)} as the baseline"'
        return self._link(replace(self._view, base=base, sort="", descending=""), text, attributes)

    def _link(self, view: View, text: str, attributes: str) -> str:
        block = self._figure.given.id
        query = escape(urlencode(view.query(block)))
        return f'<a href="?{query}#block-{block}" rel="nofollow" data-sets-view {attributes}>{text}</a>'
