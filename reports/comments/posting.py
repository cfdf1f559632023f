"""Starting, answering and resolving threads."""

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.shortcuts import get_object_or_404

from benchsite.web import rates
from benchsite.web.errors import RefusedError
from reports import sharing
from reports.comments import inbox, mentions
from reports.comments.access import Participant
from reports.comments.anchors import Anchor, Subjects
from reports.comments.models import Audience, Comment, Thread
from reports.models import Revision, Status, Visibility

NOT_ALLOWED = "You can read this report, but not comment here."
LOCKED = "An owner has locked this discussion."


def get_thread(who: Participant, thread_id: int) -> Thread:
    return get_object_or_404(who.threads(), pk=thread_id)


def hold(thread: Thread) -> None:
    """Inside a transaction. Writers take turns, so that deleting a comment cannot take a new reply along."""
    get_object_or_404(Thread.objects.select_for_update(), pk=thread.pk)


def require_voice(who: Participant, audience: str = Audience.READERS) -> None:
    if not who.has_voice(audience):
        raise PermissionDenied(NOT_ALLOWED)
    if who.is_locked_out:
        raise RefusedError(LOCKED, 403)


def spend_a_comment(who: Participant) -> None:
    """Once a comment or an edit is known to be acceptable, so that a refused one costs nothing."""
    person = ("user", who.user.pk) if who.user else ("guest", who.address)
    rates.spend(settings.COMMENT_RATE, "comment", *person, what="comments")


def default_audience(who: Participant, *, anchored: bool) -> Audience:
    """A member who looks at unpublished numbers is talking about unpublished numbers."""
    if not who.is_commenter:
        return Audience.READERS
    report = who.reader.report
    is_private = report.visibility == Visibility.PRIVATE
    return Audience.MEMBERS if is_private or (anchored and sharing.is_behind(report)) else Audience.READERS


def destination(who: Participant, thread: int | None, audience: str | None) -> Thread:
    """The thread that a comment being written will join, or the one that it would start."""
    report = who.reader.report
    wanted = audience or default_audience(who, anchored=False)
    unsaved = Thread(report=report, audience=wanted, visibility_then=report.visibility)
    found = get_thread(who, thread) if thread else unsaved
    require_voice(who, found.audience)
    return found


def revision_seen(who: Participant, number: int | None) -> Revision:
    reader = who.reader
    return reader.get_revision(number) if number else reader.finished_revision or reader.revision


def start_thread(
    who: Participant,
    body: str,
    name: str = "",
    anchor: Anchor | None = None,
    audience: str | None = None,
    revision: int | None = None,
) -> Thread:
    thread = destination(who, None, audience or default_audience(who, anchored=bool(anchor)))
    thread.author, thread.revision = who.user, revision_seen(who, revision)
    if thread.audience == Audience.READERS and not thread.report.is_shared:
        raise RefusedError("`audience`: the report is not shared, so its threads are for members")
    if anchor:
        _anchor(who, thread, anchor, may_narrow=audience is None and who.is_commenter)
    spend_a_comment(who)
    with transaction.atomic():
        thread.save()
        _add_comment(who, thread, body, name, parent=None)
    return thread


@transaction.atomic
def reply(who: Participant, thread: Thread, body: str, name: str = "", parent: int | None = None) -> Comment:
    require_voice(who, thread.audience)
    hold(thread)
    comments = who.comments().filter(thread=thread)
    answered = None if parent is None else comments.filter(pk=parent).first()
    if parent is not None and answered is None:
        raise RefusedError(f"`parent`: this thread has no comment {parent}")
    if not (answered.approved if answered else comments.filter(approved=True).exists()):
        raise RefusedError("The comment must be approved before it is answered.", 409)
    if answered and answered.depth >= (deepest := settings.MAX_REPLY_DEPTH):
        raise RefusedError(
            f"`parent`: replies nest at most {deepest} deep; answer an earlier comment, or none"
        )
    spend_a_comment(who)
    return _add_comment(who, thread, body, name, answered)


def set_resolved(who: Participant, thread: Thread, resolved: bool) -> None:
    require_voice(who, thread.audience)
    if not who.may_resolve(thread):
        raise PermissionDenied("A thread is resolved by its author, or by a member who can comment.")
    thread.resolved = resolved
    thread.save(update_fields=["resolved", "changed_at"])


def _anchor(who: Participant, thread: Thread, given: Anchor, *, may_narrow: bool) -> None:
    if thread.revision.status == Status.COMPUTING:
        raise RefusedError("The report is still being computed, so it has no cells yet.", 503)
    stored, target = Subjects(who.reader, thread.revision).resolve(given)
    thread.anchor, thread.on_one_cell, thread.value_then = stored, target.cell is not None, target.value
    if thread.audience == Audience.MEMBERS:
        return
    pinned = thread.report.pinned
    if pinned and (shared := Subjects(who.reader.as_outsider(), pinned).locate(stored, thread.on_one_cell)):
        thread.shared_value_then = shared.value
    elif may_narrow:
        thread.audience = Audience.MEMBERS
    else:
        raise RefusedError("`anchor`: readers outside the project cannot see that")


def _add_comment(who: Participant, thread: Thread, body: str, name: str, parent: Comment | None) -> Comment:
    comment = Comment.objects.create(
        thread=thread,
        parent=parent,
        depth=parent.depth + 1 if parent else 0,
        author=who.user,
        guest_name="" if who.user else name or "Guest",
        guest_digest="" if who.user else who.guest_digest,
        link=who.reader.link,
        body=body,
        mentions=mentions.honoured(who, thread, body),
        approved=who.is_admitted,
    )
    inbox.announce(comment)
    return comment
