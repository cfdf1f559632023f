"""gzip for text. Django's own middleware takes ten times as long, and also squeezes zips and pictures."""

import re
from collections.abc import Iterable, Iterator
from io import BytesIO
from typing import Any

from django.http import HttpRequest, StreamingHttpResponse
from django.utils.cache import patch_vary_headers
from django.utils.deprecation import MiddlewareMixin
from isal import igzip, isal_zlib

SMALLEST_BYTES = 1024
GZIP_WINDOW = 31
PIECE_BYTES = 2**18
_TEXT = re.compile(r"text/|application/(?:[\w.]+\+)?(?:json|xml)|image/svg")
_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(?:\.0*)?\s*(?:,|$))")


class PackedResponse(StreamingHttpResponse):
    """Text that is kept in gzip. It is unpacked only for a client that cannot have it so."""

    def __init__(self, packed: bytes, content_type: str) -> None:
        file = igzip.open(BytesIO(packed))  # type: ignore[no-untyped-call]
        super().__init__(iter(lambda: file.read(PIECE_BYTES), b""), content_type=content_type)
        self.packed = packed


class Compression(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> None:
        """Take off the `W/` that a gzipped reply's ETag got, as whitenoise compares exactly."""
        if (held := request.headers.get("If-None-Match", "")).startswith('W/"'):
            request.META["HTTP_IF_NONE_MATCH"] = held.removeprefix("W/")

    def process_response(self, request: HttpRequest, response: Any) -> Any:
        # `headers` still has it as it was sent.
        if (
            response.status_code == 304
            and request.headers.get("If-None-Match") == f"W/{response.get('ETag')}"
        ):
            response["ETag"] = request.headers["If-None-Match"]
        size = response.get("Content-Length", SMALLEST_BYTES) if response.streaming else len(response.content)
        if response.status_code != 200 or int(size) < SMALLEST_BYTES or "Content-Encoding" in response:
            return response
        if not _TEXT.match(response.get("Content-Type", "")):
            return response
        patch_vary_headers(response, ["Accept-Encoding"])
        if not _may_compress(request):
            return response
        if response.streaming:
            is_packed = isinstance(response, PackedResponse)
            response.streaming_content = (
                [response.packed] if is_packed else gzipped(response.streaming_content)
            )
            del response["Content-Length"]
        else:
            response.content = b"".join(gzipped([response.content]))
            response["Content-Length"] = str(len(response.content))
        response["Content-Encoding"] = "gzip"
        if response.get("ETag", "").startswith('"'):
            response["ETag"] = f"W/{response['ETag']}"
        return response


def _may_compress(request: HttpRequest) -> bool:
    """Return whether to compress. Not for another site, which could guess the text from its size."""
    is_own = request.headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
    return (
        is_own and request.method != "HEAD" and bool(_GZIP.search(request.headers.get("Accept-Encoding", "")))
    )


def gzipped(pieces: Iterable[bytes]) -> Iterator[bytes]:
    compressor = isal_zlib.compressobj(1, wbits=GZIP_WINDOW)
    yield from filter(None, map(compressor.compress, pieces))
    yield compressor.flush()
