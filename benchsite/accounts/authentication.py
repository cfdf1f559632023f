from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from benchsite.accounts.models import Token, User
from benchsite.accounts.scopes import require_within_limits
from benchsite.accounts.tokens import find_token, note_use


class BearerAuthentication(BaseAuthentication):
    """Authenticates a token and checks its limits, so that no view can forget them."""

    def authenticate(self, request: Request) -> tuple[User, Token] | None:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            return None
        if (token := find_token(secret.strip())) is None:
            raise AuthenticationFailed("The token is wrong, or has been revoked.")
        if token.has_expired:
            raise AuthenticationFailed(f"The token expired on {token.expires_at:%Y-%m-%d at %H:%M} UTC.")
        note_use(token)
        match = request.resolver_match
        assert match is not None
        require_within_limits(token, request.method or "", match.route, match.kwargs.get("project"))
        token.user.confined_to = token.project_id
        return token.user, token

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = BearerAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
