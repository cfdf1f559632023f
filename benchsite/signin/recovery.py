"""Changing a password, and getting back in without it."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from benchsite.accounts.access import lock_active
from benchsite.accounts.credentials import end_links
from benchsite.accounts.models import AddressChange, ResetLink, ResetRequest, User
from benchsite.jobs.mail import RETRY_SECONDS
from benchsite.jobs.queue import enqueue
from benchsite.web import rates
from benchsite.web.errors import RefusedError

MAIL_RESET, MAIL_ADDRESS_CHANGE = "signin.mail_reset", "signin.mail_address_change"
ADDRESS_CHANGE_LIFE = timedelta(days=1)
GONE = "This link has been used, or has expired."


@transaction.atomic
def save_password(user: User, link: ResetLink | None = None, replacing: str | None = None) -> None:
    """Store what `set_password` set, which ends other sessions, and end every link into the account."""
    lock_active(user)
    if link and not ResetLink.objects.filter(pk=link.pk).delete()[0]:
        raise RefusedError(GONE, 404)
    # Hashing is slow, and an intruder's change that began before a reset must not undo it.
    if replacing is not None and not User.objects.filter(pk=user.pk, password=replacing).exists():
        raise RefusedError("The password was changed elsewhere a moment ago.", 409)
    user.save(update_fields=["password"])
    end_links(user)


@transaction.atomic
def request_reset(asked: str) -> None:
    ResetRequest.objects.filter(failed_mailings__gt=len(RETRY_SECONDS)).delete()
    enqueue(MAIL_RESET, ResetRequest.objects.create(asked=asked).pk)


def users_to_reset(asked: str) -> list[User]:
    """Return who gets a reset. Not those whom only a provider signs in: it would outlast their leaving."""
    named = User.objects.filter(Q(username__iexact=asked) | Q(email__iexact=asked), is_active=True)
    return [
        each for each in named.exclude(email="") if each.has_usable_password() or not each.identities.exists()
    ]


def request_address(user: User, address: str) -> None:
    rates.spend(settings.ACCOUNT_MAIL_RATE, "account mail", user.pk, what="mails")
    with transaction.atomic():
        user.address_changes.all().delete()
        change = AddressChange(user=user, address=address)
        change.issue()
        enqueue(MAIL_ADDRESS_CHANGE, change.pk)


def live_address_changes() -> QuerySet[AddressChange]:
    return AddressChange.objects.filter(created_at__gt=timezone.now() - ADDRESS_CHANGE_LIFE)


@transaction.atomic
def set_address(user: User, address: str) -> None:
    """Save the address for resets, and end the links that went to the last one."""
    user.email = address
    user.save(update_fields=["email"])
    user.address_changes.all().delete()
    ResetLink.objects.filter(user=user, mailed=True).delete()
