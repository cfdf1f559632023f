"""The API of datasets and uploads."""

from contextlib import suppress
from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.accounts.access import editable_project, get_project, signed_in
from benchsite.web.addresses import absolute
from benchsite.web.api import Endpoint, PageQuery, page, page_of
from benchsite.web.bodies import body_of
from benchsite.web.costly import step_aside
from results import batches, folder_uploads, storage, uploads
from results.access import get_dataset, get_upload
from results.admission import admitted
from results.bodies import FilesBody, contents, pairs_of, parts_of
from results.formats.column_hints import ColumnHints
from results.formats.folders.bundle import Bundle, read_bundle
from results.formats.limits import limits
from results.formats.memory_budget import IRREGULAR_WEIGHT, reserve
from results.formats.options import ASSIGNMENTS, HELP, PATTERNS, parse_options
from results.formats.output import Understood
from results.formats.problems import InputError, TooLargeError, condensed
from results.formats.shape import Shape
from results.models import Upload
from results.refusals import refusing_bad_input
from results.serializers import BatchQuery, DatasetJson, KeptUploads, MissingFiles, UploadJson, UploadReply

READ_OPTIONS = [
    OpenApiParameter(name, str, description=text, many=name in (*ASSIGNMENTS, *PATTERNS))
    for name, text in HELP.items()
]
MULTIPART = {
    "type": "object",
    "properties": {"file": {"type": "array", "items": {"type": "string", "format": "binary"}}},
}


class UploadQuery(BatchQuery):
    name = serializers.CharField(default="", help_text="The file's name or relative path")
    dry_run = serializers.BooleanField(
        default=False, help_text="Store nothing, and reply with every row read"
    )
    part = serializers.BooleanField(
        default=False, help_text="With `batch`: these are some of a folder's files, so all may be skipped"
    )
    commit = serializers.BooleanField(
        default=False,
        help_text="With `batch`: store its files. The body may list them all, as "
        '`{"files": [{"name": ..., "size": ..., "sha256": ...}]}`.',
    )


@extend_schema(tags=["datasets"])
class Datasets(Endpoint):
    @extend_schema(operation_id="list_datasets", parameters=[PageQuery], responses=page_of(DatasetJson))
    def get(self, request: Request, project: str) -> Response:
        """A project's datasets."""
        return page(
            request, get_project(request.user, project).datasets.all(), lambda each: DatasetJson(each).data
        )


@extend_schema(tags=["datasets"])
class Uploads(Endpoint):
    parser_classes = [FilesBody]

    @extend_schema(operation_id="list_uploads", parameters=[PageQuery], responses=page_of(UploadJson))
    def get(self, request: Request, project: str, dataset: str) -> Response:
        """A dataset's current uploads."""
        current = get_dataset(request.user, project, dataset).current_uploads
        return page(request, current, lambda each: UploadJson(each).data)

    @extend_schema(
        operation_id="upload",
        parameters=[UploadQuery, *READ_OPTIONS],
        request={"application/octet-stream": OpenApiTypes.BINARY, "multipart/form-data": MULTIPART},
        responses={
            201: OpenApiResponse(UploadReply, "Stored"),
            202: OpenApiResponse(MissingFiles, "With `commit`: nothing is stored until these have been sent"),
            200: OpenApiResponse(OpenApiTypes.OBJECT, "Already there: as for 201. With `dry_run`: the rows."),
        },
    )
    def post(self, request: Request, project: str, dataset: str) -> Response:
        """Upload a file, an archive, or several files. Makes the project and dataset on first use."""
        user = signed_in(request.user)
        editable = editable_project(user, project)  # before the body is read; storing asks again
        parts = parts_of(request)
        fields = [*pairs_of(request.query_params), *body_of(request).get("fields", [])]
        query = UploadQuery.pick(dict(fields))
        options = [(name, text) for name, text in fields if name not in query]
        with refusing_bad_input(), admitted():
            if query["name"] and len(parts) > 1:
                raise InputError("`name` is for one file; several files go by their own names")
            for step in ("part", "commit"):
                if query[step] and (query["dry_run"] or not query["batch"]):
                    raise InputError(f"`{step}` needs `batch`, and no `dry_run`")
            files = [(query["name"] or name, data) for name, data in contents(parts)]
            hints = uploads.hints_of(editable, dataset)
            if query["commit"]:
                listed = folder_uploads.parse_list(b"".join(data for _, data in files))
                try:
                    bundle, outcome = folder_uploads.commit(
                        user, project, query["batch"], dataset, listed, options
                    )
                except folder_uploads.IncompleteError as error:
                    return Response(
                        {"missing": error.missing, "part_bytes": folder_uploads.part_bytes()}, 202
                    )
            elif query["batch"] and not query["dry_run"]:
                part_hints = hints if query["part"] else None
                bundle, outcome = batches.stage_uploads(
                    user, project, query["batch"], dataset, files, options, part_hints
                )
            elif query["dry_run"]:
                known = ColumnHints() if query["batch"] else hints
                return Response(_every_row(read_bundle(files, parse_options(options), known)))
            else:
                with uploads.packing(files) as pack:
                    bundle = read_bundle(files, parse_options(options), hints)
                    outcome = uploads.store(user, project, dataset, bundle, options, pack)
        return Response(_reply(request, bundle, outcome), status=201 if outcome.stored else 200)


