"""Rendering a revision's article in a job, so that its first view needs no table.

A small report is rendered before it is ready. A large one has a job of its own, which no one waits for.
"""

import logging
import secrets
from collections.abc import Collection
from copy import copy
from functools import lru_cache

from django.contrib.auth.models import AnonymousUser
from django.db.models.functions import Length

from benchsite.accounts.models import Role
from reports.access import ReportAccess
from reports.analysis.table import Table
from reports.models import Revision, Status, StoredArticle, StoredBlock, StoredTable
from reports.pages import stored_articles
from reports.pages.page import Page
from reports.revisions import stored
from reports.revisions.build import build_digest
from reports.revisions.scheduling import render_later

logger = logging.getLogger(__name__)

BLOCK_BYTES = 64_000  # a table of so much Parquet takes twice as long to render as an empty one
MOST_BYTES_AT_ONCE = 10 * BLOCK_BYTES


def at_once(revision: Revision, blocks: list[StoredBlock]) -> list[StoredArticle]:
    """Render a computed revision that is not saved yet, if that is quick."""
    shown = [block for block in blocks if not block.hidden]
    if (room := MOST_BYTES_AT_ONCE - BLOCK_BYTES * len(shown)) < 0:
        return []
    reused = StoredTable.objects.filter(pk__in=[block.table_id for block in shown if block.table_id])
    new = (len(block.table.cells) for block in shown if not block.table_id and block.table)
    if sum(new) + sum(reused.values_list(Length("cells"), flat=True)) > room:
        return []
    try:
        return _rendered(revision, blocks, _readers(revision))
    except Exception:  # its numbers are still to be had
        logger.exception("A revision could not be rendered")
        return []


def missing(revision: Revision) -> list[StoredArticle]:
    """Render a saved revision for those of its readers who have no article of it."""
    served = revision.articles.filter(build=build_digest()).values_list("for_members", flat=True)
    return _rendered(revision, list(revision.blocks.all()), _readers(revision) - set(served))


def _rendered(
    revision: Revision, blocks: list[StoredBlock], readers: Collection[bool]
) -> list[StoredArticle]:
    """Return an unsaved article for each kind of reader: True for members, and False for outsiders."""
    reader, rows = _Reader(revision, blocks), []
    for is_member in readers:
        reader.role = Role.VIEWER if is_member else None
        page = Page(reader, reader.revision)
        made = stored_articles.Rendered(page.render(), page.choices.selectors)
        rows.append(stored_articles.row_for(revision, is_member, made, reader.path))
    return rows


def save(revision: Revision, articles: list[StoredArticle]) -> set[bool]:
    """Store those that are still read. Return who else reads it. The caller holds the project's lock."""
    readers = _readers(revision)
    for article in articles:
        if article.for_members in readers:
            stored_articles.save(article)
    return readers - {article.for_members for article in articles}


def save_or_queue(revision: Revision, articles: list[StoredArticle]) -> None:
    if save(revision, articles):
        render_later(revision)


def _readers(revision: Revision) -> set[bool]:
    if revision.status != Status.READY:  # one that failed may be tried again
        return set()
    report = revision.report
    is_latest = report.latest_id == revision.pk
    reads = {True: is_latest, False: report.pinned_id == revision.pk or (is_latest and report.is_followed)}
    return {is_member for is_member, does in reads.items() if does}


class _Reader(ReportAccess):
    """Reads blocks that may not be saved, under a path that no one's text can hold."""

    def __init__(self, revision: Revision, blocks: list[StoredBlock]) -> None:
        super().__init__(revision.report, AnonymousUser(), None, secret=secrets.token_hex(16))
        self._revision = copy(revision)
        self._revision.pk = None  # so nothing of it is cached
        self._listed = {block.name: stored.Listed.of(block) for block in blocks}
        by_name = {block.name: block for block in blocks}
        self._table = lru_cache(1)(lambda name: stored.table_of(by_name[name]))

    @property
    def path(self) -> str:
        return f"/{self.secret}"

    @property
    def revision(self) -> Revision:
        return self._revision

    def listed_blocks(self, revision: Revision) -> dict[str, stored.Listed]:
        return self._listed

    def whole_table(self, revision: Revision, name: str) -> Table | None:
        return self._table(name) if self.may_have(self._listed[name]) else None
