"""A report's page, and the fragments that it loads."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_safe
from rest_framework import serializers

from reports.access import ReportAccess
from reports.analysis.rebase import FIRST_NEW_ID
from reports.models import Revision, Status
from reports.pages.conditional import unless_unchanged
from reports.pages.figure import Figure
from reports.pages.page import Page
from reports.pages.waiting import up_to_date
from reports.queries import RevisionQuery
from reports.render.table.cell_details import cell_details, lacks_repeats
from reports.render.table.html_table import HtmlTable
from reports.render.table.view import View
from reports.revisions import pinning, repeats


class WindowQuery(RevisionQuery):
    panel = serializers.IntegerField(min_value=0, default=0)
    start = serializers.IntegerField(min_value=0, default=0)


@require_safe
def report_page(request: HttpRequest, access: ReportAccess) -> HttpResponse:
    return _whole_page(request, "reports/report.html", _article_context(request, up_to_date(access)))


@require_safe
def article(request: HttpRequest, access: ReportAccess) -> HttpResponse:
    """Answer the page's polls with the article, or with 204 while the report is computing."""
    asked = _revision_if_given(up_to_date(access), RevisionQuery.pick(request.GET)["revision"])
    if (asked.status if asked and asked != access.revision else access.status) == Status.COMPUTING:
        return HttpResponse(status=204)
    return render(request, "reports/article.html", _article_context(request, access))


@require_safe
def table_page(request: HttpRequest, access: ReportAccess, block: str) -> HttpResponse:
    """Show a block's rows, or a chart's numbers: for printing, and without JavaScript.

    It has them all, but of a large table only the ends and the window at `panel` and `start`.
    """
    query = WindowQuery.pick(request.GET)
    number, at = query["revision"], (query["panel"], query["start"])
    page = Page(access, _revision_if_given(access, number) or access.revision, request.GET)
    if page.revision.status == Status.COMPUTING:  # the report's page says so, and waits
        return redirect(f"{access.path}?{request.GET.urlencode()}")
    html = page.choices.completed(page.figure_of(block).html(whole=True, around=page.linked_in(block), at=at))
    return _whole_page(
        request, "reports/table.html", _context(page, number, block) | {"figure": mark_safe(html)}
    )


@require_safe
def figure(request: HttpRequest, access: ReportAccess, block: str) -> HttpResponse:
    page, whole = _page(request, access), "whole" in request.GET
    return _fragment(
        request, page, block, lambda shown: shown.html(whole=whole, around=page.linked_in(block))
    )


@require_safe
def rows(request: HttpRequest, access: ReportAccess, block: str) -> HttpResponse:
    query = WindowQuery.pick(request.GET)
    return _fragment(
        request, _page(request, access), block, lambda shown: shown.rows(query["panel"], query["start"])
    )


@require_safe
def chart_panel(request: HttpRequest, access: ReportAccess, block: str) -> HttpResponse:
    index = WindowQuery.pick(request.GET)["panel"]
    return _fragment(request, _page(request, access), block, lambda shown: shown.chart_panel(index))


@require_safe
def cell_panel(request: HttpRequest, access: ReportAccess, block: str, cell: int) -> HttpResponse:
    page = _page(request, access)
    shown = page.figure_of(block)
    # A link in the prose or a thread names a stored cell, which the reader's view may not show.
    is_in_view = shown.table.only_shown().cell(cell) is not None
    shown = shown if is_in_view else Figure.of(access, shown.revision, block, View())
    if (found := shown.table.cell(cell)) is None:
        raise Http404
    address, is_lacking = shown.address_of(found), lacks_repeats(shown.table, found)
    result = (
        repeats.ask(access.report.project, shown.revision, block, request.user.pk) if is_lacking else None
    )
    context = {
        "access": access,
        "revision": shown.revision,
        "table": shown.table,
        "cell": cell,
        "address": address,
        "is_in_view": is_in_view,
        "is_own_view": cell >= FIRST_NEW_ID,
        "link": mark_safe(page.choices.completed(shown.link(shown.shown.asked, access.path, cell=address))),
        "details": cell_details(shown.table, found, result.table() if result else None),
        "awaits_repeats": is_lacking and not result,
    }
    if explanation := access.explanation(shown.revision, block, found, shown.table):
        panels = mark_safe(HtmlTable(explanation).panels(placeholder=lambda *_: ""))
        context["drill"] = {"table": explanation, "panels": panels}
    return render(request, "reports/cell.html", context)


def _whole_page(request: HttpRequest, template: str, context: dict[str, Any]) -> HttpResponse:
    """Render a page. One that stands in for the revision that was asked for is a 404 to scripts."""
    return render(request, template, context, status=404 if context["lacks_revision"] else 200)


def _fragment(request: HttpRequest, page: Page, block: str, write: Callable[[Figure], str]) -> HttpResponse:
    shown = page.figure_of(block)

    def reply() -> HttpResponse:
        if not (html := write(shown)):
            raise Http404
        return HttpResponse(page.choices.completed(html))

    return unless_unchanged(request, page.access, page.revision, reply)


def _page(request: HttpRequest, access: ReportAccess) -> Page:
    return Page(access, access.get_revision(RevisionQuery.pick(request.GET)["revision"]), request.GET)


def _revision_if_given(access: ReportAccess, number: int | None) -> Revision | None:
    with suppress(Http404):
        return None if number is None else access.get_revision(number)
    return None


def _article_context(request: HttpRequest, access: ReportAccess) -> dict[str, Any]:
    number = RevisionQuery.pick(request.GET)["revision"] if "revision" in request.GET else None
    asked = _revision_if_given(access, number)
    page = Page(access, asked, request.GET) if asked else Page.current(access, request.GET)
    return _context(page, number) | {
        "article": page.article(),
        "excluded": page.excluded_uploads(),
        "is_behind": access.is_member and pinning.is_behind(access.report),
    }


def _context(page: Page, number: int | None, block: str | None = None) -> dict[str, Any]:
    """Return what the page of a report and that of one block share. `number` is the revision asked for."""
    access, revision = page.access, page.revision
    exact = [("revision", revision.number)] if access.is_member else []
    file_query = urlencode([*exact, *page.choices.views])
    return {
        "access": access,
        "report": access.report,
        "revision": revision,
        "is_earlier": access.is_member and number == revision.number and revision != access.revision,
        "lacks_revision": number not in (None, revision.number),
        "lacking": page.lacking(),
        "selectors": mark_safe(page.choices.form(block)),
        "carried": urlencode(page.choices.carried),
        "file_query": file_query and f"?{file_query}",
    }
