"""The OpenID Connect provider. authlib checks state, nonce, signature, issuer, audience and expiry."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.http import HttpRequest
from django.urls import reverse

from benchsite.web.errors import RefusedError

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS = 10
GOOGLE = "accounts.google.com"
LONGEST_SUBJECT, LONGEST_ADDRESS = 255, 254


@dataclass(frozen=True)
class Person:
    """What the provider vouches for."""

    subject: str
    wished_name: str
    proven_email: str  # empty unless the provider has verified it


def authorization_url(request: HttpRequest, purpose: dict[str, Any]) -> str:
    """Begin a sign-in. `purpose` is kept in the session, and comes back from `finish`."""
    callback = settings.PUBLIC_URL + reverse("oidc-callback")
    with _refusing_failures():
        begun = _client().create_authorization_url(callback)
    _client().save_authorize_data(request, redirect_uri=callback, purpose=purpose, **begun)
    return str(begun["url"])


def finish(request: HttpRequest) -> tuple[Person, dict[str, Any]]:
    client = _client()
    if "error" in request.GET:
        raise RefusedError(f"You were not signed in by {settings.OIDC_NAME}.", 403)
    begun = client.framework.get_state_data(request.session, request.GET.get("state"))
    if begun is None:
        raise RefusedError("This sign-in was not begun in this browser, or took too long. Try again.", 400)
    with _refusing_failures():
        token = client.authorize_access_token(request)
        # Only from an ID token: without one, `userinfo` would be whatever the reply holds, unchecked.
        claims = token["userinfo"] if "id_token" in token else {}
        subject = claims.get("sub")
        if not (isinstance(subject, str) and 0 < len(subject) <= LONGEST_SUBJECT and subject.isprintable()):
            raise ValueError("there is no ID token with a usable `sub`")
        # Some providers keep the profile out of the ID token.
        if "email" not in claims and "userinfo_endpoint" in client.server_metadata:
            claims = client.userinfo(token=token)
    name = claims.get("preferred_username") or claims.get("email") or ""
    return Person(subject, str(name).partition("@")[0], _proven_email(claims)), begun["purpose"]


def _proven_email(claims: dict[str, Any]) -> str:
    email = claims.get("email")
    verified = claims.get("email_verified", claims.get("xms_edov"))  # Entra's name for it
    is_verified = verified is True or verified in ("true", "1")  # some providers send it as text
    if is_verified and isinstance(email, str) and len(email) <= LONGEST_ADDRESS:
        with suppress(ValidationError):
            validate_email(email)
            return email if _is_vouched_for(email.rpartition("@")[2].lower(), claims) else ""
    return ""


def _is_vouched_for(domain: str, claims: dict[str, Any]) -> bool:
    """Return False for a personal Google account, which keeps any address that it once read."""
    is_google = urlsplit(settings.OIDC_ISSUER).hostname == GOOGLE
    return not is_google or domain in ("gmail.com", str(claims.get("hd", "")).lower())


def _client() -> Any:
    return _client_for(settings.OIDC_ISSUER, settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET)


@cache  # it keeps the provider's metadata and keys
def _client_for(issuer: str, client_id: str, secret: str) -> Any:
    from authlib.integrations.django_client import OAuth  # slow to import, and most sites have no provider

    return OAuth().register(
        "oidc",
        issuer=issuer,
        client_id=client_id,
        client_secret=secret or None,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid email profile",
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT_SECONDS,
        },
    )


@contextmanager
def _refusing_failures() -> Iterator[None]:
    from authlib.common.errors import AuthlibBaseError
    from joserfc.errors import JoseError

    try:
        yield
    except OSError as error:  # requests' errors too
        logger.warning("The OpenID Connect provider cannot be used: %s", error)
        raise RefusedError(f"There is no answer from {settings.OIDC_NAME}. Try again later.", 503) from None
    except (AuthlibBaseError, JoseError, RuntimeError, KeyError, ValueError) as error:
        logger.warning("The OpenID Connect provider's answer is refused: %s", error)
        detail = f"The answer from {settings.OIDC_NAME} cannot be accepted; this site's log says why."
        raise RefusedError(detail, 403) from None
