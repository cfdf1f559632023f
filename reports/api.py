from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.accounts.access import editable_project, memberships_of, require, signed_in
from benchsite.accounts.models import Role
from benchsite.web.addresses import absolute
from benchsite.web.api import Endpoint, PageQuery, page, page_of
from benchsite.web.bodies import TextBody, body_of
from benchsite.web.errors import RefusedError
from reports import serializers as json
from reports import sharing
from reports.access import Reader, get_link_reader, get_reader, readable_reports
from reports.analysis.address import AddressError
from reports.analysis.document import decode
from reports.analysis.errors import BlockError
from reports.analysis.schema import block_schema
from reports.analysis.table import Table
from reports.models import Revision, Status
from reports.render.cells_json import table_json
from reports.render.references import cell_named
from reports.revisions import save_report
from reports.waiting import wait_for
from results.formats.problems import InputError, Problem
from results.refusals import refusing_bad_input

LINK_HEADER = OpenApiParameter(
    "Benchsite-Link", str, "header", description="The last part of a secret link, to act as its holder"
)


def api_reader(request: Request, project: str, report: str, needed: Role | None = None) -> Reader:
    if not (secret := request.headers.get(LINK_HEADER.name)):
        return get_reader(request.user, project, report, needed)
    reader = get_link_reader(request.user, secret)
    if (reader.report.project.slug, reader.report.slug) != (project, report):
        raise Http404
    if needed:
        require(reader.role, needed)
    return reader


@extend_schema(tags=["reports"])
class Reports(Endpoint):
    @extend_schema(operation_id="list_reports", parameters=[PageQuery], responses=page_of(json.ReportJson))
    def get(self, request: Request, project: str) -> Response:
        """The project's reports that the caller can read."""
        reports = readable_reports(request.user).filter(project__slug=project)
        membership = memberships_of(request.user).filter(project__slug=project).first()
        if membership is None and not reports.exists():
            raise Http404
        role = Role(membership.role) if membership else None
        return page(
            request, reports, lambda each: json.report_summary(request, Reader(each, request.user, role))
        )


@extend_schema(tags=["reports"])
class OneReport(Endpoint):
    def get_parsers(self) -> list:  # type: ignore[type-arg]
        return [TextBody()] if self.request and self.request.method == "PUT" else super().get_parsers()

    @extend_schema(
        operation_id="get_report", parameters=[json.WaitQuery, LINK_HEADER], responses=json.ReportJson
    )
    def get(self, request: Request, project: str, report: str) -> Response:
        """A report's title, revision and status."""
        seconds = json.WaitQuery.pick(request.query_params)["wait"]
        return Response(
            json.report_json(request, wait_for(lambda: api_reader(request, project, report), seconds))
        )

    @extend_schema(
        operation_id="save_report",
        parameters=[json.WaitQuery, OpenApiParameter("param", str, many=True, description="`name=value`")],
        request={"text/markdown": str},
        responses={200: json.ReportJson, 201: json.ReportJson},
    )
    def put(self, request: Request, project: str, report: str) -> Response:
        """Save the Markdown in the body. A new report is private. Saving a shared one publishes it."""
        user = signed_in(request.user)
        editable_project(user, project)
        seconds = json.WaitQuery.pick(request.query_params)["wait"]
        with refusing_bad_input():
            _, created = save_report(
                user, project, report, decode(body_of(request).get("bytes", b"")), _params(request)
            )
        reader = wait_for(lambda: get_reader(user, project, report), seconds)
        return Response(json.report_json(request, reader), status=201 if created else 200)

    @extend_schema(operation_id="change_report", request=json.Settings, responses=json.ReportJson)
    def patch(self, request: Request, project: str, report: str) -> Response:
        """Change who can read the report, and who can comment."""
        reader = api_reader(request, project, report, Role.EDITOR)
        sharing.change_settings(reader.report, json.Settings.read(request))
        return Response(json.report_json(request, reader))


@extend_schema(tags=["reports"])
class Source(Endpoint):
    @extend_schema(
        operation_id="get_source", parameters=[json.RevisionQuery], responses={(200, "text/plain"): str}
    )
    def get(self, request: Request, project: str, report: str) -> HttpResponse:
        """The report's Markdown; an overview's is a start for a report of your own. For members."""
        reader = wait_for(lambda: api_reader(request, project, report, Role.VIEWER), seconds=0)
        revision = reader.get_revision(json.RevisionQuery.pick(request.query_params)["revision"])
        if not revision.source:
            raise RefusedError("The overview is still being written.", 503)
        return HttpResponse(revision.source, content_type="text/plain; charset=utf-8")


