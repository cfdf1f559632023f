"""The home page and a project's page."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from benchsite.accounts.access import deleted_projects, memberships_of
from benchsite.accounts.models import Membership, Role
from benchsite.web.addresses import absolute
from benchsite.web.paging import Page, page_number
from reports.search.feeds import public_reports
from reports.search.search import Search, SearchQuery
from reports.trash.api import names_of
from reports.trash.lifecycle import deleted_things

REPORTS_PER_PAGE = 20
NAMES_PER_PAGE = 20  # of projects, datasets and deleted things
TAGS_FROM = 100  # the newest reports of a whole list; a search's tags are of those found up to its page


@login_not_required
@require_safe
def home(request: HttpRequest) -> HttpResponse:
    memberships = _page(request, "projects", memberships_of(request.user).order_by("project__slug"))
    context = {
        "memberships": memberships,
        "editable": [each.project for each in memberships.rows if Role(each.role).includes(Role.EDITOR)],
        "deleted_projects": deleted_projects(request.user).order_by("slug"),
        "site": absolute(request, "/").rstrip("/"),
    }
    return render(request, "search/home.html", context | _listing(request))


@login_not_required
@require_safe
def project_page(request: HttpRequest, project: str) -> HttpResponse:
    membership = memberships_of(request.user).filter(project__slug=project).first()
    context = {
        "slug": project,
        **_listing(request, project),
        **(_inside(request, membership) if membership else {}),
    }
    return render(request, "search/project.html", context)


def _listing(request: HttpRequest, project: str = "") -> dict[str, Any]:
    query, number = SearchQuery.pick(request.GET), page_number(request.GET)
    search = Search(request.user, project=project, **query)
    most = max(number * REPORTS_PER_PAGE, 0 if any(query.values()) else TAGS_FROM)
    found = search.newest(most + 1)
    if project and not found and not search.has_any_to_read():
        raise Http404
    page = Page.of(found, number, REPORTS_PER_PAGE)
    return {
        **query,
        "page": page,
        "hits": search.hits(page.rows),
        "count": min(len(found), most),
        "count_is_whole": len(found) <= most,
        "tags": search.common_tags(found[: min(most, TAGS_FROM)]),
        "tags_are_whole": len(found) <= min(most, TAGS_FROM),
        "has_feed": public_reports(project).has_any_to_read(),
    }


def _inside(request: HttpRequest, membership: Membership) -> dict[str, Any]:
    project, can_edit = membership.project, Role(membership.role).includes(Role.EDITOR)
    deleted = {
        kind: _page(
            request, f"deleted-{kind}s", rows.order_by("-deleted_at").values("id", "slug", "deleted_at")
        )
        for kind, rows in (deleted_things(project) if can_edit else {}).items()
    }
    return {
        "membership": membership,
        "can_edit": can_edit,
        "roles": Role.values,
        "datasets": _page(request, "datasets", project.datasets.defer("memory").order_by("slug")),
        "former_names": membership.role == Role.OWNER
        and _page(request, "names", names_of(project).order_by("-pk")),
        "members": project.memberships.select_related("user").order_by("user__username"),
        "deleted": {kind: page for kind, page in deleted.items() if page.rows or page.number > 1},
    }


def _page(request: HttpRequest, name: str, rows: Any) -> Page[Any]:
    return Page.of(rows, page_number(request.GET, name), NAMES_PER_PAGE, name)
