from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("results", "0004_given_units"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="upload",
            name="one_current_identity",
        ),
        migrations.AddField(
            model_name="batch",
            name="kept_attachments",
            field=models.JSONField(default=list, help_text="Hashes of the unchanged attachments"),
        ),
        migrations.AddField(
            model_name="upload",
            name="bounds",
            field=models.JSONField(help_text="results.replacing.Bounds, once they were needed", null=True),
        ),
        migrations.AddField(
            model_name="upload",
            name="is_partial",
            field=models.BooleanField(default=False, help_text="A later file has replaced some of its runs"),
        ),
        migrations.AddIndex(
            model_name="upload",
            index=models.Index(
                condition=models.Q(("replaced_at", None)),
                fields=["dataset", "identity"],
                name="current_by_identity",
            ),
        ),
        migrations.AddIndex(
            model_name="upload",
            index=models.Index(
                condition=models.Q(("excluded_because", ""), _negated=True),
                fields=["dataset"],
                name="excluded_uploads",
            ),
        ),
    ]
