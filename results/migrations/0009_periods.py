import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("results", "0008_sequence_numbers"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Period",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("joined", models.PositiveIntegerField()),
                (
                    "left",
                    models.PositiveIntegerField(
                        help_text="The first number at which it did not count", null=True
                    ),
                ),
            ],
        ),
        migrations.RemoveIndex(model_name="upload", name="excluded_uploads"),
        migrations.AddIndex(
            model_name="upload",
            index=models.Index(fields=["dataset", "excluded_because"], name="uploads_by_exclusion"),
        ),
        migrations.RemoveIndex(
            model_name="upload",
            name="current_by_identity",
        ),
        migrations.AddField(
            model_name="upload",
            name="arrived",
            field=models.PositiveIntegerField(
                help_text="The dataset's sequence number then, which files that came together share",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="upload",
            name="dimension_values",
            field=models.JSONField(help_text="Null until needed, unless it has runs", null=True),
        ),
        migrations.AddField(
            model_name="upload",
            name="run_columns",
            field=models.CharField(
                default="", help_text="Hash of those that name its one run", max_length=64
            ),
        ),
        migrations.AddField(
            model_name="upload",
            name="run_values",
            field=models.CharField(default="", help_text="Hash of their values", max_length=64),
        ),
        migrations.AddIndex(
            model_name="upload",
            index=models.Index(
                condition=models.Q(("replaced_at", None)),
                fields=["dataset", "identity", "run_columns", "run_values"],
                name="current_by_run",
            ),
        ),
        migrations.AddIndex(
            model_name="upload",
            index=models.Index(fields=["dataset", "sha256", "identity"], name="uploads_by_hash"),
        ),
        migrations.AddField(
            model_name="period",
            name="dataset",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="results.dataset",
            ),
        ),
        migrations.AddField(
            model_name="period",
            name="upload",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="periods", to="results.upload"
            ),
        ),
        migrations.AddIndex(
            model_name="period",
            index=models.Index(fields=["dataset", "joined"], name="periods_by_start"),
        ),
        migrations.AddIndex(
            model_name="period",
            index=models.Index(fields=["dataset", "left"], name="periods_by_end"),
        ),
    ]
