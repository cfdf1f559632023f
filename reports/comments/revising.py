"""Changing what has been said: editing, deleting, approving and locking."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone

from benchsite.accounts.access import require
from benchsite.accounts.models import Role
from benchsite.web.errors import RefusedError
from reports.comments import inbox, mentions, posting
from reports.comments.access import Participant
from reports.comments.audiences import set_audience
from reports.comments.models import Comment, Lock, Thread


@transaction.atomic
def edit(
    who: Participant,
    thread: Thread,
    comment_id: int,
    body: str,
    audience: str | None = None,
    visibility: str | None = None,
) -> Comment:
    comment = _locked_comment(who, thread, comment_id)
    if not who.wrote(comment):
        raise PermissionDenied("Only its author can edit a comment.")
    posting.require_post_permission(who, thread)
    if body == comment.body and audience in (None, comment.audience):
        return comment
    set_audience(who, comment, audience, visibility)
    posting.spend_a_comment(who)
    if body != comment.body:
        comment.body, comment.edited_at = body, timezone.now()
        # An editor approved the old words, not these.
        comment.approved = comment.approved and who.posts_without_approval
    comment.mentions = mentions.accepted(who, comment, body)
    comment.save()
    inbox.announce(comment, only_mentions=True)
    return comment


@transaction.atomic
def delete(who: Participant, thread: Thread, comment_id: int) -> None:
    comment = _locked_comment(who, thread, comment_id)
    if not who.may_delete(comment):
        raise PermissionDenied("A comment is deleted by its author, or by an owner of the project.")
    _remove(comment)


@transaction.atomic
def moderate(who: Participant, thread: Thread, comment_id: int, approved: bool, version: str = "") -> None:
    """Approve a guest's waiting comment, or discard it. `version` names the text that the editor read."""
    require(who.access.role, Role.EDITOR)
    waiting = _locked_comment(who, thread, comment_id, approved=False)
    if version and version != waiting.version:
        raise RefusedError("The guest has changed this comment. Read it again, then decide.", 409)
    if approved and waiting.edited_at and not version:
        raise RefusedError("The guest has edited this comment. Read it again, and send its `version`.", 409)
    if approved:
        waiting.approved = True
        waiting.save()
        waiting.notifications.filter(for_approval=True).delete()
        inbox.announce(waiting)
    else:
        _remove(waiting)


def set_locked(who: Participant, locked: bool) -> None:
    require(who.access.role, Role.OWNER)
    if locked:
        Lock.objects.get_or_create(report=who.access.report)
    else:
        Lock.objects.filter(report=who.access.report).delete()


def _locked_comment(who: Participant, thread: Thread, comment_id: int, **state: bool) -> Comment:
    posting.lock_thread(thread)
    return get_object_or_404(who.comments(), thread=thread, pk=comment_id, deleted=False, **state)


def _remove(comment: Comment) -> None:
    """Empty a comment. It stays while it has replies, and an empty thread goes too."""
    comment.notifications.all().delete()
    comment.author = comment.link = comment.edited_at = None
    comment.body = comment.guest_name = comment.guest_digest = ""
    comment.mentions, comment.approved, comment.deleted = [], True, True
    comment.save()
    while Comment.objects.filter(thread=comment.thread_id, deleted=True, replies=None).delete()[0]:
        continue
    Thread.objects.filter(pk=comment.thread_id, comments=None).delete()
