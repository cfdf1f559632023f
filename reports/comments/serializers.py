"""The JSON and form fields of threads."""

from typing import Any

from rest_framework import serializers

from benchsite.web.api import Fields
from reports.comments.models import Audience
from reports.serializers import RevisionQuery

LONGEST_COMMENT = 20_000


class AnchorJson(Fields):
    block = serializers.CharField(max_length=80)
    dims = serializers.DictField(
        child=serializers.CharField(allow_null=True, trim_whitespace=False), required=False
    )
    metric, of, to, pair, stat = (serializers.CharField(required=False, allow_null=True) for _ in range(5))
    kind = serializers.ChoiceField(["value", "ratio", "share", "summary"], required=False)


class Words(Fields):
    body = serializers.CharField(max_length=LONGEST_COMMENT, help_text="Markdown")
    name = serializers.CharField(max_length=60, required=False, help_text="A guest's name")


class NewThread(Words):
    anchor = AnchorJson(required=False, allow_null=True)
    audience = serializers.ChoiceField(Audience.choices, required=False)


class ThreadForm(Words, RevisionQuery):
    audience = serializers.ChoiceField(Audience.choices, required=False)
    block = serializers.CharField(max_length=80, default=None)
    cell = serializers.IntegerField(default=None, min_value=0, max_value=2**32 - 1)


class WithParent(Fields):
    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        # As an attribute it would hide the serializer's own `parent`.
        parent = serializers.IntegerField(required=False, allow_null=True, help_text="The comment answered")
        return super().get_fields() | {"parent": parent}


class NewComment(Words, WithParent):
    pass


class Resolution(Fields):
    resolved = serializers.BooleanField()


class Approval(Fields):
    approved = serializers.BooleanField(help_text="False discards the comment")


class CommentJson(WithParent):
    id = serializers.IntegerField()
    author = serializers.CharField()
    guest = serializers.BooleanField()
    body = serializers.CharField()
    approved = serializers.BooleanField(help_text="False while a guest's comment waits for an editor")
    created_at = serializers.DateTimeField()


class ThreadJson(Resolution):
    id = serializers.IntegerField()
    anchor = AnchorJson(allow_null=True)
    audience = serializers.ChoiceField(Audience.choices)
    outdated = serializers.BooleanField(help_text="Its subject is no longer in the report")
    value_then = serializers.FloatField(allow_null=True)
    value_now = serializers.FloatField(allow_null=True)
    comments = CommentJson(many=True)
