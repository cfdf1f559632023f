"""Which account a provider's person is. Issuer and subject decide it; a name or an address never does."""

import re
from itertools import count

from django.conf import settings
from django.db import IntegrityError, transaction

from benchsite.accounts.credentials import FIRST_ADMINISTRATOR, create_user
from benchsite.accounts.models import Identity, User
from benchsite.invitations.accepting import join
from benchsite.invitations.models import Invitation
from benchsite.signin.provider import Person
from benchsite.web.errors import RefusedError

LONGEST_MADE_NAME = 60


def known_user(person: Person) -> User | None:
    found = User.objects.filter(
        identities__issuer=settings.OIDC_ISSUER, identities__subject=person.subject
    ).first()
    if found and not found.is_active:
        raise RefusedError("Your account here is deactivated.", 403)
    return found


def may_sign_up(person: Person) -> bool:
    domain = person.proven_email.rpartition("@")[2].lower()
    return settings.OIDC_SIGN_UP == ["anyone"] or (bool(domain) and f"@{domain}" in settings.OIDC_SIGN_UP)


@transaction.atomic
def new_user(person: Person, invitation: Invitation | None) -> User:
    """Make an account for the provider's person, and accept the invitation if there is one."""
    how_to_connect = f"sign in with its password, and connect {settings.OIDC_NAME} on the Password page."
    # Said only to someone who has proved the address. It also stops a deactivated person's return.
    if person.proven_email and User.objects.filter(email__iexact=person.proven_email).exists():
        raise RefusedError(f"An account here has your address. To use it, {how_to_connect}", 409)
    name = _free_name(person.wished_name)
    if invitation:
        user = join(invitation, name, proven_email=person.proven_email)
    elif may_sign_up(person):
        user = create_user(name, by_themselves=True, proven_email=person.proven_email)
    else:
        raise RefusedError(
            f"Ask for an invitation to this site. If you have an account, {how_to_connect}", 403
        )
    connect(user, person)
    return user


def connect(user: User, person: Person) -> None:
    try:
        with transaction.atomic():
            Identity.objects.get_or_create(user=user, issuer=settings.OIDC_ISSUER, subject=person.subject)
    except IntegrityError:
        raise RefusedError("One of the two accounts is already connected to another.", 409) from None


def _free_name(wished: str) -> str:
    stem = re.sub(r"[^A-Za-z0-9_.+-]+", "-", wished).strip("-.+")[:LONGEST_MADE_NAME] or "user"
    taken = {
        name.lower()
        for name in User.objects.filter(username__istartswith=stem).values_list("username", flat=True)
    }
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if name.lower() not in taken and name.lower() != FIRST_ADMINISTRATOR)
