"""The API of a report: saving it, its settings, its source and its tables."""

from django.db import transaction
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.parsers import BaseParser
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.accounts.access import editable_project, signed_in
from benchsite.accounts.models import Role
from benchsite.web.api import Endpoint
from benchsite.web.bodies import TextBody, body_of
from benchsite.web.compression import PackedResponse, gzipped
from benchsite.web.errors import RefusedError
from reports import serializers as json
from reports.access import LINK_HEADER, ReportAccess, get_access, get_api_access
from reports.analysis.address import AddressError
from reports.analysis.errors import BlockError
from reports.analysis.language.document import decode
from reports.analysis.language.params import given_params
from reports.analysis.language.schema import block_schema
from reports.analysis.table import Table
from reports.models import Revision, Status
from reports.pages.conditional import unless_unchanged
from reports.pages.waiting import up_to_date, wait_for
from reports.publishing import NEW_ONLY, save_report
from reports.queries import CellsQuery, RevisionQuery, TableQuery, WaitQuery
from reports.render.prose.references import cell_named
from reports.render.table.cells_json import CELLS_PER_PIECE, table_json, table_json_text
from reports.revisions import cache
from reports.revisions.revisions import text_version
from reports.sharing import former_sharing, sharing
from reports.sharing.serializers import Shown
from reports.table_serializers import TableJson
from reports.trash import lifecycle
from results.formats.problems import InputError, Problem
from results.refusals import refusing_bad_input
from results.serializers import BatchQuery


@extend_schema(tags=["reports"])
class OneReport(Endpoint):
    def get_parsers(self) -> list[BaseParser]:
        return [TextBody()] if self.request and self.request.method == "PUT" else super().get_parsers()

    @extend_schema(operation_id="get_report", parameters=[WaitQuery, LINK_HEADER], responses=json.ReportJson)
    def get(self, request: Request, project: str, report: str) -> Response:
        """A report's title, revision and status. For members, the ETag is that of its text."""
        seconds = WaitQuery.pick(request.query_params)["wait"]
        access = wait_for(lambda: get_api_access(request, project, report), seconds, following=True)
        return Response(json.report_json(request, access), headers=_etag(access, access.revision))

    @extend_schema(
        operation_id="save_report",
        parameters=[
            WaitQuery,
            BatchQuery,
            json.SavingQuery,
            OpenApiParameter("param", str, many=True, description="`name=value`"),
            OpenApiParameter(
                "If-Match", str, "header", description="412 unless the text still has this ETag"
            ),
            OpenApiParameter("If-None-Match", str, "header", description="`*`: 412 if the report exists"),
        ],
        request={"text/markdown": str},
        responses={200: json.ReportJson, 201: json.ReportJson},
    )
    def put(self, request: Request, project: str, report: str) -> Response:
        """Save the Markdown in the body. A new report is private.

        Non-members get the new text over the uploads that they had, and the batch.
        """
        user = signed_in(request.user)
        editable_project(user, project)
        seconds = WaitQuery.pick(request.query_params)["wait"]
        batch = BatchQuery.pick(request.query_params)["batch"]
        query = json.SavingQuery.pick(request.query_params)
        with refusing_bad_input():
            source = decode(body_of(request).get("bytes", b""))
            saved = save_report(
                user,
                project,
                report,
                source,
                params_in_query(request),
                batch_name=batch,
                based_on=if_match(request),
                visibility=query["visibility"],
                all_data=bool(query["revision"]),
            )
        access = wait_for(lambda: get_access(user, project, report), seconds)
        reply = json.report_json(request, access) | {"warnings": [each.to_json() for each in saved.warnings]}
        return Response(
            reply, status=201 if saved.created else 200, headers=_etag(access, saved.report.newest)
        )

    @extend_schema(operation_id="change_report", request=json.ReportChanges, responses=json.ReportJson)
    def patch(self, request: Request, project: str, report: str) -> Response:
        """Change who can read the report, who can comment, or its name."""
        access = get_api_access(request, project, report, Role.EDITOR)
        changes, user = json.ReportChanges.read(request), signed_in(request.user)
        revision = changes.pop("revision", None)
        with transaction.atomic():
            if slug := changes.pop("slug", None):
                lifecycle.rename_report(access.report, slug, user)
            if "restore_sharing" in changes:
                former_sharing.settle(access.report, changes.pop("restore_sharing"), user, revision)
            sharing.change_settings(access.report, changes, user, revision)
        return Response(json.report_json(request, up_to_date(access)))

    @extend_schema(operation_id="delete_report", responses={204: None})
    def delete(self, request: Request, project: str, report: str) -> Response:
        """Delete a report. It can be restored from the project's `deleted` list."""
        access = get_api_access(request, project, report, Role.EDITOR)
        lifecycle.delete_report(access.report, signed_in(request.user))
        return Response(status=204)


