"""Uploading in the browser: drop files or paste a table, see what they would give, correct that, and save."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from benchsite.accounts.access import editable_project, memberships_of, signed_in
from benchsite.accounts.models import Role
from benchsite.web.api import Fields, NameField
from reports.analysis.overview import guessed_paths
from reports.uploading.first_table import first_table
from results import corrections, snapshots, storage
from results.access import get_dataset
from results.admission import admitted
from results.bodies import contents, form_parts
from results.column_forms import ROLES, column_options, column_rows
from results.formats.column_hints import ColumnHints
from results.formats.options import ASSIGNMENTS, PATTERNS
from results.formats.output import Understood
from results.formats.problems import InputError, quoted
from results.formats.text import counted
from results.models import Upload
from results.path_forms import PathsForm
from results.refusals import refusing_bad_input
from results.signals import names_given
from results.upload_form import TYPED_OPTIONS, Plan, UndecidedError, UploadForm
from results.uploads import Outcome
from results.views import MOST_OPEN_COLUMNS, done, tell

EDITING = (Role.EDITOR, Role.OWNER)
PREVIEW_ROWS = 20
MOST_FILES_LISTED = 200


class Destination(Fields):
    project = NameField()
    dataset = NameField()


@require_safe
def upload_page(request: HttpRequest) -> HttpResponse:
    projects = [each.project for each in memberships_of(request.user).filter(role__in=EDITING)]
    own = Upload.objects.filter(author=signed_in(request.user), dataset__project__in=projects)
    context = {
        "projects": projects,
        "last_used": own.order_by("pk").values_list("dataset__project__slug", flat=True).last(),
        "options": {name: text for name, text in TYPED_OPTIONS.items() if name != "label"},
        "repeatable": (*ASSIGNMENTS, *PATTERNS),
        "most_bytes": settings.MAX_FILE_BYTES,
        "most_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES,
    }
    return render(request, "results/upload.html", context)


@require_POST
@admitted()
def preview(request: HttpRequest) -> HttpResponse:
    names = {name: request.POST.get(name, "").replace("\0", "") for name in ("project", "dataset")}
    names_given.send(None, names=names)
    try:
        return _preview(request, _described(request, _form(request, names)))
    except InputError as error:
        return _preview(request, {"problems": error.problems})


@require_POST
@admitted()
def save(request: HttpRequest) -> HttpResponse:
    names = Destination.pick(request.POST)
    names_given.send(None, names=names)
    try:
        form = _form(request, names)
        try:
            plan = form.plan()
            outcome = form.store(plan, names["project"], names["dataset"])
        except InputError as error:
            return _preview(request, _described(request, form) | {"refusal": error})
    except InputError as error:
        return _preview(request, {"problems": error.problems})
    previewed = {warning.message for file in form.bundle.files for warning in file.rows.warnings}
    outcome.warnings = [warning for warning in outcome.warnings if warning.message not in previewed]
    tell(request, _said(plan, outcome), outcome)
    return HttpResponse(status=204, headers={"HX-Redirect": outcome.dependents.overview})


@require_http_methods(["GET", "POST"])
def dataset_paths(request: HttpRequest, project: str, dataset: str) -> HttpResponse:
    """Show the form for a dataset's paths, show it again as it is typed in, or with `apply` apply it."""
    found = get_dataset(
        request.user, project, dataset, Role.EDITOR if request.method == "POST" else Role.VIEWER
    )
    form = PathsForm.posted(request.POST.dict())
    names = list(found.current_uploads.values_list("name", flat=True))
    if "apply" in request.POST:
        with refusing_bad_input():
            changes = form.changes(names)
            outcome = corrections.correct(found, changes, signed_in(request.user)) if changes else Outcome()
        said = f"Read {counted(len(outcome.stored), 'file')} again. Later uploads are read the same way."
        return done(request, found, said if changes else "Nothing was changed.", outcome)
    if request.method == "GET":
        remembered = ColumnHints.from_json(found.memory).patterns.get("paths")
        form = PathsForm.of(remembered or guessed_paths(storage.load(snapshots.snapshot(found))))
    context = {
        "dataset": found,
        "can_edit": memberships_of(request.user).filter(project=found.project, role__in=EDITING).exists(),
        "paths": form.described(names),
    }
    return render(request, "results/dataset_paths.html", context)


def _form(request: HttpRequest, names: dict[str, str]) -> UploadForm:
    user = signed_in(request.user)
    project = editable_project(user, names["project"])
    dataset = project.datasets.filter(slug=names["dataset"]).first() if project else None
    # Django keeps only the last part of a file's name, so the page sends the paths beside the files.
    files, paths = contents(form_parts(request)), request.POST.getlist("path")
    if len(paths) == len(files):
        files = [(path, data) for path, (_, data) in zip(paths, files, strict=True)]
    return UploadForm(user, dataset, files, request.POST.dict())


def _described(request: HttpRequest, form: UploadForm) -> dict[str, Any]:
    understood = Understood(form.bundle)
    context: dict[str, Any] = {
        "form": form,
        "understood": understood,
        "listed": sorted(form.arrivals, key=lambda each: (not each.rivals, bool(each.twin)))[
            :MOST_FILES_LISTED
        ],
        "copies": sum(bool(each.twin) for each in form.arrivals),
        "columns": column_rows(understood.shape, understood.ignored, request.POST.dict()),
        "most_open_columns": MOST_OPEN_COLUMNS,
        "grid": list(understood.grid(PREVIEW_ROWS)),
    }
    try:
        dataset = form.dataset_after(form.plan())
        context["table"] = first_table(dataset)
    except InputError as error:
        return context if isinstance(error, UndecidedError) else context | {"refusal": error}
    if not (paths := PathsForm.posted(request.POST.dict())).is_edited:
        paths = PathsForm.of(form.hints.patterns.get("paths") or guessed_paths(dataset))
    if paths.typed or paths.is_edited or len(form.arrivals) > len(form.groups):
        context["paths"] = paths.described(dataset.files)
    return context


def _preview(request: HttpRequest, context: dict[str, Any]) -> HttpResponse:
    # After an error the choices that led to it stay on the page, where they can be taken back.
    form = request.POST.dict()
    chosen = {name: text for name, text in form.items() if column_options({name: text})}
    if (paths := PathsForm.posted(form)).is_edited:
        context.setdefault("paths", paths.described(request.POST.getlist("path")))
    return render(request, "results/preview.html", {"roles": ROLES, "chosen": chosen, **context})


def _said(plan: Plan, outcome: Outcome) -> str:
    rows = counted(sum(upload.row_count for upload in outcome.stored), "row")
    said = f"Stored {rows}." if outcome.stored else "These results were already here."
    if plan.replaced:
        replaced = quoted(each.with_labels for each in plan.replaced)
        said += f" Replaced {replaced}, which the dataset’s page can restore."
    if plan.labelled:
        now = quoted(plan.successors[each].upload.with_labels for each in plan.labelled)
        said += f" The earlier results are now {now}."
    return said
