"""One block on the live page, as a reader has chosen to view it."""

import json
import sys
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from html import escape
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.http import Http404
from django.template.loader import render_to_string
from django.utils.functional import cached_property
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from benchsite.web import rates
from benchsite.web.costly import one_at_a_time
from reports.access import ReportAccess
from reports.analysis.address import selection_of
from reports.analysis.table import Table
from reports.models import Revision
from reports.pages.choices import rest_as_fields, rest_of_query, with_revision
from reports.pages.first_screen import FirstScreen
from reports.render.table.grid import Key
from reports.render.table.html_table import Headings, HtmlTable, Place
from reports.render.table.presentation import Presentation
from reports.render.table.rearranging import column_name
from reports.render.table.view import View
from reports.revisions import cache

MOST_BASELINES_LISTED = 200
PANELS_ON_A_SCREEN = 9
CELLS_OF_A_LARGE_TABLE = 100_000
CELLS_OF_A_WHOLE_PREVIEW = 10_000
EMPTY_CANVAS = '<div class="canvas"></div>'


@dataclass(frozen=True)
class Figure:
    access: ReportAccess
    revision: Revision
    block: str
    view: View
    unsaved: Table | None = None

    @classmethod
    def of(cls, access: ReportAccess, revision: Revision, block: str, view: View) -> "Figure":
        listed = access.listed_blocks(revision).get(block)
        if listed is None or listed.error or not access.may_have(listed):
            raise Http404
        return cls(access, revision, block, view)

    @property
    def is_stored(self) -> bool:
        return self.unsaved is None

    @cached_property
    def shown(self) -> Presentation:
        """Return the table in this view. What is cached already is sent without it."""
        access, revision, view = self.access, self.revision, self.view
        if self.unsaved:
            return Presentation(self.unsaved, view)
        given = access.get_table(revision, self.block)
        is_costly = view != View() and given.cells.height > CELLS_OF_A_LARGE_TABLE

        def presented() -> tuple[Presentation, float]:
            if is_costly and not access.visitor.is_authenticated:
                what = "new views of this report's large tables without signing in"
                rates.spend(settings.LARGE_VIEW_RATE, "large views", access.report.pk, what=what)
            with one_at_a_time if is_costly else nullcontext():
                shown = Presentation(given, view)
                return shown, shown.size  # which narrows and sorts it

        key = "presentation", self.block, access.is_member, view
        return cache.get_or_compute(revision, key, presented, lambda pair: pair[1])[0]

    @property
    def table(self) -> Table:
        return self.shown.table

    @property
    def is_large(self) -> bool:
        """Return whether it has too many cells on screen to be sent whole."""
        most = CELLS_OF_A_LARGE_TABLE if self.is_stored else CELLS_OF_A_WHOLE_PREVIEW
        return self.shown.viewed.shown_cells.height > most

    def html(self, *, whole: bool = False, around: int | None = None, at: Place | None = None) -> str:
        """Return the figure, with the rows `around` a cell and `at` a place; or if `whole`, all that fit."""
        if whole and not (self.is_large or self.table.chart):
            html = self._cached(("figure", whole), lambda: self._html(whole, None, None))
        else:
            html = self._cached(("figure", whole, around, at), lambda: self._html(whole, around, at))
        return html if around is None else html.replace(">", f' data-linked-cell="{around}">', 1)

    def rows(self, panel: int, start: int) -> str:
        """Return the HTML of a window of rows, or nothing if there are none there."""
        return self._cached(("rows", panel, start), lambda: self._html_table().window(panel, start) or "")

    def chart_panel(self, index: int) -> str:
        """Return the HTML of one of a chart's panels, or nothing if there is none there."""
        return self._cached(("panel", index), lambda: self._chart_panel(index))

    def address_of(self, cell: dict[str, Any]) -> str:
        """Return a cell's `?cell=`. It holds displayed names, so it outlives a rerun and suits any reader."""
        address = selection_of(self.table, cell).address(self.table.for_readers())
        return json.dumps({"block": self.table.id, **address}, ensure_ascii=False, separators=(",", ":"))

    def link(self, view: View, path: str = "", **fields: str) -> SafeString:
        """Return a link to this block in a view, and in this revision if that is not the reader's newest."""
        block = self.table.id
        query = escape(urlencode([*fields.items(), *view.query(block)]))
        return mark_safe(f"{escape(path)}?{rest_of_query(block)}{query}#block-{escape(block)}")

    def _cached(self, part: tuple[Any, ...], make: Callable[[], str]) -> str:
        if not self.is_stored:
            return make()
        key = part, self.block, self.view, self.access.render_cache_key(self.revision)
        return cache.get_or_compute(self.revision, key, make, sys.getsizeof)

    def _html(self, whole: bool, around: int | None, at: Place | None) -> str:
        table, view = self.table, self.shown.view
        context: dict[str, Any] = {
            "access": self.access,
            "revision": self.revision,
            "table": table,
            "whole": whole,
            "is_stored": self.is_stored,
            **self.shown.words,
            "charts": self._chart_panels(around) if table.chart else None,
            "view_query": urlencode(view.query(table.id)),
            **(self._links() if self.is_stored else {}),
        }
        if whole or not table.chart:
            html_table = self._html_table()
            is_whole = (whole or not self.is_stored) and not self.is_large
            wanted = [*self.shown.grid.places_of(around), *([at] if at else [])]
            panels = html_table.panels(None if is_whole else self._unloaded_rows, wanted)
            listed = list(self.shown.baselines.values())[:MOST_BASELINES_LISTED]
            context |= {
                "has_table": True,
                "is_empty": self.shown.given.cells.is_empty(),  # as where no fact differs
                "panels": mark_safe(panels),
                "key": html_table.key,
                "view": view,
                "baselines": list(dict.fromkeys(filter(None, [*listed, view.base]))),
                **self.shown.choices,
            }
        return render_to_string("reports/figure.html", context)

    def _links(self) -> dict[str, Any]:
        block, view = self.table.id, self.shown.view
        # A member's file is of the revision on screen. A picture's address stays current, to be embedded.
        current = mark_safe(with_revision(view.whole_query(block)))
        exact = "?" + urlencode([("revision", self.revision.number), *view.whole_query(block)])
        return {
            "link": self.link(view),
            "reset_link": self.link(View()),
            "table_link": self.link(view, f"{self.access.path}/tables/{block}"),
            "other_fields": mark_safe(rest_as_fields(block)),
            "file_query": exact if self.access.is_member else current,
            "picture_query": current,
        }

    def _html_table(self) -> HtmlTable:
        grid = self.shown.grid
        return HtmlTable(grid.table, grid, _Links(self) if self.is_stored else None)

    def _chart_panels(self, around: int | None) -> list[SafeString]:
        grid, panels = self.shown.charts.grid, []
        screen, address = FirstScreen(len(grid.panels), PANELS_ON_A_SCREEN), escape(self._path("/panel"))
        wanted = dict(grid.places_of(around))
        for index, panel in enumerate(grid.panels):
            if self.is_stored and screen.is_full and index not in wanted:
                title = f'<p class="panel-title">{escape(grid.title(panel))}</p>'
                html = (
                    f'<div class="chart" data-load="{address}&amp;panel={index}">{title}{EMPTY_CANVAS}</div>'
                )
            else:
                html = screen.add(self._chart_panel(index))
            panels.append(mark_safe(html))
        return panels

    def _chart_panel(self, index: int) -> str:
        if not self.table.chart or index >= len((charts := self.shown.charts).grid.panels):
            return ""
        return render_to_string(
            "reports/chart_panel.html", {"chart": charts.describe(charts.grid.panels[index])}
        )

    def _path(self, suffix: str = "") -> str:
        query = urlencode([("revision", self.revision.number), *self.shown.asked.whole_query(self.table.id)])
        return f"{self.access.path}/tables/{self.table.id}{suffix}?{query}"

    def _unloaded_rows(self, panel: int, start: int, count: int) -> str:
        if not self.is_stored:
            text = "Rows {} to {} are left out here. A saved report has them all."
            return format_html(
                f'<tbody><tr><td colspan="1000" class="label">{text}</td></tr></tbody>',
                start + 1,
                start + count,
            )
        place = f"&panel={panel}&start={start}"
        link = self._path() + f"{place}#rows-{panel}-{start}" * self.is_large
        return format_html(
            '<tbody class="unloaded" data-rows="{}" data-load="{}">'
            '<tr><td colspan="1000"><a href="{}">Rows {} to {}</a></td></tr></tbody>',
            *(count, self._path("/rows") + place, link, start + 1, start + count),
        )


class _Links(Headings):
    """Headings that are links: a value's picks it as the baseline, and a column's arrow sorts by it."""

    def __init__(self, figure: Figure) -> None:
        self._figure, shown = figure, figure.shown
        self._shown, self._grid, self._view = shown, shown.grid, shown.view
        self._baseline_column = shown.baseline_axis.column if shown.baseline_axis else None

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
        if (base := self._shown.baselines.get(slot)) is None:
            return text
        # The form above the table does the same by keyboard, without a stop on every row.
        attributes = f'class="rebase" tabindex="-1" title="Use {escape(base)} as the baseline"'
        return self._link(replace(self._view, base=base, sort="", descending=""), text, attributes)

    def _link(self, view: View, text: str, attributes: str) -> str:
        return f'<a href="{self._figure.link(view)}" rel="nofollow" data-sets-view {attributes}>{text}</a>'
