"""What a chat program or a social site shows for a link to a report."""

import json
from typing import Any

from django import template
from django.http import HttpRequest

from benchsite.web.addresses import absolute
from reports.access import Reader
from reports.finding.search import excerpt
from reports.models import Visibility

register = template.Library()


@register.simple_tag
def link_preview(request: HttpRequest, reader: Reader) -> dict[str, Any] | None:
    """Of the pinned revision for members too: a browser may send on what their page says of itself."""
    if reader.report.visibility != Visibility.PUBLIC or reader.link:
        return None
    outsider = reader.as_outsider()
    revision, url = outsider.revision, absolute(request, outsider.path)
    blocks = outsider.blocks(revision).filter(error="").values_list("name", "description")
    chart = next((name for name, description in blocks if json.loads(description)["chart"]), None)
    return {
        "title": revision.title,
        "description": excerpt(revision, []),
        "url": url,
        "image": chart and f"{url}/charts/{chart}.png",
    }
