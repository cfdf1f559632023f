"""Replying with an export once a job has made it. A reply that is not the file is never a 2xx."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header

from benchsite.accounts.models import Project
from benchsite.jobs.queue import VISITORS, enqueue
from benchsite.web.costly import step_aside
from benchsite.web.errors import RETRY_SECONDS, RefusedError, error_response
from benchsite.web.rates import client_address
from benchsite.web.waiting import looks
from reports.attachments.views import INERT
from reports.downloads import kept
from reports.models import Export, Revision, Status
from reports.queries import LONGEST_WAIT, WaitQuery
from reports.revisions.build import build_digest
from results.uploads import digest

SHORT_WAIT = 15  # seconds: a browser's, and the least that `wait` gives
PAUSE_FOR_ROOM = 0.25
MOST_QUEUED = 4  # of one user or address
MOST_QUEUED_BY_OUTSIDERS = 16  # in one project
_queueing = threading.Lock()  # so that only one thread waits for the database's writers


@dataclass(frozen=True)
class Wanted:
    project: Project
    for_members: bool
    state: object  # all else that changes its bytes
    details: dict[str, Any]  # for the job
    name: str
    media_type: str
    revision: Revision | None = None

    @cached_property
    def fingerprint(self) -> str:
        return digest(build_digest(), self.for_members, self.details["suffix"], self.state)

    @property
    def exports(self) -> QuerySet[Export]:
        return Export.objects.filter(project=self.project, fingerprint=self.fingerprint)


def send(request: HttpRequest, authorise: Callable[[], Wanted]) -> HttpResponseBase:
    """Reply with a file. `authorise` is called again after a wait, so that a lost right gets nothing."""
    wanted, next_try = None, 0.0
    seconds = WaitQuery.pick({"wait": request.GET.get("wait") or LONGEST_WAIT})["wait"]
    for waited in looks(SHORT_WAIT if _is_browser(request) else max(seconds, SHORT_WAIT)):
        if waited < next_try or (wanted and wanted.exports.filter(status=None).exists()):
            continue
        wanted = authorise()
        if wanted.revision and wanted.revision.status == Status.COMPUTING:
            break
        export = wanted.exports.exclude(kept.is_outdated()).defer("details").first()
        if export and export.status:
            return _reply(wanted, export)
        if not (export or _queue(request, wanted)):
            next_try = waited + PAUSE_FOR_ROOM
    return not_yet(request, "The file is still being made.")


def not_yet(request: HttpRequest, why: str) -> HttpResponse:
    if not _is_browser(request):
        return error_response(request, 503, f"{why} Try again in a moment.")
    response = render(request, "downloads/not_yet.html", {"why": why}, status=503)
    response["Refresh"] = response["Retry-After"] = str(RETRY_SECONDS)
    return response


def _is_browser(request: HttpRequest) -> bool:
    return "application/xhtml+xml" in request.headers.get("Accept", "")


def _queue(request: HttpRequest, wanted: Wanted) -> bool:
    """Queue the export's job if there is room, and return whether there was."""
    user = request.user.pk
    asker = digest(user or client_address(request))
    if not _queueing.acquire(timeout=0.1):
        return False
    try:
        queued = Export.objects.filter(status=None).aggregate(
            own=Count("pk", filter=Q(asker=asker)),
            outsiders=Count("pk", filter=Q(project=wanted.project, for_members=False)),
        )
        is_crowded = not wanted.for_members and queued["outsiders"] >= MOST_QUEUED_BY_OUTSIDERS
        if is_crowded or queued["own"] >= MOST_QUEUED:
            return False
        with transaction.atomic():
            wanted.exports.filter(kept.is_outdated()).delete()
            export, is_new = wanted.project.exports.get_or_create(
                defaults={"details": wanted.details, "asker": asker, "for_members": wanted.for_members},
                fingerprint=wanted.fingerprint,
            )
            if is_new:
                enqueue(kept.MAKE_EXPORT, export.pk, project=wanted.project.pk, user=user or VISITORS)
        return True
    finally:
        _queueing.release()


def _reply(wanted: Wanted, export: Export) -> HttpResponseBase:
    if export.status == 404:
        raise Http404
    if export.error:
        raise RefusedError(export.error, export.status or 500)
    step_aside(export.packed_size)
    is_picture = wanted.media_type.startswith("image/")
    headers = {
        "Content-Type": wanted.media_type,
        "Content-Length": str(export.size),
        "Content-Disposition": content_disposition_header(not is_picture, wanted.name),
        "Content-Security-Policy": INERT,
        **({"Benchsite-Revision": str(wanted.revision.number)} if wanted.revision else {}),
    }
    reply = HttpResponse if export.size <= kept.PIECE_BYTES else StreamingHttpResponse
    return reply(kept.pieces(export), headers=headers)
