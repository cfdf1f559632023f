"""What the endpoints share."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from drf_spectacular.utils import inline_serializer
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from benchsite.web.addresses import LONGEST_NAME, NameConverter, absolute
from benchsite.web.bodies import body_of

Row = TypeVar("Row", bound=Model)
PAGE_SIZE = 500
LARGEST_ID = 2**63 - 1


class Endpoint(APIView):
    """An API view. It is open to anyone, since each method begins with a getter that authorises."""

    permission_classes = [AllowAny]


class Fields(serializers.Serializer[Any]):
    """A serializer that refuses unknown fields: a mistyped `visibilty` must not look like success."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and (unknown := sorted(set(data) - set(self.fields))):
            expected = ", ".join(name for name, field in self.fields.items() if not field.read_only)
            raise serializers.ValidationError({unknown[0]: [f"no such field; expected one of {expected}"]})
        return super().to_internal_value(data)

    @classmethod
    def read(cls, request: Request) -> dict[str, Any]:
        return cls.checked(body_of(request))

    @classmethod
    def pick(cls, data: Mapping[str, Any]) -> dict[str, Any]:
        """Validate these fields of a form or a query, which hold others too, and send blanks as empty."""
        return cls.checked({name: data[name] for name in cls().get_fields() if data.get(name, "") != ""})

    @classmethod
    def checked(cls, data: dict[str, Any]) -> dict[str, Any]:
        serializer = cls(data=data)
        serializer.is_valid(raise_exception=True)
        return dict(serializer.validated_data)


class NameField(serializers.RegexField):
    def __init__(self, **options: Any) -> None:
        messages = {"invalid": f"use up to {LONGEST_NAME} letters, digits, `-`, `_` and `.`"}
        super().__init__(f"^{NameConverter.regex}$", error_messages=messages, **options)


class PageQuery(Fields):
    after = serializers.IntegerField(default=0, min_value=0, max_value=LARGEST_ID, help_text="Set by `next`")


class ShortPageQuery(PageQuery):
    limit = serializers.IntegerField(default=20, min_value=1, max_value=PAGE_SIZE, help_text="Of one page")


def page(request: Request, rows: QuerySet[Row], describe: Callable[[Row], Any], size: int = 0) -> Response:
    after = PageQuery.pick(request.query_params)["after"]
    return first_page(request, rows.filter(pk__gt=after).order_by("pk"), describe, size)


def first_page(
    request: Request, rows: QuerySet[Row], describe: Callable[[Row], Any], size: int = 0
) -> Response:
    """Reply with the first of some ordered rows. `next` gives the last one's id as `after`."""
    size = size or PAGE_SIZE
    found = list(rows[: size + 1])
    following = None
    if len(found) > size:
        following = replace_query_param(absolute(request, request.get_full_path()), "after", found[-2].pk)
    return Response({"results": [describe(row) for row in found[:size]], "next": following})


def page_of(item: type[serializers.Serializer[Any]]) -> serializers.Serializer[Any]:
    fields = {"results": item(many=True), "next": serializers.URLField(allow_null=True)}
    return inline_serializer(f"{item.__name__}Page", fields)
