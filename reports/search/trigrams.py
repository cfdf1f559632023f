"""The index that finds text inside longer words: pg_trgm on PostgreSQL, FTS5 on SQLite.

It only narrows a search. A database that cannot have it finds the same reports by reading every entry.
"""

import logging
import sqlite3
from typing import Any

from django.db import DatabaseError, connection, connections, transaction
from django.db.models import BooleanField, Q
from django.db.models.expressions import RawSQL

SHORTEST_INDEXED = 3
MOST_TRIGRAMS = 24
ENTRIES, INDEX = "finding_searchentry", "finding_trigrams"
SQLITE_HAS_TRIGRAMS = sqlite3.sqlite_version_info >= (3, 34)

log = logging.getLogger(__name__)


def _text(row: str = "") -> str:
    return f"({row}words || {row}tags || {row}name)"


_ADD = f"INSERT INTO {INDEX} (rowid, text) VALUES (new.revision_id, {_text('new.')});"
_DROP = f"INSERT INTO {INDEX} ({INDEX}, rowid, text) VALUES ('delete', old.revision_id, {_text('old.')});"
_TRIGGERS = {"insert": _ADD, "update": _DROP + _ADD, "delete": _DROP}


def narrowing(texts: list[str]) -> Q:
    """Return a filter for the search entries that may hold all of these texts."""
    texts = [text for text in texts if len(text) >= SHORTEST_INDEXED]
    if texts and connection.vendor == "postgresql":
        holds = " AND ".join([f"{_text(f'{ENTRIES}.')} LIKE %s"] * len(texts))
        patterns = [f"%{connection.ops.prep_for_like_query(text)}%" for text in texts]
        return Q(RawSQL(holds, patterns, BooleanField()))
    if texts and SQLITE_HAS_TRIGRAMS:
        trigrams = dict.fromkeys(text[at : at + 3] for text in texts for at in range(len(text) - 2))
        spread = list(trigrams)[:: len(trigrams) // MOST_TRIGRAMS + 1]
        quoted = " ".join('"{}"'.format(trigram.replace('"', '""')) for trigram in spread)
        return Q(pk__in=RawSQL(f"SELECT rowid FROM {INDEX} WHERE {INDEX} MATCH %s", [quoted]))
    return Q()


def install(using: str, **_: Any) -> None:
    """Make the index. It runs after every `migrate`, as SQLite loses triggers when a table is altered."""
    database = connections[using]
    if ENTRIES not in database.introspection.table_names():
        return
    with database.cursor() as cursor:
        if "name" not in {
            each.name for each in database.introspection.get_table_description(cursor, ENTRIES)
        }:
            return  # migrated only part of the way
        if database.vendor == "postgresql":
            try:
                with transaction.atomic(using):
                    _install_in_postgresql(cursor)
            except DatabaseError as error:
                log.warning("Searches will read every report, as pg_trgm cannot be installed: %s", error)
        elif SQLITE_HAS_TRIGRAMS:
            with transaction.atomic(using):
                _install_in_sqlite(cursor)


def _install_in_postgresql(cursor: Any) -> None:
    cursor.execute("SELECT to_regclass(%s)", [INDEX])
    if cursor.fetchone()[0] is None:
        cursor.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
        # With fastupdate, every search would read through all recent changes.
        cursor.execute(
            f"CREATE INDEX {INDEX} ON {ENTRIES} USING gin ({_text()} gin_trgm_ops) WITH (fastupdate = off)"
        )


def _install_in_sqlite(cursor: Any) -> None:
    cursor.execute("SELECT name FROM sqlite_master WHERE type = 'trigger' AND tbl_name = %s", [ENTRIES])
    if {name for (name,) in cursor.fetchall()} >= {f"{INDEX}_on_{event}" for event in _TRIGGERS}:
        return
    cursor.execute(f"DROP TABLE IF EXISTS {INDEX}")
    cursor.execute(
        f"CREATE VIRTUAL TABLE {INDEX} USING fts5"
        "(text, content='', detail=none, tokenize='trigram case_sensitive 1')"
    )
    cursor.execute(f"INSERT INTO {INDEX} (rowid, text) SELECT revision_id, {_text()} FROM {ENTRIES}")
    for event, action in _TRIGGERS.items():
        cursor.execute(
            f"CREATE TRIGGER IF NOT EXISTS {INDEX}_on_{event} AFTER {event} ON {ENTRIES} BEGIN {action} END"
        )
