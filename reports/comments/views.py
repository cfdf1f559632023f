"""The discussion beside a report. Each action answers with the threads as they then are."""

from functools import partial, wraps
from typing import Any
from urllib.parse import parse_qsl

from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from rest_framework.exceptions import ValidationError

from benchsite.accounts.resending import make_once, request_key
from benchsite.web.errors import RefusedError, field_messages
from reports.access import ReportAccess
from reports.comments import guests, mentions, posting, presenting, revising, subject_forms
from reports.comments import serializers as forms
from reports.comments.anchors import AnchorResolver
from reports.queries import RevisionQuery
from reports.routing import ReportView


def _keeping_typed_text(view: ReportView) -> ReportView:
    """Make a view's refusal bring the form along: without JavaScript it replaces the page."""

    @wraps(view)
    def keeping(request: HttpRequest, access: ReportAccess, **rest: Any) -> HttpResponseBase:
        if request.headers.get("HX-Request") or not request.POST.get("body"):
            return view(request, access, **rest)
        try:
            return view(request, access, **rest)
        except ValidationError as error:
            refusal = RefusedError("; ".join(field_messages(error.detail)))
        except RefusedError as error:
            refusal = error
        kept = {
            name: text for name, text in request.POST.items() if name not in ("body", "csrfmiddlewaretoken")
        }
        context = {"access": access, "detail": str(refusal), "body": request.POST["body"], "kept": kept}
        response = render(request, "comments/refused.html", context, status=refusal.status)
        if refusal.retry_after:
            response["Retry-After"] = str(refusal.retry_after)
        return response

    return keeping


@require_http_methods(["GET", "POST"])
@_keeping_typed_text
def threads(request: HttpRequest, access: ReportAccess) -> HttpResponse:
    """List the threads, or start one. A GET is polled: 204 says that the page's `version` is still good."""
    who = guests.in_browser(request, access)
    if request.method == "GET":
        if "version" in request.GET and request.GET["version"] == presenting.version(who):
            return HttpResponse(status=204)
        return _threads(request, access)
    posting.require_post_permission(who)
    subject, revision = subject_forms.read_form(who, request.POST)
    who = guests.in_browser(request, access, posting=True)
    words = forms.ThreadForm.pick(request.POST)
    start = partial(posting.start_thread, who, anchor=subject, revision=revision, **words)
    thread = make_once(_fingerprint(request), access.report.threads.all(), start)
    return _threads(request, access, thread.pk)


@require_safe
def subject_panel(request: HttpRequest, access: ReportAccess) -> HttpResponse:
    """Show the panel of a row, a block or a paragraph, like that of a cell."""
    who = guests.in_browser(request, access)
    subject = forms.SubjectForm.pick(request.GET)
    revision = posting.revision_seen(who, subject.pop("revision"))
    _, target = AnchorResolver(access, revision).resolve(subject)
    context = presenting.composer_context(who, revision, subject) | {"target": target}
    return render(request, "comments/subject.html", context)


@require_POST
def preview(request: HttpRequest, access: ReportAccess) -> HttpResponse:
    who = guests.in_browser(request, access)
    comment = posting.unsent(who, **forms.Destination.pick(request.POST))
    body = forms.Body.pick(request.POST)["body"]
    return HttpResponse(mentions.body_html(body, mentions.accepted(who, comment, body)))


@require_safe
def people(request: HttpRequest, access: ReportAccess) -> HttpResponse:
    who = guests.in_browser(request, access)
    comment = posting.unsent(who, **forms.Destination.pick(request.GET))
    return JsonResponse({"names": mentions.offered(who, comment, request.GET.get("start", ""))})


@require_POST
@_keeping_typed_text
def reply(request: HttpRequest, access: ReportAccess, thread: int) -> HttpResponse:
    posting.require_post_permission(guests.in_browser(request, access))
    who = guests.in_browser(request, access, posting=True)
    found = posting.get_thread(who, thread)
    answer = partial(posting.reply, who, found, **forms.ReplyForm.pick(request.POST))
    make_once(_fingerprint(request), found.comments.all(), answer)
    return _threads(request, access, thread)


@require_POST
def resolve(request: HttpRequest, access: ReportAccess, thread: int) -> HttpResponse:
    who = guests.in_browser(request, access)
    posting.set_resolved(who, posting.get_thread(who, thread), **forms.Resolution.pick(request.POST))
    return _threads(request, access, thread)


@require_POST
@_keeping_typed_text
def edit(request: HttpRequest, access: ReportAccess, thread: int, comment: int) -> HttpResponse:
    who = guests.in_browser(request, access)
    revising.edit(who, posting.get_thread(who, thread), comment, **forms.EditForm.pick(request.POST))
    return _threads(request, access, thread)


@require_POST
def delete(request: HttpRequest, access: ReportAccess, thread: int, comment: int) -> HttpResponse:
    who = guests.in_browser(request, access)
    revising.delete(who, posting.get_thread(who, thread), comment)
    return _threads(request, access, thread)


@require_POST
def moderate(request: HttpRequest, access: ReportAccess, thread: int, comment: int) -> HttpResponse:
    who = guests.in_browser(request, access)
    revising.moderate(who, posting.get_thread(who, thread), comment, **forms.Approval.pick(request.POST))
    return _threads(request, access, thread)


@require_POST
def lock(request: HttpRequest, access: ReportAccess) -> HttpResponse:
    revising.set_locked(guests.in_browser(request, access), **forms.Locking.pick(request.POST))
    return _threads(request, access)


def _fingerprint(request: HttpRequest) -> str:
    """Identify a resend, also in another session: a draft and its key outlive one."""
    said = [request.POST.get(name) for name in ("body", "parent", "audience")]
    return ascii((request_key(request), request.user.pk, request.path, said))


def _threads(request: HttpRequest, access: ReportAccess, touched: int | None = None) -> HttpResponse:
    if request.method == "POST" and not request.headers.get("HX-Request"):
        return redirect(access.path + (f"?thread-{touched}=0#thread-{touched}" if touched else "#discussion"))
    number = RevisionQuery.pick({"revision": request.headers.get("Benchsite-Revision", "")})["revision"]
    # A non-member's page may show a revision that has since been unpinned.
    on_page = access.get_revision(number) if access.is_member or number == access.revision.number else None
    asked = request.GET.dict() | dict(parse_qsl(request.headers.get("Benchsite-Shown", "")))
    asked = {f"thread-{touched}": "0"} | asked if touched else asked
    context = presenting.discussion_context(guests.in_browser(request, access), on_page, asked)
    return render(request, "comments/threads.html", context | {"touched": touched})
