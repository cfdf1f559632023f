"""A thread as one reader may see it: the same facts go to the page and to the API."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.conf import settings
from django.utils.safestring import SafeString

from benchsite.accounts.models import digest_of
from reports.comments import mentions
from reports.comments.access import Participant
from reports.comments.anchors import Anchor, AnchorResolver, Target, as_given, describe_anchor
from reports.comments.audiences import default_audience, narrowest
from reports.comments.models import Audience, Comment, Thread
from reports.comments.outline import outline_of, state_of
from reports.comments.subject_forms import draft_of, form_fields
from reports.comments.thread_page import ThreadPage
from reports.models import Revision, Status
from reports.render.table.numbers import significant

DEEPEST_INDENT = 3


@dataclass(frozen=True)
class CommentView:
    comment: Comment
    path: str
    html: SafeString
    indent: int
    answer_to: int | None
    may_answer: bool
    may_edit: bool
    may_delete: bool
    audience_label: str  # for members, if it is less than the report's
    is_among_members: bool  # so that its author cannot widen it


@dataclass
class ThreadView:
    who: Participant
    thread: Thread
    resolver: AnchorResolver | None  # None while the reader has no tables to look at
    comments: list[Comment]
    left_out: int = 0  # between the first comment and the rest
    more: dict[str, str] | None = None  # the link to those

    @classmethod
    def of(cls, who: Participant, thread: Thread, resolver: AnchorResolver | None) -> "ThreadView":
        """Wrap a thread from `Participant.threads_with_comments`."""
        return cls(who, thread, resolver, thread.said)  # type: ignore[attr-defined]

    @cached_property
    def target(self) -> Target | None:
        anchor = self.thread.anchor
        return self.resolver.locate(anchor, self.thread.on_one_cell) if anchor and self.resolver else None

    @property
    def outdated(self) -> bool:
        return bool(self.thread.anchor and self.resolver and self.target is None)

    @property
    def anchor(self) -> Anchor | None:
        """Return the anchor. Non-members get none that is no longer displayed: it may have been hidden."""
        if self.target:
            return self.target.anchor
        return as_given(self.thread.anchor) if self.thread.anchor and self.who.access.is_member else None

    @property
    def value_then(self) -> float | None:
        if self.who.access.is_member:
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
        """Return words such as "0.97 when written, 1.02 now"."""
        if self.target is None:
            return "" if self.value_then is None else f"{significant(self.value_then)} when written"
        then, now = self.target.text(self.value_then), self.target.text(self.target.value)
        if self.value_then is None and self.target.value is not None and not self.who.access.is_member:
            return f"{now} now"
        return now if then == now else f"{then} when written, {now} now"

    @property
    def may_resolve(self) -> bool:
        return self.who.may_resolve(self.thread)

    def nested(self) -> Iterator[CommentView]:
        """Yield the comments, with replies beneath what they answer."""
        comments = {comment.pk: comment for comment in self.comments}
        # Across a gap nothing nests under the first comment, so that what follows the gap stays in order.
        parents = set(list(comments)[1:] if self.left_out else comments)
        children: dict[int | None, list[Comment]] = {}
        for comment in comments.values():
            # A guest's edit puts their comment out of sight until it is approved again, but not its replies.
            parent = comment.parent_id if comment.parent_id in parents else None
            children.setdefault(parent, []).append(comment)
        waiting = children.get(None, [])[::-1]
        while waiting:
            comment = waiting.pop()
            yield self._comment_view(comment)
            waiting += children.get(comment.pk, [])[::-1]

    @cached_property
    def _path(self) -> str:
        return f"{self.who.access.path}/threads/{self.thread.pk}"

    def _comment_view(self, comment: Comment) -> CommentView:
        is_answerable = comment.approved and not comment.deleted
        return CommentView(
            comment,
            f"{self._path}/comments/{comment.pk}",
            mentions.body_html(comment.body, comment.mentions),
            min(comment.depth, DEEPEST_INDENT),
            # At the deepest level, an answer goes beside the comment instead of beneath it.
            answer_to=comment.pk if comment.depth < settings.MAX_REPLY_DEPTH else comment.parent_id,
            may_answer=is_answerable and self.who.may_post(self.thread),
            may_edit=self.who.may_edit(comment),
            may_delete=self.who.may_delete(comment),
            audience_label=self._audience_label(comment),
            is_among_members=self.thread.audience == Audience.MEMBERS
            or comment.parent_id in self._for_members,
        )

    @cached_property
    def _for_members(self) -> set[int]:
        return {comment.pk for comment in self.comments if comment.audience == Audience.MEMBERS}

    def _audience_label(self, comment: Comment) -> str:
        if self.thread.audience == Audience.MEMBERS or not self.who.access.is_member:
            return ""
        if comment.is_for_members:
            return "members"
        now = self.who.access.report.visibility
        then = narrowest(now, self.thread.visibility_then, comment.visibility_then)
        return "" if then == now else f"written while {then}"

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.thread.pk,
            "anchor": self.anchor,
            "audience": self.thread.audience,
            "resolved": self.thread.resolved,
            "outdated": self.outdated,
            "value_then": self.value_then,
            "value_now": self.target.value if self.target else None,
            "comments": [comment_json(comment) for comment in self.comments],
        }


def comment_json(comment: Comment) -> dict[str, Any]:
    return {
        "id": comment.pk,
        "parent": comment.parent_id,
        "author": comment.author_name,
        "guest": comment.by_guest,
        "body": comment.body,
        "version": comment.version,
        "audience": Audience.MEMBERS if comment.is_for_members else Audience.READERS,
        "approved": comment.approved,
        "deleted": comment.deleted,
        "mentions": comment.mentions,
        "created_at": comment.created_at,
        "edited_at": comment.edited_at,
    }


def current_resolver(who: Participant) -> AnchorResolver | None:
    revision = who.access.finished_revision
    return AnchorResolver(who.access, revision) if revision else None


def version(who: Participant, state: tuple[object, ...] | None = None) -> str:
    """Hash what this person can see and do, for polling. It tells nothing of threads that they cannot."""
    access = who.access
    rights = (
        who.discussion_is_locked,
        who.has_post_permission(),
        access.role,
        access.report.visibility,
        default_audience(who),
    )
    return digest_of(repr((state or state_of(who), rights, access.revision.number, access.revision.status)))[
        :16
    ]


def all_threads(who: Participant, revision: Revision) -> list[ThreadView]:
    resolver = _resolver_for(who, revision)
    return [ThreadView.of(who, thread, resolver) for thread in who.threads_with_comments()]


def discussion_context(
    who: Participant, revision: Revision | None, asked: Mapping[str, str]
) -> dict[str, Any]:
    """Return the template context of the discussion. `asked` is as for a ThreadPage."""
    # Before the threads are read, so that a comment which arrives between the two is fetched next time.
    state = state_of(who)
    resolver = _resolver_for(who, revision)
    outline = outline_of(who, resolver, state)
    page = ThreadPage(outline, asked)
    leading, views = page.leading(), _views(who, resolver, page)
    following = outline.threads[leading : leading + 1]
    # The numbers of cells and paragraphs mean something only in the revision that the page shows.
    positions_match = resolver is not None and resolver.revision is revision
    return {
        "who": who,
        "access": who.access,
        "user": who.access.visitor,
        **_audience_context(who, revision),
        "default_now": default_audience(who),
        "is_superseded": revision is None,  # a non-member's page, after publishing
        "version": version(who, state),
        "positions_match": positions_match,
        "marks": outline.marks if positions_match else "",
        "threads": views,
        "open_count": outline.open_count,
        "leading": leading,
        "left_out": len(outline.threads) - len(views) if following else 0,
        "more": following and page.more("threads", leading) | {"thread": following[0].id},
    }


def _resolver_for(who: Participant, revision: Revision | None) -> AnchorResolver | None:
    if revision and revision.status != Status.COMPUTING:
        return AnchorResolver(who.access, revision)
    return current_resolver(who)


def _views(who: Participant, resolver: AnchorResolver | None, page: ThreadPage) -> list[ThreadView]:
    """Load the page's threads afresh, by the reader's own rights: the cached outline only chooses them."""
    if not (sent := page.sent()):
        return []
    chosen = who.threads_with_comments(only=[pk for each in sent for pk in each.comments])
    threads = {thread.pk: thread for thread in chosen.filter(pk__in=[each.thread.id for each in sent])}
    views = []
    for each in sent:
        if thread := threads.get(each.thread.id):
            views.append(view := ThreadView.of(who, thread, resolver))
            if each.left_out:
                view.left_out, view.more = (
                    each.left_out,
                    page.more(f"thread-{thread.pk}", len(each.comments)),
                )
    return views


def composer_context(who: Participant, revision: Revision, subject: dict[str, Any]) -> dict[str, Any]:
    """Return the context of the form that starts a thread. `subject` has a SubjectForm's fields."""
    kind = next((name for name in ("paragraph", "row", "cell") if name in subject), None)
    table = who.access.whole_table(revision, subject["block"]) if "block" in subject else None
    noun = kind or (table and ("chart" if table.chart else "table"))
    return {
        "who": who,
        "access": who.access,
        "user": who.access.visitor,
        "subject": form_fields(revision, subject) if subject else {},
        "draft": draft_of(who, revision, subject) if subject and who.has_post_permission() else None,
        "label": f"Comment on this {noun}" if noun else "Comment on the report",
        "offers_row": kind == "cell" and table and not table.chart,
        **_audience_context(who, revision),
    }


def _audience_context(who: Participant, revision: Revision | None) -> dict[str, Any]:
    return {
        "may_choose_audience": who.access.is_member and who.access.report.is_shared,
        "audience": default_audience(who, revision),
    }
