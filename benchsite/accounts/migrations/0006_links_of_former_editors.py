from django.apps.registry import Apps
from django.db import migrations
from django.db.models import Exists, OuterRef
from django.utils import timezone


def end_links_of_former_editors(apps: Apps, schema_editor: object) -> None:
    editors = apps.get_model("accounts", "Membership").objects.filter(
        project=OuterRef("report__project"),
        user=OuterRef("author"),
        user__is_active=True,
        role__in=["editor", "owner"],
    )
    unfounded = apps.get_model("reports", "Link").objects.filter(~Exists(editors), revoked_at=None)
    for link in unfounded.exclude(expires_at__lte=timezone.now()).select_related("report"):
        link.revoked_at = timezone.now()
        link.save(update_fields=["revoked_at"])
        apps.get_model("accounts", "AccessEvent").objects.create(
            project_id=link.report.project_id,
            action="link.revoked",
            details={"report": link.report.slug, "link": link.pk, "from": link.role},
        )


class Migration(migrations.Migration):
    dependencies = [("accounts", "0005_printed_tokens_expire"), ("reports", "0004_uncompressed_cells")]

    operations = [migrations.RunPython(end_links_of_former_editors, migrations.RunPython.noop)]
