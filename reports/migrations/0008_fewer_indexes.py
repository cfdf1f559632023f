import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reports", "0007_require_files_and_former_names"),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="report",
            name="newest_own",
        ),
        migrations.RemoveIndex(
            model_name="report",
            name="newest_open",
        ),
        migrations.RemoveIndex(
            model_name="report",
            name="newest_open_in_project",
        ),
        migrations.AlterField(
            model_name="report",
            name="former_sharing",
            field=models.JSONField(help_text="How it was shared before it was deleted", null=True),
        ),
        migrations.AlterField(
            model_name="report",
            name="pinned",
            field=models.ForeignKey(
                help_text="What non-members see, or last saw. Null if it was never shared.",
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="+",
                to="reports.revision",
            ),
        ),
        migrations.AlterField(
            model_name="revision",
            name="attachments",
            field=models.JSONField(default=dict, help_text="The id of each that the text mentions"),
        ),
        migrations.AlterField(
            model_name="revision",
            name="references",
            field=models.JSONField(default=list, help_text="[text, Resolved] for each in the prose"),
        ),
        migrations.AlterField(
            model_name="storedblock",
            name="fingerprint",
            field=models.CharField(blank=True, help_text="Hash of all that it is made from", max_length=64),
        ),
    ]
