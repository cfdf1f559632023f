from django.db import migrations, models

from benchsite.web.binary_queries import stored_as_it_is


class Migration(migrations.Migration):
    dependencies = [("reports", "0009_erased_revisions")]

    operations = [
        migrations.CreateModel(
            "StoredTable",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        "reports.revision", models.CASCADE, related_name="+", help_text="It was computed for"
                    ),
                ),
                ("name", models.CharField(max_length=80)),
                (
                    "fingerprint",
                    models.CharField(
                        max_length=64, blank=True, db_index=True, help_text="Hash of all that it is made from"
                    ),
                ),
                ("format_version", models.PositiveSmallIntegerField()),
                (
                    "description",
                    models.TextField(
                        help_text="JSON, as text because jsonb reorders keys; empty until computed"
                    ),
                ),
                ("cells", models.BinaryField(help_text="Parquet")),
            ],
        ),
        stored_as_it_is("reports_storedtable", "cells"),
        migrations.AddField(
            "storedblock",
            "table",
            models.ForeignKey("reports.storedtable", models.RESTRICT, null=True, related_name="blocks"),
        ),
        migrations.AlterField(
            "revision",
            "inputs",
            models.JSONField(help_text="results.snapshots.Snapshot of each dataset, by slug"),
        ),
    ]
