from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.contrib.auth import login, password_validation
from django.contrib.auth.hashers import make_password
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from benchsite.accounts.models import NAME_TAKEN, User
from benchsite.accounts.resending import fingerprint, made_before, make_once
from benchsite.jobs.mail import can_mail_links
from benchsite.signin.recovery import request_address
from benchsite.signin.throttle import remember_browser
from benchsite.web.errors import RefusedError


class NewAccountForm(forms.Form):
    username = forms.CharField(
        max_length=150,
        label="User name",
        help_text="Letters, digits and @ . + - _",
        widget=forms.TextInput({"autocomplete": "username", "autocapitalize": "none"}),
    )
    password1, password2 = (
        forms.CharField(
            label=label, strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
        )
        for label in ("Password", "Password again")
    )

    email = forms.EmailField(
        required=False, max_length=254, label="Email address", help_text="Optional: for a forgotten password"
    )

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST if request.method == "POST" else None, label_suffix="")
        self._request = request
        if not can_mail_links():
            del self.fields["email"]

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if not self.errors and given["password1"] != given["password2"]:
            self.add_error("password2", "The two passwords differ.")
        elif not self.errors:
            try:
                password_validation.validate_password(given["password1"], User(username=given["username"]))
            except forms.ValidationError as error:
                self.add_error("password1", error)
        return given

    def create(self, make: Callable[[str, str], User]) -> User:
        """Call `make` with the name and the hashed password, unless this form has made its account."""
        hashed = make_password(self.cleaned_data["password1"])  # slow, so before any lock is taken
        key, name = fingerprint(self._request), self.cleaned_data["username"]
        user = make_once(key, User.objects.all(), lambda: make(name, hashed))
        if user.password != hashed and not self.made_before():
            raise RefusedError(NAME_TAKEN)
        return user

    def made_before(self) -> User | None:
        """Return the account that this very form made when it was first sent, if it still opens it."""
        user = made_before(fingerprint(self._request), User.objects.filter(is_active=True))
        return user if user and user.check_password(self.cleaned_data["password1"]) else None

    @property
    def address(self) -> str:
        return str(self.cleaned_data.get("email", ""))

    def sign_in(self, new_user: User, onward: str) -> HttpResponse:
        login(self._request, new_user)
        if self.address and not new_user.email:
            request_address(new_user, self.address)
            messages.success(self._request, f"Open the link in the mail to {self.address} to confirm it.")
        return remember_browser(HttpResponseRedirect(onward), new_user)
