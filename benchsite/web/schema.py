"""Adds the error format to every operation of the OpenAPI schema."""

from typing import Any

from drf_spectacular.openapi import AutoSchema
from rest_framework import serializers


class ProblemPlace(serializers.Serializer[Any]):
    file = serializers.CharField(required=False)
    line = serializers.IntegerField(allow_null=True)
    column = serializers.JSONField(
        allow_null=True, help_text="A table's column name, or a position in a line"
    )
    message = serializers.CharField()
    files = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="All the files that have this kind of warning",
    )


class Problem(serializers.Serializer[Any]):
    type = serializers.CharField()
    title = serializers.CharField()
    status = serializers.IntegerField()
    detail = serializers.CharField()

    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        # As an attribute it would hide the serializer's own `errors`.
        return super().get_fields() | {"errors": ProblemPlace(many=True)}


class Schema(AutoSchema):
    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation is not None:
            content = {
                "application/problem+json": {"schema": self.resolve_serializer(Problem, "response").ref}
            }
            operation["responses"]["default"] = {"description": "An error", "content": content}
        return operation
