"""Errors that are no fault of a request or a job: the database is away, or a disk is full."""

import errno
import sqlite3
import sys
from enum import Enum


class Outage(Enum):
    DATABASE = "The database is not answering."
    DISK = "The server's disk is full."


_NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}
_SQLITE_AWAY = ("SQLITE_BUSY", "SQLITE_CANTOPEN", "SQLITE_IOERR", "SQLITE_PROTOCOL")
_SQLITE_NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
_POSTGRES_NO_ROOM = "53100"
# Connection errors, too many connections, a shutdown or a start, and a primary that has become a standby.
_POSTGRES_AWAY = ("08", "53300", "57P", "25006")


def outage_behind(error: BaseException | None) -> Outage | None:
    """Return the outage that caused an error, following the causes that libraries wrap it in."""
    while error is not None:
        if outage := _outage_of(error):
            return outage
        error = error.__cause__
    return None


def _outage_of(error: BaseException) -> Outage | None:
    if isinstance(error, OSError) and error.errno in _NO_ROOM:
        return Outage.DISK
    if isinstance(error, sqlite3.Error):
        name = getattr(error, "sqlite_errorname", "")
        if name in _SQLITE_NO_ROOM:
            return Outage.DISK
        return Outage.DATABASE if name.startswith(_SQLITE_AWAY) else None
    # Slow to import, and a site on SQLite never loads it.
    if (psycopg := sys.modules.get("psycopg")) and isinstance(error, psycopg.Error):
        if error.sqlstate is None:  # the server said nothing: it was not reached, or it hung up
            return Outage.DATABASE if isinstance(error, psycopg.OperationalError) else None
        if error.sqlstate == _POSTGRES_NO_ROOM:
            return Outage.DISK
        return Outage.DATABASE if error.sqlstate.startswith(_POSTGRES_AWAY) else None
    return None