@extend_schema(tags=["reports"])
class OneTable(Endpoint):
    @extend_schema(
        operation_id="get_table", parameters=[json.TableQuery, LINK_HEADER], responses=json.TableJson
    )
    def get(self, request: Request, project: str, report: str, block: str) -> Response:
        """A table's or chart's cells. 503 while it is computed; 422 if the block failed."""
        return Response(table_json(_computed_table(request, project, report, block)[2]))


@extend_schema(tags=["reports"])
class Explanation(Endpoint):
    @extend_schema(
        operation_id="drill",
        parameters=[
            OpenApiParameter("cell", str, required=True, description='As in prose: `test="scan", of=new`'),
            json.TableQuery,
            LINK_HEADER,
        ],
        responses=json.TableJson,
    )
    def get(self, request: Request, project: str, report: str, block: str) -> Response:
        """The cells of the block's `drill` table that explain one of its own."""
        reader, revision, table = _computed_table(request, project, report, block)
        try:
            cell = cell_named(table, request.query_params.get("cell", ""), {})
        except (AddressError, BlockError) as error:
            raise RefusedError(f"`cell`: {error if reader.is_member else 'there is no such cell'}") from None
        if (explanation := reader.explanation(revision, block, cell)) is None:
            raise Http404
        return Response(table_json(explanation))


@extend_schema(tags=["reports"])
class BlockSchema(Endpoint):
    @extend_schema(operation_id="get_block_schema", responses=OpenApiTypes.OBJECT)
    def get(self, request: Request) -> Response:
        """The JSON Schema of `table` and `chart` blocks."""
        return Response(block_schema())


@extend_schema(tags=["sharing"])
class Publication(Endpoint):
    @extend_schema(operation_id="publish_report", request=None, responses=json.ReportJson)
    def post(self, request: Request, project: str, report: str) -> Response:
        """Move the revision that non-members see on to the data as it is now."""
        reader = api_reader(request, project, report, Role.EDITOR)
        sharing.publish(reader.report)
        return Response(json.report_json(request, reader))


@extend_schema(tags=["sharing"])
class Links(Endpoint):
    @extend_schema(operation_id="list_links", parameters=[PageQuery], responses=page_of(json.LinkJson))
    def get(self, request: Request, project: str, report: str) -> Response:
        """The links that still work."""
        links = api_reader(request, project, report, Role.EDITOR).report.live_links
        return page(request, links, lambda each: json.LinkJson(each).data)

    @extend_schema(operation_id="create_link", request=json.NewLink, responses={201: json.LinkJson})
    def post(self, request: Request, project: str, report: str) -> Response:
        """Make a secret link."""
        reader = api_reader(request, project, report, Role.EDITOR)
        link, path = sharing.create_link(reader.report, signed_in(request.user), **json.NewLink.read(request))
        return Response({**json.LinkJson(link).data, "url": absolute(request, path)}, status=201)


@extend_schema(tags=["sharing"])
class OneLink(Endpoint):
    @extend_schema(operation_id="revoke_link", responses={204: None})
    def delete(self, request: Request, project: str, report: str, link: int) -> Response:
        """Revoke a link."""
        sharing.revoke_link(api_reader(request, project, report, Role.EDITOR).report, link)
        return Response(status=204)


def _computed_table(
    request: Request, project: str, report: str, block: str
) -> tuple[Reader, Revision, Table]:
    query = json.TableQuery.pick(request.query_params)
    reader = wait_for(lambda: api_reader(request, project, report), 0 if query["revision"] else query["wait"])
    revision = reader.get_revision(query["revision"])
    if (revision.status if query["revision"] else reader.status) == Status.COMPUTING:
        raise RefusedError("The report is still being computed.", 503)
    if reader.whole_table(revision, block):
        return reader, revision, reader.get_table(revision, block)
    failed = get_object_or_404(reader.blocks(revision), name=block)
    if not reader.is_member:
        raise RefusedError("This block could not be computed.")
    problems = [Problem(each["message"], each["line"]) for each in revision.errors if each["block"] == block]
    raise RefusedError(failed.error, errors=[problem.to_json() for problem in problems])


def _params(request: Request) -> dict[str, str]:
    if unknown := sorted(set(request.query_params) - {"wait", "param"}):
        raise InputError(f"no query field `{unknown[0]}`; expected `wait` or `param`")
    pairs = [text.partition("=") for text in request.query_params.getlist("param")]
    if not all(name and sign for name, sign, _ in pairs):
        raise InputError("`param` takes NAME=VALUE")
    return {name: value for name, _, value in pairs}
