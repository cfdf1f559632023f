"""The API that corrects datasets and uploads."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.accounts.access import signed_in
from benchsite.accounts.models import Role
from benchsite.web.api import Endpoint, Fields
from benchsite.web.bodies import body_of
from results import corrections
from results.access import get_dataset, get_upload
from results.formats.options import option_pairs
from results.refusals import refusing_bad_input
from results.serializers import DatasetJson, UploadJson


class Exclusion(Fields):
    excluded = serializers.BooleanField()
    reason = serializers.CharField(max_length=500, default="", allow_blank=True)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs["excluded"] and not attrs["reason"]:
            raise serializers.ValidationError({"reason": "say why the upload is excluded"})
        return {"reason": attrs["reason"] if attrs["excluded"] else ""}


@extend_schema(tags=["datasets"])
class OneDataset(Endpoint):
    @extend_schema(operation_id="get_dataset", responses=DatasetJson)
    def get(self, request: Request, project: str, dataset: str) -> Response:
        """A dataset's dimensions and metrics."""
        return Response(DatasetJson(get_dataset(request.user, project, dataset)).data)

    @extend_schema(operation_id="correct_dataset", request=OpenApiTypes.OBJECT, responses=DatasetJson)
    def patch(self, request: Request, project: str, dataset: str) -> Response:
        """Correct roles, units or directions: `{"dims": ["size"], "better": {"score": "higher"}}`.

        Every current upload is read again with these read options.
        """
        found = get_dataset(request.user, project, dataset, Role.EDITOR)
        with refusing_bad_input():
            corrections.correct(found, option_pairs(body_of(request)), signed_in(request.user))
        return Response(DatasetJson(found).data)


@extend_schema(tags=["datasets"])
class OneUpload(Endpoint):
    @extend_schema(operation_id="exclude_upload", request=Exclusion, responses=UploadJson)
    def patch(self, request: Request, project: str, dataset: str, upload: int) -> Response:
        """Leave an upload out of every report, with a reason, or bring it back."""
        found = get_upload(request.user, project, dataset, upload, Role.EDITOR)
        corrections.set_exclusion(found, Exclusion.read(request)["reason"])
        return Response(UploadJson(found).data)
