"""The files of an upload request: the body itself, or the parts of a multipart form."""

import html
from collections.abc import Mapping
from typing import IO, Any

from django.core.exceptions import SuspiciousOperation
from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import MemoryFileUploadHandler
from django.http import QueryDict
from django.http.multipartparser import MultiPartParser, MultiPartParserError
from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser

from benchsite.web.errors import RefusedError


def pairs_of(fields: QueryDict) -> list[tuple[str, str]]:
    return [(name, str(text)) for name, texts in fields.lists() for text in texts]


class FilesBody(BaseParser):
    media_type = "*/*"

    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> dict[str, Any]:
        media_type = (media_type or "").lower()
        if not (media_type.startswith("multipart/form-data") and "boundary=" in media_type):
            return {"files": [("", stream.read())], "fields": []}
        fields, files = read_multipart((parser_context or {})["request"].META, stream)
        return {"files": files, "fields": pairs_of(fields)}


def read_multipart(meta: Mapping[str, Any], stream: Any) -> tuple[QueryDict, list[tuple[str, bytes]]]:
    try:
        fields, files = _KeepsFolders(meta, stream, [_InMemory()], "utf-8").parse()
    except MultiPartParserError as error:
        raise ParseError(f"The multipart body is malformed: {error}") from None
    except SuspiciousOperation:
        raise RefusedError("The form has too many files, or fields that are too long.", 413) from None
    return fields, [(file.path, file.read()) for _, parts in files.lists() for file in parts]


class _KeepsFolders(MultiPartParser):
    """Django drops a file name's folders, but here they carry labels, and no name reaches a disk."""

    def sanitize_file_name(self, file_name: str) -> str:
        return "".join(filter(str.isprintable, html.unescape(file_name)))


class _InMemory(MemoryFileUploadHandler):
    """Thousands of temporary files would use up the file descriptors."""

    def handle_raw_input(self, *args: Any, **kwargs: Any) -> None:
        self.activated = True

    def file_complete(self, file_size: int) -> "UploadedFile[bytes]":
        self.file.seek(0)
        file: Any = UploadedFile(self.file, "part", size=file_size)
        file.path = self.file_name
        return file  # type: ignore[no-any-return]
