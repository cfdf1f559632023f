"""What a load balancer and Prometheus ask for, and what everyone is told in an outage."""

import sys
from functools import cache

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error, connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe

from benchsite.web import errors
from benchsite.web.outages import Outage, outage_behind
from benchsite.web.stopping import stopping

DATABASE_RETRY_SECONDS = 5


@login_not_required
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    """Say that the process answers. Restarting it would not bring a database back, so none is asked."""
    return _plain("ok")


@login_not_required
@require_safe
def readiness(request: HttpRequest) -> HttpResponse:
    """Say whether the database is ready. Redis is left out, since pages and uploads do without it."""
    if reason := _why_not_ready():
        response = _plain(reason, 503)
        response["Retry-After"] = str(DATABASE_RETRY_SECONDS)
        return response
    return _plain("ok")


@login_not_required
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        return _plain("Metrics are off until BENCHSITE_METRICS_TOKEN is set.", 404)
    if not constant_time_compare(
        request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"
    ):
        response = _plain("Send `Authorization: Bearer` and the value of BENCHSITE_METRICS_TOKEN.", 401)
        response["WWW-Authenticate"] = "Bearer"
        return response
    from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

    from benchsite.operation.metrics import SiteMetrics

    return HttpResponse(generate_latest(SiteMetrics()), content_type=CONTENT_TYPE_PLAIN_0_0_4)


def server_error(request: HttpRequest) -> HttpResponse:
    """Answer an uncaught error: with 503 or 507 in an outage, and otherwise with 500."""
    outage = outage_behind(sys.exception())
    if outage is None:
        return errors.server_error(request)
    if outage is Outage.DISK:
        status, detail = 507, f"{outage.value} Try again when its administrator has made room."
    else:
        status, detail = 503, f"{outage.value} Try again in a few seconds."
    if request.path.startswith("/api/") or request.headers.get("HX-Request"):
        response = errors.error_response(request, status, detail)
    else:
        # Without the request, whose user would be looked for in the database.
        response = HttpResponse(render_to_string("outage.html", {"detail": detail}), status=status)
    if outage is Outage.DATABASE:
        response["Retry-After"] = str(DATABASE_RETRY_SECONDS)
    return response


def _why_not_ready() -> str | None:
    if stopping.is_set():
        return "This process is stopping."
    try:
        applied = MigrationRecorder(connection).applied_migrations()
    except Error:
        return Outage.DATABASE.value
    return None if _migrations() <= applied.keys() else "The database needs `benchsite migrate`."


@cache
def _migrations() -> set[tuple[str, str]]:
    return set(MigrationLoader(None).graph.leaf_nodes())


def _plain(text: str, status: int = 200) -> HttpResponse:
    return HttpResponse(f"{text}\n", status=status, content_type="text/plain; charset=utf-8")
