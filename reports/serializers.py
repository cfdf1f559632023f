"""The JSON of reports and links."""

import re
from datetime import datetime
from typing import Any

from django.http import HttpRequest
from django.utils import timezone
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request

from benchsite.web.addresses import absolute
from benchsite.web.api import Fields, NameField
from benchsite.web.schema import ProblemPlace
from reports import former_sharing, sharing
from reports.access import Reader
from reports.models import Commenters, Invited, Report, Status, Visibility
from reports.pinning import NEWEST

LONGEST_WAIT = 600


class RevisionQuery(Fields):
    revision = serializers.IntegerField(
        default=None, min_value=1, max_value=2**31 - 1, help_text="An earlier revision; for members"
    )


class WaitQuery(Fields):
    wait = serializers.FloatField(
        default=0,
        min_value=0,
        help_text=f"Seconds to hold the reply while computing; at most {LONGEST_WAIT} count",
    )

    def validate_wait(self, seconds: float) -> float:
        return min(seconds, LONGEST_WAIT)


class TableQuery(RevisionQuery, WaitQuery):
    wait = serializers.FloatField(default=30, min_value=0, help_text="Seconds to wait for the table")


class CellsQuery(Fields):
    check = serializers.BooleanField(
        default=False, help_text="The cells that `benchsite check` judges, in place of those that are shown"
    )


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
        """Also from the query, as a save takes it: passing it over would publish something else."""
        return Shown.pick(request.query_params) | super().read(request)


class DataQuery(Fields):
    revision = serializers.ChoiceField(
        [NEWEST], default=None, help_text="Show non-members this text over all data, not over what they had"
    )


class SavingQuery(DataQuery):
    visibility = serializers.ChoiceField(
        Visibility.choices, default=None, help_text="Takes effect together with this revision"
    )


class Settings(Fields):
    visibility = serializers.ChoiceField(Visibility.choices, required=False)
    follow = serializers.BooleanField(required=False, help_text="Show non-members each new revision at once")
    comments = serializers.ChoiceField(Commenters.choices, required=False, help_text="Which readers may post")


class ReportChanges(Settings, Shown):
    slug = NameField(required=False, help_text="A new name. The former one still leads to the report.")
    restore_sharing = serializers.BooleanField(
        required=False, help_text="Confirm the report's `former_sharing`, or with false forget it"
    )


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


class ReportError(Fields):
    block = serializers.CharField(allow_null=True)
    line = serializers.IntegerField(allow_null=True)
    message = serializers.CharField()


class ReportJson(Settings, Pinned):
    slug = serializers.CharField()
    url = serializers.URLField()
    title = serializers.CharField()
    tags = serializers.ListField(child=serializers.CharField())
    revision = serializers.IntegerField()
    status = serializers.ChoiceField(Status.choices)
    tables = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Ids; not in lists"
    )
    warnings = ProblemPlace(many=True, required=False, help_text="On saving")
    former_sharing = FormerSharingJson(
        required=False, allow_null=True, help_text="For editors: how it was shared before it was deleted"
    )
    excluded = serializers.ListField(
        child=serializers.DictField(child=serializers.CharField()),
        required=False,
        help_text="For members: the `name` and `reason` of each upload that is left out",
    )

    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        return super().get_fields() | {
            "errors": ReportError(many=True, required=False, help_text="For members")
        }


def report_summary(request: HttpRequest, reader: Reader) -> dict[str, Any]:
    report, revision = reader.report, reader.revision
    return {
        "slug": report.slug,
        "url": absolute(request, reader.path),
        "title": revision.title,
        "tags": revision.tags,
        "visibility": report.visibility,
        "follow": report.follow,
        "comments": report.comments,
        "revision": revision.number,
        "status": reader.status,
    }


def report_json(request: HttpRequest, reader: Reader) -> dict[str, Any]:
    report, revision = reader.report, reader.revision
    described = report_summary(request, reader) | {
        "tables": list(reader.blocks(revision).values_list("name", flat=True))
    }
    if reader.is_member:
        described |= pinned_json(report) | {"errors": revision.errors}
        described["excluded"] = [each for taken in revision.inputs.values() for each in taken["excluded"]]
    if reader.can_edit:
        described["former_sharing"] = former_sharing.described(report)
    return described


def pinned_json(report: Report) -> dict[str, Any]:
    return {"shared_revision": sharing.shared_revision(report), "behind": sharing.is_behind(report)}


class NewLink(Shown):
    role = serializers.ChoiceField(Invited.choices, default=Invited.VIEW)
    expires = serializers.DateTimeField(default=None, allow_null=True, help_text="Without a zone: UTC")

    def validate_expires(self, expires: datetime | None) -> datetime | None:
        if expires and expires <= timezone.now():
            raise serializers.ValidationError("that is in the past")
        return expires


class LinkJson(Fields):
    id = serializers.IntegerField()
    role = serializers.ChoiceField(Invited.choices)
    created_at = serializers.DateTimeField()
    expires = serializers.DateTimeField(source="expires_at", allow_null=True)


class NewLinkJson(LinkJson, Pinned):
    url = serializers.URLField(help_text="Given only now")
