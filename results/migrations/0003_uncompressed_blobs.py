from django.db import migrations

from benchsite.web.binary_queries import stored_as_it_is


class Migration(migrations.Migration):
    dependencies = [("results", "0002_format_versions")]

    operations = [stored_as_it_is("results_blob", "data"), stored_as_it_is("results_stagedfile", "data")]
