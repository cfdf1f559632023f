"""Every page of a report is served under its own path, under each secret link, and as a preview."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponseBase
from django.urls import URLPattern, path
from django.views.decorators.http import require_safe

from benchsite.accounts.models import Role
from benchsite.web.addresses import PROJECT
from reports.access import get_access, get_link_access, get_preview_access

REPORT = f"{PROJECT}/reports/<name:report>"
TABLE = "/tables/<name:block>"
ReportView = Callable[..., HttpResponseBase]  # takes the request, a ReportAccess, and the rest of the path


def for_readers(suffix: str, view: ReportView, name: str, *, previewed: bool = True) -> list[URLPattern]:
    """Route a page under the report's path, under secret links and, if `previewed`, as a preview."""

    @login_not_required
    @wraps(view)
    def by_link(request: HttpRequest, secret: str, **rest: Any) -> HttpResponseBase:
        return view(request, get_link_access(request.user, secret), **rest)

    @login_not_required
    @require_safe
    @wraps(view)
    def in_preview(request: HttpRequest, project: str, report: str, **rest: Any) -> HttpResponseBase:
        return view(request, get_preview_access(request.user, project, report), **rest)

    return [
        for_role(None, suffix, view, name),
        path(f"s/<name:secret>{suffix}", by_link, name=f"linked-{name}"),
        *([path(f"{REPORT}/as-outsider{suffix}", in_preview, name=f"previewed-{name}")] if previewed else []),
    ]


def for_role(needed: Role | None, suffix: str, view: ReportView, name: str) -> URLPattern:
    """Route a page under the report's own path, for those who have the role."""

    @login_not_required
    @wraps(view)
    def by_name(request: HttpRequest, project: str, report: str, **rest: Any) -> HttpResponseBase:
        return view(request, get_access(request.user, project, report, needed), **rest)

    return path(REPORT + suffix, by_name, name=name)
