"""A project to an archive."""

import hashlib
import json
import re
from collections.abc import Iterable
from datetime import datetime
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.core.exceptions import ObjectDoesNotExist
from django.db import connection, transaction
from django.utils import timezone

from benchsite.accounts.models import Project, User
from benchsite.archive.contents import FORMAT, INDEX, KINDS, PEOPLE, VERSION, Kind, Stored
from benchsite.web.errors import RefusedError
from reports.render.exports.archive import portable
from results import storage
from results.models import Blob

Record = dict[str, Any]
LONGEST_FILE_NAME = 100


def write_archive(project: Project, file: IO[bytes]) -> None:
    records, people = _snapshot(project)
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        checksums: dict[str, str] = {}

        def add(path: str, data: bytes) -> None:
            archive.writestr(path, data)
            checksums[path] = hashlib.sha256(data).hexdigest()

        add(PEOPLE, _lines(people))
        for kind in KINDS:
            for record in records[kind.name]:
                for column, (stored, pattern) in kind.files.items():
                    path = pattern.format(id=record["id"], name=_file_name(record.get("name", "")))
                    try:
                        data = _content(kind, record, column, stored)
                    except ObjectDoesNotExist:
                        raise RefusedError("An upload was erased meanwhile; export again.", 409) from None
                    record[column] = path if data else None
                    if data:
                        add(path, data)
            add(kind.path, _lines(records[kind.name]))
        index = {"format": FORMAT, "version": VERSION, "exported_at": timezone.now().isoformat()}
        archive.writestr(INDEX, json.dumps(index | {"sha256": checksums}, indent=1))


def _snapshot(project: Project) -> tuple[dict[str, list[Record]], list[Record]]:
    """Return one moment's records. Bulk never changes, so it is read later: SQLite's writers wait."""
    is_outermost = not connection.in_atomic_block
    with transaction.atomic():
        if connection.vendor == "postgresql" and is_outermost:
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        records = {}
        for kind in KINDS:
            small = [column for column, (stored, _) in kind.files.items() if stored != Stored.BYTES]
            records[kind.name] = list(kind.rows(project).values("id", *kind.columns.split(), *small))
        ids = {
            record[column]
            for kind in KINDS
            for column in kind.columns.split()
            if kind.model._meta.get_field(column).related_model is User
            for record in records[kind.name]
        }
        people = User.objects.filter(pk__in=ids - {None}).order_by("pk")
        return records, [
            dict(each) for each in people.values("id", "username", "is_active", "is_external", "date_joined")
        ]


def _content(kind: Kind, record: Record, column: str, stored: Stored) -> bytes:
    if stored == Stored.TEXT:
        return str(record[column]).encode()
    if stored == Stored.BYTES:
        return bytes(kind.model._base_manager.values_list(column, flat=True).get(pk=record["id"]))
    blob = Blob.objects.get(pk=record[column])
    return storage.unpacked(blob) if stored == Stored.PACKED_BLOB else bytes(blob.data)


def _file_name(name: str) -> str:
    """Return a name that is safe to unpack anywhere. The record has the true name."""
    plain = re.sub(r"[^A-Za-z0-9_.-]", "_", name.rpartition("/")[2])[-LONGEST_FILE_NAME:]
    return portable(plain.strip(".") or "file")


def _lines(records: Iterable[Record]) -> bytes:
    lines = (json.dumps(record, default=datetime.isoformat, allow_nan=False) for record in records)
    return "".join(f"{line}\n" for line in lines).encode()
