from typing import Any

from django.db import transaction
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.accounts import people
from benchsite.accounts.access import administrator, get_user
from benchsite.accounts.models import Kind, User
from benchsite.web.api import Endpoint, Fields, PageQuery, page, page_of
from benchsite.web.errors import RefusedError


class UserChanges(Fields):
    kind = serializers.ChoiceField(Kind.choices, required=False)
    active = serializers.BooleanField(required=False)
    successor = serializers.CharField(
        required=False,
        max_length=150,
        help_text="On deactivating: gets the projects that only this user owns",
    )
    keep_links = serializers.BooleanField(
        required=False, help_text="On deactivating: makes their secret links yours, in projects that you own"
    )


class UserJson(Fields):
    user = serializers.CharField()
    kind = serializers.ChoiceField(Kind.choices)
    active = serializers.BooleanField()
    created_at = serializers.DateTimeField()
    last_signed_in_at = serializers.DateTimeField(allow_null=True)


def _described(user: User) -> dict[str, Any]:
    return {
        "user": user.username,
        "kind": user.kind,
        "active": user.is_active,
        "created_at": user.date_joined,
        "last_signed_in_at": user.last_login,
    }


@transaction.atomic
def change_user(
    user: User,
    by: User,
    kind: str | None = None,
    active: bool | None = None,
    successor: str | None = None,
    keep_links: bool = False,
) -> None:
    if (successor or keep_links) and active is not False:
        raise RefusedError("`successor` and `keep_links` go with deactivating.")
    if active:
        people.reactivate(user, by)
    elif active is False:
        people.deactivate(user, by, get_user(successor) if successor else None, keep_links=keep_links)
    if kind:
        people.set_kind(user, Kind(kind), by)


@extend_schema(tags=["accounts"])
class Users(Endpoint):
    @extend_schema(operation_id="list_users", parameters=[PageQuery], responses=page_of(UserJson))
    def get(self, request: Request) -> Response:
        """Every account. For administrators."""
        administrator(request.user)
        return page(request, User.objects.all(), _described)


@extend_schema(tags=["accounts"])
class OneUser(Endpoint):
    @extend_schema(operation_id="change_user", request=UserChanges, responses=UserJson)
    def patch(self, request: Request, username: str) -> Response:
        """Deactivate or reactivate an account, or change its kind. For administrators."""
        admin = administrator(request.user)
        user = get_object_or_404(User, username=username)
        change_user(user, admin, **UserChanges.read(request))
        return Response(_described(user))
