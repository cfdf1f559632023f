"""Computed tables in the database, and back."""

import json

from reports.analysis.compute import Computed
from reports.analysis.document import Document
from reports.analysis.table import FORMAT_VERSION, Table
from reports.models import Revision, StoredBlock


def blocks_to_store(revision: Revision, document: Document, computed: Computed) -> list[StoredBlock]:
    blocks = []
    for position, (name, written) in enumerate(document.blocks.items()):
        description, cells = computed.tables[name].stored() if name in computed.tables else ({}, b"")
        blocks.append(
            StoredBlock(
                revision=revision,
                position=position,
                name=name,
                hidden=written.hidden,
                format_version=FORMAT_VERSION,
                description=json.dumps(description),
                cells=cells,
                error=str(computed.errors.get(name, "")),
            )
        )
    return blocks


def table_of(block: StoredBlock) -> Table | None:
    return None if block.error else Table.from_stored(json.loads(block.description), bytes(block.cells))
