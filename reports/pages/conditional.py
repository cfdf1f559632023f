"""Answering 304 for a table that an authorised caller already has."""

from collections.abc import Callable
from typing import TypeVar

from django.http import HttpRequest, HttpResponseBase, HttpResponseNotModified
from django.utils.crypto import salted_hmac
from django.utils.http import parse_etags

from benchsite.web.middleware import KEPT_IF_UNCHANGED
from reports.access import ReportAccess
from reports.models import Revision, Visibility
from reports.revisions import cache
from reports.revisions.build import build_digest

Reply = TypeVar("Reply", bound=HttpResponseBase)


def unless_unchanged(
    request: HttpRequest, access: ReportAccess, revision: Revision, reply: Callable[[], Reply]
) -> Reply | HttpResponseNotModified:
    """Return `reply()`, or 304 if the caller has it. The ETag is keyed, and made from no content."""
    what = ascii(
        [build_digest(), cache.revision_key(revision), access.render_cache_key(revision), request.path]
    )
    query = ascii([each for each in sorted(request.GET.lists()) if each[0] != "wait"])
    etag = f'"{salted_hmac("benchsite.etag", what + query, algorithm="sha256").hexdigest()[:32]}"'
    held = {each.removeprefix("W/") for each in parse_etags(request.headers.get("If-None-Match", ""))}
    response = HttpResponseNotModified() if etag in held else reply()
    response["ETag"] = etag
    is_public = access.report.visibility == Visibility.PUBLIC
    if is_public and not (access.is_member or access.link or access.is_preview):
        response["Cache-Control"] = KEPT_IF_UNCHANGED
    return response
