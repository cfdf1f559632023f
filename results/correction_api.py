"""The API that corrects datasets and uploads."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.accounts.access import signed_in
from benchsite.accounts.models import Role, User
from benchsite.web.api import Endpoint, Fields
from results import corrections
from results.access import get_upload
from results.admission import admitted
from results.api import OriginalFile
from results.bodies import FilesBody, contents, parts_of
from results.formats.column_hints import REMEMBERED_PATTERNS
from results.formats.options import option_pairs
from results.models import Dataset
from results.refusals import refusing_bad_input
from results.serializers import UploadJson


class UploadCorrection(Fields):
    excluded = serializers.BooleanField(required=False)
    reason = serializers.CharField(max_length=500, default="", allow_blank=True)
    labels = serializers.DictField(
        child=serializers.CharField(), required=False, help_text="In place of those that it was given"
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if "excluded" not in attrs and ("labels" not in attrs or attrs["reason"]):
            raise serializers.ValidationError("give `excluded` or `labels`")
        if attrs.get("excluded") and not attrs["reason"]:
            raise serializers.ValidationError({"reason": "say why the upload is excluded"})
        return attrs | {"reason": attrs["reason"] if attrs.get("excluded") else ""}


def correct_dataset(dataset: Dataset, body: dict[str, Any], by: User) -> None:
    """Read every current upload again with the read options of a PATCH."""
    cleared = [(name, "") for name in REMEMBERED_PATTERNS if name in body]
    with refusing_bad_input():
        corrections.correct(dataset, [*cleared, *option_pairs(body)], by)


@extend_schema(tags=["datasets"])
class OneUpload(Endpoint):
    @extend_schema(operation_id="exclude_upload", request=UploadCorrection, responses=UploadJson)
    def patch(self, request: Request, project: str, dataset: str, upload: int) -> Response:
        """Leave an upload out of every report, with a reason, or bring it back; or give it other labels.

        With other labels it is read again, and has another `id`.
        """
        found = get_upload(request.user, project, dataset, upload, Role.EDITOR)
        user, asked = signed_in(request.user), UploadCorrection.read(request)
        if "labels" in asked:
            with refusing_bad_input():
                [found] = corrections.relabel(found, asked["labels"], user).uploads
        if "excluded" in asked:
            corrections.set_exclusion(found, asked["reason"], user)
        return Response(UploadJson(found).data)


@extend_schema(tags=["datasets"])
class ReplaceableFile(OriginalFile):
    parser_classes = [FilesBody]

    @extend_schema(
        operation_id="replace_upload",
        request={"application/octet-stream": OpenApiTypes.BINARY},
        responses=UploadJson,
    )
    def put(self, request: Request, project: str, dataset: str, upload: int) -> Response:
        """Put a corrected file in an upload's place, under its name, labels and read options."""
        found = get_upload(request.user, project, dataset, upload, Role.EDITOR)
        parts = parts_of(request)
        with refusing_bad_input(), admitted():
            [found] = corrections.replace_file(found, contents(parts), signed_in(request.user)).uploads
        return Response(UploadJson(found).data)
