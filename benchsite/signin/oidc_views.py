"""Signing in by OpenID Connect.

The CSP's `form-action` also stops a redirect that follows a form, so the provider is reached by a
link or a refresh.
"""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_GET, require_POST

from benchsite.accounts.access import signed_in
from benchsite.invitations.accepting import destination
from benchsite.signin import identities, provider
from benchsite.signin.invitation_views import remembered_invitation
from benchsite.signin.password_views import gave_password
from benchsite.web import rates
from benchsite.web.errors import RefusedError


def _require_provider() -> None:
    if not settings.OIDC_ISSUER:
        raise Http404


@login_not_required
@require_GET
def start(request: HttpRequest) -> HttpResponse:
    _require_provider()
    # Each start stores a session, for a stranger too.
    rates.spend(settings.SIGN_IN_CLIENT_RATE, "oidc", rates.client_address(request), what="sign-ins")
    request.session.clear_expired()
    wanted = request.GET.get("next", "")
    is_here = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, allowed_hosts=None)
    return redirect(provider.authorization_url(request, {"next": wanted if is_here else reverse("home")}))


@require_POST
def connect(request: HttpRequest) -> HttpResponse:
    _require_provider()
    if not gave_password(request):
        return redirect("password")
    url = provider.authorization_url(request, {"connect": signed_in(request.user).pk})
    return render(request, "accounts/onward.html", {"url": url, "provider": settings.OIDC_NAME})


@require_POST
def disconnect(request: HttpRequest) -> HttpResponse:
    _require_provider()
    user = signed_in(request.user)
    if not user.has_usable_password():
        messages.error(request, "Set a password first, or you could not sign in again.")
    elif gave_password(request):
        user.identities.all().delete()
        messages.success(request, f"You no longer sign in with {settings.OIDC_NAME}.")
    return redirect("password")


@login_not_required
@require_GET
def callback(request: HttpRequest) -> HttpResponse:
    _require_provider()
    person, purpose = provider.finish(request)
    if "connect" in purpose:
        if request.user.pk != purpose["connect"]:
            raise RefusedError("You have signed out meanwhile.", 403)
        identities.connect(signed_in(request.user), person)
        messages.success(request, f"You can now sign in with {settings.OIDC_NAME}.")
        return redirect("password")
    onward = purpose["next"]
    if (user := identities.known_user(person)) is None:
        needs_invitation = onward == reverse("resume-invitation") and not identities.may_sign_up(person)
        invitation = remembered_invitation(request) if needs_invitation else None
        user = identities.new_user(person, invitation)
        onward = destination(invitation) if invitation else onward
    login(request, user)
    return HttpResponseRedirect(onward)
