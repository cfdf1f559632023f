"""The JSON of reports and links."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest
from django.utils import timezone
from rest_framework import serializers

from benchsite.web.addresses import absolute
from benchsite.web.api import Fields, NameField
from benchsite.web.schema import ProblemPlace
from reports.access import Reader
from reports.models import Commenters, Invited, Link, Status, Visibility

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


class SavingQuery(Fields):
    visibility = serializers.ChoiceField(
        Visibility.choices, default=None, help_text="Takes effect together with this revision"
    )


class Settings(Fields):
    visibility = serializers.ChoiceField(Visibility.choices, required=False)
    follow = serializers.BooleanField(required=False, help_text="Show non-members each new revision at once")
    comments = serializers.ChoiceField(Commenters.choices, required=False, help_text="Which readers may post")


class ReportChanges(Settings):
    slug = NameField(required=False, help_text="A new name. The old address redirects.")


class GrantRole(Fields):
    role = serializers.ChoiceField(Invited.choices)


class GrantJson(GrantRole):
    user = serializers.CharField(max_length=150)


class ReportError(Fields):
    block = serializers.CharField(allow_null=True)
    line = serializers.IntegerField(allow_null=True)
    message = serializers.CharField()


class ReportJson(Settings):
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
    shared_revision = serializers.IntegerField(
        required=False, allow_null=True, help_text="For members: the revision that everyone else sees"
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
        described["shared_revision"] = report.pinned.number if report.pinned and report.is_shared else None
        described["errors"] = revision.errors
        described["excluded"] = [each for taken in revision.inputs.values() for each in taken["excluded"]]
    return described


class NewLink(Fields):
    role = serializers.ChoiceField(Invited.choices, default=Invited.VIEW)
    expires = serializers.DateTimeField(default=None, allow_null=True, help_text="Without a zone: UTC")

    def validate_expires(self, expires: datetime | None) -> datetime | None:
        if expires and expires <= timezone.now():
            raise serializers.ValidationError("that is in the past")
        return expires


class LinkJson(serializers.ModelSerializer[Link]):
    expires = serializers.DateTimeField(source="expires_at", allow_null=True)
    url = serializers.URLField(required=False, help_text="Given once, when the link is made")

    class Meta:
        model = Link
        fields = ["id", "role", "expires", "created_at", "url"]
