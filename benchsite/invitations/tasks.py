from django.urls import reverse
from django.utils import timezone

from benchsite.invitations.inviting import MAIL_INVITATION
from benchsite.invitations.models import Invitation
from benchsite.jobs.mail import mail_job, send_link


@mail_job(MAIL_INVITATION, Invitation)
def mail_invitation(invitation: Invitation) -> None:
    if invitation.sent_at or invitation.expires_at <= timezone.now():
        return
    path = reverse("invitation", args=[invitation.reissue()])
    subject = f"{invitation.inviter} invites you to {invitation.offer}"
    send_link(invitation.email, subject, "accounts/invitation.txt", path, {"invitation": invitation})
    Invitation.objects.filter(pk=invitation.pk).update(sent_at=timezone.now())
