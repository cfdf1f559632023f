from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin
from rest_framework.exceptions import ValidationError

from benchsite.web.errors import RefusedError, error_response, field_messages

View = Callable[[HttpRequest], HttpResponse]

KEPT_IF_UNCHANGED = "private, no-cache"  # a browser may keep it, but must ask before each use
NEVER_INDEXED = ("/s/", "/accounts/")


def behind_tls(get_response: View) -> View:
    """At an https address, a request is taken to have come by it unless the proxy says otherwise."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if settings.SECURE_SSL_REDIRECT:
            request.META.setdefault("HTTP_X_FORWARDED_PROTO", "https")
        return get_response(request)

    return middleware


def never_stored(get_response: View) -> View:
    """No cache may outlive a revoked link or a change of visibility."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if response.get("Cache-Control") != KEPT_IF_UNCHANGED:
            response["Cache-Control"] = "private, no-store"
        if request.path.startswith(NEVER_INDEXED):
            response["X-Robots-Tag"] = "noindex, nofollow"
        return response

    return middleware


def same_user(get_response: View) -> View:
    """Refuses a page's script once the user whom the page was made for is no longer signed in.

    Their words would be posted as a guest's or another user's. No view runs, so every path answers alike.
    """

    def middleware(request: HttpRequest) -> HttpResponse:
        expected = request.headers.get("Benchsite-User")
        if not expected or expected == str(request.user.pk):
            return get_response(request)
        cause = "Someone else has signed in" if request.user.is_authenticated else "You are signed out"
        return error_response(request, 401, f"{cause}, so nothing was saved. Sign in, then try again.")

    return middleware


class RefusalsAsPages(MiddlewareMixin):
    """Gives pages what the API's exception handler gives the API."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, ValidationError):
            return error_response(request, 422, "; ".join(field_messages(error.detail)))
        return error.response(request) if isinstance(error, RefusedError) else None
