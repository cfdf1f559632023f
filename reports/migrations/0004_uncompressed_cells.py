from django.db import migrations

from benchsite.web.binary_queries import stored_as_it_is


class Migration(migrations.Migration):
    dependencies = [("reports", "0003_indexes_for_lists")]

    operations = [stored_as_it_is("reports_storedblock", "cells")]
