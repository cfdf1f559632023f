from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.accounts.access import administrator, get_project
from benchsite.accounts.log import event_json, events_of
from benchsite.accounts.models import Action, Role
from benchsite.web.api import Endpoint, Fields, PageQuery, page, page_of


class AccessEventJson(Fields):
    id = serializers.IntegerField()
    at = serializers.DateTimeField()
    by = serializers.CharField(allow_null=True, help_text="Null for a command on the server")
    action = serializers.CharField(help_text=f"So far one of: {', '.join(Action.values)}")
    user = serializers.CharField(allow_null=True, help_text="Whom it concerns")
    report = serializers.CharField(allow_null=True, help_text="Its name at that time")
    link = serializers.IntegerField(allow_null=True)
    invitation = serializers.IntegerField(allow_null=True)
    email = serializers.CharField(allow_null=True, help_text="Whom an invitation was for")
    expires = serializers.DateTimeField(allow_null=True)
    text = serializers.CharField(help_text="The same in words, which may change")

    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        return super().get_fields() | {
            name: serializers.JSONField(allow_null=True) for name in ("from", "to")
        }


EVENTS = page_of(AccessEventJson)


@extend_schema(tags=["projects"])
class ProjectLog(Endpoint):
    @extend_schema(operation_id="list_project_access_log", parameters=[PageQuery], responses=EVENTS)
    def get(self, request: Request, project: str) -> Response:
        """Who changed access to the project and its reports, oldest first. For owners."""
        return page(request, events_of(get_project(request.user, project, Role.OWNER)), event_json)


@extend_schema(tags=["accounts"])
class SiteLog(Endpoint):
    @extend_schema(operation_id="list_site_access_log", parameters=[PageQuery], responses=EVENTS)
    def get(self, request: Request) -> Response:
        """Who made and changed accounts, oldest first. For administrators."""
        administrator(request.user)
        return page(request, events_of(None), event_json)
