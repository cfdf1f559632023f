from django import template
from django.template import Context
from django.utils.http import urlencode

register = template.Library()


@register.simple_tag(takes_context=True)
def sign_in_query(context: Context) -> str:
    """Return the query that leads back to this page, unless its path may hold a secret."""
    path = context["request"].path if "request" in context else ""
    return "" if not path or path.startswith("/accounts/") else "?" + urlencode({"next": path})
