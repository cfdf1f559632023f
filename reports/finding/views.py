"""The home page and a project's page."""

from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from benchsite.accounts.access import memberships_of
from benchsite.accounts.models import Role
from benchsite.web.addresses import absolute
from reports.access import Reader, readable_reports
from reports.models import Report

REPORTS_PER_PAGE = 50


@login_not_required
@require_safe
def home(request: HttpRequest) -> HttpResponse:
    context = {
        "memberships": memberships_of(request.user).order_by("project__slug"),
        "page": _readers(request, readable_reports(request.user)),
        "site": absolute(request, "/").rstrip("/"),
    }
    return render(request, "finding/home.html", context)


@login_not_required
@require_safe
def project_page(request: HttpRequest, project: str) -> HttpResponse:
    membership = memberships_of(request.user).filter(project__slug=project).first()
    page = _readers(request, readable_reports(request.user).filter(project__slug=project))
    if membership is None and not page.object_list:
        raise Http404
    context: dict[str, object] = {
        "slug": project,
        "page": page,
        "membership": membership,
        "roles": Role.values,
    }
    if membership:
        context["datasets"] = membership.project.datasets.order_by("slug")
        context["members"] = membership.project.memberships.select_related("user").order_by("user__username")
    return render(request, "finding/project.html", context)


def _readers(request: HttpRequest, reports: QuerySet[Report]) -> Page[Reader]:
    roles = dict(memberships_of(request.user).values_list("project", "role"))
    # Not by the latest revision: that would tell outsiders when private data arrives.
    page = Paginator(reports.order_by("-pk"), REPORTS_PER_PAGE).get_page(request.GET.get("page"))
    readers = [
        Reader(report, request.user, Role(roles[report.project_id]) if report.project_id in roles else None)
        for report in page
    ]
    return Page(readers, page.number, page.paginator)  # type: ignore[arg-type]
