"""API tokens and one-time sign-in links."""

from datetime import timedelta

from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils import timezone

from benchsite.accounts.models import SignInLink, Token, User, digest_of
from benchsite.web.errors import RefusedError

TOKEN_PREFIX = "bs_"
LINK_LIFE = timedelta(days=3)
LAST_USE_PRECISION = timedelta(minutes=5)


def create_user(username: str) -> User:
    user = User(username=username)
    user.set_unusable_password()
    try:
        user.full_clean()
    except ValidationError as error:
        raise RefusedError(" ".join(error.messages)) from None
    if User.objects.filter(username__iexact=user.username).exists():
        raise RefusedError("There is a user of that name in other letter case.")
    user.save()
    return user


def new_token(user: User, name: str) -> str:
    return Token(user=user, name=name).issue(TOKEN_PREFIX)


def user_of_token(secret: str) -> User | None:
    token = (
        Token.objects.select_related("user").filter(digest=digest_of(secret), user__is_active=True).first()
    )
    if token is None:
        return None
    now = timezone.now()
    if token.last_used_at is None or token.last_used_at < now - LAST_USE_PRECISION:
        Token.objects.filter(pk=token.pk).update(last_used_at=now)
    return token.user


def new_sign_in_path(user: User) -> str:
    SignInLink.objects.filter(user=user).delete()
    return reverse("sign-in-link", args=[SignInLink(user=user).issue()])


def redeem_sign_in_link(secret: str) -> User | None:
    live = SignInLink.objects.filter(created_at__gt=timezone.now() - LINK_LIFE, user__is_active=True)
    link = live.select_related("user").filter(digest=digest_of(secret)).first()
    # Of two requests that found the link, only the one that deletes it gets in.
    return link.user if link and SignInLink.objects.filter(pk=link.pk).delete()[0] else None