@extend_schema(tags=["datasets"])
class Kept(Endpoint):
    @extend_schema(operation_id="keep_in_batch", request=KeptUploads, responses={204: None})
    def put(self, request: Request, project: str, batch: str) -> Response:
        """Complete a batch's list with current uploads and attachments, which then need not be sent again.

        Once the batch is committed, the report reads no other file that it was published with before.
        """
        user = signed_in(request.user)
        editable_project(user, project)
        batches.keep(user, project, batch, **KeptUploads.read(request))
        return Response(status=204)


@extend_schema(tags=["datasets"])
class OriginalFile(Endpoint):
    @extend_schema(operation_id="download_upload", responses={(200, "application/octet-stream"): bytes})
    def get(self, request: Request, project: str, dataset: str, upload: int) -> HttpResponse:
        """The file as it was uploaded, also after it has been replaced."""
        found = get_upload(request.user, project, dataset, upload)
        step_aside(found.size)
        disposition = content_disposition_header(True, found.name.rpartition("/")[2])
        headers = {"Content-Type": "application/octet-stream", "Content-Disposition": disposition}
        return HttpResponse(storage.unpacked(found.original), headers=headers)


def _every_row(bundle: Bundle) -> dict[str, Any]:
    rows = sum(file.rows.frame.height for file in bundle.files)
    cells = sum(file.rows.frame.height * file.rows.frame.width for file in bundle.files)
    if rows > limits().irregular_lines or cells > limits().irregular_cells:
        raise TooLargeError(
            f"`dry_run` replies with every row, up to the limit of {limits().irregular_lines:,} rows and "
            f"{limits().irregular_cells:,} cells; try it on the start of the file"
        )
    reserve(cells * IRREGULAR_WEIGHT)
    return Understood(bundle).to_json()


def _reply(request: Request, bundle: Bundle, outcome: uploads.Outcome) -> dict[str, Any]:
    held = list({upload.content: upload for upload in outcome.uploads}.values())
    shape = Shape()
    for upload in held:
        with suppress(InputError):  # units that clash in a batch are for its commit to settle
            shape = shape.merged(Shape.from_json(upload.shape))
    first = held[0] if held else Upload()
    return {
        "id": first.pk,
        "name": first.name,
        "sha256": first.sha256,
        "format": ", ".join(dict.fromkeys(upload.format for upload in held)),
        "rows": sum(upload.row_count for upload in held),
        "dimensions": shape.dimensions,
        "repeat": next(iter(shape.repeats), None),
        "metrics": [metric.to_json() for metric in shape.metrics],
        "notes": shape.notes,
        "warnings": [warning.to_json() for warning in condensed(outcome.warnings)],
        "skipped": [problem.to_json() for problem in bundle.skipped],
        "replaced": [upload.pk for upload in outcome.replaced],
        "uploads": UploadJson(held, many=True).data,
        "report_url": absolute(request, overview) if (overview := outcome.dependents.overview) else None,
        "visible_in": [absolute(request, path) for path in outcome.dependents.following],
    }
