"""Computed tables in the database, and back."""

import json

from benchsite.web.binary_queries import in_binary
from reports.analysis.compute import Computed
from reports.analysis.document import Document
from reports.analysis.table import FORMAT_VERSION, Table
from reports.models import Revision, StoredBlock
from results.storage import require_known_format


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
