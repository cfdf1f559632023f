"""Making one thing of a request that is sent twice, by a reload, a double click or a script's retry."""

import secrets
from collections.abc import Callable
from typing import TypeVar

from django.conf import settings
from django.db import transaction
from django.db.models import Model, QuerySet
from django.http import HttpRequest
from django.utils.crypto import salted_hmac
from rest_framework.request import Request

from benchsite.accounts.models import Credential, Submission, digest_of
from benchsite.web.errors import RefusedError

M = TypeVar("M", bound=Model)
C = TypeVar("C", bound=Credential)


def request_key(request: HttpRequest | Request) -> str:
    """Return what a resend has in common with the first request.

    Django masks the CSRF token anew for each page, so a form needs no other field to tell it from the next. A
    script sends `Idempotency-Key`. A request with neither is always new.
    """
    key: str | None = request.headers.get("Idempotency-Key") or request.POST.get("csrfmiddlewaretoken")
    return key or secrets.token_hex()


def fingerprint(request: HttpRequest | Request) -> str:
    """Return a secret that only the same request from the same sender gives again."""
    sent = request.data if isinstance(request, Request) else sorted(request.POST.lists())
    sender = request.headers.get("Authorization"), request.COOKIES.get(settings.SESSION_COOKIE_NAME)
    parts = (request_key(request), sender, request.path, sent)
    return salted_hmac(__name__, ascii(parts), algorithm="sha256").hexdigest()[:40]


def made_before(key: str, live: QuerySet[M]) -> M | None:
    """Return what a request with this fingerprint has made, if that is in `live`."""
    return live.filter(pk__in=Submission.objects.filter(digest=digest_of(key)).values("made")).first()


@transaction.atomic
def make_once(key: str, live: QuerySet[M], make: Callable[[], M]) -> M:
    """Call `make` for a new fingerprint, and otherwise find in `live` what it made the first time."""
    submission, is_new = Submission.objects.get_or_create(digest=digest_of(key))
    if is_new:
        made = make()
        submission.made = made.pk
        submission.save()
        return made
    if (found := made_before(key, live)) is None:
        raise RefusedError("This was sent before, and what it made has since been used or revoked.", 409)
    return found


def issue_once(
    request: HttpRequest | Request, live: QuerySet[C], make: Callable[[], C], prefix: str = ""
) -> tuple[C, str]:
    """Return what `make` saves, and its secret: the request's fingerprint, so a resend shows it again."""
    secret = prefix + fingerprint(request)

    def issue() -> C:
        made = make()
        made.digest = digest_of(secret)
        made.save(update_fields=["digest"])
        return made

    return make_once(secret, live, issue), secret
