"""The job that makes one attempt at a delivery."""

from django.conf import settings
from django.utils import timezone

from benchsite.jobs.retries import retried_job
from reports.alerts.models import RETRY_SECONDS, Delivery
from reports.alerts.payload import body_of
from reports.alerts.sending import NotDeliveredError, post, signed_headers
from reports.alerts.webhooks import DELIVER


@retried_job(DELIVER, Delivery, RETRY_SECONDS)
def deliver(delivery: Delivery) -> None:
    webhook, row, now = delivery.webhook, Delivery.objects.filter(pk=delivery.pk), timezone.now()
    if webhook.project.deleted_at or (delivery.finding and delivery.finding.dataset.deleted_at):
        row.delete()
        return
    status = None
    try:
        if not webhook.is_active:
            raise NotDeliveredError("the webhook's maker is no longer a member")
        body = body_of(delivery)
        headers = signed_headers(webhook.secret, str(delivery), int(now.timestamp()), body)
        status = post(webhook.url, headers, body, settings.WEBHOOK_NETWORKS)
        if not 200 <= status < 300:
            redirect = ", and redirects are not followed" if 300 <= status < 400 else ""
            raise NotDeliveredError(f"the answer was {status}{redirect}")
    except NotDeliveredError as error:
        row.update(attempted_at=now, status=status, error=str(error))
        raise
    row.update(attempted_at=now, status=status, error="", is_delivered=True)
