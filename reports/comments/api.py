from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from benchsite.accounts.models import Role
from benchsite.web.api import Endpoint, PageQuery, page, page_of
from reports.access import Reader
from reports.api import LINK_HEADER, api_reader
from reports.comments import posting
from reports.comments import serializers as json
from reports.comments.access import visible_threads
from reports.comments.models import Thread
from reports.comments.presenting import ThreadView, comment_json

comments_schema = extend_schema(tags=["comments"], parameters=[LINK_HEADER])


def _thread_json(reader: Reader, thread: Thread) -> dict[str, Any]:
    return ThreadView(reader, thread, reader.finished_revision).to_json()


@comments_schema
class Threads(Endpoint):
    @extend_schema(operation_id="list_threads", parameters=[PageQuery], responses=page_of(json.ThreadJson))
    def get(self, request: Request, project: str, report: str) -> Response:
        """The threads that the caller can read."""
        reader = api_reader(request, project, report)
        return page(request, visible_threads(reader), lambda thread: _thread_json(reader, thread))

    @extend_schema(operation_id="start_thread", request=json.NewThread, responses={201: json.ThreadJson})
    def post(self, request: Request, project: str, report: str) -> Response:
        """Start a thread on the report or, with an anchor, on a block, a row or a cell."""
        reader = api_reader(request, project, report)
        posting.require_voice(reader)
        thread = posting.start_thread(reader, **json.NewThread.read(request))
        return Response(_thread_json(reader, thread), status=201)


@comments_schema
class OneThread(Endpoint):
    @extend_schema(operation_id="get_thread", responses=json.ThreadJson)
    def get(self, request: Request, project: str, report: str, thread: int) -> Response:
        """One thread."""
        reader = api_reader(request, project, report)
        return Response(_thread_json(reader, posting.get_thread(reader, thread)))

    @extend_schema(operation_id="resolve_thread", request=json.Resolution, responses=json.ThreadJson)
    def patch(self, request: Request, project: str, report: str, thread: int) -> Response:
        """Resolve or reopen a thread."""
        reader = api_reader(request, project, report)
        found = posting.get_thread(reader, thread)
        posting.set_resolved(reader, found, **json.Resolution.read(request))
        return Response(_thread_json(reader, found))


@comments_schema
class Comments(Endpoint):
    @extend_schema(operation_id="reply", request=json.NewComment, responses={201: json.CommentJson})
    def post(self, request: Request, project: str, report: str, thread: int) -> Response:
        """Add a comment to a thread."""
        reader = api_reader(request, project, report)
        found = posting.get_thread(reader, thread)
        return Response(
            comment_json(posting.reply(reader, found, **json.NewComment.read(request))), status=201
        )


@comments_schema
class OneComment(Endpoint):
    @extend_schema(operation_id="moderate_comment", request=json.Approval, responses={204: None})
    def patch(self, request: Request, project: str, report: str, thread: int, comment: int) -> Response:
        """Approve or discard a guest's waiting comment. For editors."""
        reader = api_reader(request, project, report, Role.EDITOR)
        posting.moderate(reader, posting.get_thread(reader, thread), comment, **json.Approval.read(request))
        return Response(status=204)
