"""The API of a report's secret links, and of the people that it is opened to."""

from collections.abc import Callable
from functools import partial

from django.http import HttpRequest
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.accounts.access import signed_in
from benchsite.accounts.models import Role
from benchsite.accounts.resending import issue_once
from benchsite.web.addresses import absolute
from benchsite.web.api import Endpoint, PageQuery, page, page_of
from reports.access import get_api_access
from reports.models import Link, Report
from reports.sharing import serializers as json
from reports.sharing import sharing


def issue_link(request: HttpRequest | Request, report: Report, make: Callable[[], Link]) -> tuple[Link, str]:
    """Return the secret link that `make` saves, and its address. A resend gives the same."""
    link, secret = issue_once(request, report.live_links, make)
    return link, absolute(request, reverse("linked-report", args=[secret]))


@extend_schema(tags=["sharing"])
class Links(Endpoint):
    @extend_schema(operation_id="list_links", parameters=[PageQuery], responses=page_of(json.LinkJson))
    def get(self, request: Request, project: str, report: str) -> Response:
        """The links that still work."""
        links = get_api_access(request, project, report, Role.EDITOR).report.live_links
        return page(request, links, lambda each: json.LinkJson(each).data)

    @extend_schema(operation_id="create_link", request=json.NewLink, responses={201: json.NewLinkJson})
    def post(self, request: Request, project: str, report: str) -> Response:
        """Make a secret link."""
        found = get_api_access(request, project, report, Role.EDITOR).report
        make = partial(sharing.create_link, found, signed_in(request.user), **json.NewLink.read(request))
        link, url = issue_link(request, found, make)
        return Response({**json.LinkJson(link).data, "url": url, **json.pinned_json(found)}, status=201)


@extend_schema(tags=["sharing"])
class OneLink(Endpoint):
    @extend_schema(operation_id="revoke_link", responses={204: None})
    def delete(self, request: Request, project: str, report: str, link: int) -> Response:
        """Revoke a link."""
        access = get_api_access(request, project, report, Role.EDITOR)
        sharing.revoke_link(access.report, link, signed_in(request.user))
        return Response(status=204)


@extend_schema(tags=["sharing"])
class People(Endpoint):
    @extend_schema(operation_id="list_people", parameters=[PageQuery], responses=page_of(json.GrantJson))
    def get(self, request: Request, project: str, report: str) -> Response:
        """The people outside the project that this report is opened to."""
        grants = get_api_access(request, project, report, Role.EDITOR).report.grants.select_related("user")
        return page(request, grants, lambda each: {"user": each.user.username, "role": each.role})


@extend_schema(tags=["sharing"])
class OnePerson(Endpoint):
    @extend_schema(operation_id="grant_report", request=json.GrantRole, responses=json.GrantJson)
    def put(self, request: Request, project: str, report: str, username: str) -> Response:
        """Open this one report to someone."""
        access = get_api_access(request, project, report, Role.EDITOR)
        grant = json.GrantRole.read(request)
        sharing.set_grant(access.report, username, by=signed_in(request.user), **grant)
        return Response({"user": username, "role": grant["role"], **json.pinned_json(access.report)})

    @extend_schema(operation_id="revoke_grant", responses={204: None})
    def delete(self, request: Request, project: str, report: str, username: str) -> Response:
        """Take that back."""
        access = get_api_access(request, project, report, Role.EDITOR)
        sharing.set_grant(access.report, username, None, signed_in(request.user))
        return Response(status=204)
