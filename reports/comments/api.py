from functools import partial
from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.accounts.access import signed_in
from benchsite.accounts.resending import fingerprint, make_once
from benchsite.web.addresses import absolute
from benchsite.web.api import Endpoint, PageQuery, page, page_of
from reports.access import LINK_HEADER, get_api_access
from reports.comments import guests, inbox, posting, revising
from reports.comments import serializers as json
from reports.comments.access import Participant
from reports.comments.entries import entry_of
from reports.comments.models import Notification, Thread
from reports.comments.presenting import ThreadView, comment_json, current_resolver

GUEST_HEADER = OpenApiParameter(
    guests.HEADER,
    location=OpenApiParameter.HEADER,
    description="A random key of a guest's own making. Send it again to edit or delete what it posted.",
)
comments_schema = extend_schema(tags=["comments"], parameters=[LINK_HEADER, GUEST_HEADER])


def _participant(request: Request, project: str, report: str) -> Participant:
    return guests.in_script(request, get_api_access(request, project, report))


def _thread_json(who: Participant, thread: Thread) -> dict[str, Any]:
    comments = who.comments().filter(thread=thread).select_related("author", "thread").order_by("pk")
    return ThreadView(who, thread, current_resolver(who), list(comments)).to_json()


@comments_schema
class Threads(Endpoint):
    @extend_schema(operation_id="list_threads", parameters=[PageQuery], responses=page_of(json.ThreadJson))
    def get(self, request: Request, project: str, report: str) -> Response:
        """The threads that the caller can read."""
        who = _participant(request, project, report)
        resolver = current_resolver(who)
        return page(
            request,
            who.threads_with_comments(),
            lambda thread: ThreadView.of(who, thread, resolver).to_json(),
        )

    @extend_schema(operation_id="start_thread", request=json.NewThread, responses={201: json.ThreadJson})
    def post(self, request: Request, project: str, report: str) -> Response:
        """Start a thread on the report or, with an anchor, on a paragraph, a block, a row or a cell."""
        who = _participant(request, project, report)
        posting.require_post_permission(who)
        start = partial(posting.start_thread, who, **json.NewThread.read(request))
        thread = make_once(fingerprint(request), who.access.report.threads.all(), start)
        # Not through `who`: a guest without a key cannot read a comment that waits, even their own.
        first = list(thread.comments.order_by("pk")[:1])
        return Response(ThreadView(who, thread, current_resolver(who), first).to_json(), status=201)


@comments_schema
class OneThread(Endpoint):
    @extend_schema(operation_id="get_thread", responses=json.ThreadJson)
    def get(self, request: Request, project: str, report: str, thread: int) -> Response:
        """One thread."""
        who = _participant(request, project, report)
        return Response(_thread_json(who, posting.get_thread(who, thread)))

    @extend_schema(operation_id="resolve_thread", request=json.Resolution, responses=json.ThreadJson)
    def patch(self, request: Request, project: str, report: str, thread: int) -> Response:
        """Resolve or reopen a thread."""
        who = _participant(request, project, report)
        found = posting.get_thread(who, thread)
        posting.set_resolved(who, found, **json.Resolution.read(request))
        return Response(_thread_json(who, found))


@comments_schema
class Comments(Endpoint):
    @extend_schema(operation_id="reply", request=json.NewComment, responses={201: json.CommentJson})
    def post(self, request: Request, project: str, report: str, thread: int) -> Response:
        """Add a comment to a thread."""
        who = _participant(request, project, report)
        found = posting.get_thread(who, thread)
        answer = partial(posting.reply, who, found, **json.NewComment.read(request))
        comment = make_once(fingerprint(request), found.comments.all(), answer)
        return Response(comment_json(comment), status=201)


@comments_schema
class OneComment(Endpoint):
    @extend_schema(
        operation_id="change_comment",
        request=json.CommentChange,
        responses={200: json.CommentJson, 204: None},
    )
    def patch(self, request: Request, project: str, report: str, thread: int, comment: int) -> Response:
        """Edit your own comment; or, as an editor, approve or discard a guest's waiting one (204)."""
        who = _participant(request, project, report)
        found, change = posting.get_thread(who, thread), json.CommentChange.read(request)
        if "body" in change:
            return Response(comment_json(revising.edit(who, found, comment, **change)))
        revising.moderate(who, found, comment, **change)
        return Response(status=204)

    @extend_schema(operation_id="delete_comment", responses={204: None})
    def delete(self, request: Request, project: str, report: str, thread: int, comment: int) -> Response:
        """Delete your own comment or, as an owner, anyone's. Its replies stay."""
        who = _participant(request, project, report)
        revising.delete(who, posting.get_thread(who, thread), comment)
        return Response(status=204)


@comments_schema
class Discussion(Endpoint):
    @extend_schema(operation_id="get_discussion", responses=json.Locking)
    def get(self, request: Request, project: str, report: str) -> Response:
        """Whether the discussion is locked."""
        return Response({"locked": _participant(request, project, report).discussion_is_locked})

    @extend_schema(operation_id="lock_discussion", request=json.Locking, responses=json.Locking)
    def patch(self, request: Request, project: str, report: str) -> Response:
        """Lock or unlock the discussion. For owners."""
        who = _participant(request, project, report)
        revising.set_locked(who, **json.Locking.read(request))
        return Response({"locked": who.discussion_is_locked})


@extend_schema(tags=["comments"])
class Inbox(Endpoint):
    @extend_schema(operation_id="inbox", parameters=[PageQuery], responses=page_of(json.NotificationJson))
    def get(self, request: Request) -> Response:
        """Replies, mentions, findings and comments to approve, as far as the caller can still read them."""

        def described(notification: Notification) -> dict[str, Any]:
            entry, comment = entry_of(notification), notification.comment
            return {
                "id": notification.pk,
                "reason": entry.reason,
                "unread": not notification.read,
                "title": entry.title,
                "url": absolute(request, entry.path),
                "thread": comment and comment.thread_id,
                "comment": comment and comment_json(comment),
                "finding": notification.finding_id,
            }

        return page(request, inbox.with_subjects(signed_in(request.user)), described)
