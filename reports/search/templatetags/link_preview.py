"""What a chat program or a social site shows for a link to a report."""

from typing import Any

from django import template
from django.db.models.functions import Left
from django.http import HttpRequest

from benchsite.web.addresses import absolute
from reports.access import ReportAccess
from reports.models import Revision, Status, Visibility
from reports.revisions import cache
from reports.search.models import SearchEntry
from reports.search.search import EXCERPT_LENGTH, excerpt

register = template.Library()


@register.simple_tag
def link_preview(request: HttpRequest, access: ReportAccess) -> dict[str, Any] | None:
    """Describe the pinned revision, for members too: a browser may send on what their page says."""
    if access.report.visibility != Visibility.PUBLIC or access.link:
        return None
    outsider = access.as_outsider()
    revision, url = outsider.revision, absolute(request, outsider.path)
    description, chart = cache.get_or_compute(
        revision, "link preview", lambda: _summary(outsider, revision), lambda summary: len(summary[0])
    )
    return {
        "title": revision.title,
        "description": description,
        "url": url,
        "image": chart and f"{url}/charts/{chart}.png",
    }


def _summary(outsider: ReportAccess, revision: Revision) -> tuple[str, str | None]:
    """Return the opening of the prose, and the name of the first chart."""
    entry = SearchEntry.objects.filter(revision=revision)
    opening = excerpt(entry.values_list(Left("prose", EXCERPT_LENGTH + 1), flat=True).first(), [])
    if revision.status == Status.COMPUTING:
        return opening, None
    charts = outsider.blocks(revision).filter(table__description__contains='"chart": {')
    return opening, charts.values_list("name", flat=True).first()
