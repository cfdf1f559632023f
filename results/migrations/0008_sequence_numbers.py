from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("results", "0007_deleted_uploads")]

    # The first defaults number all that is already there as one change.
    operations = [
        migrations.AddField("dataset", "sequence", models.PositiveIntegerField(default=1)),
        migrations.AlterField(
            "dataset",
            "sequence",
            models.PositiveIntegerField(default=0, help_text="Rises with each change to what counts"),
        ),
        migrations.AddField(
            "dataset",
            "last_erasure",
            models.PositiveIntegerField(
                default=0, help_text="The sequence number at which an upload was last erased, leaving no row"
            ),
        ),
        migrations.AddField(
            "upload",
            "changed",
            models.PositiveIntegerField(
                default=1,
                null=True,
                help_text="The dataset's sequence number when it last came, left, was excluded or was brought "
                "back. A writer sets it to null, and `signals.announce` numbers it.",
            ),
            preserve_default=False,
        ),
        migrations.AddIndex("upload", models.Index(fields=["dataset", "changed"], name="uploads_by_change")),
    ]
