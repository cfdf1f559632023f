"""Signing in with a password or a one-time link, and signing up."""

from typing import Any

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from benchsite.accounts import credentials
from benchsite.accounts.models import digest_of
from benchsite.signin.forms import NewAccountForm
from benchsite.signin.throttle import Attempt, remember_browser
from benchsite.web import rates
from benchsite.web.errors import RefusedError

CAME_BY_LINK = "came_by_link"  # in the session: may set a password without knowing the old one


class SignInForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": "The user name or the password is wrong.",
    }

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, label_suffix="", **options)
        self.fields["username"].label = "User name"

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        assert self.request is not None
        attempt = Attempt(self.request, self.cleaned_data["username"])
        try:
            return super().clean()
        finally:
            attempt.ended(right=self.user_cache is not None)


class SignIn(LoginView):
    template_name = "accounts/login.html"
    authentication_form = SignInForm
    http_method_names = ["get", "head", "post"]

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        provider = settings.OIDC_ISSUER and settings.OIDC_NAME
        return super().get_context_data(provider=provider, can_sign_up=settings.SIGN_UP != "closed", **kwargs)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        return remember_browser(super().form_valid(form), form.get_user())


@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
def sign_in_by_link(request: HttpRequest, code: str) -> HttpResponse:
    """Sign in by a one-time link. GET changes nothing, because chat programs and scanners follow links."""
    found = credentials.live_sign_in_links().filter(digest=digest_of(code))
    link = found.select_related("user").first()
    # Of two requests that found the link, only the one that deletes it gets in.
    if link is None or (request.method == "POST" and not found.delete()[0]):
        if request.session.get(CAME_BY_LINK):  # as by Back, just after signing in
            return redirect("home")
        raise RefusedError(
            "This link has been used, or has expired. `benchsite link USER` makes another.", 404
        )
    if request.method != "POST":
        return render(request, "accounts/sign_in_link.html", {"username": link.user.username})
    login(request, link.user)
    request.session[CAME_BY_LINK] = True
    return remember_browser(redirect("home"), link.user)


@login_not_required
@require_http_methods(["GET", "POST"])
def sign_up(request: HttpRequest) -> HttpResponse:
    if settings.SIGN_UP == "closed":
        raise RefusedError("Accounts on this site are by invitation.", 403)
    if request.user.is_authenticated:  # as by Back, just after signing up
        return redirect("home")
    form = NewAccountForm(request)
    if form.is_valid():
        rates.spend(settings.SIGN_UP_RATE, "sign-up", rates.client_address(request), what="new accounts")
        try:
            user = form.create(
                lambda name, hashed: credentials.create_user(
                    name, by_themselves=True, external=settings.SIGN_UP == "external", hashed_password=hashed
                )
            )
        except RefusedError as error:
            form.add_error("username", str(error))
        else:
            return form.sign_in(user, reverse("home"))
    return render(request, "accounts/sign_up.html", {"form": form})
