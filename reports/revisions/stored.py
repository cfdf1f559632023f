"""Computed tables in the database, and back."""

import json
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from django.db.models import QuerySet, Sum
from django.db.models.functions import Length

from benchsite.web.binary_queries import in_binary
from benchsite.web.costly import step_aside
from reports.analysis.table import FORMAT_VERSION, Table
from reports.models import Report, Revision, StoredBlock, StoredTable
from reports.revisions import cache
from results.storage import require_known_format
from results.twins import in_parts

LISTED_BYTES = 400
LEAST_CELL_BYTES = 10


def find(report: Report, fingerprints: dict[str, list[str]]) -> dict[str, int]:
    """Return the ids of the report's stored tables that have one of a block's fingerprints, by block."""
    names = {each: name for name, own in fingerprints.items() for each in own}
    # The report is compared here, or a database might go through all its revisions.
    found = (
        row
        for some in in_parts(list(names))
        for row in StoredTable.objects.filter(fingerprint__in=some).values_list(
            "fingerprint", "pk", "revision__report"
        )
    )
    return {names[fingerprint]: pk for fingerprint, pk, owner in found if owner == report.pk}


def unused_tables(revision: Revision) -> QuerySet[StoredTable]:
    """Return the tables that were made for a revision, and that no block has."""
    return StoredTable.objects.filter(revision=revision, blocks=None)


def delete_unused_tables(revision: Revision) -> None:
    unused_tables(revision).only("pk").delete()


def filled(row: StoredTable, table: Table, fingerprint: str) -> StoredTable:
    description, row.cells = table.stored()
    row.cell_count = table.cells.height
    row.description, row.fingerprint, row.format_version = (
        json.dumps(description),
        fingerprint,
        FORMAT_VERSION,
    )
    return row


def update(row: StoredTable) -> None:
    """Store an offered table, unless an erasure has deleted its row."""
    fields = {
        name: getattr(row, name)
        for name in ("description", "cells", "cell_count", "fingerprint", "format_version")
    }
    with in_binary():
        StoredTable.objects.filter(pk=row.pk).update(**fields)


def save(blocks: list[StoredBlock]) -> None:
    with in_binary():
        for block in blocks:
            if block.table_id is None and block.table:
                block.table.save()
    StoredBlock.objects.bulk_create(blocks)


def decoded(row: StoredTable) -> Table:
    require_known_format(f"The table `{row.name}`", row.format_version, FORMAT_VERSION)
    return Table.from_stored(json.loads(row.description), bytes(row.cells))


def table_with_id(pk: int) -> Table:
    with in_binary():
        return decoded(StoredTable.objects.get(pk=pk))


def cell_counts(ids: Collection[int]) -> dict[int, int]:
    """Return the number of cells in those of the tables that have it recorded."""
    tables = StoredTable.objects.exclude(cell_count=None).values_list("pk", "cell_count")
    return {pk: count or 0 for some in in_parts(list(ids)) for pk, count in tables.filter(pk__in=some)}


def table_of(block: StoredBlock) -> Table | None:
    if block.table_id:
        return table_with_id(block.table_id)
    return decoded(block.table) if block.table else None  # it is not saved yet


class Listed(NamedTuple):
    name: str
    position: int
    hidden: bool
    error: str

    @classmethod
    def of(cls, block: StoredBlock) -> "Listed":
        return cls(*(getattr(block, name) for name in cls._fields))


def listed_blocks(revision: Revision) -> dict[str, Listed]:
    def listed() -> dict[str, Listed]:
        return {row[0]: Listed(*row) for row in revision.blocks.values_list(*Listed._fields)}

    return cache.get_or_compute(revision, "blocks", listed, lambda blocks: LISTED_BYTES * len(blocks))


def cost(revision: Revision) -> int:
    """Return the bytes that its tables count as. Cells that are all alike are stored in very few."""

    def summed() -> int:
        size, cells = Sum(Length("table__cells"), default=0), Sum("table__cell_count", default=0)
        sums = revision.blocks.aggregate(size=size, cells=cells)
        return int(max(sums["size"], LEAST_CELL_BYTES * sums["cells"]))

    return cache.get_or_compute(revision, "bytes", summed, lambda _: 0)


def table_named(revision: Revision, name: str) -> Table | None:
    def read() -> Table | None:
        with in_binary():
            row = StoredTable.objects.filter(blocks__revision=revision, blocks__name=name).first()
        table = decoded(row) if row else None
        # Or each view that adds a column would copy all the others.
        return table and replace(table, cells=table.cells.rechunk())

    step_aside(lambda: cost(revision))
    return cache.get_or_compute(revision, ("table", name), read, lambda table: table.size if table else 0)
