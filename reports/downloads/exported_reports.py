"""A stored revision as an ExportedReport, holding only what its reader may have."""

from functools import cache

from reports.access import ReportAccess
from reports.analysis.about_files import without_link
from reports.attachments import attachments
from reports.downloads.threads import threads_of
from reports.models import Revision, StoredBlock
from reports.pages.page import Page
from reports.render.exports.exported_report import Block, ExportedReport, exclusion_notices
from reports.render.prose.references import Resolved
from reports.revisions import stored


def exported_report_of(
    access: ReportAccess, revision: Revision, *, with_threads: bool = False
) -> ExportedReport:
    @cache
    def attachment(name: str) -> bytes | None:
        found = access.linked_attachment(revision, name)
        return attachments.masked_content_of(found, revision) if found else None

    return ExportedReport(
        revision.title,
        without_link(revision.source_for(access.is_member)),
        {block.position: block_of(access, block) for block in access.blocks(revision)},
        {text: Resolved(**resolved) for text, resolved in revision.references},
        attachment,
        lambda name: attachments.text_of(access.mentioned_attachment(revision, name)),
        explains_errors=access.is_member,
        notices=exclusion_notices(Page(access, revision).excluded_uploads(), with_reasons=access.is_member),
        threads=threads_of(access, revision) if with_threads else [],
    )


def block_of(access: ReportAccess, block: StoredBlock) -> Block:
    table = stored.table_of(block)
    error = block.error if access.is_member else ""
    return Block(block.name, table and access.view_of(table), block.hidden, error)
