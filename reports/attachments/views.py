"""Adding, listing and serving a report's attachments."""

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.accounts.access import signed_in
from benchsite.accounts.models import Role
from benchsite.web.api import Endpoint, PageQuery, page, page_of
from benchsite.web.errors import RefusedError
from reports.access import LINK_HEADER, ReportAccess, get_api_access
from reports.attachments import attachments
from reports.attachments.attachments import change_attachment
from reports.models import Attachment
from reports.queries import RevisionQuery
from reports.render.prose import media_types
from results import batches
from results.admission import admitted
from results.bodies import FilesBody, contents, parts_of
from results.serializers import BatchQuery

# `sandbox` gives the file an origin of its own, so that nothing in it can act as the site.
POLICY = "sandbox{}; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
INERT = POLICY.format("")
INTERACTIVE = (
    POLICY.format(" allow-scripts") + "; script-src 'unsafe-inline'"
)  # a flame graph zooms by script


class AttachmentJson(serializers.ModelSerializer[Attachment]):
    class Meta:
        model = Attachment
        fields = ["name", "sha256", "size", "media_type", "created_at"]


@require_safe
def attachment(request: HttpRequest, access: ReportAccess, name: str) -> HttpResponse:
    number = RevisionQuery.pick(request.GET)["revision"]
    if number is None and access.is_member:
        found = access.report.current_attachments.filter(name=name).first()
    else:
        found = access.linked_attachment(access.get_revision(number), name)
    if found is None:
        raise Http404
    if access.is_member:
        content = attachments.content_of(found)
    elif (masked := attachments.masked_content_of(found, access.revision)) is None:
        raise RefusedError(
            "This archive holds a password, or cannot be searched for one, so only members get it.", 403
        )
    else:
        content = masked
    is_interactive = found.media_type == media_types.SVG and "interactive" in request.GET
    headers = {
        "Content-Type": found.media_type,
        "Content-Security-Policy": INTERACTIVE if is_interactive else INERT,
        "Content-Disposition": content_disposition_header(
            found.media_type == media_types.OTHER, name.rpartition("/")[2]
        ),
        "Referrer-Policy": "no-referrer",
    }
    return HttpResponse(content, headers=headers)


@extend_schema(tags=["attachments"])
class Attachments(Endpoint):
    @extend_schema(operation_id="list_attachments", parameters=[PageQuery], responses=page_of(AttachmentJson))
    def get(self, request: Request, project: str, report: str) -> Response:
        """The report's current attachments. For members."""
        current = get_api_access(request, project, report, Role.VIEWER).report.current_attachments
        return page(request, current, lambda each: AttachmentJson(each).data)


@extend_schema(tags=["attachments"])
class OneAttachment(Endpoint):
    parser_classes = [FilesBody]

    @extend_schema(
        operation_id="get_attachment",
        parameters=[RevisionQuery, LINK_HEADER],
        responses={(200, "application/octet-stream"): bytes},
    )
    def get(self, request: Request, project: str, report: str, name: str) -> HttpResponse:
        """The file. Non-members get only those that their revision shows or links to, passwords masked."""
        return attachment(request._request, get_api_access(request, project, report), name)

    @extend_schema(
        operation_id="put_attachment",
        parameters=[BatchQuery],
        request={"application/octet-stream": OpenApiTypes.BINARY},
        responses={200: AttachmentJson, 201: AttachmentJson, 202: None},
    )
    def put(self, request: Request, project: str, report: str, name: str) -> Response:
        """Attach the body under this name. With `batch` it waits for the report's PUT, even its first."""
        batch = BatchQuery.pick(request.query_params)["batch"]
        access = None if batch else get_api_access(request, project, report, Role.EDITOR)
        user, parts = signed_in(request.user), parts_of(request)
        if len(parts) != 1:
            raise RefusedError("Send one file.")
        name = attachments.checked_name(name, parts[0].size)
        with admitted():
            [(_, data)] = contents(parts)
            if access is None:
                batches.stage_attachment(user, project, batch, name, data)
                return Response(status=202)
            stored, created = change_attachment(access.report, name, data, user)
        return Response(AttachmentJson(stored).data, status=201 if created else 200)

    @extend_schema(operation_id="delete_attachment", responses={204: None})
    def delete(self, request: Request, project: str, report: str, name: str) -> Response:
        """Remove an attachment. Earlier revisions keep it."""
        access = get_api_access(request, project, report, Role.EDITOR)
        if not change_attachment(access.report, name, None, signed_in(request.user))[1]:
            raise Http404
        return Response(status=204)
