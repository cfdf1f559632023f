"""Starting, answering and resolving threads."""

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.shortcuts import get_object_or_404

from benchsite.web import rates
from benchsite.web.errors import RefusedError
from reports.comments import inbox, mentions
from reports.comments.access import Participant
from reports.comments.anchors import Anchor, AnchorResolver
from reports.comments.audiences import set_audience
from reports.comments.models import Audience, Comment, Thread
from reports.models import Revision, Status

NOT_ALLOWED = "You can read this report, but not comment here."
LOCKED = "An owner has locked this discussion."


def get_thread(who: Participant, thread_id: int) -> Thread:
    return get_object_or_404(who.threads(), pk=thread_id)


def lock_thread(thread: Thread) -> None:
    """Lock a thread's row, so that deleting a comment cannot take a new reply along."""
    get_object_or_404(Thread.objects.select_for_update(), pk=thread.pk)


def require_post_permission(who: Participant, thread: Thread | None = None) -> None:
    if not who.has_post_permission(thread):
        raise PermissionDenied(NOT_ALLOWED)
    if who.is_locked_out:
        raise RefusedError(LOCKED, 403)


def spend_a_comment(who: Participant) -> None:
    """Count a comment or an edit against the rate. Call it last, so that a refused one is free."""
    person = ("user", who.user.pk) if who.user else ("guest", who.address)
    rates.spend(settings.COMMENT_RATE, "comment", *person, what="comments")


def unsent(who: Participant, thread: int | None, audience: str | None) -> Comment:
    """Return a comment that is being written, filled in enough to tell who will see it."""
    comment = Comment(thread=get_thread(who, thread) if thread else _new_thread(who))
    require_post_permission(who, comment.thread)
    set_audience(who, comment, audience, None)
    return comment


def revision_seen(who: Participant, number: int | None) -> Revision:
    access = who.access
    return access.get_revision(number) if number else access.finished_revision or access.revision


def start_thread(
    who: Participant,
    body: str,
    name: str = "",
    anchor: Anchor | None = None,
    audience: str | None = None,
    visibility: str | None = None,
    revision: Revision | None = None,
) -> Thread:
    require_post_permission(who)
    thread = _new_thread(who)
    thread.revision = revision or revision_seen(who, None)
    comment = Comment(thread=thread, body=body)
    set_audience(who, comment, audience, visibility)
    thread.audience, thread.visibility_then = comment.audience, comment.visibility_then
    if anchor:
        _anchor(who, thread, anchor, may_narrow=audience is None)
    spend_a_comment(who)
    with transaction.atomic():
        thread.save()
        _add(who, comment, name)
    return thread


@transaction.atomic
def reply(
    who: Participant,
    thread: Thread,
    body: str,
    name: str = "",
    parent: int | None = None,
    audience: str | None = None,
    visibility: str | None = None,
) -> Comment:
    require_post_permission(who, thread)
    lock_thread(thread)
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
    comment = Comment(thread=thread, parent=answered, depth=answered.depth + 1 if answered else 0, body=body)
    set_audience(who, comment, audience, visibility)
    spend_a_comment(who)
    _add(who, comment, name)
    return comment


def set_resolved(who: Participant, thread: Thread, resolved: bool) -> None:
    require_post_permission(who, thread)
    if not who.may_resolve(thread):
        raise PermissionDenied("A thread is resolved by its author, or by a member who can comment.")
    thread.resolved = resolved
    thread.save(update_fields=["resolved", "changed_at"])


def _new_thread(who: Participant) -> Thread:
    report = who.access.report
    return Thread(
        report=report, author=who.user, audience=Audience.READERS, visibility_then=report.visibility
    )


def _anchor(who: Participant, thread: Thread, given: Anchor, *, may_narrow: bool) -> None:
    if thread.revision.status == Status.COMPUTING:
        raise RefusedError("The report is still being computed, so it has no cells yet.", 503)
    stored, target = AnchorResolver(who.access, thread.revision).resolve(given)
    thread.anchor, thread.on_one_cell, thread.value_then = stored, target.cell is not None, target.value
    pinned = thread.report.pinned
    if thread.audience == Audience.MEMBERS or pinned is None:
        return
    shared = AnchorResolver(who.access.as_outsider(), pinned).locate(stored, thread.on_one_cell)
    if not who.access.is_member:
        # Their page may show a revision that has since been taken back.
        thread.shared_value_then = target.value if shared and shared.value == target.value else None
    elif shared:
        thread.shared_value_then = shared.value
    elif may_narrow:
        thread.audience = Audience.MEMBERS
    else:
        raise RefusedError("`anchor`: readers outside the project cannot see that; write for members only")


def _add(who: Participant, comment: Comment, name: str) -> None:
    comment.author, comment.link, comment.approved = who.user, who.access.link, who.posts_without_approval
    if not who.user:
        comment.guest_name, comment.guest_digest = name or "Guest", who.guest_digest
    comment.mentions = mentions.accepted(who, comment, comment.body)
    comment.save()
    inbox.announce(comment)
