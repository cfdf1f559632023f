from typing import Any

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.accounts.access import signed_in
from benchsite.accounts.resending import issue_once
from benchsite.invitations import inviting
from benchsite.invitations.models import Invitation
from benchsite.invitations.targets import InvitationTarget, get_target
from benchsite.web.addresses import absolute
from benchsite.web.api import Endpoint, PageQuery, page, page_of
from benchsite.web.expiry import ExpiryField
from reports.sharing.serializers import Pinned, Shown, pinned_json


class Invitee(Shown):
    role = serializers.CharField(
        required=False,
        max_length=10,
        help_text="To a project: `viewer`, `commenter`, `editor` or `owner`. "
        "To a report: `view` or `comment`. To the site: `regular` or `external`. Default: the first.",
    )
    email = serializers.EmailField(required=False, max_length=254, help_text="Where to send it")


class NewInvitation(Invitee):
    expires = ExpiryField(
        required=False,
        help_text=f"Default: in {inviting.USUAL_DAYS} days. At most {inviting.MOST_DAYS} days on.",
    )


class InvitationJson(Pinned):
    id = serializers.IntegerField()
    role = serializers.CharField()
    report = serializers.CharField(allow_null=True)
    email = serializers.EmailField(allow_null=True)
    mail = serializers.ChoiceField(["queued", "sent", "failed"], allow_null=True)
    invited_by = serializers.CharField()
    created_at = serializers.DateTimeField()
    expires = serializers.DateTimeField()
    url = serializers.URLField(
        required=False, allow_null=True, help_text="Given once, when it is made; null if it goes by mail"
    )


def invitation_json(invitation: Invitation) -> dict[str, Any]:
    return {
        "id": invitation.pk,
        "role": invitation.role,
        "report": invitation.report.slug if invitation.report else None,
        "email": invitation.email or None,
        "mail": inviting.mail_state(invitation),
        "invited_by": invitation.inviter.username,
        "created_at": invitation.created_at,
        "expires": invitation.expires_at,
    }


def invite_once(
    request: HttpRequest | Request, target: InvitationTarget, **fields: Any
) -> tuple[Invitation, str | None]:
    """Invite someone. Return the invitation and its URL; one that is mailed has none."""
    user = signed_in(request.user)
    made, secret = issue_once(request, target.invitations(), lambda: inviting.invite(target, user, **fields))
    return made, None if made.by_mail else absolute(request, reverse("invitation", args=[secret]))


class _Invitations(Endpoint):
    def get(self, request: Request, **where: str) -> Response:
        return page(request, get_target(request.user, **where).invitations(), invitation_json)

    def post(self, request: Request, **where: str) -> Response:
        target = get_target(request.user, **where)
        made, url = invite_once(request, target, **NewInvitation.read(request))
        pinned = pinned_json(target.report) if target.report else {}
        return Response(invitation_json(made) | {"url": url, **pinned}, status=201)


class _OneInvitation(Endpoint):
    def delete(self, request: Request, invitation: int, **where: str) -> Response:
        found = get_object_or_404(get_target(request.user, **where).invitations(), pk=invitation)
        inviting.revoke(found, signed_in(request.user))
        return Response(status=204)


_PAGE = page_of(InvitationJson)


def endpoints(target: str, who: str) -> tuple[type[Endpoint], type[Endpoint]]:
    """Return the endpoints of the list and of one invitation, described for this kind of target."""

    def described(operation: str, text: str, **more: Any) -> Any:
        return extend_schema(
            operation_id=operation, description=f"{text} For {who}.", tags=["invitations"], **more
        )

    @extend_schema_view(
        get=described(
            f"list_{target}_invitations", "The open invitations.", parameters=[PageQuery], responses=_PAGE
        ),
        post=described(
            f"invite_to_{target}",
            f"Invite one person to the {target}.",
            request=NewInvitation,
            responses={201: InvitationJson},
        ),
    )
    class Invitations(_Invitations):
        pass

    @extend_schema_view(delete=described(f"revoke_{target}_invitation", "Revoke one.", responses={204: None}))
    class OneInvitation(_OneInvitation):
        pass

    return Invitations, OneInvitation
