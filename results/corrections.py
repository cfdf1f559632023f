"""Changing what a dataset holds without uploading again: column roles, and leaving an upload out."""

from dataclasses import replace

from django.db import transaction

from benchsite.accounts.models import User
from benchsite.web.errors import RefusedError
from results import storage
from results.admission import admitted
from results.exclusions import Exclusions
from results.formats import reader
from results.formats.column_hints import ColumnHints
from results.formats.folders.bundle import ReadFile
from results.formats.memory_budget import reserve
from results.formats.options import parse_options
from results.formats.problems import InputError, Problem, no_such
from results.formats.rows import name_key
from results.models import Dataset, Upload
from results.replacing import rows_kept
from results.signals import Dependents, announce, upload_read_again
from results.uploads import Draft, Options, refresh, refuse_unit_gap, remember, retire

ROLE_LISTS = ("dims", "metrics", "notes", "ignore")
CORRECTABLE = (*ROLE_LISTS, "repeat", "across", "value", "better", "unit")


@admitted()
def correct(dataset: Dataset, changes: Options, author: User) -> Dependents:
    """Read every current upload again with these options. Earlier revisions keep the earlier readings."""
    hints = ColumnHints.from_json(dataset.memory)
    _check_names(changes, hints, dataset)
    uploads = list(dataset.current_uploads.order_by("pk"))
    reserve(sum(upload.size for upload in uploads))
    drafts = {upload: _read_again(upload, changes, hints, author) for upload in uploads}
    differing = {upload: draft for upload, draft in drafts.items() if not draft.reads_as(upload)}
    with transaction.atomic():
        dataset.project.lock()
        dataset.refresh_from_db()
        if list(dataset.current_uploads.order_by("pk")) != uploads:
            raise RefusedError("An upload arrived while the files were read again; try once more.", 409)
        for upload, draft in differing.items():
            retire(upload)
            upload_read_again.send(Upload, old=upload, new=draft.save(dataset, [upload], Exclusions(dataset)))
        refuse_unit_gap(dataset, list(differing.values()))
        remember(dataset, [draft.rows for draft in drafts.values()])
        if differing:
            refresh(dataset, [draft.rows for draft in differing.values()], anew=True)
        return announce(dataset, changed=bool(differing))


@transaction.atomic
def set_exclusion(upload: Upload, reason: str) -> Dependents:
    """Leave an upload out of every report. An empty reason brings it back."""
    upload.dataset.project.lock()
    upload.refresh_from_db()
    if not upload.dataset.uploads_in_use.filter(pk=upload.pk).exists():
        raise RefusedError("This upload has been replaced by a later one.", 409)
    changed = upload.excluded_because != reason
    upload.excluded_because = reason
    # Its other readings too, which reports may have as their own files.
    upload.dataset.uploads.filter(content=upload.content).update(excluded_because=reason)
    return announce(upload.dataset, changed=changed)


def _check_names(changes: Options, hints: ColumnHints, dataset: Dataset) -> None:
    for option, _ in changes:
        if option not in CORRECTABLE:
            raise InputError(no_such("option that can be corrected", option, CORRECTABLE))
    options = parse_options(changes)
    columns = {
        name_key(name): name
        for name in [*dataset.shape["dimensions"], *(c.name for c in hints.columns.values())]
    }
    # The headers of a wide file are not remembered as columns, yet a correction may name them.
    named = [] if hints.across else [*options.dims, *options.metrics, *options.notes, *options.ignore]
    new_metrics = {name_key(name) for name in [*options.metrics, options.value or ""]}
    named += [name for name in [*options.better, *options.unit] if name_key(name) not in new_metrics]
    for name in named:
        if name_key(name) not in columns:
            raise InputError(no_such("column", name, columns.values()))


def _read_again(upload: Upload, changes: Options, hints: ColumnHints, author: User) -> Draft:
    options = _amended([(name, text) for name, text in upload.options], changes)
    data = storage.unpacked(upload.original)
    name = "" if upload.name == upload.sha256 else upload.name
    try:
        rows = reader.read(data, name, parse_options(options), hints, lenient=True)
    except InputError as error:
        raise error.in_file(upload.name) from None
    if upload.is_partial:
        rows = replace(rows, frame=rows_kept(rows, upload))
        if rows.frame.height != upload.row_count:
            message = "a later file has replaced some of its runs, so the columns that name them must stay"
            raise InputError(Problem(message, file=upload.name))
    draft = Draft.of(ReadFile(name, data, rows, hints), options, author, upload.original)
    draft.upload.is_partial, draft.upload.content = upload.is_partial, upload.content
    return draft


def _amended(options: Options, changes: Options) -> Options:
    """Return the options with the changes. A column that is given a role loses its earlier one."""
    given = {
        name_key(part)
        for name, text in changes
        if name in (*ROLE_LISTS, "repeat")
        for part in text.split(",")
    }
    kept = []
    for name, text in options:
        if name in (*ROLE_LISTS, "repeat"):
            text = ",".join(part for part in text.split(",") if name_key(part) not in given)
        if text and (name, text) not in changes:
            kept.append((name, text))
    return [*kept, *changes]
