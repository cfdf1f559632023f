from django.db import migrations

# A fingerprint holds the build that made it, so none so far would be found again.
COPY = """
    INSERT INTO reports_storedtable (revision_id, name, fingerprint, format_version, description, cells)
    SELECT revision_id, name, '', format_version, description, cells FROM reports_storedblock WHERE error = ''
"""
# Emptied, since PostgreSQL keeps the values of a dropped column.
POINT = """
    UPDATE reports_storedblock SET description = '', cells = %s, table_id = (
        SELECT id FROM reports_storedtable
        WHERE revision_id = reports_storedblock.revision_id AND name = reports_storedblock.name
    )
"""


class Migration(migrations.Migration):
    dependencies = [("reports", "0010_stored_tables")]

    operations = [migrations.RunSQL([COPY, (POINT, [b""])])]
