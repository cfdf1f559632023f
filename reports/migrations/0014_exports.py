import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

from benchsite.web.binary_queries import stored_as_it_is


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0007_erased_uploads"),
        ("reports", "0013_previews"),
    ]

    operations = [
        migrations.CreateModel(
            name="Export",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "fingerprint",
                    models.CharField(help_text="Hash of all that it is made from", max_length=64),
                ),
                ("details", models.JSONField(help_text="What the job makes it from")),
                (
                    "asker",
                    models.CharField(help_text="Hash of the user or address that first asked", max_length=64),
                ),
                ("for_members", models.BooleanField()),
                (
                    "status",
                    models.PositiveSmallIntegerField(
                        help_text="Of the reply; null until it is made", null=True
                    ),
                ),
                ("error", models.TextField(blank=True)),
                ("size", models.PositiveBigIntegerField(default=0)),
                ("packed_size", models.PositiveBigIntegerField(default=0)),
                ("changed_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="exports",
                        to="accounts.project",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ExportPiece",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("start", models.PositiveBigIntegerField()),
                ("data", models.BinaryField(help_text="In zlib")),
                (
                    "export",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="pieces",
                        to="reports.export",
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="export",
            constraint=models.UniqueConstraint(fields=("project", "fingerprint"), name="one_export"),
        ),
        migrations.AddConstraint(
            model_name="exportpiece",
            constraint=models.UniqueConstraint(fields=("export", "start"), name="one_export_piece"),
        ),
        stored_as_it_is("reports_exportpiece", "data"),
    ]
