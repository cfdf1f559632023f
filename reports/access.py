"""Who sees what. Pages, fragments, exports and the API all get at a report through a ReportAccess."""

import threading
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from cachetools import LRUCache, cached
from django.contrib.auth.models import AnonymousUser
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import OpenApiParameter
from rest_framework.request import Request

from benchsite.accounts.access import (
    Visitor,
    is_insider,
    memberships_of,
    query_key,
    require,
    token_limit,
)
from benchsite.accounts.models import Role, digest_of
from benchsite.web.prepared import Prepared, Slot
from reports.analysis.drill_baseline import with_same_baseline
from reports.analysis.rebase import FIRST_NEW_ID
from reports.analysis.stages import drill
from reports.analysis.table import Table
from reports.models import (
    Attachment,
    Grant,
    Link,
    Report,
    Revision,
    Status,
    StoredBlock,
    Visibility,
    link_is_live,
)
from reports.revisions import stored
from reports.revisions.pinning import catch_up
from reports.revisions.scheduling import start_now


def open_visibilities(visitor: Visitor) -> list[Visibility]:
    return [Visibility.PUBLIC, Visibility.INTERNAL] if is_insider(visitor) else [Visibility.PUBLIC]


def readable_reports(visitor: Visitor) -> QuerySet[Report]:
    """Return the reports that the visitor may read without a secret link."""
    allowed = Q(visibility__in=open_visibilities(visitor))
    if visitor.is_authenticated:
        allowed |= Q(project__in=memberships_of(visitor).values("project"))
        allowed |= Q(pk__in=Grant.objects.filter(user=visitor.pk).values("report"))
    reports = Report.objects.filter(allowed, token_limit(visitor), project__deleted_at=None)
    return reports.select_related("project", "latest", "pinned").defer("latest__inputs", "pinned__inputs")


@dataclass
class ReportAccess:
    """A visitor's rights to one report. Without a role they get the pinned revision, as it is displayed."""

    report: Report
    visitor: Visitor
    role: Role | None
    link: Link | None = None
    secret: str = ""
    is_preview: bool = False  # an editor, looking at what sharing would show

    @property
    def is_member(self) -> bool:
        return self.role is not None

    @property
    def can_edit(self) -> bool:
        return self.role is not None and self.role.includes(Role.EDITOR)

    @property
    def path(self) -> str:
        if self.is_preview:
            return reverse("previewed-report", args=[self.report.project.slug, self.report.slug])
        return reverse("linked-report", args=[self.secret]) if self.link else self.report.get_absolute_url()

    @cached_property
    def invitations(self) -> list[Link | Grant]:
        grants = self.report.grants.filter(user=self.visitor.pk) if self.visitor.pk else []
        return [*filter(None, [self.link]), *grants]

    @property
    def revision(self) -> Revision:
        would_pin_latest = self.is_preview and (self.report.follow or self.report.pinned_id is None)
        revision = self.report.latest if self.is_member or would_pin_latest else self.report.pinned
        if revision is None:
            raise Http404
        return revision

    @property
    def status(self) -> str:
        return Status.COMPUTING if self.is_member and self.report.stale else self.revision.status

    @cached_property
    def finished_revision(self) -> Revision | None:
        """Return the newest revision with tables that this reader may have."""
        if self.revision.status != Status.COMPUTING:
            return self.revision
        finished = self.report.revisions.exclude(status=Status.COMPUTING)
        return finished.order_by("number").last() if self.is_member else None

    def get_revision(self, number: int | None) -> Revision:
        if number is None or number == self.revision.number:
            return self.revision
        if not (self.is_member or self.is_preview):
            raise Http404
        revision = get_object_or_404(self.report.revisions, number=number)
        start_now(revision)  # it may have been superseded before it was computed
        return revision

    def blocks(self, revision: Revision) -> QuerySet[StoredBlock]:
        blocks = revision.blocks.order_by("position")
        return blocks if self.is_member else blocks.filter(hidden=False)

    def listed_blocks(self, revision: Revision) -> dict[str, stored.Listed]:
        """Return the revision's blocks, the hidden ones too."""
        return stored.listed_blocks(revision)

    def view_of(self, table: Table) -> Table:
        return table if self.is_member else table.for_readers()

    def whole_table(self, revision: Revision, name: str) -> Table | None:
        """Return a table with its hidden parts, to match names in. Only `view_of` it may be shown."""
        listed = stored.listed_blocks(revision).get(name)
        return stored.table_named(revision, name) if listed and self.may_have(listed) else None

    def may_have(self, block: stored.Listed) -> bool:
        return self.is_member or not block.hidden

    def render_cache_key(self, revision: Revision) -> tuple[bool, str, bool]:
        """Return all that the HTML of a revision's prose and figures knows about its reader."""
        return self.is_member, self.path, revision == self.revision

    def get_table(self, revision: Revision, name: str) -> Table:
        if (table := self.whole_table(revision, name)) is None:
            raise Http404
        return self.view_of(table)

    def explanation(
        self, revision: Revision, name: str, cell: dict[str, Any], viewed: Table | None = None
    ) -> Table | None:
        """Return the rows of the `drill` table that match a cell, if that table is one the reader may see.

        A ratio that only a `viewed` table has is explained against the same baseline.
        """
        table = self.whole_table(revision, name)
        other = self.whole_table(revision, table.drill.block) if table and table.drill else None
        if table and other and viewed and cell["id"] >= FIRST_NEW_ID:
            table = replace(table, layout=viewed.layout)
            other = with_same_baseline(table, cell["to"], other, self.view_of(other))
        matching = drill.explanation(table, cell, other) if table and other else None
        return matching and self.view_of(matching)

    def mentioned_attachment(self, revision: Revision, name: str) -> Attachment | None:
        """Return an attachment to draw a diff from. A reader may be given only a `linked_attachment`."""
        kept = revision.attachments.get(name)
        return Attachment.objects.get(pk=kept["id"]) if kept else None

    def linked_attachment(self, revision: Revision, name: str) -> Attachment | None:
        is_given = self.is_member or revision.attachments.get(name, {}).get("linked")
        return self.mentioned_attachment(revision, name) if is_given else None

    def as_outsider(self) -> "ReportAccess":
        return ReportAccess(self.report, self.visitor, role=None)


