"""The pages of a report's history. For members."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from benchsite.accounts.access import signed_in
from benchsite.web.errors import RefusedError
from reports.access import ReportAccess
from reports.diffs import history
from reports.diffs.upload_changes import upload_changes
from reports.pages.waiting import up_to_date
from reports.publishing import has_other_audience, restore_text
from reports.revisions.pinning import shared_revision
from reports.revisions.revisions import Text, text_version
from reports.revisions.scheduling import retry
from reports.sharing.sharing import audience

REVISIONS_PER_PAGE = 50


@require_safe
def history_page(request: HttpRequest, access: ReportAccess) -> HttpResponse:
    report = up_to_date(access).report
    page = Paginator(history.revisions_of(report), REVISIONS_PER_PAGE).get_page(request.GET.get("page"))
    pinned = shared_revision(report)
    changes = upload_changes(report, page)
    revisions = [history.described(each, pinned) | {"uploads": changes[each.number]} for each in page]
    return render(request, "diffs/history.html", {"access": access, "page": page, "revisions": revisions})


@require_safe
def diff_page(request: HttpRequest, access: ReportAccess) -> HttpResponse:
    diff = history.diff(up_to_date(access), **history.DiffQuery.pick(request.GET))
    newest = access.report.newest
    context = {
        "access": access,
        "diff": diff,
        "restorable": [
            each
            for each in dict.fromkeys((diff.old, diff.new))
            if access.can_edit and each.source and Text.of(each) != Text.of(newest) and not newest.generated
        ],
        "based_on": text_version(newest),
        "audience": audience(access.report),
    }
    return render(request, "diffs/diff.html", context)


@require_POST
def restore(request: HttpRequest, access: ReportAccess, number: int) -> HttpResponse:
    if has_other_audience(access.report, request.POST.get("audience", "")):
        raise RefusedError("The report's sharing has changed. Reload the page to see whom this reaches.", 409)
    based_on = request.POST.get("based_on", "")
    saved = restore_text(signed_in(request.user), access.get_revision(number), based_on)
    messages.success(request, f"The text of revision {number} is restored.")
    for warning in saved.warnings:
        messages.warning(request, str(warning))
    return redirect(saved.report)


@require_POST
def try_again(request: HttpRequest, access: ReportAccess, number: int) -> HttpResponse:
    retry(revision := access.get_revision(number))
    return redirect(access.path + ("" if revision == access.revision else f"?revision={number}"))
