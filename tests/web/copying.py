"""Rows that one test has made, to be given to later ones: inserting them takes a tenth of the time."""

from django.apps import apps
from django.db import connection
from django.db.models import DateTimeField
from django.utils import timezone

from benchsite.accounts.models import User


class Rows:
    """All that `make` adds to the database. It must act as one `user`, and change no row that was there."""

    def __init__(self, make):
        models = apps.get_models(include_auto_created=True)
        before = {model: list(model._base_manager.values_list("pk", flat=True)) for model in models}
        make()
        self._made_at = timezone.now()
        self._rows = {
            model: rows
            for model, known in before.items()
            if (rows := list(model._base_manager.exclude(pk__in=known).values_list()))
        }

    def insert(self, user):
        """As if `user` had made them just now. They keep their ids, and keys are checked only at the end."""
        since = timezone.now() - self._made_at

        def value_of(field, value):
            if value is not None and field.related_model is User:
                value = user.pk
            elif value is not None and isinstance(field, DateTimeField):
                value += since
            return field.get_db_prep_save(value, connection)

        with connection.cursor() as cursor:
            for model, rows in self._rows.items():
                fields = model._meta.concrete_fields
                columns = ", ".join(connection.ops.quote_name(field.column) for field in fields)
                places = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * len(rows))
                values = [value_of(*each) for row in rows for each in zip(fields, row, strict=True)]
                cursor.execute(f"INSERT INTO {model._meta.db_table} ({columns}) VALUES {places}", values)
