"""The inviter's page."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST
from rest_framework.exceptions import ValidationError

from benchsite.accounts.access import signed_in
from benchsite.invitations import inviting
from benchsite.invitations.accepting import admits_newcomers
from benchsite.invitations.api import Invitee, invitation_json, invite_once
from benchsite.invitations.targets import get_target
from benchsite.jobs.mail import can_mail_links
from benchsite.web.errors import field_messages
from benchsite.web.expiry import DaysField, in_days
from reports.models import Report
from reports.queries import RevisionQuery


class InvitationForm(Invitee):
    days = DaysField(max_value=inviting.MOST_DAYS)


@require_http_methods(["GET", "POST"])
def invitations(request: HttpRequest, **where: str) -> HttpResponse:
    target, user, link = get_target(request.user, **where), signed_in(request.user), None
    if request.method == "POST":
        try:
            form = InvitationForm.pick(request.POST)
        except ValidationError as error:
            messages.error(request, "; ".join(field_messages(error.detail)))
            return redirect(target.path)
        if target.report and (target.report.is_shared or target.report.follow):
            form.pop("revision", None)  # it was shared meanwhile, and the page did not name those readers
        made, link = invite_once(request, target, expires=in_days(form.pop("days")), **form)
        if link is None:
            messages.success(request, f"The invitation is on its way to {made.email}.")
            return redirect(target.path)
    context = {
        "target": target,
        "invitations": [invitation_json(each) for each in target.invitations().order_by("-pk")],
        "link": link,
        "revision": target.report and _revision(request, target.report),
        "can_mail": can_mail_links(),
        "admits_newcomers": admits_newcomers(user),
    }
    return render(request, "accounts/invitations.html", context)


def _revision(request: HttpRequest, report: Report) -> int | None:
    """Return the number of the revision that an invitee would get. None with `follow`."""
    asked = None if report.is_shared else RevisionQuery.pick(request.GET)["revision"]
    return None if report.follow else asked or (report.pinned or report.newest).number


@require_POST
def revoke(request: HttpRequest, invitation: int, **where: str) -> HttpResponse:
    target = get_target(request.user, **where)
    inviting.revoke(get_object_or_404(target.invitations(), pk=invitation), signed_in(request.user))
    messages.success(request, "The invitation is revoked.")
    return redirect(target.path)