@cached(LRUCache(200), query_key, threading.Lock())
def _report_query(visitor: Visitor) -> Prepared[Any]:
    """Return the query for a report that the visitor may read, with their role. No answer is kept."""
    readable = readable_reports(visitor).defer(None)  # a page needs `inputs`
    if not visitor.is_authenticated:
        readable = readable.select_related(None).select_related("project", "pinned")
    roles = memberships_of(visitor).filter(project=OuterRef("project")).values("role")
    named = readable.filter(project__slug=Slot("project"), slug=Slot("report"))
    return Prepared(lambda: named.annotate(visitors_role=Subquery(roles)))


def get_access(visitor: Visitor, project: str, report: str, needed: Role | None = None) -> ReportAccess:
    """Return the visitor's access to a report. Raise 404 if they have none, or 403 without the role."""
    if (found := next(iter(_report_query(visitor)(project=project, report=report)), None)) is None:
        raise Http404
    role = found.visitors_role and Role(found.visitors_role)
    if needed:
        require(role, needed)
    return ReportAccess(found, visitor, role)


def get_link_access(visitor: Visitor, secret: str) -> ReportAccess:
    """Return a secret link's access. It is the same for members, so an editor can see what it hands out."""
    links = Link.objects.filter(
        link_is_live(), report__deleted_at=None, report__project__deleted_at=None
    ).select_related("report__project", "report__pinned")
    link = get_object_or_404(links, digest=digest_of(secret))
    return ReportAccess(link.report, visitor, None, link, secret)


def get_preview_access(visitor: Visitor, project: str, report: str) -> ReportAccess:
    member = get_access(visitor, project, report, Role.VIEWER)
    catch_up(member.report)
    return ReportAccess(member.report, AnonymousUser(), None, is_preview=True)


LINK_HEADER = OpenApiParameter(
    "Benchsite-Link", str, "header", description="The last part of a secret link, to act as its holder"
)


def get_api_access(request: Request, project: str, report: str, needed: Role | None = None) -> ReportAccess:
    """Return the caller's access, by their token or by the secret link in their header."""
    if not (secret := request.headers.get(LINK_HEADER.name)):
        return get_access(request.user, project, report, needed)
    access = get_link_access(request.user, secret)
    if (access.report.project.slug, access.report.slug) != (project, report):
        raise Http404
    if needed:
        require(access.role, needed)
    return access
