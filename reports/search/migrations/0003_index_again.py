"""Entries gain their blocks' titles. `benchsite migrate` writes those that are missing."""

from typing import Any

from django.db import migrations, models


def forget_entries(apps: Any, schema_editor: Any) -> None:
    apps.get_model("finding", "SearchEntry").objects.using(schema_editor.connection.alias).all().delete()


class Migration(migrations.Migration):
    dependencies = [("finding", "0002_report_names")]

    operations = [
        migrations.AlterField(
            model_name="searchentry",
            name="name",
            field=models.TextField(default="", help_text="The report's, case-folded"),
        ),
        migrations.RunPython(forget_entries, migrations.RunPython.noop),
    ]
