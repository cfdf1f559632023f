"""Names and ids in paths, and whole URLs for replies."""

from django.conf import settings
from django.http import HttpRequest
from django.urls import register_converter
from django.urls.converters import IntConverter, StringConverter
from django.utils.http import url_has_allowed_host_and_scheme

LONGEST_NAME = 80


class NameConverter(StringConverter):
    regex = f"[A-Za-z0-9_][A-Za-z0-9_.-]{{0,{LONGEST_NAME - 1}}}"


class IdConverter(IntConverter):
    regex = "[0-9]{1,18}"


register_converter(NameConverter, "name")
register_converter(IdConverter, "id")

PROJECT = "projects/<name:project>"


def absolute(request: HttpRequest | None, path: str) -> str:
    if settings.PUBLIC_URL or request is None:
        return f"{settings.PUBLIC_URL}{path}"
    return request.build_absolute_uri(path)


def form_page(request: HttpRequest) -> str:
    """Return the page that a form was sent from, as `refusals.js` gives it: no Referer has a path."""
    if request.path.startswith("/api/") or request.headers.get("HX-Request"):
        return ""
    page = request.POST.get("form_page", "")
    return page if page.startswith("/") and url_has_allowed_host_and_scheme(page, None) else ""
