from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.accounts.access import Visitor, get_project, memberships_of, signed_in
from benchsite.accounts.members import set_role
from benchsite.accounts.models import Membership, Project, Role
from benchsite.web.api import Endpoint, Fields, PageQuery, page, page_of


class RoleChange(Fields):
    role = serializers.ChoiceField(Role.choices)


class KeptLinks(Fields):
    keep_links = serializers.BooleanField(
        default=False,
        help_text="Makes the member's secret links yours. Otherwise they end when the member stops editing.",
    )


class MemberChange(RoleChange, KeptLinks):
    pass


class Member(RoleChange):
    user = serializers.CharField(max_length=150)
    active = serializers.BooleanField(help_text="False while the user is deactivated")


class OwnProject(RoleChange):
    slug = serializers.CharField()


def project_to_change(visitor: Visitor, slug: str, *, removing: str | None) -> Project:
    """Return the project whose members change. Any member can leave; the rest takes an owner."""
    return get_project(visitor, slug, Role.VIEWER if removing == visitor.get_username() else Role.OWNER)


def _described(member: Membership) -> dict[str, object]:
    return {"user": member.user.username, "role": member.role, "active": member.user.is_active}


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
        return page(request, memberships, _described)


@extend_schema(tags=["projects"])
class OneMember(Endpoint):
    @extend_schema(operation_id="set_member", request=MemberChange, responses=Member)
    def put(self, request: Request, project: str, username: str) -> Response:
        """Add a member, or change a member's role. For owners."""
        owned = get_project(request.user, project, Role.OWNER)
        change = MemberChange.read(request)
        role = Role(change.pop("role"))
        set_role(owned, username, role, signed_in(request.user), **change)
        return Response({"user": username, "role": role, "active": True})

    @extend_schema(operation_id="remove_member", parameters=[KeptLinks], responses={204: None})
    def delete(self, request: Request, project: str, username: str) -> Response:
        """Remove a member, which takes an owner, or leave."""
        found = project_to_change(request.user, project, removing=username)
        set_role(found, username, None, signed_in(request.user), **KeptLinks.pick(request.query_params))
        return Response(status=204)
