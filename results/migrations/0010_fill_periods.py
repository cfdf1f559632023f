from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("results", "0009_periods")]

    # Revisions so far list their uploads, so no snapshot asks what counted earlier.
    operations = [
        migrations.RunSQL(
            """INSERT INTO results_period (dataset_id, upload_id, joined)
            SELECT dataset_id, id, 0 FROM results_upload WHERE replaced_at IS NULL AND excluded_because = ''""",
            "DELETE FROM results_period",
        )
    ]
