"""The exports under a report's own address, and under its secret links."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from reports.access import ReportAccess, get_access, get_link_access, get_preview_access
from reports.downloads import downloads


@require_safe
def report(request: HttpRequest, access: ReportAccess, suffix: str) -> HttpResponse:
    return downloads.report_download(_anew(request, access), request.GET, suffix)


@require_safe
def table(request: HttpRequest, access: ReportAccess, block: str, suffix: str) -> HttpResponse:
    return downloads.table_download(_anew(request, access), request.GET, block, suffix)


@require_safe
def chart(request: HttpRequest, access: ReportAccess, block: str, suffix: str) -> HttpResponse:
    return downloads.chart_download(_anew(request, access), request.GET, block, suffix)


def _anew(request: HttpRequest, access: ReportAccess) -> downloads.Authorise:
    """Return a function that authorises the request again, for after a wait."""
    if access.link:
        return lambda: get_link_access(request.user, access.secret)
    get = get_preview_access if access.is_preview else get_access
    return lambda: get(request.user, access.report.project.slug, access.report.slug)
