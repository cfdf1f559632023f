"""Django's `static` and `url` tags, remembering their answers. They took a fifth of a page's template."""

from functools import cache, lru_cache

from django import template
from django.templatetags.static import static
from django.urls import reverse

register = template.Library()
register.simple_tag(cache(static), name="static")


@register.simple_tag
def url(name: str, *parts: object) -> str:
    """Return a route's path."""
    return _reversed(name, *map(str, parts))


@lru_cache(1000)
def _reversed(name: str, *parts: str) -> str:
    return reverse(name, args=parts)
