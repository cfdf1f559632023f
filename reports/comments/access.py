"""Who reads and writes which threads."""

from django.db.models import Prefetch, Q, QuerySet

from benchsite.accounts.models import Role
from reports.access import Reader, open_visibilities
from reports.comments.models import Audience, Comment, Thread
from reports.models import Commenters, Invited


def visible_comments(reader: Reader) -> QuerySet[Comment]:
    comments = Comment.objects.select_related("author").order_by("pk")
    return comments if reader.can_edit else comments.filter(approved=True)


def visible_threads(reader: Reader) -> QuerySet[Thread]:
    threads = reader.report.threads.filter(
        pk__in=visible_comments(reader).filter(thread__report=reader.report).values("thread")
    )
    if not reader.is_member:
        # Those who could have read the thread when it began, so that widening the report does not widen it.
        could_read = Q(visibility_then__in=open_visibilities(reader.visitor))
        for invitation in reader.invitations:
            could_read |= Q(created_at__gte=invitation.created_at)
        threads = threads.filter(could_read, audience=Audience.READERS)
    return threads.prefetch_related(Prefetch("comments", visible_comments(reader))).order_by("pk")


def is_commenter(reader: Reader) -> bool:
    return reader.role is not None and reader.role.includes(Role.COMMENTER)


def is_admitted(reader: Reader) -> bool:
    """Whether the reader's comments appear at once."""
    if is_commenter(reader) or any(each.role == Invited.COMMENT for each in reader.invitations):
        return True
    return (
        _is_open_to(reader)
        and reader.visitor.is_authenticated
        and reader.report.comments != Commenters.MEMBERS
    )


def may_post(reader: Reader, audience: str = Audience.READERS) -> bool:
    if reader.is_preview:
        return False
    if audience == Audience.MEMBERS:
        return is_commenter(reader)
    return is_admitted(reader) or (_is_open_to(reader) and reader.report.comments == Commenters.GUESTS)


def may_resolve(reader: Reader, thread: Thread) -> bool:
    first = next(iter(thread.comments.all()))
    is_author = first.author_id is not None and first.author_id == reader.visitor.pk
    return is_commenter(reader) or (is_author and may_post(reader, thread.audience))


def _is_open_to(reader: Reader) -> bool:
    """A viewer's role or a view link gives no voice, but takes none that everyone has."""
    return reader.report.visibility in open_visibilities(reader.visitor)
