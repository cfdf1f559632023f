"""Starting, answering, resolving and moderating threads."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.shortcuts import get_object_or_404

from benchsite.accounts.access import require
from benchsite.accounts.models import Role, User
from benchsite.web.errors import RefusedError
from reports import sharing
from reports.access import Reader
from reports.comments import access
from reports.comments.anchors import Anchor, locate, stored_anchor
from reports.comments.models import Audience, Comment, Thread
from reports.models import Status, Visibility

DEEPEST_REPLY = 20
NOT_ALLOWED = "You can read this report, but not comment here."


def get_thread(reader: Reader, thread_id: int) -> Thread:
    return get_object_or_404(access.visible_threads(reader), pk=thread_id)


def require_voice(reader: Reader, audience: str = Audience.READERS) -> None:
    if not access.may_post(reader, audience):
        raise PermissionDenied(NOT_ALLOWED)


def default_audience(reader: Reader, *, anchored: bool) -> Audience:
    """A member who looks at unpublished numbers is talking about unpublished numbers."""
    if not access.is_commenter(reader):
        return Audience.READERS
    is_private = reader.report.visibility == Visibility.PRIVATE
    return (
        Audience.MEMBERS
        if is_private or (anchored and sharing.is_behind(reader.report))
        else Audience.READERS
    )


def start_thread(
    reader: Reader,
    body: str,
    name: str = "",
    anchor: Anchor | None = None,
    audience: str | None = None,
    revision: int | None = None,
) -> Thread:
    report = reader.report
    seen = reader.get_revision(revision) if revision else reader.finished_revision or reader.revision
    wanted = audience or default_audience(reader, anchored=bool(anchor))
    require_voice(reader, wanted)
    if wanted == Audience.READERS and not report.is_shared:
        raise RefusedError("`audience`: the report is not shared, so its threads are for members")
    thread = Thread(report=report, revision=seen, audience=wanted, visibility_then=report.visibility)
    if anchor:
        if seen.status == Status.COMPUTING:
            raise RefusedError("The report is still being computed, so it has no cells yet.", 503)
        thread.anchor, target = stored_anchor(reader, seen, anchor)
        thread.on_one_cell, thread.value_then = target.cell is not None, target.value
        if wanted == Audience.READERS:
            shared = report.pinned and locate(
                reader.as_outsider(), report.pinned, thread.anchor, thread.on_one_cell
            )
            if shared:
                thread.shared_value_then = shared.value
            elif audience is None and access.is_commenter(reader):
                thread.audience = Audience.MEMBERS
            else:
                raise RefusedError("`anchor`: readers outside the project cannot see that cell")
    with transaction.atomic():
        thread.save()
        _add_comment(reader, thread, body, name, parent=None)
    return thread


def reply(reader: Reader, thread: Thread, body: str, name: str = "", parent: int | None = None) -> Comment:
    require_voice(reader, thread.audience)
    answered = next((comment for comment in thread.comments.all() if comment.pk == parent), None)
    if parent is not None and answered is None:
        raise RefusedError(f"`parent`: this thread has no comment {parent}")
    if not (answered or thread.comments.all()[0]).approved:
        raise RefusedError("Approve the comment before answering it.", 409)
    if answered and answered.depth >= DEEPEST_REPLY:
        raise RefusedError(f"`parent`: replies nest at most {DEEPEST_REPLY} deep")
    return _add_comment(reader, thread, body, name, answered)


def set_resolved(reader: Reader, thread: Thread, resolved: bool) -> None:
    if not access.may_resolve(reader, thread):
        raise PermissionDenied("A thread is resolved by its author, or by a member who can comment.")
    thread.resolved = resolved
    thread.save(update_fields=["resolved"])


@transaction.atomic
def moderate(reader: Reader, thread: Thread, comment_id: int, approved: bool) -> None:
    """Approve a guest's waiting comment, or discard it."""
    require(reader.role, Role.EDITOR)
    waiting = get_object_or_404(thread.comments.select_for_update(), pk=comment_id, approved=False)
    if approved:
        waiting.approved = True
        waiting.save(update_fields=["approved"])
    else:
        waiting.delete()
        Thread.objects.filter(pk=thread.pk, comments=None).delete()


def _add_comment(reader: Reader, thread: Thread, body: str, name: str, parent: Comment | None) -> Comment:
    author = reader.visitor if isinstance(reader.visitor, User) else None
    return Comment.objects.create(
        thread=thread,
        parent=parent,
        depth=parent.depth + 1 if parent else 0,
        author=author,
        guest_name="" if author else name or "Guest",
        link=reader.link,
        body=body,
        approved=access.is_admitted(reader),
    )
