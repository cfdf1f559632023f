"""A revision as the HTML of its article, for one reader."""

import json
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from urllib.parse import quote

from django.http import Http404
from django.template.loader import render_to_string
from polars.exceptions import PolarsError

from reports.access import ReportAccess
from reports.analysis.address import AddressError, select
from reports.analysis.table import Table
from reports.attachments import attachments
from reports.models import Revision, Status
from reports.pages.figure import Figure
from reports.pages.first_screen import FirstScreen
from reports.render.prose import prose
from reports.render.prose.attached import Attached
from reports.render.prose.paragraphs import number_paragraphs
from reports.render.prose.references import Resolved
from reports.render.table.presentation import Presentation
from reports.render.table.view import View
from reports.revisions import cache, stored
from results.models import short_name

BLOCKS_ON_A_SCREEN = 2


@dataclass(frozen=True)
class Page:
    access: ReportAccess
    revision: Revision
    query: Mapping[str, str] = field(default_factory=dict)  # the reader's views, and the cell linked to

    @classmethod
    def current(cls, access: ReportAccess, query: Mapping[str, str]) -> "Page":
        """Return the page to show.

        While only the data is new, the last tables stay until the next are ready.
        """
        revision, finished = access.revision, access.finished_revision
        same_text = finished and (
            finished.source == revision.source or (finished.generated and revision.generated)
        )
        return cls(access, finished if finished and same_text else revision, query)

    def article(self) -> prose.Article:
        views = tuple(sorted((name, value) for name, value in self.query.items() if "." in name))
        key = "article", self.access.render_cache_key(self.revision), views, self.linked_cell
        return cache.get_or_compute(
            self.revision, key, self._article, lambda article: sys.getsizeof(article.html)
        )

    def _article(self) -> prose.Article:
        revision, path = self.revision, escape(self.access.path)
        blocks = {
            block.position: block for block in stored.listed_blocks(revision).values() if not block.hidden
        }
        screen = FirstScreen(len(blocks), BLOCKS_ON_A_SCREEN)

        def block_html(position: int) -> str:
            if revision.status == Status.COMPUTING:
                return '<p class="pending">Computing…</p>'
            if (block := blocks.get(position)) is None:
                return ""
            if block.error:
                why = block.error if self.access.is_member else ""
                return render_to_string("reports/failed_block.html", {"name": block.name, "why": why})
            around = self.linked_cell[1] if self.linked_cell and self.linked_cell[0] == block.name else None
            if screen.is_full and around is None and View.of(block.name, self.query) == View():
                return _unloaded_figure(path, escape(block.name), revision.number)
            return screen.add(self.figure_of(block.name).html(around=around))

        references = {text: Resolved(**resolved) for text, resolved in revision.references}
        passes: list[prose.Pass] = [number_paragraphs, Attached(self._attachment_url, self._attachment_text)]
        return prose.article(
            revision.source_for(self.access.is_member),
            block_html,
            references,
            explain_errors=self.access.is_member,
            passes=passes,
        )

    def _attachment_url(self, name: str) -> str | None:
        url = f"{self.access.path}/attachments/{quote(name)}?revision={self.revision.number}"
        return url if name in self.revision.attachments else None

    def _attachment_text(self, name: str) -> str | None:
        return attachments.text_of(self.access.mentioned_attachment(self.revision, name))

    def excluded_uploads(self) -> list[dict[str, str]]:
        uploads = (upload for snapshot in self.revision.inputs.values() for upload in snapshot["excluded"])
        return [upload | {"name": short_name(upload["name"])} for upload in uploads]

    @cached_property
    def linked_cell(self) -> tuple[str, int] | None:
        """Return the block and cell that `?cell=` names, as a thread's anchor would, if it is still there."""
        try:
            address = json.loads(self.query.get("cell", ""))
            table = self.figure_of(address["block"]).table.only_shown()
            cells = select(table, address).cells(table)
        except (
            ValueError,
            TypeError,
            LookupError,
            AttributeError,
            RecursionError,
            AddressError,
            Http404,
            PolarsError,
        ):
            return None
        return (table.id, cells["id"][0]) if cells.height == 1 else None

    def figure_of(self, block: str) -> Figure:
        return Figure.of(self.access, self.revision, block, View.of(block, self.query))

    def figure(self, table: Table) -> str:
        """Return the HTML of a table that is not stored, with nothing that would ask the server for it."""
        return Figure(self.access, self.revision, Presentation(table, View()), is_stored=False).html()


def _unloaded_figure(path: str, block: str, revision: int) -> str:
    table, query = f"{path}/tables/{block}", f"revision={revision}"
    return (
        f'<figure class="block" id="block-{block}" data-block="{block}" data-view="" '
        f'data-load="{table}/figure?{query}"><a href="{table}?{query}">{block}</a></figure>'
    )
