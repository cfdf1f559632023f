"""The Watch button, and the page of a project's webhooks."""

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from benchsite.accounts.access import get_membership, get_project
from benchsite.accounts.models import Role
from reports.alerts import webhooks
from reports.alerts.api import WatchJson
from reports.alerts.watching import set_watching


@require_POST
def watch(request: HttpRequest, project: str) -> HttpResponse:
    membership = get_membership(request.user, project)
    watching = WatchJson.pick(request.POST)["watching"]
    set_watching(membership, watching)
    messages.success(request, f"New findings will {'' if watching else 'no longer '}reach your inbox.")
    return redirect(membership.project)


@require_http_methods(["GET", "POST"])
def webhooks_page(request: HttpRequest, project: str) -> HttpResponse:
    found, made = get_project(request.user, project, Role.OWNER), None
    if request.method == "POST":
        made = webhooks.add_once(request, found, **webhooks.NewWebhook.pick(request.POST))
    context = {
        "project": found,
        "made": made,
        "webhooks": found.webhooks.select_related("maker").order_by("-pk"),
        "has_public_url": bool(settings.PUBLIC_URL),
    }
    return render(request, "alerts/webhooks.html", context)


@require_POST
def send_test(request: HttpRequest, project: str, webhook: int) -> HttpResponse:
    webhooks.send_test(webhooks.get_webhook(request.user, project, webhook), request.user)
    messages.success(request, "A test is on its way. Reload this page for the answer.")
    return redirect("webhooks", project)


@require_POST
def delete(request: HttpRequest, project: str, webhook: int) -> HttpResponse:
    webhooks.get_webhook(request.user, project, webhook).delete()
    messages.success(request, "The webhook is deleted.")
    return redirect("webhooks", project)
