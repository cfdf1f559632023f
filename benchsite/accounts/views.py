"""A user's tokens, a project's members, and the access logs."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from rest_framework import serializers

from benchsite.accounts.access import administrator, get_project, memberships_of, signed_in
from benchsite.accounts.api import MemberChange, project_to_change
from benchsite.accounts.log import event_json, events_of
from benchsite.accounts.members import set_role_as_seen
from benchsite.accounts.models import Project, Role, Scope
from benchsite.accounts.token_api import TokenLimits, token_once
from benchsite.web.addresses import absolute
from benchsite.web.errors import RefusedError
from benchsite.web.expiry import DaysField, in_days

EVENTS_PER_PAGE = 100


class TokenForm(TokenLimits):
    scope = serializers.ChoiceField(Scope.choices, default=Scope.READ)
    days = DaysField()


class MemberForm(MemberChange):
    user = serializers.CharField(max_length=150)
    seen = serializers.ChoiceField(Role.choices, default=None)


@require_http_methods(["GET", "POST"])
def tokens(request: HttpRequest) -> HttpResponse:
    user = signed_in(request.user)
    made, secret = None, None
    if request.method == "POST":
        form = TokenForm.pick(request.POST)
        made, secret = token_once(request, expires=in_days(form.pop("days")), **form)
    context = {
        "tokens": user.tokens.select_related("project").order_by("-pk"),
        "memberships": memberships_of(user).order_by("project__slug"),
        "made": made,
        "secret": secret,
        "site": absolute(request, "/").rstrip("/"),
    }
    return render(request, "accounts/tokens.html", context)


@require_POST
def revoke_token(request: HttpRequest, token: int) -> HttpResponse:
    get_object_or_404(signed_in(request.user).tokens, pk=token).delete()
    messages.success(request, "The token is revoked.")
    return redirect("tokens")


@require_POST
def members(request: HttpRequest, project: str) -> HttpResponse:
    user, removing = signed_in(request.user), "remove" in request.POST
    found = project_to_change(user, project, removing=request.POST.get("user") if removing else None)
    form = MemberForm.pick(request.POST)
    name, role = form.pop("user"), Role(form.pop("role"))
    try:
        set_role_as_seen(found, name, None if removing else role, user, **form)
    except RefusedError as error:
        messages.error(request, str(error))
    return redirect(found if found.memberships.filter(user=user).exists() else "home")


@require_safe
def project_log(request: HttpRequest, project: str) -> HttpResponse:
    return _log_page(request, get_project(request.user, project, Role.OWNER))


@require_safe
def site_log(request: HttpRequest) -> HttpResponse:
    administrator(request.user)
    return _log_page(request, None)


def _log_page(request: HttpRequest, project: Project | None) -> HttpResponse:
    page = Paginator(events_of(project).order_by("-pk"), EVENTS_PER_PAGE).get_page(request.GET.get("page"))
    context = {"project": project, "page": page, "events": [event_json(each) for each in page]}
    return render(request, "accounts/access_log.html", context)
