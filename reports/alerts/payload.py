"""The body of a delivery. Programs read its `data`, and Slack shows its `text`."""

import json
from html import escape
from typing import Any

from django.conf import settings
from rest_framework.utils.encoders import JSONEncoder

from benchsite.web.addresses import absolute
from reports.alerts.models import Delivery, Event
from reports.history.serializers import FindingSerializer

MOST_RESULTS = 20
LONGEST_TEXT = 1000


def body_of(delivery: Delivery) -> bytes:
    project, finding = delivery.webhook.project, delivery.finding
    data: dict[str, Any] = {"project": project.slug}
    text = f"{project}: this webhook works. Findings will come here."
    if finding:
        data |= FindingSerializer(finding).data
        data |= {"results": data["results"][:MOST_RESULTS], "result_count": len(data["results"])}
        undone = "Undone: " if delivery.event == Event.UNDONE else ""
        text = f"{project}/{finding.dataset.slug}: {undone}{finding.title}"
    text = " ".join(text.split())[:LONGEST_TEXT]
    if settings.PUBLIC_URL:
        text += f"\n{absolute(None, (finding or project).get_absolute_url())}"
    # To Slack, `<!channel>` calls everyone, and with `mrkdwn` the `_` and `*` of a test's name are emphasis.
    for_slack = {"text": escape(text, quote=False), "mrkdwn": False}
    message = {"type": delivery.event, "timestamp": delivery.created_at, **for_slack, "data": data}
    return json.dumps(message, cls=JSONEncoder).encode()
