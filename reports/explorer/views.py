"""The explorer's page, the fragments that it loads, and the way to a report."""

from typing import Any
from urllib.parse import parse_qs, urlencode

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from benchsite.accounts.access import role_in, signed_in
from benchsite.accounts.models import Role
from benchsite.web.errors import RefusedError
from reports.explorer.choices import own_query
from reports.explorer.tasks import EXPLORE
from reports.render.table.cell_details import cell_details
from reports.revisions import previews
from reports.revisions.build import build_digest
from reports.revisions.inputs import overview_snapshot
from results.access import get_dataset
from results.uploads import digest

MOST_REPORTS_LISTED = 200


@login_not_required
@require_safe
def explore(request: HttpRequest, project: str, dataset: str) -> HttpResponse:
    found = get_dataset(request.user, project, dataset)
    context: dict[str, Any] = {"dataset": found}
    if (role := role_in(request.user, found.project)) and role.includes(Role.EDITOR):
        written = found.project.reports.filter(latest__generated=False).order_by("-latest__created_at")
        listed = written.values_list("slug", "latest__title")
        chosen = listed.filter(slug=request.GET.get("report", ""))
        context |= {"can_edit": True, "reports": dict([*chosen, *listed[:MOST_REPORTS_LISTED]])}
    return render(request, "explorer/explorer.html", context)


@login_not_required
@require_safe
def answer(request: HttpRequest, project: str, dataset: str) -> HttpResponse:
    """Reply with the form and its answer, or with 204 while that is computed."""
    found = get_dataset(request.user, project, dataset)
    snapshot, query = overview_snapshot(found), own_query(request.META.get("QUERY_STRING", ""))
    data = digest(build_digest(), found.slug, snapshot, found.updated_at.isoformat())
    fingerprint = digest(data, query)
    details = {
        "dataset": found.slug,
        "snapshot": snapshot,
        "query": query,
        "data": data,
        "fingerprint": fingerprint,
    }
    user, wait = signed_in(request.user), "wait" in request.GET
    try:
        result = previews.ask(user, found.project, EXPLORE, [fingerprint], details, wait).get(fingerprint)
    except previews.PreviewFailedError as error:
        return render(request, "explorer/answer.html", {"failure": str(error)})
    if result is None:
        return HttpResponse(status=204)
    notes, given = result.notes, parse_qs(query, keep_blank_values=True)

    def with_links(notice: dict[str, Any]) -> dict[str, Any]:
        return notice | {
            "cures": {label: urlencode(given | each, True) for label, each in notice["cures"].items()}
        }

    context = notes | {
        "problem": notes["problem"] and with_links(notes["problem"]),
        "notices": [with_links(each) for each in notes["notices"]],
        "fingerprint": fingerprint,
        "query": query,
    }
    return render(request, "explorer/answer.html", context)


@login_not_required
@require_safe
def cell(request: HttpRequest, project: str, dataset: str, cell: int) -> HttpResponse:
    found = get_dataset(request.user, project, dataset)
    results = previews.find(found.project, [request.GET.get("of", "")]).values()
    if not (table := next((each.table() for each in results), None)):
        raise RefusedError(previews.EXPIRED, 409)
    if not (chosen := table.cell(cell)):
        raise Http404
    link = f"{reverse('explore', args=[project, dataset])}?{own_query(request.GET.get('question', ''))}"
    context = {"details": cell_details(table, chosen), "link": link, "is_in_view": True, "is_own_view": True}
    return render(request, "reports/cell.html", context)


@login_not_required
@require_safe
def add(request: HttpRequest, project: str, dataset: str) -> HttpResponse:
    """Open the editor with the block in its text. Only a save there changes a report."""
    found = get_dataset(request.user, project, dataset, Role.EDITOR)
    fingerprint, query = request.GET.get("add", ""), own_query(request.GET.get("question", ""))
    if not previews.find(found.project, [fingerprint]):
        messages.warning(
            request, "That answer had expired, and is computed again. Look it over, then add it."
        )
        return redirect(f"{reverse('explore', args=[project, dataset])}?{query}")
    if slug := request.GET.get("report"):
        return redirect(
            f"{get_object_or_404(found.project.reports, slug=slug).get_absolute_url()}/edit?add={fingerprint}"
        )
    start = (
        QueryDict(request.GET["draft"]).dict()
        if "draft" in request.GET
        else {"title": request.GET.get("title", "")}
    )
    return redirect(f"{reverse('new-report', args=[project])}?{urlencode(start | {'add': fingerprint})}")