@extend_schema(tags=["reports"])
class Source(Endpoint):
    @extend_schema(
        operation_id="get_source", parameters=[RevisionQuery], responses={(200, "text/plain"): str}
    )
    def get(self, request: Request, project: str, report: str) -> HttpResponse:
        """The report's Markdown; an overview's is a start for a report of your own. For members."""
        access = wait_for(lambda: get_api_access(request, project, report, Role.VIEWER), seconds=0)
        revision = access.get_revision(RevisionQuery.pick(request.query_params)["revision"])
        if not revision.source:
            raise RefusedError("The overview is still being written.", 503)
        return HttpResponse(
            revision.source, content_type="text/plain; charset=utf-8", headers=_etag(access, revision)
        )


@extend_schema(tags=["reports"])
class OneTable(Endpoint):
    @extend_schema(
        operation_id="get_table",
        parameters=[
            TableQuery,
            CellsQuery,
            LINK_HEADER,
            OpenApiParameter("If-None-Match", str, "header", description="304 if it still has this ETag"),
        ],
        responses={200: TableJson, 304: None},
    )
    def get(self, request: Request, project: str, report: str, block: str) -> HttpResponseBase:
        """A table's or chart's cells. 503 while it is computed; 422 if the block failed."""
        access, revision, table = _computed_table(request, project, report, block)
        for_check = CellsQuery.pick(request.query_params)["check"]
        return unless_unchanged(
            request, access, revision, lambda: _table_reply(access, revision, table, for_check)
        )


@extend_schema(tags=["reports"])
class Explanation(Endpoint):
    @extend_schema(
        operation_id="drill",
        parameters=[
            OpenApiParameter("cell", str, required=True, description='As in prose: `test="scan", of=new`'),
            TableQuery,
            LINK_HEADER,
        ],
        responses=TableJson,
    )
    def get(self, request: Request, project: str, report: str, block: str) -> Response:
        """The cells of the block's `drill` table that explain one of its own."""
        access, revision, table = _computed_table(request, project, report, block)
        try:
            cell = cell_named(table, request.query_params.get("cell", ""), {})
        except (AddressError, BlockError) as error:
            raise RefusedError(f"`cell`: {error if access.is_member else 'there is no such cell'}") from None
        if (explanation := access.explanation(revision, block, cell)) is None:
            raise Http404
        return Response(table_json(explanation))


@extend_schema(tags=["reports"])
class BlockSchema(Endpoint):
    @extend_schema(operation_id="get_block_schema", responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """The JSON Schema of `table` and `chart` blocks."""
        return Response(block_schema())


def _computed_table(
    request: Request, project: str, report: str, block: str
) -> tuple[ReportAccess, Revision, Table]:
    query = TableQuery.pick(request.query_params)
    access = wait_for(
        lambda: get_api_access(request, project, report),
        query["wait"],
        query["revision"],
        following="wait" in request.query_params,
    )
    revision = access.get_revision(query["revision"])
    if (revision.status if query["revision"] else access.status) == Status.COMPUTING:
        raise RefusedError("The report is still being computed.", 503)
    if access.whole_table(revision, block):
        return access, revision, access.get_table(revision, block)
    failed = get_object_or_404(access.blocks(revision), name=block)
    if not access.is_member:
        raise RefusedError("This block could not be computed.")
    problems = [Problem(each["message"], each["line"]) for each in revision.errors if each["block"] == block]
    raise RefusedError(failed.error, errors=[problem.to_json() for problem in problems])


def _table_reply(access: ReportAccess, revision: Revision, table: Table, for_check: bool) -> HttpResponseBase:
    """Send a table's JSON. That of a large one is written once for all who may have it."""
    pieces = (text.encode() for text in table_json_text(table, for_check=for_check))
    if (table.cells if for_check else table.shown_cells).height <= CELLS_PER_PIECE:
        return HttpResponse(pieces, content_type="application/json")
    key = "json", table.id, access.is_member, for_check
    packed = cache.get_or_compute(revision, key, lambda: b"".join(gzipped(pieces)), len)
    return PackedResponse(packed, "application/json")


def _etag(access: ReportAccess, revision: Revision) -> dict[str, str]:
    return {"ETag": f'"{text_version(revision)}"'} if access.is_member else {}


def if_match(request: Request) -> str | None:
    """Return the text version that the request's conditional headers require, if any."""
    if request.headers.get("If-None-Match") == "*":
        return NEW_ONLY
    # A proxy that compresses the reply makes its ETag weak.
    version = request.headers.get("If-Match", "*").strip().removeprefix("W/").strip('"')
    return None if version == "*" else version


def params_in_query(request: Request) -> dict[str, str]:
    if unknown := sorted(set(request.query_params) - {"wait", "param", "batch", "visibility", "revision"}):
        raise InputError(
            f"no query field `{unknown[0]}`; expected `wait`, `param`, `batch`, `visibility` or `revision`"
        )
    return given_params(request.query_params.getlist("param"), "`param`")


@extend_schema(tags=["sharing"])
class Publication(Endpoint):
    @extend_schema(operation_id="publish_report", request=Shown, responses=json.ReportJson)
    def post(self, request: Request, project: str, report: str) -> Response:
        """Show non-members the given revision, or by default the newest."""
        access = get_api_access(request, project, report, Role.EDITOR)
        sharing.publish(access.report, signed_in(request.user), **Shown.read(request))
        return Response(json.report_json(request, access))
