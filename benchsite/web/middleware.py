"""Middleware that sets what every reply and request has in common."""

import re

from django.conf import settings
from django.contrib import messages
from django.db import DataError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.deprecation import MiddlewareMixin
from rest_framework.exceptions import ValidationError

from benchsite.web.addresses import form_page
from benchsite.web.errors import RefusedError, error_response, field_messages

KEPT_IF_UNCHANGED = "private, no-cache"  # a browser may keep it, but must ask before each use
NEVER_INDEXED = ("/s/", "/accounts/")


class BehindTls(MiddlewareMixin):
    """Takes a request to an https address to have come by it, unless the proxy says otherwise."""

    def process_request(self, request: HttpRequest) -> None:
        if settings.SECURE_SSL_REDIRECT:
            request.META.setdefault("HTTP_X_FORWARDED_PROTO", "https")


class NeverStored(MiddlewareMixin):
    """Forbids caching, since no cache may outlive a revoked link or a change of visibility."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if response.get("Cache-Control") != KEPT_IF_UNCHANGED:
            response["Cache-Control"] = "private, no-store"
        if request.path.startswith(NEVER_INDEXED):
            response["X-Robots-Tag"] = "noindex, nofollow"
        return response


class SameUser(MiddlewareMixin):
    """Refuses a page's script once the user whom the page was made for is no longer signed in.

    Their words would be posted as a guest's or another user's. No view runs, so every path answers alike.
    """

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        expected = request.headers.get("Benchsite-User")
        if not expected or expected == str(request.user.pk):
            return None
        cause = "Someone else has signed in" if request.user.is_authenticated else "You are signed out"
        return error_response(request, 401, f"{cause}, so nothing was saved. Sign in, then try again.")


class RefusalsAsPages(MiddlewareMixin):
    """Sends a refused form back to its page, and otherwise does as the API's exception handler does."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        # From a field that no form has checked. PostgreSQL cannot even search for a NUL.
        if isinstance(error, DataError) and re.search(r"NUL \(0x00\)|\\u0000", str(error)):
            error = RefusedError("A field holds a NUL character.")
        if isinstance(error, ValidationError):
            error = RefusedError("; ".join(field_messages(error.detail)))
        if not isinstance(error, RefusedError):
            return None
        if page := form_page(request):
            messages.error(request, str(error))
            return HttpResponseRedirect(page)
        return error.response(request)
