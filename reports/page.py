"""A revision as the HTML of its article, for one reader."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import mark_safe

from reports import attachments, stored
from reports.access import Reader
from reports.analysis.table import Table
from reports.models import Revision, Status, StoredBlock
from reports.render import caption, prose
from reports.render.attached import Attached
from reports.render.charts import chart_descriptions
from reports.render.html_table import HtmlTable
from reports.render.references import Resolved

KEY = {
    "better": "better",
    "worse": "worse",
    "moved": "differs; the metric has no direction",
    "unsure": "may be noise",
    "noisy": "noisy repeats",
    "failed": "rests on a failed run or check",
    "step": "change point",
}


@dataclass(frozen=True)
class Page:
    reader: Reader
    revision: Revision

    @classmethod
    def current(cls, reader: Reader) -> "Page":
        """While only the data is new, the last tables stay up until the next are ready."""
        revision, finished = reader.revision, reader.finished_revision
        same_text = finished and (
            finished.source == revision.source or (finished.generated and revision.generated)
        )
        return cls(reader, finished if finished and same_text else revision)

    def article(self) -> prose.Article:
        revision = self.revision
        blocks = {block.position: block for block in self.reader.blocks(revision)}

        def block_html(position: int) -> str:
            if revision.status == Status.COMPUTING:
                return '<p class="pending">Computing…</p>'
            block = blocks.get(position)
            return "" if block is None or block.hidden else self._block(block)

        references = {text: Resolved(**resolved) for text, resolved in revision.references}
        passes = [Attached(self._attachment_url, self._attachment_text)]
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

    def figure(self, table: Table, *, whole: bool = False) -> str:
        context: dict[str, Any] = {
            "table": table,
            "caption": caption.caption(table),
            "tally": caption.tally(table),
            "findings": caption.findings(table),
            "charts": chart_descriptions(table) if table.chart else None,
            "table_path": self._path(table.id),
        }
        if whole or not table.chart:
            html = HtmlTable(table)
            panels = html.panels(None if whole else lambda *window: self._placeholder(table.id, *window))
            used = {tone.rstrip("123") for tone in html.tones}
            context |= {"panels": mark_safe(panels), "key": {name: KEY[name] for name in KEY if name in used}}
        return render_to_string("reports/figure.html", context)

    def _block(self, block: StoredBlock) -> str:
        if table := stored.table_of(block):
            return self.figure(self.reader.view_of(table))
        why = block.error if self.reader.is_member else ""
        return render_to_string("reports/failed_block.html", {"name": block.name, "why": why})

    def _path(self, block: str, suffix: str = "") -> str:
        return f"{self.reader.path}/tables/{block}{suffix}?revision={self.revision.number}"

    def _placeholder(self, block: str, panel: int, start: int, count: int) -> str:
        return format_html(
            '<tbody class="unloaded" data-rows="{}" hx-get="{}&amp;panel={}&amp;start={}" '
            'hx-swap="outerHTML" hx-trigger="intersect once">'
            '<tr><td colspan="1000"><a href="{}">Rows {} to {}</a></td></tr></tbody>',
            *(count, self._path(block, "/rows"), panel, start, self._path(block), start + 1, start + count),
        )
