"""Names and ids in paths, and whole URLs for replies."""

from django.conf import settings
from django.http import HttpRequest
from django.urls import register_converter
from django.urls.converters import IntConverter, StringConverter

LONGEST_NAME = 80


class NameConverter(StringConverter):
    regex = f"[A-Za-z0-9_][A-Za-z0-9_.-]{{0,{LONGEST_NAME - 1}}}"


class IdConverter(IntConverter):
    regex = "[0-9]{1,18}"


register_converter(NameConverter, "name")
register_converter(IdConverter, "id")

PROJECT = "projects/<name:project>"


def absolute(request: HttpRequest, path: str) -> str:
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
