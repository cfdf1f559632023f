"""The files of an upload request: the body itself, or the parts of a multipart form."""

import html
from collections.abc import Iterable, Mapping
from io import BytesIO
from typing import IO, Any, cast

from django.conf import settings
from django.core.exceptions import SuspiciousOperation, TooManyFilesSent
from django.http import HttpRequest, QueryDict
from django.http.multipartparser import MultiPartParser, MultiPartParserError
from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser
from rest_framework.request import Request

from benchsite.web.bodies import body_of
from benchsite.web.chunked import has_arrived, is_multipart
from benchsite.web.errors import RefusedError
from benchsite.web.spooling import OneSpool, Part, spooled
from results.formats.memory_budget import reserve


def pairs_of(fields: QueryDict) -> list[tuple[str, str]]:
    return [(name, str(text)) for name, texts in fields.lists() for text in texts]


def parts_of(request: Request) -> list[Part]:
    """Return the files that FilesBody parsed. No body at all is one empty file."""
    body = body_of(request)
    return list(body["parts"]) if body else [Part(BytesIO(), "", 0, 0)]


def form_parts(request: HttpRequest) -> list[Part]:
    return cast("list[Part]", request.FILES.getlist("file"))


def contents(parts: Iterable[Part]) -> list[tuple[str, bytes]]:
    """Return each file's name and bytes, once memory is reserved for them all."""
    parts = list(parts)
    reserve(sum(part.size for part in parts))
    return [(part.path, part.content()) for part in parts]


class FilesBody(BaseParser):
    media_type = "*/*"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        meta = (parser_context or {})["request"].META
        if is_multipart(media_type):
            return _multipart(meta, stream)
        part = Part(stream, "", None, int(meta["CONTENT_LENGTH"])) if has_arrived(meta) else spooled(stream)
        return {"parts": [part], "fields": []}


def _multipart(meta: Mapping[str, Any], stream: Any) -> dict[str, Any]:
    try:
        fields, files = _KeepsFolders(meta, stream, [OneSpool()], "utf-8").parse()
    except MultiPartParserError as error:
        raise ParseError(f"The multipart body is malformed: {error}") from None
    except TooManyFilesSent:
        raise RefusedError(f"There are more files than the limit of {settings.MAX_FILES:,}.", 413) from None
    except SuspiciousOperation:
        raise RefusedError("The form has too many fields, or ones that are too long.", 413) from None
    return {"parts": [part for _, parts in files.lists() for part in parts], "fields": pairs_of(fields)}


class _KeepsFolders(MultiPartParser):
    """A parser that keeps a file name's folders: they carry labels, and no name reaches a disk."""

    def sanitize_file_name(self, file_name: str) -> str:
        return "".join(filter(str.isprintable, html.unescape(file_name)))
