from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST
from rest_framework import serializers

from benchsite.accounts import credentials
from benchsite.accounts.access import get_project, set_role, signed_in
from benchsite.accounts.api import Member
from benchsite.accounts.models import Role, User
from benchsite.web.addresses import absolute
from benchsite.web.api import Fields
from benchsite.web.errors import RefusedError

CAME_BY_LINK = "came_by_link"  # in the session: may set a password without knowing the old one


class NewToken(Fields):
    name = serializers.CharField(max_length=100, default="unnamed")


@login_not_required
@require_GET
def sign_in_by_link(request: HttpRequest, code: str) -> HttpResponse:
    user = credentials.redeem_sign_in_link(code)
    if user is None:
        raise RefusedError(
            "This link has been used, or has expired. `benchsite link USER` makes another.", 404
        )
    login(request, user)
    request.session[CAME_BY_LINK] = True
    return redirect("home")


@require_http_methods(["GET", "POST"])
def password(request: HttpRequest) -> HttpResponse:
    user = signed_in(request.user)
    knows_one = user.has_usable_password() and not request.session.get(CAME_BY_LINK)
    form = (PasswordChangeForm if knows_one else SetPasswordForm)(user, request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        request.session.pop(CAME_BY_LINK, None)
        messages.success(request, "Your password is set.")
        return redirect("home")
    return render(request, "accounts/password.html", {"form": form})


@require_http_methods(["GET", "POST"])
def tokens(request: HttpRequest) -> HttpResponse:
    user = signed_in(request.user)
    secret = (
        credentials.new_token(user, NewToken.pick(request.POST)["name"]) if request.method == "POST" else None
    )
    context = {
        "tokens": user.tokens.order_by("-pk"),
        "secret": secret,
        "site": absolute(request, "/").rstrip("/"),
    }
    return render(request, "accounts/tokens.html", context)


@require_POST
def revoke_token(request: HttpRequest, token: int) -> HttpResponse:
    get_object_or_404(signed_in(request.user).tokens, pk=token).delete()
    messages.success(request, "The token is revoked.")
    return redirect("tokens")


@require_http_methods(["GET", "POST"])
def people(request: HttpRequest) -> HttpResponse:
    if not signed_in(request.user).is_superuser:
        raise PermissionDenied("Only an administrator can add people.")
    context: dict[str, object] = {"people": User.objects.order_by("username")}
    if request.method == "POST":
        try:
            added = credentials.create_user(request.POST.get("username", "").replace("\0", " ").strip())
            context |= {"added": added, "link": absolute(request, credentials.new_sign_in_path(added))}
        except RefusedError as error:
            messages.error(request, str(error))
    return render(request, "accounts/people.html", context)


@require_POST
def members(request: HttpRequest, project: str) -> HttpResponse:
    owned = get_project(request.user, project, Role.OWNER)
    change = Member.pick(request.POST)
    try:
        set_role(owned, change["user"], None if "remove" in request.POST else Role(change["role"]))
    except RefusedError as error:
        messages.error(request, str(error))
    return redirect(owned if owned.memberships.filter(user=signed_in(request.user)).exists() else "home")
