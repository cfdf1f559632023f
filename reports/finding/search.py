"""Finding reports. All that is matched, counted or sorted by is of the revision that the visitor sees."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.db.models import Case, F, Q, QuerySet, When
from rest_framework import serializers

from benchsite.accounts.access import Visitor, memberships_of
from benchsite.accounts.models import Role
from benchsite.web.api import Fields
from reports.access import Reader, readable_reports
from reports.finding.indexing import folded, tag_key
from reports.models import Report, Revision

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
    reader: Reader
    excerpt: str


class Search:
    def __init__(self, visitor: Visitor, q: str = "", tag: str = "", project: str = "") -> None:
        self._visitor = visitor
        self._roles = dict(memberships_of(visitor).values_list("project", "role"))
        self._terms = [folded(phrase or word) for phrase, word in re.findall(r'"([^"]+)"|([^\s"]+)', q)]
        self._tag, self._project = tag, project

    def readable(self) -> QuerySet[Report]:
        reports = readable_reports(self._visitor)
        return reports.filter(project__slug=self._project) if self._project else reports

    def reports(self) -> QuerySet[Report]:
        """Newest first, by the revision seen: by the latest, outsiders could tell when private data came."""
        reports = self.readable().select_related("latest__search_entry", "pinned__search_entry")
        for term in self._terms[:MOST_TERMS]:
            by_name = self._is_member() & Q(slug__icontains=term)
            reports = reports.filter(self._seen_has("words", term) | by_name)
        if self._tag:
            reports = reports.filter(self._seen_has("tags", tag_key(self._tag)))
        bulk = ("source", "references", "search_entry__words")
        reports = reports.defer(*(f"{side}__{name}" for side in ("latest", "pinned") for name in bulk))
        return reports.order_by(self._seen("created_at").desc(), "-pk")

    def hit(self, report: Report) -> Hit:
        role = self._roles.get(report.project_id)
        reader = Reader(report, self._visitor, Role(role) if role else None)
        return Hit(reader, excerpt(reader.revision, self._terms))

    def common_tags(self) -> list[tuple[str, int]]:
        """Of the reports found, each with how many have it."""
        counts = Counter[str]()
        spellings: dict[str, str] = {}
        for tags in self.reports().values_list(self._seen("tags"), flat=True):
            counts.update({spellings.setdefault(folded(tag), tag) for tag in tags if tag.strip()})
        return sorted(counts.items(), key=lambda each: (-each[1], folded(each[0])))[:MOST_TAGS]

    def _is_member(self) -> Q:
        return Q(project__in=list(self._roles))

    def _seen(self, field: str) -> Any:
        return Case(When(self._is_member(), then=F(f"latest__{field}")), default=F(f"pinned__{field}"))

    def _seen_has(self, field: str, text: str) -> Q:
        latest, pinned = (
            Q(**{f"{side}__search_entry__{field}__contains": text}) for side in ("latest", "pinned")
        )
        return (self._is_member() & latest) | (~self._is_member() & pinned)


def excerpt(revision: Revision, terms: list[str]) -> str:
    """The prose around the first term that it holds, or else its opening."""
    prose = revision.search_entry.prose if hasattr(revision, "search_entry") else ""
    matches = (re.search(re.escape(term), prose, re.IGNORECASE) for term in terms[:MOST_TERMS])
    place = next((match.start() for match in matches if match), 0)
    start = prose.find(" ", place - EXCERPT_LEAD, place) + 1 if place > EXCERPT_LEAD else 0
    start = start if place - start <= EXCERPT_LEAD else place
    text = prose[start : start + EXCERPT_LENGTH]
    if len(prose) > start + EXCERPT_LENGTH:
        text = text.rsplit(" ", 1)[0] + "…"
    return f"…{text}" if start else text
