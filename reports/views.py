"""A report's page, and the fragments that it loads."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_safe
from rest_framework import serializers

from reports import sharing
from reports.access import Reader
from reports.models import Status
from reports.page import Page
from reports.render.cell_details import cell_details
from reports.render.html_table import HtmlTable
from reports.serializers import RevisionQuery
from reports.waiting import up_to_date


class WindowQuery(RevisionQuery):
    panel = serializers.IntegerField(min_value=0, default=0)
    start = serializers.IntegerField(min_value=0, default=0)


@require_safe
def report_page(request: HttpRequest, reader: Reader) -> HttpResponse:
    return render(request, "reports/report.html", _article_context(request, up_to_date(reader)))


@require_safe
def article(request: HttpRequest, reader: Reader) -> HttpResponse:
    """Polled while the report is computing. 204 leaves the page as it is."""
    if up_to_date(reader).status == Status.COMPUTING:
        return HttpResponse(status=204)
    return render(request, "reports/article.html", _article_context(request, reader))


@require_safe
def table_page(request: HttpRequest, reader: Reader, block: str) -> HttpResponse:
    """One block with all its rows, or a chart's numbers: for printing, and reading without JavaScript."""
    revision = reader.get_revision(RevisionQuery.pick(request.GET)["revision"])
    figure = Page(reader, revision).figure(reader.get_table(revision, block), whole=True)
    return render(request, "reports/table.html", {"reader": reader, "revision": revision, "figure": figure})


@require_safe
def rows(request: HttpRequest, reader: Reader, block: str) -> HttpResponse:
    query = WindowQuery.pick(request.GET)
    table = reader.get_table(reader.get_revision(query["revision"]), block)
    if (html := HtmlTable(table).window(query["panel"], query["start"])) is None:
        raise Http404
    return HttpResponse(html)


@require_safe
def cell_panel(request: HttpRequest, reader: Reader, block: str, cell: int) -> HttpResponse:
    revision = reader.get_revision(RevisionQuery.pick(request.GET)["revision"])
    table = reader.get_table(revision, block)
    if (found := table.cell(cell)) is None:
        raise Http404
    context = {
        "reader": reader,
        "revision": revision,
        "table": table,
        "cell": cell,
        "details": cell_details(table, found),
    }
    if explanation := reader.explanation(revision, block, found):
        panels = mark_safe(HtmlTable(explanation).panels(placeholder=lambda *_: ""))
        context["drill"] = {"table": explanation, "panels": panels}
    return render(request, "reports/cell.html", context)


def _article_context(request: HttpRequest, reader: Reader) -> dict[str, Any]:
    number = RevisionQuery.pick(request.GET)["revision"]
    page = Page.current(reader) if number is None else Page(reader, reader.get_revision(number))
    return {
        "reader": reader,
        "report": reader.report,
        "revision": page.revision,
        "article": page.article(),
        "excluded": page.excluded_uploads(),
        "is_earlier": number is not None and page.revision != reader.revision,
        "is_behind": reader.is_member and sharing.is_behind(reader.report),
    }
