"""Django reads a body without a Content-Length as empty, and that is how `curl -T -` sends one."""

from collections.abc import Iterable
from tempfile import SpooledTemporaryFile
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings

CHUNK = 2**20


def with_content_length(application: WSGIApplication) -> WSGIApplication:
    def measured(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if "chunked" in environ.get("HTTP_TRANSFER_ENCODING", "").lower() and not environ.get(
            "CONTENT_LENGTH"
        ):
            body = SpooledTemporaryFile(CHUNK)  # noqa: SIM115 - it lives as long as the request
            # Reading stops just past the limit, which is enough to have the request refused.
            while body.tell() <= settings.MAX_FILE_BYTES and (chunk := environ["wsgi.input"].read(CHUNK)):
                body.write(chunk)
            environ["CONTENT_LENGTH"] = str(body.tell())
            body.seek(0)
            environ["wsgi.input"] = body
        return application(environ, start_response)

    return measured
