from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("reports", "0015_stored_articles"),
    ]

    operations = [
        migrations.AddField(
            model_name="storedtable",
            name="cell_count",
            field=models.PositiveIntegerField(help_text="Null if it was imported, or is from 0.1", null=True),
        ),
    ]
