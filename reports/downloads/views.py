"""The exports under a report's own address, and under its secret links."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase
from django.views.decorators.http import require_safe

from reports.access import ReportAccess, get_access, get_link_access, get_preview_access
from reports.downloads import downloads
from reports.routing import ReportView


def as_view(download: Callable[..., HttpResponseBase]) -> ReportView:
    @require_safe
    def view(request: HttpRequest, access: ReportAccess, **rest: str) -> HttpResponseBase:
        return download(request, _anew(request, access), **rest)

    return view


def _anew(request: HttpRequest, access: ReportAccess) -> downloads.Authorise:
    """Return a function that authorises the request again, for after a wait."""
    if access.link:
        return lambda: get_link_access(request.user, access.secret)
    get = get_preview_access if access.is_preview else get_access
    return lambda: get(request.user, access.report.project.slug, access.report.slug)
