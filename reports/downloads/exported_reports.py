"""A stored revision as an ExportedReport, holding only what its reader may have."""

from functools import cache

from reports.analysis.about_files import without_link
from reports.attachments import attachments
from reports.downloads.threads import threads_of
from reports.models import StoredBlock
from reports.pages.choices import controls_of
from reports.pages.page import Page
from reports.render.exports.exported_report import Block, ExportedReport, exclusion_notices
from reports.render.prose.references import Resolved
from reports.render.table.presentation import Presentation
from reports.render.table.view import View
from reports.revisions import stored

FOLLOWS_A_VIEW = (
    "This export follows a reader’s own view, as the titles of its tables and charts say. "
    "Numbers in the text are the report’s own."
)


def exported_report_of(page: Page, *, with_threads: bool = False, flat: bool = False) -> ExportedReport:
    access, revision = page.access, page.revision
    blocks = {block.position: block_of(page, block, flat=flat) for block in access.blocks(revision)}
    is_viewed = any(block.view for block in blocks.values())

    @cache
    def attachment(name: str) -> bytes | None:
        found = access.linked_attachment(revision, name)
        return attachments.masked_content_of(found, revision) if found else None

    return ExportedReport(
        revision.title,
        without_link(revision.source_for(access.is_member)),
        blocks,
        {text: Resolved(**resolved) for text, resolved in revision.references},
        attachment,
        lambda name: attachments.text_of(access.mentioned_attachment(revision, name)),
        explains_errors=access.is_member,
        notices=[
            *exclusion_notices(page.excluded_uploads(), with_reasons=access.is_member),
            *([FOLLOWS_A_VIEW] if is_viewed else []),
            *page.choices.lacking(),
        ],
        controls=controls_of(revision),
        threads=threads_of(access, revision) if with_threads else [],
        made=revision.created_at.date(),
    )


def block_of(page: Page, block: StoredBlock, *, flat: bool) -> Block:
    """Return a block in the reader's view; `flat` for a format that lists its cells."""
    access = page.access
    table = stored.table_of(block)
    if table and (view := page.choices.view(block.name)) != View():
        return Block.viewed(Presentation(access.view_of(table), view), hidden=block.hidden, flat=flat)
    error = block.error if access.is_member else ""
    return Block(block.name, table and access.view_of(table), block.hidden, error)
