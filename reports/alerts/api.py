"""The API of watching and of webhooks."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.accounts.access import get_membership, get_project
from benchsite.accounts.models import Role
from benchsite.web.api import Endpoint, Fields, PageQuery, page, page_of
from reports.alerts import webhooks
from reports.alerts.models import Delivery, Webhook
from reports.alerts.watching import is_watching, set_watching


class WatchJson(Fields):
    watching = serializers.BooleanField()


class DeliveryJson(serializers.ModelSerializer[Delivery]):
    id = serializers.CharField(source="__str__", help_text="Its `webhook-id`")
    type = serializers.CharField(source="event")
    finding = serializers.IntegerField(source="finding_id", allow_null=True)
    state = serializers.CharField(help_text="`pending`, `delivered` or `failed`")
    attempts = serializers.IntegerField()

    class Meta:
        model = Delivery
        fields = [
            *("id", "type", "finding", "state", "attempts"),
            *("status", "error", "created_at", "attempted_at"),
        ]


class WebhookJson(serializers.ModelSerializer[Webhook]):
    maker = serializers.CharField(source="maker.username")
    active = serializers.BooleanField(source="is_active", help_text="Whether its maker is still a member")
    deliveries = DeliveryJson(source="newest_deliveries", many=True, help_text="The newest first")

    class Meta:
        model = Webhook
        fields = ["id", "url", "maker", "active", "created_at", "deliveries"]


class WebhookWithSecret(WebhookJson):
    class Meta(WebhookJson.Meta):
        fields = [*WebhookJson.Meta.fields, "secret"]


@extend_schema(tags=["alerts"])
class Watching(Endpoint):
    @extend_schema(operation_id="get_watch", responses=WatchJson)
    def get(self, request: Request, project: str) -> Response:
        """Whether the caller hears of the project's findings."""
        return Response({"watching": is_watching(get_membership(request.user, project))})

    @extend_schema(operation_id="set_watch", request=WatchJson, responses=WatchJson)
    def put(self, request: Request, project: str) -> Response:
        """Start or stop watching."""
        set_watching(get_membership(request.user, project), **WatchJson.read(request))
        return self.get(request, project)


@extend_schema(tags=["alerts"])
class Webhooks(Endpoint):
    @extend_schema(operation_id="list_webhooks", parameters=[PageQuery], responses=page_of(WebhookJson))
    def get(self, request: Request, project: str) -> Response:
        """A project's webhooks, each with its newest deliveries. For owners."""
        found = get_project(request.user, project, Role.OWNER).webhooks.select_related("maker")
        return page(request, found, lambda each: WebhookJson(each).data)

    @extend_schema(
        operation_id="create_webhook", request=webhooks.NewWebhook, responses={201: WebhookWithSecret}
    )
    def post(self, request: Request, project: str) -> Response:
        """Add a webhook. Only this reply has its secret."""
        found = get_project(request.user, project, Role.OWNER)
        made = webhooks.add_once(request, found, **webhooks.NewWebhook.read(request))
        return Response(WebhookWithSecret(made).data, status=201)


@extend_schema(tags=["alerts"])
class OneWebhook(Endpoint):
    @extend_schema(operation_id="get_webhook", responses=WebhookJson)
    def get(self, request: Request, project: str, webhook: int) -> Response:
        """A webhook, with its newest deliveries."""
        return Response(WebhookJson(webhooks.get_webhook(request.user, project, webhook)).data)

    @extend_schema(operation_id="delete_webhook", responses={204: None})
    def delete(self, request: Request, project: str, webhook: int) -> Response:
        """Delete a webhook, and the deliveries that wait for it."""
        webhooks.get_webhook(request.user, project, webhook).delete()
        return Response(status=204)


@extend_schema(tags=["alerts"])
class WebhookTest(Endpoint):
    @extend_schema(operation_id="test_webhook", request=None, responses={202: DeliveryJson})
    def post(self, request: Request, project: str, webhook: int) -> Response:
        """Queue a delivery of the type `webhook.test`."""
        queued = webhooks.send_test(webhooks.get_webhook(request.user, project, webhook), request.user)
        return Response(DeliveryJson(queued).data, status=202)
