from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("results", "0005_runs_of_one_name"),
    ]

    operations = [
        migrations.AddField(
            model_name="stagedfile",
            name="columns",
            field=models.TextField(default="", help_text="The rest of that reading, as JSON"),
        ),
        migrations.AddField(
            model_name="stagedfile",
            name="hints",
            field=models.CharField(
                default="", help_text="Hash of the hints that it was read with", max_length=64
            ),
        ),
        migrations.AddField(
            model_name="stagedfile",
            name="rows",
            field=models.BinaryField(default=b"", help_text="As they were read on arrival, in Parquet"),
        ),
        migrations.AlterField(
            model_name="dataset",
            name="memory",
            field=models.JSONField(default=dict, help_text="formats.column_hints.ColumnHints"),
        ),
    ]
