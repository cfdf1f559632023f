"""The discussion beside a report. Each action answers with the threads as they then are."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from reports.access import Reader
from reports.comments import access, posting
from reports.comments.presenting import discussion_context
from reports.comments.serializers import Approval, NewComment, Resolution, ThreadForm
from reports.serializers import RevisionQuery


@require_http_methods(["GET", "POST"])
def threads(request: HttpRequest, reader: Reader) -> HttpResponse:
    if request.method == "GET":
        return _threads(request, reader)
    posting.require_voice(reader)
    form = ThreadForm.pick(request.POST)
    block, cell = form.pop("block"), form.pop("cell")
    anchor = None if block is None else {"block": block} if cell is None else {"block": block, "cell": cell}
    posting.start_thread(reader, anchor=anchor, **form)
    return _threads(request, reader, posted=True)


@require_POST
def reply(request: HttpRequest, reader: Reader, thread: int) -> HttpResponse:
    posting.reply(reader, posting.get_thread(reader, thread), **NewComment.pick(request.POST))
    return _threads(request, reader, posted=True)


@require_POST
def resolve(request: HttpRequest, reader: Reader, thread: int) -> HttpResponse:
    posting.set_resolved(reader, posting.get_thread(reader, thread), **Resolution.pick(request.POST))
    return _threads(request, reader)


@require_POST
def moderate(request: HttpRequest, reader: Reader, thread: int, comment: int) -> HttpResponse:
    posting.moderate(reader, posting.get_thread(reader, thread), comment, **Approval.pick(request.POST))
    return _threads(request, reader)


def _threads(request: HttpRequest, reader: Reader, *, posted: bool = False) -> HttpResponse:
    if request.method == "POST" and not request.headers.get("HX-Request"):
        return redirect(f"{reader.path}#discussion")
    number = RevisionQuery.pick({"revision": request.headers.get("Benchsite-Revision", "")})["revision"]
    # A non-member's page may show a revision that has since been unpinned.
    on_page = reader.get_revision(number) if reader.is_member or number == reader.revision.number else None
    context = discussion_context(reader, on_page) | {"is_waiting": posted and not access.is_admitted(reader)}
    return render(request, "comments/threads.html", context)
