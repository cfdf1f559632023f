"""A stored revision as an Edition, through the Reader that decides what may be in it."""

from functools import cache

from reports.access import Reader
from reports.attachments import attachments
from reports.downloads.threads import threads_of
from reports.models import Revision, StoredBlock
from reports.pages.page import Page
from reports.render.exports.exported_report import Block, Edition, exclusion_notices
from reports.render.prose.references import Resolved
from reports.revisions import stored


def edition_of(reader: Reader, revision: Revision, *, with_threads: bool = False) -> Edition:
    @cache
    def attachment(name: str) -> bytes | None:
        found = reader.linked_attachment(revision, name)
        return attachments.masked_content_of(found, revision) if found else None

    return Edition(
        revision.title,
        revision.source,
        {block.position: block_of(reader, block) for block in reader.blocks(revision)},
        {text: Resolved(**resolved) for text, resolved in revision.references},
        attachment,
        lambda name: attachments.text_of(reader.mentioned_attachment(revision, name)),
        explains_errors=reader.is_member,
        notices=exclusion_notices(Page(reader, revision).excluded_uploads(), with_reasons=reader.is_member),
        threads=threads_of(reader, revision) if with_threads else [],
    )


def block_of(reader: Reader, block: StoredBlock) -> Block:
    table = stored.table_of(block)
    error = block.error if reader.is_member else ""
    return Block(block.name, table and reader.view_of(table), block.hidden, error)
