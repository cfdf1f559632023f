"""Computed tables in the database, and back."""

import json
from typing import NamedTuple

from benchsite.web.binary_queries import in_binary
from reports.analysis.compute import Computed
from reports.analysis.language.document import Document
from reports.analysis.table import FORMAT_VERSION, Table
from reports.models import Revision, StoredBlock
from reports.revisions import cache
from results.storage import require_known_format

LISTED_BYTES = 400


def blocks_to_store(
    revision: Revision, document: Document, computed: Computed, unchanged: dict[str, StoredBlock]
) -> list[StoredBlock]:
    blocks = []
    for position, (name, written) in enumerate(document.blocks.items()):
        block = StoredBlock(revision=revision, position=position, name=name, hidden=written.hidden)
        block.format_version, block.error = FORMAT_VERSION, str(computed.errors.get(name, ""))
        if name in unchanged:
            block.description, block.cells = unchanged[name].description, unchanged[name].cells
        else:
            description, block.cells = (
                computed.tables[name].stored() if name in computed.tables else ({}, b"")
            )
            block.description = json.dumps(description)
        blocks.append(block)
    return blocks


def save(blocks: list[StoredBlock]) -> None:
    with in_binary():
        for block in blocks:
            block.save()


def table_of(block: StoredBlock) -> Table | None:
    require_known_format(f"The table `{block.name}`", block.format_version, FORMAT_VERSION)
    return None if block.error else Table.from_stored(json.loads(block.description), bytes(block.cells))


class Listed(NamedTuple):
    name: str
    position: int
    hidden: bool
    error: str


def listed_blocks(revision: Revision) -> dict[str, Listed]:
    def listed() -> dict[str, Listed]:
        return {row[0]: Listed(*row) for row in revision.blocks.values_list(*Listed._fields)}

    return cache.get_or_compute(revision, "blocks", listed, lambda blocks: LISTED_BYTES * len(blocks))


def table_named(revision: Revision, name: str) -> Table | None:
    def decoded() -> Table | None:
        with in_binary():
            return table_of(revision.blocks.get(name=name))

    return cache.get_or_compute(revision, ("table", name), decoded, lambda table: table.size if table else 0)
