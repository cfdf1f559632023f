from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin
from rest_framework.exceptions import ValidationError

from benchsite.web.errors import RefusedError, error_response, field_messages

View = Callable[[HttpRequest], HttpResponse]


def never_stored(get_response: View) -> View:
    """No cache may outlive a revoked link or a change of visibility."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response["Cache-Control"] = "private, no-store"
        if request.path.startswith("/s/"):
            response["X-Robots-Tag"] = "noindex, nofollow"
        return response

    return middleware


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


class RefusalsAsPages(MiddlewareMixin):
    """Gives pages what the API's exception handler gives the API."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, ValidationError):
            return error_response(request, 422, "; ".join(field_messages(error.detail)))
        return error_response(request, error.status, str(error)) if isinstance(error, RefusedError) else None
