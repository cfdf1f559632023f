from typing import Any

from django import forms
from django.contrib.auth import password_validation
from django.contrib.auth.hashers import make_password

from benchsite.accounts.models import User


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

    def hashed_password(self) -> str:
        """Slow on purpose, so ask before any lock is taken."""
        return make_password(self.cleaned_data["password1"])
