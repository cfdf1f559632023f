"""`benchsite token`, `link`, `deactivate` and `reactivate`."""

import argparse
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING

from benchsite.cli.errors import CommandError

if TYPE_CHECKING:
    from benchsite.accounts.models import User

DEFAULT_ADDRESS = "http://127.0.0.1:8000"
SCOPES = ["read", "upload", "publish", "full"]  # accounts.models.Scope, which would need Django


def add_commands(command: Callable[[str, str, str], argparse.ArgumentParser]) -> None:
    def about_a_user(name: str, text: str, *, may_create: bool = False) -> argparse.ArgumentParser:
        sub = command(name, f"users:{name}", f"{text}; run it on the server's machine")
        sub.add_argument("user")
        sub.set_defaults(create_user=False, admin=False)
        if may_create:
            sub.add_argument("--create-user", action="store_true", help="make the user if there is none")
            sub.add_argument("--admin", action="store_true", help="make the user an administrator")
        return sub

    sub = about_a_user("token", "Print a new API token", may_create=True)
    sub.add_argument("--name", default="from the command line", help="what it is for")
    sub.add_argument("--scope", choices=SCOPES, default="full", help="default: %(default)s")
    sub.add_argument("--project", help="the only project that it reaches")
    sub.add_argument("--expires", type=_expiry, metavar="WHEN", help="days as in 90d, or 2030-01-31[T12:00Z]")

    sub = about_a_user("link", "Print a one-time sign-in link", may_create=True)
    sub.add_argument("--reset", action="store_true", help="a link that asks for a new password first")

    sub = about_a_user("deactivate", "Shut a user out, and end their sessions, tokens and links")
    sub.add_argument("--successor", metavar="USER", help="gets the projects that only this user owns")
    about_a_user("reactivate", "Let a deactivated user back in")


def token(arguments: argparse.Namespace) -> None:
    with _user(arguments) as user:
        from benchsite.accounts.token_api import TokenLimits
        from benchsite.accounts.tokens import issue_token

        # Not `pick`: an empty --project, as from an unset variable, must not mean every project.
        limits = TokenLimits(data={name: getattr(arguments, name) for name in ("name", "scope", "project")})
        limits.is_valid(raise_exception=True)
        _, secret = issue_token(user, expires=arguments.expires, **limits.validated_data)
    print(secret)


def link(arguments: argparse.Namespace) -> None:
    with _user(arguments) as user:
        from django.conf import settings

        from benchsite.accounts.credentials import new_reset_path, new_sign_in_path

        path = new_reset_path(user, None) if arguments.reset else new_sign_in_path(user)
    print((settings.PUBLIC_URL or DEFAULT_ADDRESS) + path)


def deactivate(arguments: argparse.Namespace) -> None:
    with _user(arguments) as user:
        from benchsite.accounts import access, people

        people.deactivate(user, None, access.get_user(arguments.successor) if arguments.successor else None)


def reactivate(arguments: argparse.Namespace) -> None:
    with _user(arguments) as user:
        from benchsite.accounts import people

        people.reactivate(user, None)


@contextmanager
def _user(arguments: argparse.Namespace) -> Iterator["User"]:
    """Yield the named user in a transaction, so that a refused command makes no user or administrator."""
    from benchsite.cli.site import migrate

    migrate()
    from django.db import transaction
    from rest_framework.exceptions import ValidationError

    from benchsite.accounts.credentials import create_user
    from benchsite.accounts.models import Kind, User
    from benchsite.accounts.people import set_kind
    from benchsite.web.errors import RefusedError, field_messages

    try:
        with transaction.atomic():
            user = User.objects.filter(username=arguments.user).first()
            if user is None and not arguments.create_user:
                advice = (
                    "; add --create-user to make one"
                    if arguments.run in ("users:token", "users:link")
                    else ""
                )
                raise CommandError(f"There is no user `{arguments.user}`{advice}.")
            user = user or create_user(arguments.user)
            if arguments.admin:
                set_kind(user, Kind.ADMINISTRATOR, None)
            yield user
    except RefusedError as error:
        raise CommandError(str(error)) from None
    except ValidationError as error:
        raise CommandError("; ".join(field_messages(error.detail))) from None


def _expiry(text: str) -> datetime:
    now = datetime.now(UTC)
    try:
        when = now + timedelta(days=int(text[:-1])) if text.endswith("d") else datetime.fromisoformat(text)
        when = when.replace(tzinfo=when.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise argparse.ArgumentTypeError("give days as in 90d, or a date as in 2030-01-31") from None
    if when <= now:
        raise argparse.ArgumentTypeError("that is in the past")
    return when
