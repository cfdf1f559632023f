"""The page that an invitation's link opens."""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_http_methods

from benchsite.accounts.models import User, digest_of
from benchsite.invitations import accepting
from benchsite.invitations.models import Invitation
from benchsite.signin.forms import NewAccountForm
from benchsite.web.errors import RefusedError

# Carries the secret across signing in. As `?next=` it would reach logs.
COOKIE, COOKIE_SECONDS = "benchsite_invitation", 3600
ACCEPTED = "accepted_invitation"  # in the session: its digest, and where it led


def remembered_invitation(request: HttpRequest) -> Invitation | None:
    return accepting.find_invitation(request.COOKIES.get(COOKIE, ""))


@login_not_required
@require_http_methods(["GET", "POST"])
def invitation(request: HttpRequest, code: str) -> HttpResponse:
    """Show or accept an invitation. GET changes nothing, because scanners follow the links in mail."""
    found = accepting.find_invitation(code)
    response = _answer(request, found) if found else _answer_again(request, code)
    if found and response.status_code == 302:
        request.session[ACCEPTED] = [found.digest, accepting.destination(found)]
    if request.method == "GET" and not request.user.is_authenticated:
        secure = settings.SESSION_COOKIE_SECURE
        response.set_cookie(
            COOKIE, code, COOKIE_SECONDS, path="/accounts/", secure=secure, httponly=True, samesite="Lax"
        )
    elif COOKIE in request.COOKIES and request.user.is_authenticated:
        response.delete_cookie(COOKIE, path="/accounts/", samesite="Lax")
    return response


@require_GET
def resume(request: HttpRequest) -> HttpResponse:
    if remembered_invitation(request) is None:
        raise RefusedError("Open the link in your invitation again.", 404)
    return redirect("invitation", request.COOKIES[COOKIE])


def _answer_again(request: HttpRequest, code: str) -> HttpResponse:
    """Lead on whoever has just accepted, and comes again by Back or a resend."""
    digest, destination = request.session.get(ACCEPTED, ("", ""))
    if digest == digest_of(code):
        return redirect(destination)
    form = NewAccountForm(request)
    if form.is_valid() and (user := form.made_before()):
        return form.sign_in(user, reverse("home"))
    raise RefusedError(accepting.GONE, 404)


def _answer(request: HttpRequest, found: Invitation) -> HttpResponse:
    context: dict[str, object] = {"invitation": found, "destination": accepting.destination(found)}
    if isinstance(request.user, User):
        if request.method == "POST":
            accepting.accept(found, request.user)
            return redirect(accepting.destination(found))
        context["gives_more"] = accepting.gives_more(found, request.user)
    elif accepting.admits_newcomers(found.inviter):
        form = NewAccountForm(request)
        if form.is_valid():
            proven = form.address if accepting.proves(found, form.address) else ""
            try:
                user = form.create(lambda name, hashed: accepting.join(found, name, hashed, proven))
            except RefusedError as error:
                form.add_error("username" if error.status == 422 else None, str(error))
            else:
                return form.sign_in(user, accepting.destination(found))
        context["form"] = form
    context["provider"] = settings.OIDC_ISSUER and settings.OIDC_NAME
    return render(request, "accounts/invitation.html", context)
