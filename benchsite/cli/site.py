"""Starting Django for the commands that work on the site's own database."""

import argparse
import gc
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import OperationalError, connection

from benchsite.cli.errors import CommandError

MIGRATION_LOCK = 0x62656E6368  # any number that nothing else locks
DATABASE_SCHEMES = {"postgres", "postgresql", "psql", "pgsql", "sqlite"}
REDIS_SCHEMES = {"redis", "rediss", "redis+socket"}


def set_up() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "benchsite.settings")
    _check_url("DATABASE_URL", DATABASE_SCHEMES, "postgres://USER:PASSWORD@HOST/DATABASE")
    _check_url("REDIS_URL", REDIS_SCHEMES, "redis://HOST:6379/0")
    gc.disable()  # all that is imported stays, and searching it for garbage takes a fifth of the start
    try:
        django.setup()
    except OSError as error:
        raise CommandError(f"The data directory cannot be used: {error}. Set BENCHSITE_DATA_DIR.") from None
    except (ImproperlyConfigured, ValueError) as error:
        raise CommandError(f"A setting in the environment cannot be used: {error}") from None
    finally:
        gc.freeze()
        gc.enable()


def _check_url(variable: str, schemes: set[str], example: str) -> None:
    """Refuse a URL of another scheme. The message leaves it out: it may hold a password."""
    url = os.environ.get(variable)
    if url and url.partition("://")[0] not in schemes:
        raise CommandError(f"{variable} must look like {example}")


def migrate(_: argparse.Namespace | None = None) -> None:
    set_up()
    from reports.search.indexing import index_missing

    try:
        with migration_lock():
            call_command("migrate", verbosity=0, skip_checks=True)
            index_missing()
    except OperationalError as error:
        raise CommandError(f"The database cannot be used: {error}") from None


@contextmanager
def migration_lock() -> Iterator[None]:
    """Hold a lock across processes, as several may start at once on an empty database."""
    if connection.vendor == "sqlite":
        with closing(sqlite3.connect(f"{connection.settings_dict['NAME']}-migrating", timeout=600)) as lock:
            lock.execute("BEGIN EXCLUSIVE")
            yield
        return
    with closing(connection):
        connection.cursor().execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        yield


@contextmanager
def draft_file(folder: Path | None) -> Iterator[Path]:
    """Yield a new file that only its owner can read, and that is gone unless it is moved."""
    with TemporaryDirectory(prefix=".benchsite-", dir=folder) as scratch:
        path = Path(scratch) / "backup"
        path.touch(mode=0o600)
        yield path
