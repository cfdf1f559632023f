"""What a chat program or a social site shows for a link to a report."""

from typing import Any

from django import template
from django.db.models import OuterRef, Subquery
from django.db.models.functions import Left
from django.http import HttpRequest

from benchsite.web.addresses import absolute
from benchsite.web.prepared import Prepared, Slot
from reports.access import ReportAccess
from reports.models import Revision, StoredBlock, Visibility
from reports.revisions import cache
from reports.search.search import EXCERPT_LENGTH, excerpt

register = template.Library()

_CHARTS = StoredBlock.objects.filter(hidden=False, table__description__contains='"chart": {')
_SUMMARY = Prepared(
    lambda: Revision.objects.filter(pk=Slot("revision")).values_list(
        Left("search_entry__prose", EXCERPT_LENGTH + 1),
        Subquery(_CHARTS.filter(revision=OuterRef("pk")).order_by("position").values("name")[:1]),
    )
)


@register.simple_tag
def link_preview(request: HttpRequest, access: ReportAccess) -> dict[str, Any] | None:
    """Describe the pinned revision, for members too: a browser may send on what their page says."""
    if access.report.visibility != Visibility.PUBLIC or access.link:
        return None
    outsider = access.as_outsider()
    revision, url = outsider.revision, absolute(request, outsider.path)
    description, chart = cache.get_or_compute(
        revision, "link preview", lambda: _summary(revision), lambda summary: len(summary[0])
    )
    return {
        "title": revision.title,
        "description": description,
        "url": url,
        "image": chart and f"{url}/charts/{chart}.png",
    }


def _summary(revision: Revision) -> tuple[str, str | None]:
    """Return the opening of the prose, and the name of the first chart."""
    prose, chart = next(iter(_SUMMARY(revision=revision.pk)), (None, None))
    return excerpt(prose, []), chart
