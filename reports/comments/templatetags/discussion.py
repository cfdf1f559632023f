"""How a report's page gets its discussion, without the reports app importing this one."""

from typing import Any

from django import template

from reports.access import Reader
from reports.comments import access, posting
from reports.comments.presenting import discussion_context
from reports.models import Revision

register = template.Library()


@register.inclusion_tag("comments/threads.html")
def threads(reader: Reader, revision: Revision) -> dict[str, Any]:
    return discussion_context(reader, revision) | {"user": reader.visitor}


@register.inclusion_tag("comments/new_thread.html")
def new_thread(
    reader: Reader, revision: Revision, block: str = "", cell: int | None = None
) -> dict[str, Any]:
    return {
        "reader": reader,
        "user": reader.visitor,
        "revision": revision,
        "block_id": block,
        "cell": cell,
        "may_post": access.may_post(reader),
        "may_choose_audience": access.is_commenter(reader) and reader.report.is_shared,
        "audience": posting.default_audience(reader, anchored=bool(block)),
    }
