from datetime import timedelta

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from benchsite.accounts.models import AddressChange, ResetLink, ResetRequest, User
from benchsite.jobs.mail import mail_job, send_link
from benchsite.signin.recovery import MAIL_ADDRESS_CHANGE, MAIL_RESET, live_address_changes, users_to_reset

MAILED_LINK_LIFE = timedelta(hours=1)
# So a stranger can neither flood a mailbox nor keep its owner from having a link that works.
MOST_MAILED_LINKS = 3


@mail_job(MAIL_RESET, ResetRequest)
def mail_reset(request: ResetRequest) -> None:
    for user in users_to_reset(request.asked):
        _send_reset(user)
    request.delete()


def _send_reset(user: User) -> None:
    now = timezone.now()
    link = ResetLink(user=user, mailed=True, expires_at=now + MAILED_LINK_LIFE)
    with transaction.atomic():
        # The user may have changed their address, or been deactivated, a moment ago.
        same = User.objects.select_for_update(no_key=True).filter(
            pk=user.pk, email=user.email, is_active=True
        )
        if not same.values_list("pk"):
            return
        ResetLink.objects.filter(user=user, expires_at__lte=now).delete()
        if ResetLink.objects.filter(user=user, mailed=True).count() >= MOST_MAILED_LINKS:
            return
        path = reverse("reset-link", args=[link.issue()])
    try:
        send_link(user.email, "Reset your password", "accounts/reset.txt", path, {"username": user.username})
    except OSError:
        link.delete()
        raise


@mail_job(MAIL_ADDRESS_CHANGE, AddressChange)
def mail_address_change(change: AddressChange) -> None:
    if not live_address_changes().filter(pk=change.pk).exists():
        return
    path = reverse("confirm-address", args=[change.reissue()])
    context = {"username": change.user.username}
    send_link(change.address, "Confirm your address", "accounts/address.txt", path, context)
