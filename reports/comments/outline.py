"""A whole discussion without its words: enough to mark every subject, and to choose the threads to send."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Count, Max, Q, Sum, TextField
from django.db.models.functions import Cast

from reports.comments.access import Participant
from reports.comments.anchors import AnchorResolver
from reports.comments.positions import positions_of
from reports.revisions import cache

BYTES_PER_COMMENT = 200
NO_COMMENTS = (0, None, None, None, None)  # as `state_of` would find, at more cost


@dataclass(frozen=True, slots=True)
class OutlinedThread:
    id: int
    resolved: bool
    position: str  # a `ThreadPosition.key`; empty if it is on the report, or outdated
    comments: list[int]  # oldest first


@dataclass(frozen=True)
class Outline:
    threads: list[OutlinedThread]  # down the page; then those without a place, oldest first

    @cached_property
    def open_count(self) -> int:
        return sum(not thread.resolved for thread in self.threads)

    @cached_property
    def marks(self) -> str:
        """Return `POSITION=OPEN/ALL;...`, counting threads."""
        every = Counter(thread.position for thread in self.threads if thread.position)
        unresolved = Counter(thread.position for thread in self.threads if not thread.resolved)
        return ";".join(f"{position}={unresolved[position]}/{count}" for position, count in every.items())


def state_of(who: Participant) -> tuple[object, ...]:
    """Return a value that changes with the comments that this person can read, and with no others."""
    if not who.discussion_has_threads:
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


def outline_of(who: Participant, resolver: AnchorResolver | None, state: Hashable) -> Outline:
    """Return the cached outline. `state` is a fresh `state_of(who)`, so none outlives a change."""
    if state == NO_COMMENTS:
        return Outline([])
    if resolver is None:
        return _outline(who, None)
    return cache.get_or_compute(
        resolver.revision,
        ("outline", who.visibility_key, who.access.is_member, state),
        lambda: _outline(who, resolver),
        lambda outline: BYTES_PER_COMMENT * sum(len(thread.comments) for thread in outline.threads),
    )


def _outline(who: Participant, resolver: AnchorResolver | None) -> Outline:
    comments = defaultdict(list)
    for thread, comment in who.comments().order_by("pk").values_list("thread", "pk"):
        comments[thread].append(comment)
    rows = (
        who.threads().order_by("pk").values_list("pk", "resolved", Cast("anchor", TextField()), "on_one_cell")
    )
    anchors = [(anchor, on_one_cell) for _, _, anchor, on_one_cell in rows if anchor not in (None, "null")]
    positions = positions_of(resolver, anchors) if resolver and anchors else {}
    positioned, others = [], []
    for pk, resolved, anchor, on_one_cell in rows:
        if position := positions.get((anchor, on_one_cell)):
            positioned.append(
                (position.order, position.key, pk, OutlinedThread(pk, resolved, position.key, comments[pk]))
            )
        else:
            others.append(OutlinedThread(pk, resolved, "", comments[pk]))
    threads = [*(each[-1] for each in sorted(positioned)), *others]
    return Outline([thread for thread in threads if thread.comments])
