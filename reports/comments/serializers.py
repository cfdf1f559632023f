"""The JSON and form fields of threads."""

from typing import Any

from django.conf import settings
from rest_framework import serializers

from benchsite.web.api import LARGEST_ID, Fields
from reports.comments.models import Audience
from reports.serializers import RevisionQuery


class CommentText(serializers.CharField):
    def to_internal_value(self, data: Any) -> str:
        text = super().to_internal_value(data)
        length, limit = len(text) - text.count("\r\n"), settings.MAX_COMMENT_CHARACTERS  # forms send CRLF
        if length > limit:
            raise serializers.ValidationError(
                f"the comment has {length:,} characters, and the limit is {limit:,}; shorten or split it"
            )
        return text


class AnchorJson(Fields):
    paragraph = serializers.CharField(required=False, help_text="Words that only this paragraph has")
    block = serializers.CharField(max_length=80, required=False)
    dims = serializers.DictField(
        child=serializers.CharField(allow_null=True, trim_whitespace=False), required=False
    )
    metric, of, to, pair, stat = (serializers.CharField(required=False, allow_null=True) for _ in range(5))
    kind = serializers.ChoiceField(["value", "ratio", "share", "summary"], required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if set(attrs) != {"paragraph"} and ("block" not in attrs or "paragraph" in attrs):
            raise serializers.ValidationError("give either a `block`, or a `paragraph` alone")
        return attrs


class Body(Fields):
    body = CommentText(help_text="Markdown")


class Words(Body):
    name = serializers.CharField(max_length=60, required=False, help_text="A guest's name")


class NewThread(Words):
    anchor = AnchorJson(required=False, allow_null=True)
    audience = serializers.ChoiceField(Audience.choices, required=False)


class SubjectForm(RevisionQuery):
    """A subject as a page names it: by numbers that hold in the revision it shows."""

    block = serializers.CharField(max_length=80, required=False)
    cell, row, paragraph = (
        serializers.IntegerField(required=False, min_value=0, max_value=2**32 - 1) for _ in range(3)
    )
    view = serializers.CharField(max_length=4000, required=False)


class ThreadForm(Words):
    audience = serializers.ChoiceField(Audience.choices, required=False)


class Destination(Fields):
    """Where a comment that is being written will go."""

    thread = serializers.IntegerField(default=None, min_value=1, max_value=LARGEST_ID)
    audience = serializers.ChoiceField(Audience.choices, default=None)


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


class CommentChange(Fields):
    body = CommentText(required=False, help_text="For its author")
    approved = serializers.BooleanField(required=False, help_text="For editors; false discards the comment")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(attrs) != 1:
            raise serializers.ValidationError("give either `body` or `approved`")
        return attrs


class Locking(Fields):
    locked = serializers.BooleanField(help_text="Whether only owners can add to the discussion")


class CommentJson(WithParent):
    id = serializers.IntegerField()
    author = serializers.CharField()
    guest = serializers.BooleanField()
    body = serializers.CharField()
    approved = serializers.BooleanField(help_text="False while a guest's comment waits for an editor")
    deleted = serializers.BooleanField(help_text="It has no author or body, and stays for its replies")
    mentions = serializers.ListField(child=serializers.CharField())
    created_at = serializers.DateTimeField()
    edited_at = serializers.DateTimeField(allow_null=True)


class ThreadJson(Resolution):
    id = serializers.IntegerField()
    anchor = AnchorJson(allow_null=True)
    audience = serializers.ChoiceField(Audience.choices)
    outdated = serializers.BooleanField(help_text="Its subject is no longer in the report")
    value_then = serializers.FloatField(allow_null=True)
    value_now = serializers.FloatField(allow_null=True)
    comments = CommentJson(many=True)


class NotificationJson(Fields):
    id = serializers.IntegerField()
    reason = serializers.ChoiceField(["mention", "reply", "approval"])
    unread = serializers.BooleanField()
    title = serializers.CharField(help_text="Of the revision that the caller sees")
    url = serializers.URLField(help_text="The thread, on the report's page")
    thread = serializers.IntegerField()
    comment = CommentJson()
