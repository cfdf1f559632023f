from functools import partial

from django.urls import reverse
from django.utils import timezone

from benchsite.invitations.inviting import MAIL_INVITATION
from benchsite.invitations.models import Invitation
from benchsite.jobs.account_mail import deliver, give_up, send_link
from benchsite.jobs.claims import Claim, job


@job(MAIL_INVITATION, give_up=partial(give_up, Invitation))
def mail_invitation(claim: Claim) -> None:
    unsent = Invitation.objects.live().filter(pk=claim.subject, sent_at=None)
    deliver(claim, MAIL_INVITATION, unsent.first(), _send)


def _send(invitation: Invitation) -> None:
    path = reverse("invitation", args=[invitation.reissue()])
    subject = f"{invitation.inviter} invites you to {invitation.offer}"
    send_link(invitation.email, subject, "accounts/invitation.txt", path, {"invitation": invitation})
    Invitation.objects.filter(pk=invitation.pk).update(sent_at=timezone.now())
