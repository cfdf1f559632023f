"""`benchsite backup` and `benchsite restore`."""

import argparse
import os
import shutil
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.db import Error

from benchsite.cli.errors import CommandError
from benchsite.cli.site import draft_file, migrate, migration_lock, set_up
from benchsite.client.console import counted, say
from benchsite.operation.backups import BackupError, restore_backup, write_backup


def backup(arguments: argparse.Namespace) -> None:
    """Write a backup. It does not migrate: the one before an upgrade must be of the site as it was."""
    set_up()
    output = None if arguments.output == "-" else Path(arguments.output)
    if output is None and sys.stdout.isatty():
        raise CommandError("A backup is not text. Send it to a file or a pipe.")
    if output and os.path.lexists(output):
        raise CommandError(f"{output} exists, and a backup overwrites nothing.")
    with _explained("No backup was made."), draft_file(output.parent if output else None) as draft:
        write_backup(draft)
        with draft.open("r+b") as file:
            if output is None:
                shutil.copyfileobj(file, sys.stdout.buffer)
                sys.stdout.flush()
                return
            os.fsync(file.fileno())
        draft.rename(output)


def restore(arguments: argparse.Namespace) -> None:
    set_up()
    with _explained("Nothing was restored."), migration_lock():
        if arguments.file == "-":
            with draft_file(None) as draft:
                with draft.open("wb") as file:
                    shutil.copyfileobj(sys.stdin.buffer, file)
                restore_backup(draft)
        else:
            restore_backup(Path(arguments.file))
    migrate()
    from benchsite.accounts.models import Project, User

    say(
        f"Restored {counted(Project.objects.count(), 'project')} and {counted(User.objects.count(), 'user')}."
    )


@contextmanager
def _explained(outcome: str) -> Iterator[None]:
    try:
        yield
    except (BackupError, OSError, Error, sqlite3.Error) as error:
        raise CommandError(f"{error} ({outcome})") from None
