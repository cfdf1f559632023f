"""The threads that a reader may see, as plain values. Nothing else in the exports knows about comments."""

from reports.access import ReportAccess
from reports.comments.access import Participant
from reports.comments.models import Audience
from reports.comments.outline import state_of
from reports.comments.presenting import CommentView, ThreadView, all_threads
from reports.models import Revision
from reports.render.exports.exported_report import Comment, Thread


def threads_of(access: ReportAccess, revision: Revision) -> list[Thread]:
    threads = map(_thread, all_threads(Participant(access), revision))
    return [thread for thread in threads if thread.comments]


def discussion_state(access: ReportAccess) -> str:
    """Return text that is equal for two readers, or at two times, only if `threads_of` gives the same."""
    who = Participant(access)
    return repr((who.visibility_key, state_of(who), access.report.visibility))


def _thread(view: ThreadView) -> Thread:
    thread, target = view.thread, view.target
    badges = {
        "resolved": thread.resolved,
        "outdated": view.outdated,
        "members": thread.audience == Audience.MEMBERS,
    }
    return Thread(
        subject=view.subject,
        badges=[badge for badge, applies in badges.items() if applies],
        values=view.values_text,
        block=str(target.position["block"]) if target and "block" in target.position else None,
        cell=target.cell["id"] if target and target.cell else None,
        # An editor sees what waits for approval, but a file would pass it on as approved.
        comments=[_comment(each) for each in view.nested() if each.comment.approved],
    )


def _comment(view: CommentView) -> Comment:
    comment = view.comment
    if comment.deleted:
        return Comment("", "", "*This comment was deleted.*", view.indent)
    author = comment.author_name + (" (guest)" if comment.by_guest else "")
    when = f"{comment.created_at:%Y-%m-%d %H:%M} UTC" + (" · edited" if comment.edited_at else "")
    when += " · members" if view.audience_label == Audience.MEMBERS else ""
    return Comment(author, when, comment.body, view.indent)
