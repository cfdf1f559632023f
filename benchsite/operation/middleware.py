"""The outermost middleware: it answers probes, and logs and counts every other request."""

import logging
import re
import time
from collections.abc import Callable
from http import HTTPMethod
from uuid import uuid4

from django.http import HttpRequest, HttpResponse
from django.utils.functional import SimpleLazyObject, empty

from benchsite.operation import tallies
from benchsite.operation.urls import urlpatterns
from benchsite.web.logs import logging_with
from benchsite.web.rates import client_address

View = Callable[[HttpRequest], HttpResponse]
access_log = logging.getLogger("benchsite.access")

REQUEST_ID = re.compile(r"[A-Za-z0-9-]{8,64}")
PROBES = {f"/{each.pattern}": each.callback for each in urlpatterns}


def answer_probes(get_response: View) -> View:
    """Answer probes first: they come to a bare address over plain HTTP, which the site may refuse."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if (probe := PROBES.get(request.path_info)) is None:
            return get_response(request)
        response: HttpResponse = probe(request)
        response["Cache-Control"] = "private, no-store"
        response["Content-Length"] = str(len(response.content))
        return response

    return middleware


def observe_requests(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        start = time.perf_counter()
        given = request.META.get("HTTP_X_REQUEST_ID", "")
        request_id = given if REQUEST_ID.fullmatch(given) else uuid4().hex
        with logging_with(request_id=request_id):
            response = get_response(request)
            _record(request, response.status_code, time.perf_counter() - start)
        response["X-Request-ID"] = request_id
        return response

    return middleware


def _record(request: HttpRequest, status: int, seconds: float) -> None:
    route = f"/{request.resolver_match.route}" if request.resolver_match else "other"
    method = request.method if request.method and request.method in HTTPMethod.__members__ else "other"
    tallies.count_request(route, method, status, seconds)
    if access_log.isEnabledFor(logging.INFO):
        fields = {
            "method": method,
            "path": request.path,  # without the query, which holds searches, labels and sign-in codes
            "status": status,
            "seconds": round(seconds, 4),
            "client": client_address(request),
            "user": _user_id(request),
        }
        access_log.info("Request", extra={"fields": fields})


def _user_id(request: HttpRequest) -> int | None:
    """Return the user's id, only if the request has looked it up: the log must not ask the database."""
    user = getattr(request, "user", None)
    if type(user) is SimpleLazyObject and user._wrapped is empty:
        return None
    return getattr(user, "pk", None)
