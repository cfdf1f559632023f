"""The pages of a dataset."""

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from benchsite.accounts.access import role_in, signed_in
from benchsite.accounts.models import Role
from results import corrections
from results.access import get_dataset, get_upload
from results.column_forms import ROLES, column_options, column_rows
from results.correction_api import Exclusion
from results.formats.column_hints import ColumnHints
from results.formats.problems import InputError
from results.formats.shape import Shape

UPLOADS_PER_PAGE = 100


@login_not_required
@require_safe
def dataset_page(request: HttpRequest, project: str, dataset: str) -> HttpResponse:
    found = get_dataset(request.user, project, dataset)
    role = role_in(request.user, found.project)
    hints = ColumnHints.from_json(found.memory)
    ignored = [column.name for column in hints.columns.values() if column.role == "ignore"]
    current = found.uploads_in_use.select_related("author").order_by("-pk")
    context = {
        "dataset": found,
        "can_edit": role and role.includes(Role.EDITOR),
        "columns": column_rows(Shape.from_json(found.shape), ignored, {}),
        "roles": ROLES,
        "uploads": Paginator(current, UPLOADS_PER_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "results/dataset.html", context)


@require_POST
def correct_columns(request: HttpRequest, project: str, dataset: str) -> HttpResponse:
    found = get_dataset(request.user, project, dataset, Role.EDITOR)
    try:
        corrections.correct(found, column_options(request.POST.dict()), signed_in(request.user))
        messages.success(request, "The files were read again, and the reports will follow.")
    except InputError as error:
        messages.error(request, f"Nothing was changed: {error}")
    return redirect(found)


@require_POST
def exclude_upload(request: HttpRequest, project: str, dataset: str, upload: int) -> HttpResponse:
    found = get_upload(request.user, project, dataset, upload, Role.EDITOR)
    corrections.set_exclusion(found, Exclusion.pick(request.POST)["reason"])
    return redirect(found.dataset)
