"""Request bodies, whatever their Content-Type: curl calls everything a form unless it is told otherwise."""

import json
from collections.abc import Iterable, Mapping
from typing import IO, Any, cast

from django.conf import settings
from rest_framework.exceptions import ParseError
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request

from benchsite.web.chunked import body_too_large


def body_of(request: Request) -> dict[str, Any]:
    """Return the parsed body. Every parser here gives a mapping, and an empty body an empty one."""
    return dict(cast("Mapping[str, Any]", request.data).items())


class NoNegotiation(BaseContentNegotiation):
    """Picks the first parser and renderer: each endpoint reads one kind of body and writes one."""

    def select_parser(self, request: Request, parsers: Iterable[BaseParser]) -> BaseParser | None:
        return next(iter(parsers), None)

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type


class TextBody(BaseParser):
    media_type = "text/markdown"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        return {"bytes": _limited(stream)}


class JsonBody(BaseParser):
    media_type = "application/json"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        try:
            data = json.loads(_limited(stream) or b"{}")
            # Refuses NaN and lone surrogates, which Python reads and nothing can store.
            json.dumps(data, ensure_ascii=False, allow_nan=False).encode()
        except (ValueError, RecursionError) as error:
            raise ParseError(f"The body is not valid JSON: {error}") from None
        if not isinstance(data, dict):
            raise ParseError("The body must be a JSON object.")
        return data


def _limited(stream: IO[bytes]) -> bytes:
    data = stream.read(settings.MAX_TEXT_BYTES + 1)
    if len(data) > settings.MAX_TEXT_BYTES:
        raise body_too_large(settings.MAX_TEXT_BYTES)
    return data
