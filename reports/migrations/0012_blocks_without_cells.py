from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("reports", "0011_fill_stored_tables")]

    operations = [
        migrations.RemoveField("storedblock", name)
        for name in ("cells", "description", "fingerprint", "format_version")
    ]
