"""The JSON of a report's sharing: its settings, links and grants."""

import re
from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request

from benchsite.web.api import Fields
from benchsite.web.expiry import ExpiryField
from reports.models import Commenters, Invited, Report, Visibility
from reports.revisions import pinning
from reports.revisions.pinning import NEWEST


@extend_schema_field({"oneOf": [{"type": "integer", "minimum": 1}, {"type": "string", "enum": [NEWEST]}]})
class RevisionField(serializers.IntegerField):
    def to_internal_value(self, data: Any) -> Any:
        if data == NEWEST:
            return NEWEST
        if isinstance(data, bool) or not re.fullmatch("[1-9][0-9]{0,8}", str(data)):
            raise serializers.ValidationError(f"expected a revision's number, or `{NEWEST}`")
        return int(data)


class Shown(Fields):
    revision = RevisionField(required=False, help_text="What non-members get from now on")

    @classmethod
    def read(cls, request: Request) -> dict[str, Any]:
        """Read the body, and `revision` from the query too: ignoring that would publish something else."""
        return Shown.pick(request.query_params) | super().read(request)


class Settings(Fields):
    visibility = serializers.ChoiceField(Visibility.choices, required=False)
    follow = serializers.BooleanField(required=False, help_text="Show non-members each new revision at once")
    comments = serializers.ChoiceField(Commenters.choices, required=False, help_text="Which readers may post")


class Pinned(Fields):
    shared_revision = serializers.IntegerField(
        required=False, allow_null=True, help_text="For members: the revision that everyone else sees"
    )
    behind = serializers.BooleanField(
        required=False, help_text="For members: whether they see more than that"
    )


class GrantRole(Shown):
    role = serializers.ChoiceField(Invited.choices)


class GrantJson(Pinned):
    user = serializers.CharField(max_length=150)
    role = serializers.ChoiceField(Invited.choices)


class FormerSharingJson(Fields):
    visibility = serializers.ChoiceField(Visibility.choices)
    follow = serializers.BooleanField()
    people = serializers.ListField(child=serializers.CharField())
    links, invitations = serializers.IntegerField(), serializers.IntegerField()


def pinned_json(report: Report) -> dict[str, Any]:
    return {"shared_revision": pinning.shared_revision(report), "behind": pinning.is_behind(report)}


class NewLink(Shown):
    role = serializers.ChoiceField(Invited.choices, default=Invited.VIEW)
    expires = ExpiryField(default=None, allow_null=True)


class LinkJson(Fields):
    id = serializers.IntegerField()
    role = serializers.ChoiceField(Invited.choices)
    created_at = serializers.DateTimeField()
    expires = serializers.DateTimeField(source="expires_at", allow_null=True)


class NewLinkJson(LinkJson, Pinned):
    url = serializers.URLField(help_text="Given only now")
