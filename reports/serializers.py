"""The JSON of a report."""

from typing import Any

from django.http import HttpRequest
from rest_framework import serializers

from benchsite.web.addresses import absolute
from benchsite.web.api import Fields, NameField
from benchsite.web.schema import ProblemPlace
from reports.access import ReportAccess
from reports.models import Status, Visibility
from reports.revisions.pinning import NEWEST
from reports.sharing import former_sharing
from reports.sharing.serializers import FormerSharingJson, Pinned, Settings, Shown, pinned_json


class DataQuery(Fields):
    revision = serializers.ChoiceField(
        [NEWEST], default=None, help_text="Show non-members this text over all data, not over what they had"
    )


class SavingQuery(DataQuery):
    visibility = serializers.ChoiceField(
        Visibility.choices, default=None, help_text="Takes effect together with this revision"
    )


class ReportChanges(Settings, Shown):
    slug = NameField(required=False, help_text="A new name. The former one still leads to the report.")
    restore_sharing = serializers.BooleanField(
        required=False, help_text="Confirm the report's `former_sharing`, or with false forget it"
    )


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


def report_summary(request: HttpRequest, access: ReportAccess) -> dict[str, Any]:
    report, revision = access.report, access.revision
    return {
        "slug": report.slug,
        "url": absolute(request, access.path),
        "title": revision.title,
        "tags": revision.tags,
        "visibility": report.visibility,
        "follow": report.follow,
        "comments": report.comments,
        "revision": revision.number,
        "status": revision.status,  # a list revises no stale report, so "computing" would never end
    }


def report_json(request: HttpRequest, access: ReportAccess) -> dict[str, Any]:
    report, revision = access.report, access.revision
    described = report_summary(request, access) | {
        "status": access.status,
        "tables": list(access.blocks(revision).values_list("name", flat=True)),
    }
    if access.is_member:
        described |= pinned_json(report) | {"errors": revision.errors}
        described["excluded"] = [each for taken in revision.inputs.values() for each in taken["excluded"]]
    if access.can_edit:
        described["former_sharing"] = former_sharing.described(report)
    return described
