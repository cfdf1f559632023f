"""The exports under a report's own address, and under its secret links."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from reports.access import Reader, get_link_reader, get_preview_reader, get_reader
from reports.downloads import downloads


@require_safe
def report(request: HttpRequest, reader: Reader, suffix: str) -> HttpResponse:
    return downloads.report_download(_anew(request, reader), request.GET, suffix)


@require_safe
def table(request: HttpRequest, reader: Reader, block: str, suffix: str) -> HttpResponse:
    return downloads.table_download(_anew(request, reader), request.GET, block, suffix)


@require_safe
def chart(request: HttpRequest, reader: Reader, block: str, suffix: str) -> HttpResponse:
    return downloads.chart_download(_anew(request, reader), request.GET, block, suffix)


def _anew(request: HttpRequest, reader: Reader) -> downloads.Authorise:
    """The same way in, for after a wait."""
    if reader.link:
        return lambda: get_link_reader(request.user, reader.secret)
    get = get_preview_reader if reader.is_preview else get_reader
    return lambda: get(request.user, reader.report.project.slug, reader.report.slug)
