"""New accounts, and the one-time links that let someone into one."""

from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from benchsite.accounts import log
from benchsite.accounts.access import lock_active
from benchsite.accounts.models import NAME_TAKEN, Action, ResetLink, SignInLink, User
from benchsite.web.errors import RefusedError

LINK_LIFE = timedelta(days=3)
FIRST_ADMINISTRATOR = "admin"


def create_user(
    username: str,
    by: User | None = None,
    *,
    external: bool = False,
    by_themselves: bool = False,
    hashed_password: str = "",
    proven_email: str = "",
) -> User:
    user = User(username=username, is_external=external, email=proven_email)
    user.password = hashed_password or make_password(None)
    # `serve` and the manual make this name an administrator, so no stranger may hold it.
    if by_themselves and User.normalize_username(username).casefold() == FIRST_ADMINISTRATOR:
        raise RefusedError(NAME_TAKEN)
    try:
        user.full_clean(validate_unique=False)
        with transaction.atomic():
            user.save()
            log.record(None, user if by_themselves else by, Action.USER_CREATED, user, after=user.kind)
    except ValidationError as error:
        raise RefusedError(" ".join(error.messages)) from None
    except IntegrityError:
        raise RefusedError(NAME_TAKEN) from None
    return user


@transaction.atomic
def new_sign_in_link(user: User, by: User | None = None) -> SignInLink:
    lock_active(user)
    SignInLink.objects.filter(user=user).delete()
    log.record(None, by, Action.USER_LINK_CREATED, user, after="sign-in")
    link = SignInLink(user=user, maker=by)
    link.issue()
    return link


def new_sign_in_path(user: User) -> str:
    return reverse("sign-in-link", args=[new_sign_in_link(user).reissue()])


def live_sign_in_links() -> QuerySet[SignInLink]:
    return SignInLink.objects.filter(created_at__gt=timezone.now() - LINK_LIFE, user__is_active=True)


@transaction.atomic
def new_reset_link(user: User, by: User | None) -> ResetLink:
    """Make a link to reset a password, for an administrator to pass on."""
    lock_active(user)
    ResetLink.objects.filter(user=user, mailed=False).delete()
    log.record(None, by, Action.USER_LINK_CREATED, user, after="password reset")
    link = ResetLink(user=user, maker=by, expires_at=timezone.now() + LINK_LIFE)
    link.issue()
    return link


def new_reset_path(user: User, by: User | None) -> str:
    return reverse("reset-link", args=[new_reset_link(user, by).reissue()])


def live_reset_links() -> QuerySet[ResetLink]:
    return ResetLink.objects.filter(expires_at__gt=timezone.now(), user__is_active=True)


def end_links(user: User) -> None:
    for model in (SignInLink, ResetLink):
        model.objects.filter(user=user).delete()
    user.address_changes.all().delete()


def end_links_made_by(former_administrator: User) -> None:
    for model in (SignInLink, ResetLink):
        model.objects.filter(maker=former_administrator).delete()
