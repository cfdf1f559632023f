"""Large values to and from PostgreSQL as they are. Django sends them as hex text, five times slower."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from django.db import connection, migrations

LARGE_VALUE_SECONDS = 0.1


@contextmanager
def in_binary() -> Iterator[None]:
    """Send and fetch values in binary.

    Not for queries that return JSON or times, which Django needs as text.
    """
    if connection.vendor != "postgresql":
        yield
        return
    connection.close_if_health_check_failed()
    connection.ensure_connection()
    driver = connection.connection
    usual, driver.cursor_factory = driver.cursor_factory, _binary_cursor()
    start = time.monotonic()
    try:
        yield
    finally:
        driver.cursor_factory = usual
        if time.monotonic() - start > LARGE_VALUE_SECONDS:
            connection.close_at = start  # after this request, as its buffers would stay that large


def stored_as_it_is(table: str, column: str) -> migrations.RunPython:
    """Return a migration that stops PostgreSQL compressing a column again, at a second for 50 MB."""

    def alter(_: Any, editor: Any) -> None:
        if editor.connection.vendor == "postgresql":
            editor.execute(f"ALTER TABLE {table} ALTER COLUMN {column} SET STORAGE EXTERNAL")

    return migrations.RunPython(alter, migrations.RunPython.noop)


@cache
def _binary_cursor() -> type:
    import psycopg

    class BinaryCursor(psycopg.Cursor[Any]):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options)
            self.format = psycopg.pq.Format.BINARY

    return BinaryCursor
