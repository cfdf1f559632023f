"""The pages of a dataset."""

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.db.models import Q, TextField
from django.db.models.functions import Cast
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from benchsite.accounts.access import role_in, signed_in
from benchsite.accounts.models import Role
from benchsite.web.addresses import form_page
from benchsite.web.paging import Page, page_number
from results import corrections
from results.access import get_dataset, get_upload
from results.admission import admitted
from results.bodies import contents, form_parts
from results.column_forms import ROLES, column_options, column_rows
from results.correction_api import UploadCorrection
from results.formats.column_hints import ColumnHints
from results.formats.options import parse_options
from results.formats.problems import InputError, condensed, quoted
from results.formats.shape import Shape
from results.formats.text import counted
from results.models import Dataset
from results.refusals import refusing_bad_input
from results.side_files import facts_of
from results.uploads import Outcome

UPLOADS_PER_PAGE = 50
FORMER_PER_PAGE = 20
MOST_MESSAGES = 10
MOST_OPEN_COLUMNS = 12


@login_not_required
@require_safe
def dataset_page(request: HttpRequest, project: str, dataset: str) -> HttpResponse:
    found = get_dataset(request.user, project, dataset)
    role = role_in(request.user, found.project)
    hints = ColumnHints.from_json(found.memory)
    ignored = [column.name for column in hints.columns.values() if column.role == "ignore"]
    words = request.GET.get("q", "").split()[:10]
    named = Q(*(Q(name__icontains=word) | Q(label_text__icontains=word) for word in words))
    current, former = (
        uploads.alias(label_text=Cast("labels", TextField())).filter(named).select_related("author")
        for uploads in (found.uploads_in_use, found.former_uploads)
    )
    context = {
        "dataset": found,
        "can_edit": role and role.includes(Role.EDITOR),
        "is_owner": role == Role.OWNER,
        "columns": column_rows(Shape.from_json(found.shape), ignored, {}),
        "most_open_columns": MOST_OPEN_COLUMNS,
        "roles": ROLES,
        "uploads": Paginator(current.order_by("-pk"), UPLOADS_PER_PAGE).get_page(request.GET.get("page")),
        "former": Page.of(
            former.order_by("-replaced_at"), page_number(request.GET, "former"), FORMER_PER_PAGE, "former"
        ),
    }
    return render(request, "results/dataset.html", context)


@login_not_required
@require_safe
def upload_facts(request: HttpRequest, project: str, dataset: str, upload: int) -> HttpResponse:
    found = get_upload(request.user, project, dataset, upload)
    sources = [(each.file, sorted(each.texts.items())) for each in reversed(facts_of([found])[0])]
    return render(
        request, "results/facts.html", {"dataset": found.dataset, "upload": found, "sources": sources}
    )


@require_POST
def correct_columns(request: HttpRequest, project: str, dataset: str) -> HttpResponse:
    found = get_dataset(request.user, project, dataset, Role.EDITOR)
    with refusing_bad_input():
        outcome = corrections.correct(found, column_options(request.POST.dict()), signed_in(request.user))
    return done(request, found, "The files were read again, and the reports will follow.", outcome)


@require_POST
def exclude_upload(request: HttpRequest, project: str, dataset: str, upload: int) -> HttpResponse:
    found = get_upload(request.user, project, dataset, upload, Role.EDITOR)
    reason = UploadCorrection.pick(request.POST)["reason"]
    outcome = corrections.set_exclusion(found, reason, signed_in(request.user))
    return done(request, found.dataset, f"{'Excluded' if reason else 'Brought back'} {found}.", outcome)


@require_POST
def replace_upload(request: HttpRequest, project: str, dataset: str, upload: int) -> HttpResponse:
    found = get_upload(request.user, project, dataset, upload, Role.EDITOR)
    with refusing_bad_input(), admitted():
        files, pasted = contents(form_parts(request)), request.POST.get("pasted", "")
        if bool(files) == bool(pasted.strip()):
            raise InputError("Choose a file or paste a table: one of the two.")
        outcome = corrections.replace_file(found, files or [("", pasted.encode())], signed_in(request.user))
    rows = f"{counted(outcome.uploads[0].row_count, 'row')} in place of {found.row_count:,}"
    said = f"Replaced {found}: {rows}. The earlier one can be restored below."
    return done(request, found.dataset, said if outcome.changed else f"{found} is that file.", outcome)


@require_POST
def relabel_upload(request: HttpRequest, project: str, dataset: str, upload: int) -> HttpResponse:
    found = get_upload(request.user, project, dataset, upload, Role.EDITOR)
    with refusing_bad_input():
        lines = request.POST.get("labels", "").splitlines()
        labels = parse_options(("label", line.strip()) for line in lines).label
        outcome = corrections.relabel(found, labels, signed_in(request.user))
    return done(request, found.dataset, f"It is now {outcome.uploads[0].with_labels}.", outcome)


@require_POST
def delete_upload(request: HttpRequest, project: str, dataset: str, upload: int) -> HttpResponse:
    found = get_upload(request.user, project, dataset, upload, Role.EDITOR)
    outcome = corrections.delete(found, signed_in(request.user))
    return done(request, found.dataset, f"Deleted {found.with_labels}. It can be restored below.", outcome)


@require_POST
def restore_upload(request: HttpRequest, project: str, dataset: str, upload: int) -> HttpResponse:
    found = get_upload(request.user, project, dataset, upload, Role.EDITOR)
    with refusing_bad_input():
        outcome = corrections.restore(found, signed_in(request.user))
    instead = ", in place of the upload that had replaced it" if outcome.replaced else ""
    said = f"Restored {found.with_labels}{instead}." if outcome.changed else f"{found} is already here."
    return done(request, found.dataset, said, outcome)


def done(request: HttpRequest, dataset: Dataset, said: str, outcome: Outcome) -> HttpResponse:
    """Say what a form did, and show its page again."""
    tell(request, said, outcome)
    if request.headers.get("HX-Request"):
        return HttpResponse(status=204, headers={"HX-Refresh": "true"})
    return redirect(form_page(request) or dataset)


def tell(request: HttpRequest, said: str, outcome: Outcome) -> None:
    """Leave the messages of a change of data: what was done, its warnings, and whom it reaches."""
    messages.success(request, said)
    for warning in condensed(outcome.warnings)[-MOST_MESSAGES:]:
        messages.warning(request, str(warning))
    if keeping := {slug for each in outcome.replaced for slug in each.reports.values_list("slug", flat=True)}:
        reports = quoted(sorted(keeping))
        messages.warning(request, f"Reports keep the files that they were published with: {reports}.")
    if following := outcome.dependents.following:
        messages.warning(request, f"People outside the project now see this data in {', '.join(following)}.")
