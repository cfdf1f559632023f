from typing import Any

from django import template

from benchsite.web.paging import Page

register = template.Library()


@register.simple_tag(takes_context=True)
def turned(context: template.RequestContext, page: Page[Any], by: int) -> str:
    """Return the query string for a neighbouring page, which keeps the search and the other lists' pages."""
    query = context.request.GET.copy()
    query[page.name] = str(page.number + by)
    return f"?{query.urlencode()}"
