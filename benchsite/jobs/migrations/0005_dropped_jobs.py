from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0004_no_reminders"),
    ]

    operations = [
        migrations.AddField(
            model_name="job",
            name="is_dropped",
            field=models.BooleanField(db_default=False, default=False, help_text="Whether it is to stop"),
        ),
    ]
