"""A report's history in the API. For members."""

import time
from functools import partial
from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.accounts.access import signed_in
from benchsite.accounts.models import Role
from benchsite.web.api import Endpoint, Fields, PageQuery, page, page_of
from benchsite.web.errors import RefusedError
from reports.access import get_api_access
from reports.api import if_match
from reports.diffs import history
from reports.diffs.cell_changes import MOST_LISTED, Listed
from reports.pages.waiting import up_to_date, wait_for
from reports.publishing import restore_text
from reports.queries import WaitQuery
from reports.revisions.pinning import shared_revision
from reports.revisions.revisions import text_version
from reports.revisions.scheduling import retry
from reports.serializers import DataQuery, ReportJson, report_json


class RevisionJson(Fields):
    number = serializers.IntegerField()
    title = serializers.CharField()
    created_at = serializers.DateTimeField()
    author = serializers.CharField(allow_null=True, help_text="Null if an upload or an attachment made it")
    changed = serializers.ListField(
        child=serializers.ChoiceField(list(history.PARTS)), help_text="Against the revision before"
    )
    status = serializers.CharField()
    pinned = serializers.BooleanField(help_text="Whether it is the one that non-members see")


class ChangedCellJson(Fields):
    block, kind = serializers.CharField(), serializers.CharField()
    dims = serializers.DictField(child=serializers.CharField(allow_null=True))
    metric, of, to, stat = (serializers.CharField(required=False, allow_null=True) for _ in range(4))
    before, after = serializers.FloatField(allow_null=True), serializers.FloatField(allow_null=True)
    change = serializers.FloatField(allow_null=True, help_text="(after - before) / |before|")


class ListedJson(Fields):
    total = serializers.IntegerField()
    cells = ChangedCellJson(many=True, help_text=f"At most {MOST_LISTED}; the largest change first")


class DiffJson(Fields):
    old, new = serializers.IntegerField(), serializers.IntegerField()
    text = serializers.ListField(child=serializers.CharField(), help_text="The lines of a unified diff")
    text_is_cut = serializers.BooleanField()
    attachments = serializers.ListField(child=serializers.CharField(), help_text="Those that differ")
    moved, appeared, gone = ListedJson(), ListedJson(), ListedJson()
    unchanged = serializers.IntegerField()
    failed_blocks = serializers.ListField(child=serializers.CharField(), help_text="These are not compared")


@extend_schema(tags=["history"])
class Revisions(Endpoint):
    @extend_schema(operation_id="list_revisions", parameters=[PageQuery], responses=page_of(RevisionJson))
    def get(self, request: Request, project: str, report: str) -> Response:
        """The report's revisions, oldest first. For members."""
        found = up_to_date(get_api_access(request, project, report, Role.VIEWER)).report
        pinned = shared_revision(found)
        return page(request, history.revisions_of(found), lambda each: history.described(each, pinned))


@extend_schema(tags=["history"])
class Restoration(Endpoint):
    @extend_schema(
        operation_id="restore_revision",
        parameters=[
            OpenApiParameter(
                "If-Match", str, "header", description="412 unless the text still has this ETag"
            ),
            DataQuery,
        ],
        request=None,
        responses=ReportJson,
    )
    def post(self, request: Request, project: str, report: str, number: int) -> Response:
        """Save that revision's text again. Like any save, it publishes the text and no newer data."""
        access = get_api_access(request, project, report, Role.EDITOR)
        revision = access.get_revision(number)
        all_data = bool(DataQuery.pick(request.query_params)["revision"])
        saved = restore_text(signed_in(request.user), revision, if_match(request), all_data=all_data)
        access.report = saved.report
        reply = report_json(request, access) | {"warnings": [each.to_json() for each in saved.warnings]}
        return Response(reply, headers={"ETag": f'"{text_version(access.revision)}"'})


@extend_schema(tags=["history"])
class Retry(Endpoint):
    @extend_schema(operation_id="retry_revision", request=None, responses={204: None})
    def post(self, request: Request, project: str, report: str, number: int) -> Response:
        """Compute a revision again, if that failed on the server."""
        retry(get_api_access(request, project, report, Role.EDITOR).get_revision(number))
        return Response(status=204)


@extend_schema(tags=["history"])
class Difference(Endpoint):
    @extend_schema(
        operation_id="diff_revisions", parameters=[history.DiffQuery, WaitQuery], responses=DiffJson
    )
    def get(self, request: Request, project: str, report: str) -> Response:
        """The text's changes and the cells that moved. For members. 503 while either is computed."""
        query = history.DiffQuery.pick(request.query_params)
        deadline = time.monotonic() + WaitQuery.pick(request.query_params)["wait"]
        authorise = partial(get_api_access, request, project, report, Role.VIEWER)
        access = wait_for(authorise, deadline - time.monotonic(), query["new"])
        new = access.get_revision(query["new"]).number
        old = query["old"] or max(new - 1, 1)
        diff = history.diff(wait_for(authorise, deadline - time.monotonic(), old), old, new)
        if (cells := diff.cells) is None:
            raise RefusedError("The report is still being computed.", 503)
        return Response(
            {
                "old": diff.old.number,
                "new": diff.new.number,
                "text": diff.text.lines,
                "text_is_cut": diff.text.is_cut,
                "attachments": diff.changed_attachments,
                "moved": _listed_json(cells.moved),
                "appeared": _listed_json(cells.appeared),
                "gone": _listed_json(cells.gone),
                "unchanged": cells.unchanged,
                "failed_blocks": cells.failed_blocks,
            }
        )


def _listed_json(listed: Listed) -> dict[str, Any]:
    cells = [
        {
            "block": each.block,
            **each.address,
            "before": each.before,
            "after": each.after,
            "change": each.change,
        }
        for each in listed.cells
    ]
    return {"total": listed.total, "cells": cells}
