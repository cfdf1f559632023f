from datetime import datetime
from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.accounts.access import signed_in
from benchsite.accounts.models import Scope, Token
from benchsite.accounts.resending import issue_once
from benchsite.accounts.tokens import PREFIX, issue_token
from benchsite.web.api import Endpoint, Fields, NameField, PageQuery, page, page_of
from benchsite.web.errors import RefusedError
from benchsite.web.expiry import ExpiryField


class TokenLimits(Fields):
    name = serializers.CharField(max_length=100, default="unnamed")
    scope = serializers.ChoiceField(Scope.choices, default=Scope.FULL)
    project = NameField(default=None, allow_null=True, help_text="Null for all of the user's projects")


class NewToken(TokenLimits):
    expires = ExpiryField(default=None, allow_null=True)


class TokenJson(NewToken):
    id = serializers.IntegerField()
    created_at = serializers.DateTimeField()
    last_used_at = serializers.DateTimeField(allow_null=True, help_text="Up to five minutes early")
    token = serializers.CharField(required=False, help_text="Given once, when it is made")


def token_once(request: HttpRequest | Request, **limits: Any) -> tuple[Token, str]:
    user = signed_in(request.user)
    return issue_once(request, user.tokens.all(), lambda: issue_token(user, **limits)[0], PREFIX)


def _described(token: Token) -> dict[str, Any]:
    return {
        "id": token.pk,
        "name": token.name,
        "scope": token.scope,
        "project": token.project.slug if token.project else None,
        "expires": token.expires_at,
        "created_at": token.created_at,
        "last_used_at": token.last_used_at,
    }


def _refuse_outliving(maker: object, expires: datetime | None) -> None:
    if isinstance(maker, Token) and maker.expires_at and (expires is None or expires > maker.expires_at):
        last = maker.expires_at.isoformat()
        raise RefusedError(f"A token cannot make one that outlives it: give `expires`, up to {last}.", 403)


@extend_schema(tags=["accounts"])
class Tokens(Endpoint):
    @extend_schema(operation_id="list_tokens", parameters=[PageQuery], responses=page_of(TokenJson))
    def get(self, request: Request) -> Response:
        """The caller's tokens, expired ones too."""
        return page(request, signed_in(request.user).tokens.select_related("project"), _described)

    @extend_schema(operation_id="create_token", request=NewToken, responses={201: TokenJson})
    def post(self, request: Request) -> Response:
        """Make a token. One that is limited to a scope or a project cannot."""
        signed_in(request.user)
        wanted = NewToken.read(request)
        _refuse_outliving(request.auth, wanted["expires"])
        token, secret = token_once(request, **wanted)
        return Response(_described(token) | {"token": secret}, status=201)


@extend_schema(tags=["accounts"])
class OneToken(Endpoint):
    @extend_schema(operation_id="revoke_token", responses={204: None})
    def delete(self, request: Request, token: int) -> Response:
        """Revoke one of the caller's tokens."""
        get_object_or_404(signed_in(request.user).tokens, pk=token).delete()
        return Response(status=204)
