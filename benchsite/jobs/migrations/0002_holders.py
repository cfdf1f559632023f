from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("jobs", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="job",
            name="holder",
            field=models.CharField(
                db_default="", default="", help_text="Whose claim is on it", max_length=100
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="disconnections",
            field=models.PositiveSmallIntegerField(
                db_default=0, default=0, help_text="Attempts that lost the database, and were not counted"
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="reminded_at",
            field=models.DateTimeField(help_text="When the sweep last woke a worker for it", null=True),
        ),
    ]
