from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("jobs", "0003_turns"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="job",
            name="reminded_at",
        ),
    ]
