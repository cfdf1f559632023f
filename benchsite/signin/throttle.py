"""Slows the guessing of passwords. No count is by user name alone, so no stranger can lock anyone out."""

import secrets
from contextlib import suppress
from typing import TypeVar

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from benchsite.accounts.models import User
from benchsite.web import rates
from benchsite.web.errors import RefusedError

Response = TypeVar("Response", bound=HttpResponse)
COOKIE, COOKIE_SECONDS = "benchsite_browser", 365 * 86400
WHAT = "wrong passwords"


class Attempt:
    """One try at a password. Making it raises 429 if there have been too many."""

    def __init__(self, request: HttpRequest, username: str) -> None:
        # A browser that has signed in before has a count of its own, whoever shares its address.
        salt = _salt(User.objects.filter(username=username).first() or User())
        browser = request.get_signed_cookie(COOKIE, None, salt=salt, max_age=COOKIE_SECONDS)
        client = rates.client_address(request)
        self._key = ("sign-in", username, browser or client)
        self._client_key = None if browser else ("sign-in client", client)
        if self._client_key:
            rates.refuse_if_spent(settings.SIGN_IN_CLIENT_RATE, *self._client_key, what=WHAT)
        # Counted before the outcome is known, or many guesses at once would all pass.
        rates.spend(settings.SIGN_IN_RATE, *self._key, what=WHAT)

    def ended(self, *, right: bool) -> None:
        if right:
            rates.forget(settings.SIGN_IN_RATE, *self._key)
        elif self._client_key:
            with suppress(RefusedError):
                rates.spend(settings.SIGN_IN_CLIENT_RATE, *self._client_key, what=WHAT)


def remember_browser(response: Response, user: User) -> Response:
    response.set_signed_cookie(
        COOKIE,
        secrets.token_hex(16),
        salt=_salt(user),
        max_age=COOKIE_SECONDS,
        path="/accounts/",
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response


def _salt(user: User) -> str:
    """Return a salt that changes with the password, or whoever knew the last could hoard counts."""
    return f"{user.pk}.{user.get_session_auth_hash()}"
