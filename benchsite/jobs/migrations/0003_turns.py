from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0002_holders"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="project",
            field=models.BigIntegerField(
                db_default=0, default=0, help_text="Whose turn it takes; 0 for none"
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="user",
            field=models.BigIntegerField(
                db_default=0, default=0, help_text="Whose turn it takes; 0 for visitors"
            ),
        ),
    ]
