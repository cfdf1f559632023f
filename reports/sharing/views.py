"""The share dialog. Each action answers with the dialog as it then is."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods, require_POST
from rest_framework import serializers

from benchsite.accounts.access import lock_active, signed_in
from benchsite.web.api import Fields
from benchsite.web.expiry import DaysField, in_days
from reports.access import ReportAccess
from reports.models import Invited, Link, Report, Visibility
from reports.queries import RevisionNumber
from reports.revisions import pinning
from reports.revisions.pinning import Choice
from reports.revisions.revisions import lock
from reports.sharing import former_sharing, sharing
from reports.sharing.api import issue_link
from reports.sharing.serializers import Settings, Shown

FOLLOW = "follow"  # in place of a revision's number
Action = Callable[..., str | None]  # gives the address of the link that it made, if any


class OutdatedError(Exception):
    """The report's sharing is no longer what the dialog showed, as after a change in another tab."""


class RoleForm(Fields):
    role = serializers.ChoiceField(Invited.choices)


class LinkForm(RoleForm):
    days = DaysField()


class GrantForm(RoleForm):
    user = serializers.CharField(max_length=150)


class OnScreen(Fields):
    on_screen = RevisionNumber(default=None)


def _in_dialog(action: Action) -> Callable[..., HttpResponse]:
    @wraps(action)
    def view(request: HttpRequest, access: ReportAccess, **rest: Any) -> HttpResponse:
        context: dict[str, Any] = {}
        if request.method == "POST":
            try:
                with transaction.atomic():
                    context["new_link"] = action(request, access.report, **rest)
            except OutdatedError:
                context["was_outdated"] = True
        return render(request, "reports/share.html", context | _dialog(request, access))

    return view


@require_http_methods(["GET", "POST"])
@_in_dialog
def share(request: HttpRequest, report: Report) -> None:
    settings, revision = Settings.pick(request.POST), None
    # Closing is never refused, and shows no one anything new.
    is_closing = settings.get("visibility") == Visibility.PRIVATE and report.visibility != Visibility.PRIVATE
    if not is_closing:
        revision = _chosen_revision(request, report)
    sharing.change_settings(report, settings, signed_in(request.user), revision)


@require_POST
@_in_dialog
def publish(request: HttpRequest, report: Report) -> None:
    sharing.publish(report, signed_in(request.user), _chosen_revision(request, report))


@require_POST
@_in_dialog
def settle_former_sharing(request: HttpRequest, report: Report) -> None:
    restore = "forget" not in request.POST
    revision = _chosen_revision(request, report) if restore else None
    former_sharing.settle(report, restore, signed_in(request.user), revision)


@require_POST
@_in_dialog
def create_link(request: HttpRequest, report: Report) -> str:
    form, user = LinkForm.pick(request.POST), signed_in(request.user)

    def make() -> Link:
        revision = _chosen_revision(request, report)
        return sharing.create_link(report, user, form["role"], in_days(form["days"]), revision)

    return issue_link(request, report, make)[1]


@require_POST
@_in_dialog
def revoke_link(request: HttpRequest, report: Report, link: int) -> None:
    sharing.revoke_link(report, link, signed_in(request.user))


@require_POST
@_in_dialog
def grant(request: HttpRequest, report: Report) -> None:
    form = GrantForm.pick(request.POST)
    role = None if "remove" in request.POST else form["role"]
    revision = _chosen_revision(request, report) if role else None
    sharing.set_grant(report, form["user"], role, signed_in(request.user), revision)


def _chosen_revision(request: HttpRequest, report: Report) -> Choice:
    """Lock the report, check that the dialog told the truth, and apply its choice of what outsiders see."""
    user, given = signed_in(request.user), request.POST.get("revision")
    lock_active(user)
    lock(report)
    if request.POST.get("state") not in (None, _state(report)):
        raise OutdatedError
    if given:
        sharing.put_settings(report, {"follow": given == FOLLOW}, user)
    return None if given == FOLLOW else Shown.pick(request.POST).get("revision")


def _state(report: Report) -> str:
    return f"{report.visibility} {report.is_shared} {FOLLOW if report.follow else report.pinned_id}"


def _dialog(request: HttpRequest, access: ReportAccess) -> dict[str, Any]:
    report = access.report
    report.refresh_from_db()
    on_screen = access.get_revision(OnScreen.pick(request.GET)["on_screen"]).number
    pinned, audience = report.pinned.number if report.pinned else None, sharing.audience(report)
    # Never more than they had, unless the editor picks it.
    usual = pinned if audience else min(on_screen, pinned or on_screen)
    former = former_sharing.described(report)
    return {
        "access": access,
        "report": report,
        "query": f"?on_screen={on_screen}",
        "state": _state(report),
        "audience": audience,
        "on_screen": on_screen,
        "pinned": pinned,
        "revisions": sorted({on_screen, pinned or on_screen}),
        "chosen": FOLLOW if report.follow else usual,
        "former": former,
        "former_audience": former
        and sharing.in_words(
            former["visibility"], len(former["people"]), former["links"], former["invitations"]
        ),
        "links": report.live_links.select_related("author").order_by("pk"),
        "grants": report.grants.select_related("user").order_by("pk"),
        "members": report.project.memberships.select_related("user").order_by("user__username"),
        "is_behind": pinning.is_behind(report),
    }
