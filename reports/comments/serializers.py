"""The JSON and form fields of threads."""

from typing import Any

from django.conf import settings
from rest_framework import serializers

from benchsite.web.api import LARGEST_ID, Fields
from reports.comments.entries import REASONS
from reports.comments.models import Audience
from reports.models import Visibility
from reports.queries import RevisionQuery

AUDIENCE = "A member's default is `members` while the report is private or has unpublished data"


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
    kind = serializers.ChoiceField(["value", "ratio", "difference", "share", "summary"], required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if set(attrs) != {"paragraph"} and ("block" not in attrs or "paragraph" in attrs):
            raise serializers.ValidationError("give either a `block`, or a `paragraph` alone")
        return attrs


class Body(Fields):
    body = CommentText(help_text="Markdown")


class Addressed(Body):
    audience = serializers.ChoiceField(Audience.choices, required=False, help_text=AUDIENCE)


class Words(Addressed):
    name = serializers.CharField(max_length=60, required=False, help_text="A guest's name")


class NewThread(Words):
    anchor = AnchorJson(required=False, allow_null=True)


class SubjectForm(RevisionQuery):
    """A subject as a page names it: by numbers that hold in the revision it shows."""

    block = serializers.CharField(max_length=80, required=False)
    cell, row, paragraph = (
        serializers.IntegerField(required=False, min_value=0, max_value=2**32 - 1) for _ in range(3)
    )
    view = serializers.CharField(max_length=4000, required=False)


class EditForm(Addressed):
    """A comment's text, with what the page showed as its author began to write."""

    visibility = serializers.ChoiceField(Visibility.choices, required=False)
    by_default = serializers.BooleanField(default=False, help_text="The author did not choose `audience`")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs.pop("by_default") and attrs.get("audience") == Audience.READERS:
            del attrs["audience"]  # the default may have narrowed since
        return attrs


class ThreadForm(EditForm, Words):
    pass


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


class ReplyForm(ThreadForm, WithParent):
    pass


class Resolution(Fields):
    resolved = serializers.BooleanField()


class Approval(Fields):
    approved = serializers.BooleanField(help_text="False discards the comment")
    version = serializers.CharField(required=False)


class CommentChange(Fields):
    body = CommentText(required=False, help_text="For its author")
    audience = serializers.ChoiceField(Audience.choices, required=False, help_text=AUDIENCE)
    approved = serializers.BooleanField(required=False, help_text="For editors; false discards the comment")
    version = serializers.CharField(
        required=False, help_text="With `approved`: the comment's, as it was read. Needed once it is edited."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if set(attrs) not in ({"body"}, {"body", "audience"}, {"approved"}, {"approved", "version"}):
            raise serializers.ValidationError(
                "give either `body` or `approved`; `audience` goes with the first, `version` with the second"
            )
        return attrs


class Locking(Fields):
    locked = serializers.BooleanField(help_text="Whether only owners can add to the discussion")


class CommentJson(WithParent):
    id = serializers.IntegerField()
    author = serializers.CharField()
    guest = serializers.BooleanField()
    body = serializers.CharField()
    version = serializers.CharField(help_text="Changes with `body`")
    audience = serializers.ChoiceField(Audience.choices)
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
    reason = serializers.ChoiceField(REASONS)
    unread = serializers.BooleanField()
    title = serializers.CharField(help_text="Of the finding, or of the revision that the caller sees")
    url = serializers.URLField(help_text="The finding's page, or the thread on the report's")
    thread = serializers.IntegerField(allow_null=True)
    comment = CommentJson(allow_null=True, help_text="Null for a finding")
    finding = serializers.IntegerField(allow_null=True)
