"""A thread as one reader may see it: the same facts go to the page and to the API."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

from django.db.models import Count, Max
from django.utils.safestring import SafeString

from benchsite.accounts.models import digest_of
from reports.comments import mentions, posting
from reports.comments.access import Participant
from reports.comments.anchors import Anchor, Subjects, Target, as_given, describe_anchor
from reports.comments.models import Comment, Thread
from reports.models import Revision, Status
from reports.render.numbers import significant

DEEPEST_INDENT = 3


@dataclass(frozen=True)
class CommentView:
    comment: Comment
    path: str
    html: SafeString
    indent: int
    may_answer: bool
    may_edit: bool
    may_delete: bool


@dataclass
class ThreadView:
    who: Participant
    thread: Thread
    subjects: Subjects | None  # None while the reader has no tables to look at

    @cached_property
    def target(self) -> Target | None:
        anchor = self.thread.anchor
        return self.subjects.locate(anchor, self.thread.on_one_cell) if anchor and self.subjects else None

    @property
    def outdated(self) -> bool:
        return bool(self.thread.anchor and self.subjects and self.target is None)

    @property
    def anchor(self) -> Anchor | None:
        """What is no longer displayed is not named to non-members: it may have been hidden."""
        if self.target:
            return self.target.anchor
        return as_given(self.thread.anchor) if self.thread.anchor and self.who.reader.is_member else None

    @property
    def value_then(self) -> float | None:
        if self.who.reader.is_member:
            return self.thread.value_then
        return self.thread.shared_value_then if self.target else None

    @property
    def subject(self) -> str:
        if self.target:
            return self.target.subject
        if self.anchor:
            return describe_anchor(self.anchor)
        return "Something no longer shown" if self.thread.anchor else "The report"

    @property
    def values_text(self) -> str:
        """Such as "0.97 when written, 1.02 now"."""
        if self.target is None:
            return "" if self.value_then is None else f"{significant(self.value_then)} when written"
        then, now = self.target.text(self.value_then), self.target.text(self.target.value)
        return now if then == now else f"{then} when written, {now} now"

    @property
    def may_resolve(self) -> bool:
        return self.who.may_resolve(self.thread)

    def nested(self) -> Iterator[CommentView]:
        """Replies beneath what they answer."""
        comments = {comment.pk: comment for comment in self.thread.comments.all()}
        children: dict[int | None, list[Comment]] = {}
        for comment in comments.values():
            # A guest's edit puts their comment out of sight until it is approved again, but not its replies.
            parent = comment.parent_id if comment.parent_id in comments else None
            children.setdefault(parent, []).append(comment)
        waiting = children.get(None, [])[::-1]
        while waiting:
            comment = waiting.pop()
            yield self._comment_view(comment)
            waiting += children.get(comment.pk, [])[::-1]

    @cached_property
    def _path(self) -> str:
        return f"{self.who.reader.path}/threads/{self.thread.pk}"

    def _comment_view(self, comment: Comment) -> CommentView:
        is_answerable = comment.approved and not comment.deleted and comment.depth < posting.DEEPEST_REPLY
        return CommentView(
            comment,
            f"{self._path}/comments/{comment.pk}",
            mentions.body_html(comment.body, comment.mentions),
            min(comment.depth, DEEPEST_INDENT),
            may_answer=is_answerable and self.who.may_post(self.thread.audience),
            may_edit=self.who.may_edit(comment),
            may_delete=self.who.may_delete(comment),
        )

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
        "guest": comment.by_guest,
        "body": comment.body,
        "approved": comment.approved,
        "deleted": comment.deleted,
        "mentions": comment.mentions,
        "created_at": comment.created_at,
        "edited_at": comment.edited_at,
    }


def current_subjects(who: Participant) -> Subjects | None:
    revision = who.reader.finished_revision
    return Subjects(who.reader, revision) if revision else None


def version(who: Participant) -> str:
    """Changes with what this person can see and do, and so tells nothing of threads that they cannot."""
    state = who.comments().aggregate(
        count=Count("pk"), comments=Max("changed_at"), threads=Max("thread__changed_at")
    )
    reader = who.reader
    rights = who.finds_it_locked, who.has_voice(), reader.role
    return digest_of(repr((state, rights, reader.revision.number, reader.revision.status)))[:16]


def discussion_context(who: Participant, revision: Revision | None) -> dict[str, Any]:
    # Before the threads are read, so that a comment which arrives between the two is fetched next time.
    current_version = version(who)
    is_computed = revision is not None and revision.status != Status.COMPUTING
    subjects = Subjects(who.reader, revision) if revision and is_computed else current_subjects(who)
    views = [ThreadView(who, thread, subjects) for thread in who.threads()]
    return {
        "who": who,
        "reader": who.reader,
        "user": who.reader.visitor,
        "version": current_version,
        # The numbers of cells and paragraphs mean something only in the revision that the page shows.
        "places_match": is_computed,
        "threads": views,
        "open_count": sum(not view.thread.resolved for view in views),
    }


def composer_context(who: Participant, revision: Revision, subject: dict[str, Any]) -> dict[str, Any]:
    """For the form that starts a thread. `subject` has the fields of a SubjectForm."""
    kind = next((name for name in ("paragraph", "row", "cell") if name in subject), None)
    table = who.reader.whole_table(revision, subject["block"]) if "block" in subject else None
    noun = kind or (table and ("chart" if table.chart else "table"))
    return {
        "who": who,
        "reader": who.reader,
        "user": who.reader.visitor,
        "subject": subject | {"revision": revision.number} if subject else {},
        "draft": " ".join(map(str, [revision.number, *chain(*subject.items())])) if subject else "",
        "label": f"Comment on this {noun}" if noun else "Comment on the report",
        "offers_row": kind == "cell" and table and not table.chart,
        "may_choose_audience": who.is_commenter and who.reader.report.is_shared,
        "audience": posting.default_audience(who, anchored=bool(subject)),
    }
