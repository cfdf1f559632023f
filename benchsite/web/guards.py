"""Requests that are refused before any view sees them."""

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from benchsite.web.errors import error_response
from benchsite.web.middleware import View


def refuse_unusable_requests(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        length = request.META.get("CONTENT_LENGTH") or "0"
        if length.isdecimal() and int(length) > settings.MAX_FILE_BYTES:
            limit = settings.MAX_FILE_BYTES // 2**20
            return error_response(request, 413, f"The request is over the limit of {limit} MB.")
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return error_response(request, 400, "The address holds a NUL character.")
        return get_response(request)

    return middleware
