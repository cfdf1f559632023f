"""Which file each download is. The pages and the API differ only in how they authorise."""

from collections.abc import Callable
from urllib.parse import urlencode

from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from rest_framework import serializers

from reports.access import ReportAccess
from reports.downloads.sending import Wanted, not_yet, send
from reports.downloads.threads import discussion_state
from reports.models import Revision, Status
from reports.pages.waiting import wait_for
from reports.queries import RevisionQuery, WaitQuery
from reports.render.exports.formats import MEDIA_TYPES
from reports.render.table.selectors import PREFIX
from reports.render.table.view import NAMES
from reports.revisions.cache import revision_key
from results.models import Dataset
from results.snapshots import snapshot

REPORT_TYPES = MEDIA_TYPES | {"zip": "application/zip"}
TABLE_TYPES = {"csv": "text/csv; charset=utf-8", "json": "application/json"}
CHART_TYPES = {"svg": "image/svg+xml", "png": "image/png"}
ROWS_TYPES = {"csv": TABLE_TYPES["csv"], "parquet": "application/vnd.apache.parquet"}
Authorise = Callable[[], ReportAccess]


class DownloadQuery(RevisionQuery, WaitQuery):
    wait = serializers.FloatField(default=15, min_value=0, help_text="Seconds to wait while computing")


class ThreadsQuery(DownloadQuery):
    threads = serializers.BooleanField(default=False, help_text="Put the threads in the HTML file")


def report_download(request: HttpRequest, authorise: Authorise, suffix: str) -> HttpResponseBase:
    return _download(request, authorise, REPORT_TYPES, None, suffix)


def table_download(request: HttpRequest, authorise: Authorise, block: str, suffix: str) -> HttpResponseBase:
    return _download(request, authorise, TABLE_TYPES, block, suffix)


def chart_download(request: HttpRequest, authorise: Authorise, block: str, suffix: str) -> HttpResponseBase:
    return _download(request, authorise, CHART_TYPES, block, suffix)


def rows_download(request: HttpRequest, authorise: Callable[[], Dataset], suffix: str) -> HttpResponseBase:
    first = authorise()
    state = snapshot(first), first.updated_at.isoformat()  # once, or arriving data could keep it waiting

    def wanted() -> Wanted:
        dataset = authorise()
        details = {"dataset": dataset.pk, "suffix": suffix}
        return Wanted(dataset.project, True, state, details, f"{dataset.slug}.{suffix}", ROWS_TYPES[suffix])

    return send(request, wanted)


def _download(
    request: HttpRequest, authorise: Authorise, types: dict[str, str], block: str | None, suffix: str
) -> HttpResponseBase:
    if suffix not in types:
        raise Http404
    asked = (DownloadQuery if block else ThreadsQuery).pick(request.GET)
    first, revision = _computed(authorise, asked["revision"], asked["wait"])
    if (revision.status if asked["revision"] else first.status) == Status.COMPUTING:
        return not_yet(request, "The report is still being computed.")
    number = revision.number if first.is_member or first.is_preview else asked["revision"]

    def wanted() -> Wanted:
        access = authorise()
        revision = access.get_revision(number)
        if suffix == "zip" and not access.is_member:
            raise Http404
        if block and revision.status != Status.COMPUTING:
            get_object_or_404(access.blocks(revision).only("pk", "revision"), name=block)
        file = {
            "revision": revision.pk,
            "block": block,
            "suffix": suffix,
            "views": "" if suffix == "zip" else _views(request),
            "discussion": discussion_state(access) if asked.get("threads") and suffix == "html" else "",
        }
        reader = {
            "user": access.visitor.pk,
            "role": access.role,
            "link": access.link and access.link.pk,
            "is_preview": access.is_preview,
        }
        name = f"{access.report.slug}{f'-{block}' if block else ''}.{suffix}"
        state = revision_key(revision), revision.status, file
        return Wanted(
            access.report.project, access.is_member, state, file | reader, name, types[suffix], revision
        )

    return send(request, wanted)


def _computed(authorise: Authorise, number: int | None, seconds: float) -> tuple[ReportAccess, Revision]:
    access = wait_for(authorise, seconds, number)
    return access, access.get_revision(number)


def _views(request: HttpRequest) -> str:
    """Return the part of the query that can change a file."""
    return urlencode(
        [
            (name, value)
            for name, values in request.GET.lists()
            if name.startswith(PREFIX) or ("." in name and name.rpartition(".")[2] in NAMES)
            for value in (values if any(values) else ())
        ]
    )
