"""A thread as one reader may see it: the same facts go to the page and to the API."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.utils.safestring import SafeString, mark_safe

from reports.access import Reader
from reports.comments import access
from reports.comments.anchors import Anchor, Target, describe_anchor, target_of
from reports.comments.models import Comment, Thread
from reports.models import Revision, Status
from reports.render.numbers import significant
from reports.render.prose import comment_html

DEEPEST_INDENT = 3


@dataclass
class ThreadView:
    reader: Reader
    thread: Thread
    revision: Revision | None  # None while the reader has no tables to look at

    @cached_property
    def target(self) -> Target | None:
        return target_of(self.reader, self.revision, self.thread)

    @property
    def outdated(self) -> bool:
        return bool(self.thread.anchor and self.revision and self.target is None)

    @property
    def anchor(self) -> Anchor | None:
        """A cell that is no longer displayed is not named to non-members: it may have been hidden."""
        if self.target:
            return self.target.anchor
        return self.thread.anchor if self.reader.is_member else None

    @property
    def value_then(self) -> float | None:
        if self.reader.is_member:
            return self.thread.value_then
        return self.thread.shared_value_then if self.target else None

    @property
    def subject(self) -> str:
        return self.target.subject if self.target else describe_anchor(self.anchor) if self.anchor else ""

    @property
    def values_text(self) -> str:
        """Such as "0.97 when written, 1.02 now"."""
        if self.target is None:
            return "" if self.value_then is None else f"{significant(self.value_then)} when written"
        then, now = self.target.text(self.value_then), self.target.text(self.target.value)
        return now if then == now else f"{then} when written, {now} now"

    @property
    def may_reply(self) -> bool:
        return access.may_post(self.reader, self.thread.audience)

    @property
    def may_resolve(self) -> bool:
        return access.may_resolve(self.reader, self.thread)

    def nested(self) -> Iterator[tuple[Comment, SafeString, int]]:
        """Each comment with its HTML and indent, replies beneath what they answer."""
        children: dict[int | None, list[Comment]] = {}
        for comment in self.thread.comments.all():
            children.setdefault(comment.parent_id, []).append(comment)
        waiting = children.get(None, [])[::-1]
        while waiting:
            comment = waiting.pop()
            yield comment, mark_safe(comment_html(comment.body)), min(comment.depth, DEEPEST_INDENT)
            waiting += children.get(comment.pk, [])[::-1]

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.thread.pk,
            "anchor": self.anchor,
            "audience": self.thread.audience,
            "resolved": self.thread.resolved,
            "outdated": self.outdated,
            "value_then": self.value_then,
            "value_now": self.target.value if self.target else None,
            "comments": [comment_json(comment) for comment in self.thread.comments.all()],
        }


def comment_json(comment: Comment) -> dict[str, Any]:
    return {
        "id": comment.pk,
        "parent": comment.parent_id,
        "author": comment.author_name,
        "guest": comment.author_id is None,
        "body": comment.body,
        "approved": comment.approved,
        "created_at": comment.created_at,
    }


def discussion_context(reader: Reader, revision: Revision | None) -> dict[str, Any]:
    with_tables = revision if revision and revision.status != Status.COMPUTING else reader.finished_revision
    views = [ThreadView(reader, thread, with_tables) for thread in access.visible_threads(reader)]
    return {
        "reader": reader,
        "revision": revision,
        # Cell ids mean something only in the revision that the page shows.
        "cells_match": with_tables == revision,
        "threads": sorted(views, key=lambda view: view.thread.resolved),
        "open_count": sum(not view.thread.resolved for view in views),
    }
