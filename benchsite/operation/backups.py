"""Backups, in the database's own format, so that its own tools can read them too."""

import os
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from django.db import connection
from psycopg.conninfo import make_conninfo

SIGNATURES = {b"SQLite format 3\0": "sqlite", b"PGDMP": "postgresql"}
TITLES = {"sqlite": "SQLite", "postgresql": "PostgreSQL"}
SITE_TABLE = "accounts_project"
NOT_A_BACKUP = "This is not a backup of a benchsite."


class BackupError(Exception):
    pass


def write_backup(path: Path) -> None:
    """Write one moment's state, while the site goes on reading and writing."""
    if SITE_TABLE not in connection.introspection.table_names():
        raise BackupError("There is no site to back up. Give this command the site's own settings.")
    if connection.vendor == "postgresql":
        _run_postgres_tool("pg_dump", _database(), "--format=custom", f"--file={path}")
        return
    with closing(sqlite3.connect(path)) as copy:
        connection.connection.backup(copy)
        copy.execute("PRAGMA journal_mode=DELETE")  # so that it is one file, also when it is read


def restore_backup(path: Path) -> None:
    """Restore all of a backup or none, and only into a database with no tables."""
    with path.open("rb") as file:
        start = file.read(16)
    vendor = next((name for signature, name in SIGNATURES.items() if start.startswith(signature)), None)
    if vendor is None:
        raise BackupError(NOT_A_BACKUP)
    if vendor != connection.vendor:
        raise BackupError(
            f"This backup is of {TITLES[vendor]}, and this site uses {TITLES[connection.vendor]}. "
            "`benchsite export-project` moves projects between the two."
        )
    if connection.introspection.table_names():
        advice = (
            "BENCHSITE_DATA_DIR to a new folder" if vendor == "sqlite" else "DATABASE_URL to a new database"
        )
        raise BackupError(f"The database is not empty, and a restore overwrites nothing. Set {advice}.")
    (_restore_sqlite if vendor == "sqlite" else _restore_postgres)(path)


def _restore_sqlite(path: Path) -> None:
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as backup:
        try:
            [verdict] = backup.execute("PRAGMA integrity_check(1)").fetchone()
        except sqlite3.DatabaseError as error:
            verdict = str(error)
        if verdict != "ok":
            raise BackupError(f"The backup is damaged: {verdict}")
        if not backup.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [SITE_TABLE]).fetchall():
            raise BackupError(NOT_A_BACKUP)
        connection.connection.execute("PRAGMA journal_mode=DELETE")  # WAL cannot take another size of page
        backup.backup(connection.connection)
    connection.close()  # the next sets WAL again


def _restore_postgres(path: Path) -> None:
    file = str(path.resolve())
    if f" {SITE_TABLE} " not in (contents := _run_postgres_tool("pg_restore", "--list", file)):
        raise BackupError(NOT_A_BACKUP)
    with TemporaryDirectory(prefix="benchsite-") as scratch:
        chosen, script = Path(scratch, "contents"), Path(scratch, "restore.sql")
        chosen.write_text(_own_entries(contents))
        portable = ["--no-owner", "--no-privileges", "--no-tablespaces", f"--use-list={chosen}"]
        if connection.pg_version >= 170_000:  # type: ignore[attr-defined]
            _run_postgres_tool("pg_restore", _database(), "--single-transaction", *portable, file)
            return
        _run_postgres_tool("pg_restore", f"--file={script}", *portable, file)
        with script.open("r+b") as sql:  # pg_restore 17 sends this to any server
            head = sql.read(4096).replace(b"\nSET transaction_timeout", b"\n--- transaction_timeout")
            sql.seek(0)
            sql.write(head)
        strictly = ["--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1"]
        _run_postgres_tool("psql", _database(), *strictly, f"--file={script}")


def _own_entries(contents: str) -> str:
    """Return a dump's table of contents without what may be an administrator's to make."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT nspname FROM pg_namespace")
        present = [f"SCHEMA - {name} " for (name,) in cursor.fetchall()]
    # `migrate` makes the index again, and its extension if it may.
    others = "|".join(["EXTENSION ", "COMMENT ", r"INDEX \S+ finding_trigrams ", *map(re.escape, present)])
    return re.sub(rf"(?m)^\d+; \d+ \d+ (?:{others}).*", "", contents)


def _database() -> str:
    """Return the argument that names the database. It has no password: anyone can read a command line."""
    given = connection.get_connection_params()
    address = {key: str(value) for key, value in given.items() if isinstance(value, str | int)}
    address.pop("password", None)
    return f"--dbname={make_conninfo(**address)}"


def _run_postgres_tool(name: str, *arguments: str) -> str:
    if (program := shutil.which(name)) is None:
        raise BackupError(f"`{name}` is not on the PATH. Install PostgreSQL's client, as new as the server.")
    password = connection.get_connection_params().get("password")
    done = subprocess.run(
        [program, "--no-password", *arguments],
        env=os.environ | ({"PGPASSWORD": str(password)} if password else {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if done.returncode:
        raise BackupError(done.stderr.strip() or f"`{name}` ended with status {done.returncode}.")
    return done.stdout
