from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.accounts.access import get_project, memberships_of, set_role, signed_in
from benchsite.accounts.models import Role
from benchsite.web.api import Endpoint, Fields, PageQuery, page, page_of


class RoleChange(Fields):
    role = serializers.ChoiceField(Role.choices)


class Member(RoleChange):
    user = serializers.CharField(max_length=150)


class OwnProject(RoleChange):
    slug = serializers.CharField()


@extend_schema(tags=["projects"])
class Projects(Endpoint):
    @extend_schema(operation_id="list_projects", parameters=[PageQuery], responses=page_of(OwnProject))
    def get(self, request: Request) -> Response:
        """The projects that the caller is a member of."""
        memberships = memberships_of(signed_in(request.user))
        return page(request, memberships, lambda each: {"slug": each.project.slug, "role": each.role})


@extend_schema(tags=["projects"])
class Members(Endpoint):
    @extend_schema(operation_id="list_members", parameters=[PageQuery], responses=page_of(Member))
    def get(self, request: Request, project: str) -> Response:
        """A project's members."""
        memberships = get_project(request.user, project).memberships.select_related("user")
        return page(request, memberships, lambda each: {"user": each.user.username, "role": each.role})


@extend_schema(tags=["projects"])
class OneMember(Endpoint):
    @extend_schema(operation_id="set_member", request=RoleChange, responses=Member)
    def put(self, request: Request, project: str, username: str) -> Response:
        """Add a member, or change a member's role. For owners."""
        owned = get_project(request.user, project, Role.OWNER)
        role = Role(RoleChange.read(request)["role"])
        set_role(owned, username, role)
        return Response({"user": username, "role": role})

    @extend_schema(operation_id="remove_member", responses={204: None})
    def delete(self, request: Request, project: str, username: str) -> Response:
        """Remove a member. For owners."""
        set_role(get_project(request.user, project, Role.OWNER), username, None)
        return Response(status=204)
