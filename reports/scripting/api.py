from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.accounts.access import signed_in
from benchsite.web.api import Endpoint, Fields
from benchsite.web.bodies import TextBody, body_of
from reports.analysis.language import yaml_text
from reports.analysis.language.document import decode, parse
from reports.analysis.language.markup import split_front_matter
from reports.analysis.language.spec import DataFiles
from reports.api import params_in_query
from reports.render.prose.attached import mentions
from results.formats.options import option_pairs, parse_options
from results.formats.problems import InputError, Problem
from results.refusals import refusing_bad_input


class ManifestData(Fields):
    dataset = serializers.CharField()
    line = serializers.IntegerField()
    files = serializers.ListField(child=serializers.CharField(), help_text="Globs, from the report's folder")
    options = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField()), help_text="Read options, as [name, text]"
    )


class ManifestJson(Fields):
    attachments = serializers.ListField(
        child=serializers.CharField(), help_text="Those that the text mentions"
    )

    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        # As an attribute it would hide the serializer's own `data`.
        return super().get_fields() | {"data": ManifestData(many=True)}


@extend_schema(tags=["reports"])
class Manifest(Endpoint):
    parser_classes = [TextBody]

    @extend_schema(
        operation_id="get_manifest",
        parameters=[OpenApiParameter("param", str, many=True, description="`name=value`")],
        request={"text/markdown": str},
        responses=ManifestJson,
    )
    def post(self, request: Request) -> Response:
        """The files that the Markdown in the body names, or its mistakes by line. Nothing is stored."""
        signed_in(request.user)
        with refusing_bad_input():
            source = decode(body_of(request).get("bytes", b""))
            listed = parse(source, params_in_query(request)).front.data
            front = yaml_text.load(split_front_matter(source)[0], first_line=2)
            data = [_described(name, files, front) for name, files in listed.items()]
        return Response({"data": data, "attachments": mentions(source).names})


def _described(dataset: str, data: DataFiles, front: yaml_text.Mapping) -> dict[str, Any]:
    try:
        options = option_pairs(data.read)
        parse_options(options)
    except InputError as error:
        raise InputError(Problem(str(error), front.line_of(("data", dataset, "read")))) from None
    line = front.line_of(("data", dataset, "files"))
    return {"dataset": dataset, "line": line, "files": data.files, "options": options}
