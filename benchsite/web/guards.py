"""Requests that are refused before any view sees them."""

import re

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin

from benchsite.web import rates
from benchsite.web.chunked import body_too_large
from benchsite.web.costly import IN_BACKGROUND
from benchsite.web.errors import RefusedError, error_response

# By the end of the route's pattern, what counts against each of settings.ANONYMOUS_RATES.
# Report pages, and all that they load as they are read, must never be here.
COSTLY_ROUTES = {
    "exports": re.compile(r"(/export\.<name:suffix>|/openapi\.json|^benchsite\.pyz)$"),
    "pictures": re.compile(r"/charts/<name:block>\.<slug:suffix>$"),
    "searches": re.compile(r"(^|/)search$"),
    "previews": re.compile(r"/preview$"),
}
LISTS_THAT_SEARCH = re.compile(r"|projects/<name:project>(/reports)?")  # when they are given `q`


class UnusableRequests(MiddlewareMixin):
    """Refuses a body over the limit, and an address with a NUL."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        if _length(request) > settings.MAX_FILE_BYTES:
            return body_too_large(settings.MAX_FILE_BYTES).response(request)
        if "\0" in request.path or "%00" in request.META.get("QUERY_STRING", ""):
            return error_response(request, 400, "The address holds a NUL character.")
        return None


class AnonymousLimits(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        """Refuse a stranger's long form before the CSRF check, which would read all of it."""
        is_long = _length(request) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if is_long and not request.path.startswith("/api/") and not request.user.is_authenticated:
            return error_response(request, 403, "Sign in to send files.")
        return None

    def process_view(self, request: HttpRequest, *_: object) -> HttpResponse | None:
        kind = None if IN_BACKGROUND in request.META else costly_kind(request)  # it was counted before
        if kind and not _has_token(request) and not request.user.is_authenticated:
            try:
                what = f"{kind} from this address without signing in"
                rates.spend(settings.ANONYMOUS_RATES[kind], kind, rates.client_address(request), what=what)
            except RefusedError as refusal:
                return refusal.response(request)
        return None


def costly_kind(request: HttpRequest) -> str | None:
    assert request.resolver_match is not None
    route = request.resolver_match.route
    if LISTS_THAT_SEARCH.fullmatch(route):
        return "searches" if request.GET.get("q") else None
    return next((kind for kind, pattern in COSTLY_ROUTES.items() if pattern.search(route)), None)


def _has_token(request: HttpRequest) -> bool:
    """Return whether it is an API request with a token. A wrong one is refused before any work."""
    scheme = request.headers.get("Authorization", "").partition(" ")[0]
    return scheme.lower() == "bearer" and request.path.startswith("/api/v1/")


def _length(request: HttpRequest) -> int:
    try:
        return int(request.META.get("CONTENT_LENGTH") or 0)
    except ValueError:
        return 0  # as Django takes it
