from typing import Any

from django.db import migrations

from results.formats.rows import name_key
from results.formats.values.units import canonical_unit


def remember_given_units(apps: Any, schema_editor: Any) -> None:
    """A dataset's memory did not say which of its units came from the option `unit`, but its uploads do."""
    uploads = apps.get_model("results", "Upload")._base_manager
    for dataset in apps.get_model("results", "Dataset")._base_manager.all():
        units = {}
        for options in uploads.filter(dataset=dataset).order_by("pk").values_list("options", flat=True):
            for name, _, unit in (text.partition("=") for option, text in options if option == "unit"):
                units[name_key(name)] = canonical_unit(unit) or unit.strip()
        if units:
            dataset.memory = {**dataset.memory, "units": units}
            dataset.save(update_fields=["memory"])


class Migration(migrations.Migration):
    dependencies = [("results", "0003_uncompressed_blobs")]

    operations = [migrations.RunPython(remember_given_units, migrations.RunPython.noop)]
