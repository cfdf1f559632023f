"""Every page of a report is served twice: under its own path, and under each secret link to it."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path

from benchsite.accounts.models import Role
from benchsite.web.addresses import PROJECT
from reports.access import get_link_reader, get_reader

REPORT = f"{PROJECT}/reports/<name:report>"
ReaderView = Callable[..., HttpResponse]  # takes the request, a Reader, and the rest of the path


def for_readers(suffix: str, view: ReaderView, name: str) -> list[URLPattern]:
    @login_not_required
    @wraps(view)
    def by_link(request: HttpRequest, secret: str, **rest: Any) -> HttpResponse:
        return view(request, get_link_reader(request.user, secret), **rest)

    return [
        for_role(None, suffix, view, name),
        path(f"s/<name:secret>{suffix}", by_link, name=f"linked-{name}"),
    ]


def for_role(needed: Role | None, suffix: str, view: ReaderView, name: str) -> URLPattern:
    @login_not_required
    @wraps(view)
    def by_name(request: HttpRequest, project: str, report: str, **rest: Any) -> HttpResponse:
        return view(request, get_reader(request.user, project, report, needed), **rest)

    return path(REPORT + suffix, by_name, name=name)
