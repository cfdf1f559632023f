"""Each export as a reply. The pages and the API differ only in how they authorise."""

from collections.abc import Callable

from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from rest_framework import serializers

from benchsite.locations import bundled
from benchsite.web.errors import RefusedError
from reports.access import ReportAccess
from reports.analysis.table import Table
from reports.attachments.views import INERT
from reports.downloads.exported_reports import block_of, exported_report_of
from reports.downloads.source_zip import source_zip
from reports.models import Revision, Status
from reports.pages.page import Page
from reports.pages.waiting import wait_for
from reports.queries import RevisionQuery, WaitQuery
from reports.render.exports.cells import table_csv
from reports.render.exports.exported_report import Block
from reports.render.exports.formats import MEDIA_TYPES, exported
from reports.render.table.cells_json import table_json_text
from results.formats.problems import TooLargeError

REPORT_TYPES = MEDIA_TYPES | {"zip": "application/zip"}
TABLE_TYPES = {"csv": "text/csv; charset=utf-8", "json": "application/json"}
CHART_TYPES = {"svg": "image/svg+xml", "png": "image/png"}
Authorise = Callable[[], ReportAccess]


class DownloadQuery(RevisionQuery, WaitQuery):
    wait = serializers.FloatField(default=15, min_value=0, help_text="Seconds to wait while computing")


class ThreadsQuery(DownloadQuery):
    threads = serializers.BooleanField(default=False, help_text="Put the threads in the HTML file")


def report_download(authorise: Authorise, query: QueryDict, suffix: str) -> HttpResponse:
    access, revision = _computed(authorise, query, REPORT_TYPES.get(suffix))
    if suffix == "zip":
        content = source_zip(access, revision)
    elif revision.status == Status.FAILED and not revision.blocks.exists():
        raise RefusedError("This revision could not be computed.")
    else:
        report = exported_report_of(
            Page(access, revision, query),
            with_threads=ThreadsQuery.pick(query)["threads"],
            flat=suffix == "json",
        )
        try:
            content = exported(report, suffix, bundled("static"))
        except TooLargeError as error:
            raise RefusedError(str(error)) from None
    return _reply(content, REPORT_TYPES[suffix], revision, f"{access.report.slug}.{suffix}")


def table_download(authorise: Authorise, query: QueryDict, block: str, suffix: str) -> HttpResponse:
    access, revision = _computed(authorise, query, TABLE_TYPES.get(suffix))
    table, view = _table(Page(access, revision, query), block, flat=True)
    text = table_csv(table, view) if suffix == "csv" else "".join([*table_json_text(table), "\n"])
    return _reply(text.encode(), TABLE_TYPES[suffix], revision, f"{access.report.slug}-{block}.{suffix}")


def chart_download(authorise: Authorise, query: QueryDict, block: str, suffix: str) -> HttpResponse:
    access, revision = _computed(authorise, query, CHART_TYPES.get(suffix))
    page = Page(access, revision, query)
    table, view = _table(page, block, flat=False)
    if not table.chart:
        raise Http404
    if view and table.shown_cells.is_empty():
        raise RefusedError(Block(block, None, view=view).failure)
    from reports.render.exports.pictures import picture

    content = picture(exported_report_of(page), block, suffix, table.title)
    return _reply(content, CHART_TYPES[suffix], revision, f"{access.report.slug}-{block}.{suffix}")


def _computed(
    authorise: Authorise, query: QueryDict, media_type: str | None
) -> tuple[ReportAccess, Revision]:
    if media_type is None:
        raise Http404
    asked = DownloadQuery.pick(query)
    access = wait_for(authorise, 0)
    revision = access.get_revision(asked["revision"])
    if asked["revision"] is None or revision.status == Status.COMPUTING:
        access = wait_for(authorise, asked["wait"])
        revision = access.get_revision(asked["revision"])
    if (revision.status if asked["revision"] else access.status) == Status.COMPUTING:
        raise RefusedError("The report is still being computed. Try again in a moment.", 503)
    return access, revision


def _table(page: Page, name: str, *, flat: bool) -> tuple[Table, str]:
    """Return a block's table in the reader's view, and that view in words."""
    block = block_of(page, get_object_or_404(page.access.blocks(page.revision), name=name), flat=flat)
    if block.table is None:
        raise RefusedError(block.failure)
    return block.table, block.view


def _reply(content: bytes, media_type: str, revision: Revision, name: str) -> HttpResponse:
    headers = {
        "Content-Type": media_type,
        "Content-Disposition": content_disposition_header(not media_type.startswith("image/"), name),
        "Content-Security-Policy": INERT,
        "Benchsite-Revision": str(revision.number),
    }
    return HttpResponse(content, headers=headers)
