"""The home page and a project's page."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from benchsite.accounts.access import deleted_projects, memberships_of
from benchsite.accounts.models import Membership, Role
from benchsite.web.addresses import absolute
from reports.access import readable_reports
from reports.finding.feeds import public_reports
from reports.finding.search import Search, SearchQuery
from reports.lifecycle_api import deleted_list

REPORTS_PER_PAGE = 50


@login_not_required
@require_safe
def home(request: HttpRequest) -> HttpResponse:
    memberships = list(memberships_of(request.user).order_by("project__slug"))
    context = {
        "memberships": memberships,
        "editable": [each.project for each in memberships if Role(each.role).includes(Role.EDITOR)],
        "deleted_projects": deleted_projects(request.user).order_by("slug"),
        "site": absolute(request, "/").rstrip("/"),
    }
    return render(request, "finding/home.html", context | _listing(request))


@login_not_required
@require_safe
def project_page(request: HttpRequest, project: str) -> HttpResponse:
    membership = memberships_of(request.user).filter(project__slug=project).first()
    if membership is None and not readable_reports(request.user).filter(project__slug=project).exists():
        raise Http404
    context = {"slug": project, **_listing(request, project), **(_inside(membership) if membership else {})}
    return render(request, "finding/project.html", context)


def _listing(request: HttpRequest, project: str = "") -> dict[str, Any]:
    query = SearchQuery.pick(request.GET)
    search = Search(request.user, project=project, **query)
    page = Paginator(search.reports(), REPORTS_PER_PAGE).get_page(request.GET.get("page"))
    return {
        **query,
        "page": page,
        "hits": [search.hit(report) for report in page],
        "tags": search.common_tags(),
        "has_feed": public_reports(project).readable().exists(),
    }


def _inside(membership: Membership) -> dict[str, Any]:
    project, can_edit = membership.project, Role(membership.role).includes(Role.EDITOR)
    return {
        "membership": membership,
        "can_edit": can_edit,
        "roles": Role.values,
        "datasets": project.datasets.order_by("slug"),
        "members": project.memberships.select_related("user").order_by("user__username"),
        "deleted": deleted_list(project) if can_edit else [],
    }
