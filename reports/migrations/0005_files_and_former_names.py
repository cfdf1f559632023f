from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("accounts", "0003_link_makers"),
        ("reports", "0004_uncompressed_cells"),
        ("results", "0005_runs_of_one_name"),
    ]

    operations = [
        migrations.AddField(
            "publishedfile",
            "upload",
            models.ForeignKey("results.upload", models.CASCADE, null=True, related_name="+"),
        ),
        migrations.AddField(
            "publishedfile",
            "brought",
            models.BooleanField(default=True, help_text="False if the dataset already had it"),
        ),
        migrations.AddField(
            "report", "former_sharing", models.JSONField(help_text="See reports.former_sharing", null=True)
        ),
        migrations.AlterField(
            "report",
            "pinned",
            models.ForeignKey(
                help_text="What non-members see, or last saw. Null if it was never shared. See reports.pinning.",
                null=True,
                on_delete=models.RESTRICT,
                related_name="+",
                to="reports.revision",
            ),
        ),
        migrations.RemoveConstraint("formername", "former_name"),
        migrations.RenameField("formername", "project", "project_slug"),
        migrations.AddField(
            "formername",
            "project",
            models.ForeignKey("accounts.project", models.CASCADE, null=True, related_name="former_names"),
        ),
        migrations.AddField(
            "formername",
            "dataset",
            models.ForeignKey("results.dataset", models.CASCADE, null=True, related_name="former_names"),
        ),
        migrations.AlterField(
            "formername",
            "report",
            models.ForeignKey("reports.report", models.CASCADE, null=True, related_name="former_names"),
        ),
        migrations.AlterField("formername", "slug", models.CharField(db_index=True, max_length=80)),
    ]
