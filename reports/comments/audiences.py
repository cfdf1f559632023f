"""Whom a comment is for, when its author has not said and when they have."""

from django.core.exceptions import PermissionDenied

from benchsite.web.errors import RefusedError
from reports.comments.access import Participant
from reports.comments.models import Audience, Comment
from reports.models import Revision, Visibility
from reports.revisions import pinning

_NARROWEST_FIRST = [Visibility.PRIVATE.value, Visibility.INTERNAL.value, Visibility.PUBLIC.value]


def default_audience(who: Participant, seen: Revision | None = None) -> Audience:
    """Return members, for a member who writes on a private report or beside unpublished data."""
    report = who.access.report
    if not who.access.is_member:
        return Audience.READERS
    if report.visibility == Visibility.PRIVATE:
        return Audience.MEMBERS
    is_published = not pinning.is_behind(report) and (seen is None or seen.pk == report.pinned_id)
    return Audience.READERS if is_published else Audience.MEMBERS


def narrowest(*visibilities: str) -> str:
    return min(visibilities, key=_NARROWEST_FIRST.index)


def set_audience(who: Participant, comment: Comment, chosen: str | None, visibility: str | None) -> None:
    """Set who can read a comment's new words. Only its author's choice widens that.

    `visibility` is the report's as they began to write.
    """
    report = who.access.report
    if chosen == Audience.MEMBERS and not who.access.is_member:
        raise PermissionDenied("Only members of the project write for members.")
    if chosen == Audience.READERS and not report.is_shared:
        raise RefusedError("`audience`: the report is not shared, so comments are for members only")
    if comment.thread.audience == Audience.MEMBERS or (comment.parent and comment.parent.is_for_members):
        if chosen == Audience.READERS:
            raise RefusedError("`audience`: what you answer is for members only, and so is the answer")
        chosen = Audience.MEMBERS if who.access.is_member else None
    before = Visibility.PUBLIC if comment.audience == Audience.MEMBERS else comment.visibility_then
    comment.visibility_then = narrowest(before, report.visibility, visibility or report.visibility)
    if chosen or comment.audience == Audience.READERS:
        comment.audience = chosen or default_audience(who)
