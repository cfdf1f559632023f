from datetime import timedelta

from django.apps.registry import Apps
from django.db import migrations
from django.utils import timezone


def expire_printed_tokens(apps: Apps, schema_editor: object) -> None:
    """They may be in logs. A script that uses one has 30 days to be given another."""
    printed = apps.get_model("accounts", "Token").objects.filter(name="printed at start", expires_at=None)
    printed.filter(last_used_at=None).delete()
    printed.update(expires_at=timezone.now() + timedelta(days=30))


class Migration(migrations.Migration):
    dependencies = [("accounts", "0004_submissions_and_publishing")]

    operations = [migrations.RunPython(expire_printed_tokens, migrations.RunPython.noop)]
