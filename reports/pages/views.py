"""A report's page, and the fragments that it loads."""

from collections.abc import Callable
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_safe
from rest_framework import serializers

from reports.access import ReportAccess
from reports.analysis.rebase import FIRST_NEW_ID
from reports.models import Status
from reports.pages.conditional import unless_unchanged
from reports.pages.figure import Figure
from reports.pages.page import Page
from reports.pages.waiting import up_to_date
from reports.queries import RevisionQuery
from reports.render.table.cell_details import cell_details
from reports.render.table.html_table import HtmlTable
from reports.render.table.view import View
from reports.revisions import pinning


class WindowQuery(RevisionQuery):
    panel = serializers.IntegerField(min_value=0, default=0)
    start = serializers.IntegerField(min_value=0, default=0)


@require_safe
def report_page(request: HttpRequest, access: ReportAccess) -> HttpResponse:
    return render(request, "reports/report.html", _article_context(request, up_to_date(access)))


@require_safe
def article(request: HttpRequest, access: ReportAccess) -> HttpResponse:
    """Answer the page's polls with the article, or with 204 while the report is computing."""
    if up_to_date(access).status == Status.COMPUTING:
        return HttpResponse(status=204)
    return render(request, "reports/article.html", _article_context(request, access))


@require_safe
def table_page(request: HttpRequest, access: ReportAccess, block: str) -> HttpResponse:
    """Show one block with all its rows, or a chart's numbers: for printing, and without JavaScript."""
    shown = _figure(request, access, block)
    context = {"access": access, "revision": shown.revision, "figure": shown.html(whole=True)}
    return render(request, "reports/table.html", context)


@require_safe
def figure(request: HttpRequest, access: ReportAccess, block: str) -> HttpResponse:
    return _fragment(request, access, block, lambda shown: shown.html(whole="whole" in request.GET))


@require_safe
def rows(request: HttpRequest, access: ReportAccess, block: str) -> HttpResponse:
    query = WindowQuery.pick(request.GET)
    return _fragment(request, access, block, lambda shown: shown.rows(query["panel"], query["start"]))


@require_safe
def chart_panel(request: HttpRequest, access: ReportAccess, block: str) -> HttpResponse:
    index = WindowQuery.pick(request.GET)["panel"]
    return _fragment(request, access, block, lambda shown: shown.chart_panel(index))


@require_safe
def cell_panel(request: HttpRequest, access: ReportAccess, block: str, cell: int) -> HttpResponse:
    shown = _figure(request, access, block)
    # A link in the prose or a thread names a stored cell, which another baseline may have replaced.
    shown = shown if shown.table.cell(cell) else Figure.of(access, shown.revision, block, View())
    if (found := shown.table.cell(cell)) is None:
        raise Http404
    context = {
        "access": access,
        "revision": shown.revision,
        "table": shown.table,
        "cell": cell,
        "is_own_view": cell >= FIRST_NEW_ID,
        "link": shown.link_to(found),
        "details": cell_details(shown.table, found),
    }
    if explanation := access.explanation(shown.revision, block, found):
        panels = mark_safe(HtmlTable(explanation).panels(placeholder=lambda *_: ""))
        context["drill"] = {"table": explanation, "panels": panels}
    return render(request, "reports/cell.html", context)


def _fragment(
    request: HttpRequest, access: ReportAccess, block: str, write: Callable[[Figure], str]
) -> HttpResponse:
    shown = _figure(request, access, block)

    def reply() -> HttpResponse:
        if not (html := write(shown)):
            raise Http404
        return HttpResponse(html)

    return unless_unchanged(request, access, shown.revision, reply)


def _figure(request: HttpRequest, access: ReportAccess, block: str) -> Figure:
    revision = access.get_revision(RevisionQuery.pick(request.GET)["revision"])
    return Page(access, revision, request.GET.dict()).figure_of(block)


def _article_context(request: HttpRequest, access: ReportAccess) -> dict[str, Any]:
    number = RevisionQuery.pick(request.GET)["revision"]
    query = request.GET.dict()
    page = Page.current(access, query) if number is None else Page(access, access.get_revision(number), query)
    return {
        "access": access,
        "report": access.report,
        "revision": page.revision,
        "article": page.article(),
        "linked_cell": page.linked_cell,
        "excluded": page.excluded_uploads(),
        "is_earlier": access.is_member and number is not None and page.revision != access.revision,
        "is_behind": access.is_member and pinning.is_behind(access.report),
    }
