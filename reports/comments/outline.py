"""A whole discussion without its words: enough to mark every subject, and to choose the threads to send."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from threading import Lock

from cachetools import LRUCache, cached
from django.db.models import Count, Max, Q, Sum, TextField
from django.db.models.functions import Cast

from reports.comments.access import Participant
from reports.comments.anchors import Subjects
from reports.comments.positions import places_of, revision_key

COMMENTS_REMEMBERED = 200_000  # of all the outlines in a process
NO_COMMENTS = (0, None, None, None, None)  # as `state_of` would find, at more cost


@dataclass(frozen=True, slots=True)
class Outlined:
    id: int
    resolved: bool
    place: str  # a `Place.key`; empty if it is on the report, or outdated
    comments: list[int]  # oldest first


@dataclass(frozen=True)
class Outline:
    threads: list[Outlined]  # down the page; then those without a place, oldest first

    @cached_property
    def open_count(self) -> int:
        return sum(not thread.resolved for thread in self.threads)

    @cached_property
    def marks(self) -> str:
        """`PLACE=OPEN/ALL;...`, counting threads."""
        every = Counter(thread.place for thread in self.threads if thread.place)
        unresolved = Counter(thread.place for thread in self.threads if not thread.resolved)
        return ";".join(f"{place}={unresolved[place]}/{count}" for place, count in every.items())


def state_of(who: Participant) -> tuple[object, ...]:
    """Changes with the comments that this person can read, and with no others."""
    if not who.reader.report.threads.exists():
        return NO_COMMENTS
    state = who.comments().aggregate(
        Count("pk"),
        Max("changed_at"),
        Max("thread__changed_at"),
        # Times alone would miss a change that began before another and was committed after it.
        Sum("pk"),
        resolved=Sum("pk", filter=Q(thread__resolved=True)),
    )
    return tuple(state.values())


def _key(who: Participant, subjects: Subjects | None, state: Hashable) -> Hashable:
    return who.sight, subjects and revision_key(subjects), state


def _size(outline: Outline) -> int:
    return 10 + sum(len(thread.comments) for thread in outline.threads)


@cached(LRUCache(COMMENTS_REMEMBERED, _size), key=_key, lock=Lock())
def outline_of(who: Participant, subjects: Subjects | None, state: Hashable) -> Outline:
    """`state` is a fresh `state_of(who)`, so what is remembered never outlives a change."""
    comments = defaultdict(list)
    for thread, comment in who.comments().order_by("pk").values_list("thread", "pk"):
        comments[thread].append(comment)
    rows = (
        who.threads().order_by("pk").values_list("pk", "resolved", Cast("anchor", TextField()), "on_one_cell")
    )
    anchors = [(anchor, on_one_cell) for _, _, anchor, on_one_cell in rows if anchor not in (None, "null")]
    places = places_of(subjects, anchors) if subjects and anchors else {}
    placed, others = [], []
    for pk, resolved, anchor, on_one_cell in rows:
        if place := places.get((anchor, on_one_cell)):
            placed.append((place.order, place.key, pk, Outlined(pk, resolved, place.key, comments[pk])))
        else:
            others.append(Outlined(pk, resolved, "", comments[pk]))
    threads = [*(each[-1] for each in sorted(placed)), *others]
    return Outline([thread for thread in threads if thread.comments])
