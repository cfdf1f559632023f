from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("reports", "0006_fill_files_and_former_names")]

    operations = [
        migrations.RemoveField("publishedfile", "dataset"),
        migrations.RemoveField("publishedfile", "identity"),
        migrations.AlterField(
            "publishedfile", "upload", models.ForeignKey("results.upload", models.CASCADE, related_name="+")
        ),
        migrations.AddField(
            "report",
            "files",
            models.ManyToManyField(
                help_text="Published with it: all that it reads of their datasets",
                related_name="reports",
                through="reports.PublishedFile",
                to="results.upload",
            ),
        ),
        migrations.RemoveField("formername", "project_slug"),
        migrations.AlterField(
            "formername",
            "project",
            models.ForeignKey("accounts.project", models.CASCADE, related_name="former_names"),
        ),
        migrations.AddConstraint(
            "formername",
            models.UniqueConstraint(
                fields=["slug"], condition=models.Q(dataset=None, report=None), name="former_project_name"
            ),
        ),
        *(
            migrations.AddConstraint(
                "formername",
                models.UniqueConstraint(
                    fields=["project", "slug"],
                    condition=~models.Q(**{kind: None}),
                    name=f"former_{kind}_name",
                ),
            )
            for kind in ("dataset", "report")
        ),
    ]
