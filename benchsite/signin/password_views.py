"""The password page, the address that resets go to, and the reset itself."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from benchsite.accounts.access import signed_in
from benchsite.accounts.credentials import live_reset_links
from benchsite.accounts.models import digest_of
from benchsite.jobs.mail import can_mail_links
from benchsite.signin import recovery
from benchsite.signin.throttle import Attempt, remember_browser
from benchsite.signin.views import CAME_BY_LINK
from benchsite.web import rates
from benchsite.web.errors import RefusedError

get_or_post = require_http_methods(["GET", "POST"])


class AddressForm(forms.Form):
    address = forms.EmailField(required=False, max_length=254)


class ResetForm(forms.Form):
    asked = forms.CharField(max_length=254, label="User name or email address")


def _knows_password(request: HttpRequest) -> bool:
    return signed_in(request.user).has_usable_password() and not request.session.get(CAME_BY_LINK)


def gave_password(request: HttpRequest) -> bool:
    """Check the password in the form: a borrowed session must not add a way into the account."""
    if not _knows_password(request):
        return True
    user = signed_in(request.user)
    attempt = Attempt(request, user.username)
    right = user.check_password(request.POST.get("password", ""))
    attempt.ended(right=right)
    if not right:
        messages.error(request, "The password is wrong.")
    return right


@get_or_post
def password(request: HttpRequest) -> HttpResponse:
    user, knows_one = signed_in(request.user), _knows_password(request)
    given = request.POST if request.method == "POST" else None
    form = (PasswordChangeForm if knows_one else SetPasswordForm)(user, given, label_suffix="")
    if knows_one and form.is_bound:
        Attempt(request, user.username).ended(right="old_password" not in form.errors)
    if form.is_valid():
        checked = user.password
        recovery.save_password(form.save(commit=False), replacing=checked)
        update_session_auth_hash(request, user)
        request.session.pop(CAME_BY_LINK, None)
        messages.success(request, "Your password is set. You are signed out everywhere else.")
        return remember_browser(redirect("home"), user)
    context = {
        "form": form,
        "knows_one": knows_one,
        "can_mail": can_mail_links(),
        "change": recovery.live_address_changes().filter(user=user).first(),
        "provider": settings.OIDC_ISSUER and settings.OIDC_NAME,
        "is_connected": user.identities.filter(issuer=settings.OIDC_ISSUER).exists(),
    }
    return render(request, "accounts/password.html", context)


@require_POST
def change_address(request: HttpRequest) -> HttpResponse:
    user, form = signed_in(request.user), AddressForm(request.POST)
    if not form.is_valid():
        messages.error(request, "That is not an email address.")
    elif (address := form.cleaned_data["address"]) and not can_mail_links():
        messages.error(request, "This site sends no email.")
    elif gave_password(request):
        if address in ("", user.email):
            recovery.set_address(user, address)
            messages.success(request, "Saved.")
        else:
            recovery.request_address(user, address)
    return redirect("password")


@login_not_required  # the way through the sign-in page would put the secret in a query string
@get_or_post
def confirm_address(request: HttpRequest, code: str) -> HttpResponse:
    """Confirm an address. It takes both the link and the account, so no stranger or mail scanner can."""
    if not request.user.is_authenticated:
        raise RefusedError("Sign in, and then open this link again.", 403)
    user = signed_in(request.user)
    change = recovery.live_address_changes().filter(user=user, digest=digest_of(code)).first()
    if change is None:
        raise RefusedError("This link has been used, has expired, or is for another account.", 404)
    if request.method == "GET":
        return render(request, "accounts/confirm_address.html", {"address": change.address})
    recovery.set_address(user, change.address)
    messages.success(request, "Your address is confirmed.")
    return redirect("password")


@login_not_required
@get_or_post
def ask_for_reset(request: HttpRequest) -> HttpResponse:
    form = ResetForm(request.POST if request.method == "POST" else None, label_suffix="")
    if can_mail_links() and form.is_valid():
        rates.spend(settings.RESET_RATE, "reset", rates.client_address(request), what="requests for a reset")
        recovery.request_reset(form.cleaned_data["asked"])
        messages.success(
            request, "If that account has an address, a link is on its way. It works for an hour."
        )
        return redirect("reset")
    return render(request, "accounts/reset.html", {"form": form, "can_mail": can_mail_links()})


@login_not_required
@get_or_post
def reset(request: HttpRequest, code: str) -> HttpResponse:
    """Set a password by a link. GET changes nothing, because scanners follow the links in mail."""
    link = live_reset_links().select_related("user").filter(digest=digest_of(code)).first()
    if link is None:
        raise RefusedError(recovery.GONE, 404)
    form = SetPasswordForm(link.user, request.POST if request.method == "POST" else None, label_suffix="")
    if form.is_valid():
        recovery.save_password(form.save(commit=False), link)
        login(request, link.user)
        messages.success(
            request, "Your password is set. You are signed out everywhere else; your API tokens still work."
        )
        return remember_browser(redirect("home"), link.user)
    return render(request, "accounts/new_password.html", {"form": form, "username": link.user.username})
