"""`benchsite token` and `benchsite link`."""

import argparse
from typing import TYPE_CHECKING

from benchsite.cli.errors import CommandError
from benchsite.cli.site import migrate

if TYPE_CHECKING:
    from benchsite.accounts.models import User

DEFAULT_ADDRESS = "http://127.0.0.1:8000"


def token(arguments: argparse.Namespace) -> None:
    user = _user(arguments)
    from benchsite.accounts.credentials import new_token

    print(new_token(user, "from the command line"))


def link(arguments: argparse.Namespace) -> None:
    user = _user(arguments)
    from django.conf import settings

    from benchsite.accounts.credentials import new_sign_in_path

    print((settings.PUBLIC_URL or DEFAULT_ADDRESS) + new_sign_in_path(user))


def _user(arguments: argparse.Namespace) -> "User":
    migrate()
    from benchsite.accounts.credentials import create_user
    from benchsite.accounts.models import User
    from benchsite.web.errors import RefusedError

    user = User.objects.filter(username=arguments.user).first()
    if user is None and not arguments.create_user:
        raise CommandError(f"There is no user `{arguments.user}`; add --create-user to make one.")
    try:
        user = user or create_user(arguments.user)
    except RefusedError as error:
        raise CommandError(str(error)) from None
    if arguments.admin:
        user.is_superuser = True
        user.save()
    return user
