import secrets

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def make_signing_key(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    apps.get_model("operation", "SigningKey").objects.create(value=secrets.token_urlsafe(50))


class Migration(migrations.Migration):
    initial = True

    operations = [
        migrations.CreateModel(
            name="SigningKey",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("value", models.CharField(max_length=100)),
            ],
        ),
        migrations.CreateModel(
            name="Tally",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("metric", models.CharField(max_length=100)),
                ("labels", models.CharField(help_text="Their values, as a JSON list", max_length=500)),
                (
                    "bound",
                    models.CharField(help_text="The most seconds that are counted here", max_length=10),
                ),
                ("count", models.BigIntegerField()),
                ("seconds", models.FloatField()),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("metric", "labels", "bound"), name="one_tally")
                ]
            },
        ),
        migrations.RunPython(make_signing_key, migrations.RunPython.noop),
    ]
