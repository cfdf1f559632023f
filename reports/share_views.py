"""The share dialog. Each action answers with the dialog as it then is."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods, require_POST
from rest_framework import serializers

from benchsite.accounts.access import signed_in
from benchsite.web.addresses import absolute
from benchsite.web.api import Fields
from benchsite.web.expiry import DaysField, in_days
from reports import sharing
from reports.access import Reader
from reports.models import Invited
from reports.serializers import GrantJson, Settings


class LinkForm(Fields):
    role = serializers.ChoiceField(Invited.choices)
    days = DaysField()


@require_http_methods(["GET", "POST"])
def share(request: HttpRequest, reader: Reader) -> HttpResponse:
    if request.method == "POST":
        sharing.change_settings(reader.report, Settings.pick(request.POST), signed_in(request.user))
    return _dialog(request, reader)


@require_POST
def publish(request: HttpRequest, reader: Reader) -> HttpResponse:
    sharing.publish(reader.report)
    return _dialog(request, reader)


@require_POST
def create_link(request: HttpRequest, reader: Reader) -> HttpResponse:
    form = LinkForm.pick(request.POST)
    _, path = sharing.create_link(reader.report, signed_in(request.user), form["role"], in_days(form["days"]))
    return _dialog(request, reader, new_link=absolute(request, path))


@require_POST
def revoke_link(request: HttpRequest, reader: Reader, link: int) -> HttpResponse:
    sharing.revoke_link(reader.report, link, signed_in(request.user))
    return _dialog(request, reader)


@require_POST
def grant(request: HttpRequest, reader: Reader) -> HttpResponse:
    form = GrantJson.pick(request.POST)
    role = None if "remove" in request.POST else form["role"]
    sharing.set_grant(reader.report, form["user"], role, signed_in(request.user))
    return _dialog(request, reader)


def _dialog(request: HttpRequest, reader: Reader, new_link: str = "") -> HttpResponse:
    report = reader.report
    context = {
        "reader": reader,
        "report": report,
        "links": report.live_links.select_related("author").order_by("pk"),
        "grants": report.grants.select_related("user").order_by("pk"),
        "members": report.project.memberships.select_related("user").order_by("user__username"),
        "new_link": new_link,
        "is_behind": sharing.is_behind(report),
    }
    return render(request, "reports/share.html", context)
