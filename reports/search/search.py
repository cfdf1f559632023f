"""Finding reports. All that is matched, counted or sorted by is of the revision that the visitor sees."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, When
from django.db.models.functions import Coalesce
from django.db.models.lookups import Contains
from rest_framework import serializers

from benchsite.accounts.access import Visitor, memberships_of
from benchsite.accounts.models import Role
from benchsite.web.api import Fields
from reports.access import ReportAccess, readable_reports
from reports.models import Report
from reports.search import trigrams
from reports.search.indexing import folded, tag_key
from reports.search.models import SearchEntry

MOST_TERMS = 12
MOST_TAGS = 30
EXCERPT_LENGTH = 200
EXCERPT_LEAD = 60  # characters before the match


class SearchQuery(Fields):
    q = serializers.CharField(
        default="", max_length=500, help_text='Words that must all occur; a "quoted phrase" counts as one'
    )
    tag = serializers.CharField(default="", max_length=200)


@dataclass(frozen=True)
class Hit:
    access: ReportAccess
    excerpt: str


class Search:
    def __init__(self, visitor: Visitor, q: str = "", tag: str = "", project: str = "") -> None:
        self._visitor = visitor
        memberships = memberships_of(visitor)
        self._is_own = Q(project__in=memberships.values("project"))
        memberships = memberships.filter(project__slug=project) if project else memberships
        self._roles = dict(memberships.values_list("project", "role"))
        terms = (folded(phrase or word) for phrase, word in re.findall(r'"([^"]+)"|([^\s"]+)', q))
        self._terms = [term for term in terms if term][:MOST_TERMS]
        self._tag = tag and tag_key(tag)
        self._project = project

    def newest(self, most: int) -> list[int]:
        """Return the ids of the newest reports that match, by the revision that the visitor sees.

        By the latest revision, outsiders could tell when private data came.
        """
        readable = self._readable().alias(seen=self._seen("id"))
        if not (self._terms or self._tag):
            return list(readable.order_by("-seen").values_list("pk", flat=True)[:most])
        entries = SearchEntry.objects.filter(trigrams.narrowing([*self._terms, self._tag]))
        report = readable.filter(revisions=OuterRef("pk"), seen=OuterRef("pk"))
        for term in self._terms:
            in_words, in_name = (Q(Contains(OuterRef(field), term)) for field in ("words", "name"))
            report = report.filter(in_words | in_name)
        # Inside a function, PostgreSQL asks it of the newest entries in turn, and does not join them all.
        is_seen = Coalesce(Exists(report), False)
        found = entries.filter(is_seen, tags__contains=self._tag).order_by("-pk")
        return list(found.values_list("revision__report", flat=True)[:most])

    def has_any_to_read(self) -> bool:
        """Return whether the visitor can read any report here, matching or not."""
        return bool(self._roles) or self._readable().exists()

    def _readable(self) -> QuerySet[Report]:
        readable = readable_reports(self._visitor)
        return readable.filter(project__slug=self._project) if self._project else readable

    def hits(self, ids: list[int]) -> list[Hit]:
        reports = for_listing(readable_reports(self._visitor)).annotate(
            prose=self._seen("search_entry__prose")
        )
        found = reports.in_bulk(ids)
        return [
            Hit(self.access(found[pk]), excerpt(found[pk].prose, self._terms)) for pk in ids if pk in found
        ]

    def common_tags(self, ids: list[int]) -> list[tuple[str, int]]:
        """Return the commonest tags of these reports, each with how many have it."""
        reports = readable_reports(self._visitor).filter(pk__in=ids)
        counts = Counter[str]()
        spellings: dict[str, str] = {}
        for tags in reports.order_by("-pk").values_list(self._seen("tags"), flat=True):
            counts.update({spellings.setdefault(folded(tag), tag) for tag in tags if tag.strip()})
        return sorted(counts.items(), key=lambda each: (-each[1], folded(each[0])))[:MOST_TAGS]

    def access(self, report: Report) -> ReportAccess:
        role = self._roles.get(report.project_id)
        return ReportAccess(report, self._visitor, Role(role) if role else None)

    def _seen(self, field: str) -> Any:
        return Case(When(self._is_own, then=F(f"latest__{field}")), default=F(f"pinned__{field}"))


def for_listing(reports: QuerySet[Report]) -> QuerySet[Report]:
    bulk = ("source", "references", "params", "attachments", "errors")
    return reports.defer(*(f"{side}__{name}" for side in ("latest", "pinned") for name in bulk))


def excerpt(prose: str | None, terms: list[str]) -> str:
    """Return the prose around the first term that it holds, or else its opening."""
    prose = prose or ""
    matches = (re.search(re.escape(term), prose, re.IGNORECASE) for term in terms)
    index = next((match.start() for match in matches if match), 0)
    start = prose.find(" ", index - EXCERPT_LEAD, index) + 1 if index > EXCERPT_LEAD else 0
    start = start if index - start <= EXCERPT_LEAD else index
    text = prose[start : start + EXCERPT_LENGTH]
    if len(prose) > start + EXCERPT_LENGTH:
        text = text.rsplit(" ", 1)[0] + "…"
    return f"…{text}" if start else text
