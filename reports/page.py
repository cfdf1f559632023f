"""A revision as the HTML of its article, for one reader."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from urllib.parse import quote

from django.http import Http404
from django.template.loader import render_to_string
from polars.exceptions import PolarsError

from reports import attachments, stored
from reports.access import Reader
from reports.analysis.address import AddressError, select
from reports.analysis.table import Table
from reports.figure import Figure
from reports.models import Revision, Status, StoredBlock
from reports.render import prose
from reports.render.attached import Attached
from reports.render.paragraphs import number_paragraphs
from reports.render.references import Resolved
from reports.render.view import View


@dataclass(frozen=True)
class Page:
    reader: Reader
    revision: Revision
    query: Mapping[str, str] = field(default_factory=dict)  # the reader's views, and the cell linked to

    @classmethod
    def current(cls, reader: Reader, query: Mapping[str, str]) -> "Page":
        """While only the data is new, the last tables stay up until the next are ready."""
        revision, finished = reader.revision, reader.finished_revision
        same_text = finished and (
            finished.source == revision.source or (finished.generated and revision.generated)
        )
        return cls(reader, finished if finished and same_text else revision, query)

    def article(self) -> prose.Article:
        revision = self.revision
        blocks = {block.position: block for block in self.reader.blocks(revision)}

        def block_html(position: int) -> str:
            if revision.status == Status.COMPUTING:
                return '<p class="pending">Computing…</p>'
            block = blocks.get(position)
            return "" if block is None or block.hidden else self._block(block)

        references = {text: Resolved(**resolved) for text, resolved in revision.references}
        passes: list[prose.Pass] = [number_paragraphs, Attached(self._attachment_url, self._attachment_text)]
        return prose.article(
            revision.source, block_html, references, explain_errors=self.reader.is_member, passes=passes
        )

    def _attachment_url(self, name: str) -> str | None:
        url = f"{self.reader.path}/attachments/{quote(name)}?revision={self.revision.number}"
        return url if name in self.revision.attachments else None

    def _attachment_text(self, name: str) -> str | None:
        return attachments.text_of(self.reader.mentioned_attachment(self.revision, name))

    def excluded_uploads(self) -> list[dict[str, str]]:
        return [upload for snapshot in self.revision.inputs.values() for upload in snapshot["excluded"]]

    @cached_property
    def linked_cell(self) -> tuple[str, int] | None:
        """The block and cell that `?cell=` names, as a thread's anchor would, if it is still there."""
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
        table = self.reader.get_table(self.revision, block)
        return Figure(self.reader, self.revision, table, View.of(block, self.query))

    def figure(self, table: Table) -> str:
        """Of a table that is not stored, so with nothing that would ask the server for it."""
        return Figure(self.reader, self.revision, table, View(), is_stored=False).html()

    def _block(self, block: StoredBlock) -> str:
        if table := stored.table_of(block):
            figure = Figure(
                self.reader, self.revision, self.reader.view_of(table), View.of(block.name, self.query)
            )
            linked = self.linked_cell
            return figure.html(around=linked[1] if linked and linked[0] == block.name else None)
        why = block.error if self.reader.is_member else ""
        return render_to_string("reports/failed_block.html", {"name": block.name, "why": why})
