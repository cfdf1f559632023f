"""API tokens."""

import logging
from datetime import datetime, timedelta

from django.db import OperationalError, transaction
from django.utils import timezone

from benchsite.accounts.access import lock_active, memberships_of
from benchsite.accounts.models import Scope, Token, User, digest_of
from benchsite.web.errors import RefusedError
from benchsite.web.prepared import Prepared, Slot

logger = logging.getLogger(__name__)

PREFIX = "bs_"
LAST_USE_PRECISION = timedelta(minutes=5)


@transaction.atomic
def issue_token(
    user: User,
    name: str,
    scope: str = Scope.FULL,
    project: str | None = None,
    expires: datetime | None = None,
) -> tuple[Token, str]:
    """Make a token. Return it with its secret, which cannot be had again."""
    lock_active(user)
    token = Token(user=user, name=name, scope=scope, expires_at=expires)
    if project is not None:
        membership = memberships_of(user).filter(project__slug=project).first()
        if membership is None:
            raise RefusedError(f"{user} is not a member of a project `{project}`.")
        token.project = membership.project
    return token, token.issue(PREFIX)


_TOKEN = Prepared(
    lambda: Token.objects.select_related("user", "project").filter(
        digest=Slot("digest"), user__is_active=True
    )
)


def find_token(secret: str) -> Token | None:
    """Return the token that has this secret, even if it has expired."""
    return next(iter(_TOKEN(digest=digest_of(secret))), None)


def note_use(token: Token) -> None:
    now = timezone.now()
    if token.last_used_at is None or token.last_used_at < now - LAST_USE_PRECISION:
        try:
            Token.objects.filter(pk=token.pk).update(last_used_at=now)
        except OperationalError as error:  # a full disk must not stop a script from reading
            logger.warning("The use of token %s could not be noted: %s", token.pk, error)
