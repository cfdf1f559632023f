"""A revision as the HTML of its article, for one reader."""

import sys
from contextlib import suppress
from dataclasses import dataclass, field, replace
from html import escape
from urllib.parse import quote, urlencode

from django.contrib.auth.models import AnonymousUser
from django.http import Http404, QueryDict
from django.template.loader import render_to_string
from django.utils.functional import cached_property
from polars.exceptions import PolarsError

from benchsite.accounts.models import Project, Role
from reports.access import ReportAccess
from reports.analysis.address import AddressError, select
from reports.analysis.table import Table
from reports.attachments import attachments
from reports.models import Report, Revision, Status
from reports.pages import stored_articles
from reports.pages.choices import Choices
from reports.pages.figure import Figure
from reports.pages.first_screen import FirstScreen
from reports.render.prose import prose
from reports.render.prose.attached import Attached
from reports.render.prose.paragraphs import number_paragraphs
from reports.render.prose.references import Resolved
from reports.render.table.view import View
from reports.revisions import cache
from results.models import short_name

BLOCKS_ON_A_SCREEN = 2


@dataclass(frozen=True)
class Page:
    access: ReportAccess
    revision: Revision
    query: QueryDict = field(default_factory=QueryDict)

    @classmethod
    def current(cls, access: ReportAccess, query: QueryDict) -> "Page":
        """Return the page to show.

        While only the data is new, the last tables stay until the next are ready.
        """
        revision, finished = access.revision, access.finished_revision
        same_text = finished and (
            finished.source == revision.source or (finished.generated and revision.generated)
        )
        return cls(access, finished if finished and same_text else revision, query)

    @cached_property
    def choices(self) -> Choices:
        return Choices(self.access, self.revision, self.query)

    def article(self) -> prose.Article:
        key = "article", self.access.render_cache_key(self.revision), self.choices.views, self.linked_cell
        article = cache.get_or_compute(
            self.revision, key, self._article, lambda article: sys.getsizeof(article.html)
        )
        return replace(article, html=self.choices.completed(article.html))

    def _article(self) -> prose.Article:
        is_default = not (self.choices.views or self.linked_cell)
        rendered = stored_articles.find(self.access, self.revision) if is_default else None
        return rendered.article if rendered else self.render()

    def render(self) -> prose.Article:
        """Render the article, with the marks that `Choices.completed` fills."""
        revision, path = self.revision, escape(self.access.path)
        listed = self.access.listed_blocks(revision).values()
        blocks = {block.position: block for block in listed if not block.hidden}
        screen = FirstScreen(len(blocks), BLOCKS_ON_A_SCREEN)

        def block_html(position: int) -> str:
            if revision.status == Status.COMPUTING:
                return '<p class="pending">Computing…</p>'
            if (block := blocks.get(position)) is None:
                return ""
            if block.error:
                why = block.error if self.access.is_member else ""
                return render_to_string("reports/failed_block.html", {"name": block.name, "why": why})
            around, view = self.linked_in(block.name), self.choices.view(block.name)
            if screen.is_full and around is None and not view.query(block.name):
                return _unloaded_figure(path, block.name, revision.number, view)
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
        """Return the block and cell that `?cell=` names, if it is still there."""
        if address := self.choices.cell:
            with suppress(Http404):
                table = self.figure_of(address["block"]).table
                # Links hold the displayed names. A member may also give those from before `rename`.
                for named in (table.for_readers(), table.only_shown()):
                    with suppress(TypeError, LookupError, AttributeError, AddressError, PolarsError):
                        cells = select(named, address).cells(named)
                        return (table.id, cells["id"][0]) if cells.height == 1 else None
        return None

    def linked_in(self, block: str) -> int | None:
        return self.linked_cell[1] if self.linked_cell and self.linked_cell[0] == block else None

    def lacking(self) -> list[str]:
        """Return a sentence for each thing that the address names and the page does not have."""
        if self.revision.status == Status.COMPUTING:
            return []
        is_gone = self.query.get("cell") and not self.linked_cell
        return [
            *self.choices.lacking(),
            *(["The cell that this link leads to is not here."] if is_gone else []),
        ]

    def figure_of(self, block: str) -> Figure:
        return Figure.of(self.access, self.revision, block, self.choices.view(block))


def unsaved_figure(table: Table) -> str:
    """Return the HTML of a table that is not stored, with nothing that would ask the server for it."""
    report = Report(project=Project(slug="unsaved"), slug="unsaved")
    access = ReportAccess(report, AnonymousUser(), Role.VIEWER)
    return Figure(access, Revision(report=report, number=0), table.id, View(), unsaved=table).html()


def _unloaded_figure(path: str, name: str, revision: int, view: View) -> str:
    block, query = escape(name), escape(urlencode([("revision", revision), *view.whole_query(name)]))
    table = f"{path}/tables/{block}"
    return (
        f'<figure class="block" id="block-{block}" data-block="{block}" data-view="" '
        f'data-load="{table}/figure?{query}"><a href="{table}?{query}">{block}</a></figure>'
    )
