"""What a chat program or a social site shows for a link to a report."""

from typing import Any

from django import template
from django.http import HttpRequest

from benchsite.web.addresses import absolute
from reports.access import ReportAccess
from reports.models import Visibility
from reports.pages.summary import summary_of
from reports.search.search import excerpt

register = template.Library()


@register.simple_tag
def link_preview(request: HttpRequest, access: ReportAccess) -> dict[str, Any] | None:
    """Describe the pinned revision, for members too: a browser may send on what their page says."""
    if access.report.visibility != Visibility.PUBLIC or access.link:
        return None
    outsider = access.as_outsider()
    revision, url = outsider.revision, absolute(request, outsider.path)
    opening, chart = summary_of(revision)
    return {
        "title": revision.title,
        "description": excerpt(opening, []),
        "url": url,
        "image": chart and f"{url}/charts/{chart}.png",
    }
