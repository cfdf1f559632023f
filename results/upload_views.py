"""Uploading in the browser: drop files or paste a table, see how it is read, correct that, and save."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST, require_safe

from benchsite.accounts.access import editable_project, memberships_of, signed_in
from benchsite.accounts.models import Role
from benchsite.web.api import Fields, NameField
from results import uploads
from results.admission import admitted
from results.bodies import contents, form_parts
from results.column_forms import ROLES, column_options, column_rows
from results.formats.folders.bundle import Bundle, read_bundle
from results.formats.options import ASSIGNMENTS, HELP, parse_options
from results.formats.output import Understood
from results.formats.problems import InputError
from results.signals import names_given

PREVIEW_ROWS = 20
MOST_MESSAGES = 20
TYPED_OPTIONS = {name: text for name, text in HELP.items() if name not in (*ROLES, "better", "unit")}


class Destination(Fields):
    project = NameField()
    dataset = NameField()


@require_safe
def upload_page(request: HttpRequest) -> HttpResponse:
    editable = memberships_of(request.user).filter(role__in=[Role.EDITOR, Role.OWNER])
    context = {
        "projects": [each.project for each in editable],
        "options": TYPED_OPTIONS,
        "repeatable": ASSIGNMENTS,
    }
    return render(request, "results/upload.html", context)


@require_POST
@admitted()
def preview(request: HttpRequest) -> HttpResponse:
    names = {name: request.POST.get(name, "").replace("\0", "") for name in ("project", "dataset")}
    names_given.send(None, names=names)
    try:
        understood = Understood(_read(request, names))
    except InputError as error:
        return _preview(request, {"problems": error.problems})
    context = {
        "understood": understood,
        "columns": column_rows(understood.shape, understood.ignored, request.POST.dict()),
        "grid": list(understood.grid(PREVIEW_ROWS)),
    }
    return _preview(request, context)


@require_POST
@admitted()
def save(request: HttpRequest) -> HttpResponse:
    names = Destination.pick(request.POST)
    names_given.send(None, names=names)
    try:
        bundle = _read(request, names)
        outcome = uploads.store(
            signed_in(request.user), names["project"], names["dataset"], bundle, _options(request)
        )
    except InputError as error:
        return _preview(request, {"problems": error.problems})
    rows = sum(upload.row_count for upload in outcome.stored)
    messages.success(
        request, f"Stored {rows:,} rows." if outcome.stored else "These results were already here."
    )
    for warning in outcome.warnings[-MOST_MESSAGES:]:
        messages.warning(request, str(warning))
    if following := outcome.dependents.following:
        messages.warning(request, f"People outside the project now see this data in {', '.join(following)}.")
    return HttpResponse(status=204, headers={"HX-Redirect": outcome.dependents.overview})


def _preview(request: HttpRequest, context: dict[str, Any]) -> HttpResponse:
    # After an error the choices that led to it stay on the page, where they can be taken back.
    chosen = {name: text for name, text in request.POST.dict().items() if ":" in name and text}
    return render(request, "results/preview.html", {"roles": ROLES, "chosen": chosen, **context})


def _read(request: HttpRequest, names: dict[str, str]) -> Bundle:
    # Django keeps only the last part of a file's name, so the page sends the paths beside the files.
    files, paths = contents(form_parts(request)), request.POST.getlist("path")
    if len(paths) == len(files):
        files = [(path, data) for path, (_, data) in zip(paths, files, strict=True)]
    if (pasted := request.POST.get("pasted", "")).strip():
        files.append(("pasted" if files else "", pasted.encode()))
    if not files:
        raise InputError("choose a file, or paste a table")
    project = editable_project(signed_in(request.user), names["project"])
    return read_bundle(files, parse_options(_options(request)), uploads.hints_of(project, names["dataset"]))


def _options(request: HttpRequest) -> uploads.Options:
    typed = [
        (name, line) for name in TYPED_OPTIONS for line in request.POST.get(name, "").splitlines() if line
    ]
    return [*typed, *column_options(request.POST.dict())]
