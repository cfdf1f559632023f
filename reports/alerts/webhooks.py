"""Making a project's webhooks, and queueing their deliveries."""

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.request import Request

from benchsite.accounts.access import Visitor, get_project, signed_in
from benchsite.accounts.models import Project, Role
from benchsite.accounts.resending import fingerprint, make_once
from benchsite.jobs.queue import enqueue
from benchsite.web import rates
from benchsite.web.api import Fields
from benchsite.web.errors import RefusedError
from reports.alerts.destinations import fault_of
from reports.alerts.models import LONGEST_URL, RETRY_SECONDS, Delivery, Event, Webhook
from reports.alerts.sending import new_secret
from reports.history.models import Finding

DELIVER = "alerts.deliver"
MOST_WEBHOOKS = 10
TEST_RATE = "30/hour"


class NewWebhook(Fields):
    url = serializers.CharField(max_length=LONGEST_URL)

    def validate_url(self, url: str) -> str:
        if fault := fault_of(url, settings.WEBHOOK_NETWORKS):
            raise serializers.ValidationError(fault)
        return url


def get_webhook(visitor: Visitor, project: str, webhook: int) -> Webhook:
    return get_object_or_404(get_project(visitor, project, Role.OWNER).webhooks, pk=webhook)


def add_once(request: HttpRequest | Request, project: Project, url: str) -> Webhook:
    """Add a webhook. A request that is sent again gets the same one."""

    def add() -> Webhook:
        project.lock()
        if project.webhooks.count() >= MOST_WEBHOOKS:
            raise RefusedError(f"A project can have {MOST_WEBHOOKS} webhooks. Delete one first.", 409)
        return project.webhooks.create(url=url, secret=new_secret(), maker=signed_in(request.user))

    return make_once(fingerprint(request), project.webhooks.all(), add)


def announce(finding: Finding, event: Event) -> None:
    # Locked, so that deleting one meanwhile cannot fail the transaction that judges the runs.
    for webhook in finding.dataset.project.webhooks.select_for_update(no_key=True).order_by("pk"):
        _queue(webhook, event, finding)


@transaction.atomic
def send_test(webhook: Webhook, by: Visitor) -> Delivery:
    rates.spend(TEST_RATE, "webhook test", by.pk, what="tests")
    return _queue(webhook, Event.TEST, None)


def _queue(webhook: Webhook, event: Event, finding: Finding | None) -> Delivery:
    delivery = webhook.deliveries.create(event=event, finding=finding)
    enqueue(DELIVER, delivery.pk, project=webhook.project_id)
    ended = webhook.deliveries.filter(Q(is_delivered=True) | Q(failed_mailings__gt=len(RETRY_SECONDS)))
    ended.exclude(pk__in=webhook.newest_deliveries.values("pk")).delete()
    return delivery
