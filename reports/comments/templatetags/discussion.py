"""How pages get their discussion, without the reports app importing this one."""

from typing import Any

from django import template

from benchsite.accounts.models import User
from reports.access import ReportAccess
from reports.comments import guests, inbox
from reports.comments.access import Participant
from reports.comments.presenting import composer_context, discussion_context
from reports.models import Revision

register = template.Library()


@register.inclusion_tag("comments/threads.html", takes_context=True)
def threads(context: template.RequestContext, access: ReportAccess, revision: Revision) -> dict[str, Any]:
    request = context.request
    return discussion_context(guests.in_browser(request, access), revision, request.GET.dict())


@register.inclusion_tag("comments/new_thread.html")
def new_thread(
    access: ReportAccess, revision: Revision, block: str = "", cell: int | None = None
) -> dict[str, Any]:
    return composer_context(Participant(access), revision, {"block": block, "cell": cell} if block else {})


@register.simple_tag
def unread_count(user: User) -> str:
    count = inbox.unread_count(user)
    return f"{inbox.MOST_COUNTED}+" if count > inbox.MOST_COUNTED else str(count or "")
