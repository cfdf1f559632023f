"""Reading a stored upload again, with other options or other bytes, and putting that in its place."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace

from benchsite.accounts.models import User
from benchsite.web.errors import RefusedError
from results import storage
from results.exclusions import Exclusions
from results.formats import failed_runs, reader
from results.formats.column_hints import REMEMBERED_PATTERNS, ColumnHints
from results.formats.folders.bundle import ReadFile
from results.formats.options import parse_options
from results.formats.problems import InputError, Problem
from results.formats.rows import Rows, name_key
from results.formats.shape import Shape
from results.models import Dataset, Upload
from results.replacing import rows_kept
from results.uploads import Draft, Options, digest, pack, refresh, refuse_unit_gap, retire, twin_of

ROLE_OPTIONS = ("dims", "metrics", "notes", "ignore", "repeat")
_LABELLING = ("label", *REMEMBERED_PATTERNS)


def read_again(
    upload: Upload,
    changes: Options,
    hints: ColumnHints,
    author: User,
    corrected: bytes | None = None,
    *,
    keep: bool = True,
) -> Draft:
    """Read the upload's file, or a corrected one, under its name and with its options amended.

    With `keep`, a change of labels or patterns alone leaves its columns as they are.
    """
    options = amended(upload.read_options, changes)
    if corrected is not None:  # the file of a run that had failed now has its results
        options = [pair for pair in options if pair != ("from", failed_runs.FORMAT)]
    data = storage.unpacked(upload.original) if corrected is None else corrected
    keeps_columns = keep and corrected is None and all(name in _LABELLING for name, _ in changes)
    rows = _as_stored(upload, data, options, hints) if keeps_columns else _read(upload, data, options, hints)
    if upload.is_partial:
        rows = replace(rows, frame=rows_kept(rows, upload))
        if rows.frame.is_empty() or (corrected is None and rows.frame.height != upload.row_count):
            message = "a later file has replaced some of its runs, so the columns that name them must stay"
            raise InputError(Problem(message, file=str(upload)))
    original_of = (lambda _: (upload.sha256, upload.original)) if corrected is None else pack
    draft = Draft.of(ReadFile(upload.given_name, data, rows, hints), options, author, original_of)
    new = draft.upload
    new.is_partial, new.side_files = upload.is_partial, upload.side_files
    if (new.sha256, new.identity) == (upload.sha256, upload.identity):
        new.content = upload.content
    elif upload.is_partial:
        new.content = digest(new.content, upload.pk)
    return draft


def _read(upload: Upload, data: bytes, options: Options, hints: ColumnHints) -> Rows:
    try:
        return reader.read(data, upload.given_name, parse_options(options), hints, lenient=True)
    except InputError as error:
        raise error.in_file(str(upload)) from None


def _as_stored(upload: Upload, data: bytes, options: Options, hints: ColumnHints) -> Rows:
    """Read a file into the metrics that it has, though the dataset has since learnt from unlike files."""
    metrics = Shape.from_json(upload.shape).metrics
    alone = ColumnHints(metrics=hints.metrics, units=hints.units, patterns=hints.patterns)
    for tried in (hints, alone):
        with suppress(InputError):
            rows = _read(upload, data, options, tried)
            if rows.metrics == metrics and (upload.is_partial or rows.frame.height == upload.row_count):
                return rows
    return _read(upload, data, options, hints)


def differs(draft: Draft, upload: Upload) -> bool:
    """Return whether a new reading gives other rows, or was made with other patterns."""
    new = draft.upload
    patterns = [[pair for pair in each.options if pair[0] in REMEMBERED_PATTERNS] for each in (new, upload)]
    return new.content != upload.content or patterns[0] != patterns[1] or not draft.reads_as(upload)


def amended(options: Options, changes: Options) -> Options:
    """Return the options with the changes. Labels, patterns and a column's role replace earlier ones."""
    given = {name_key(part) for name, text in changes if name in ROLE_OPTIONS for part in text.split(",")}
    renewed = {name for name, _ in changes} & {*_LABELLING}
    kept = []
    for name, text in options:
        if name in ROLE_OPTIONS:
            text = ",".join(part for part in text.split(",") if name_key(part) not in given)
        if name not in renewed and (name, text) not in changes:
            kept.append((name, text))
    return [(name, text) for name, text in (*kept, *changes) if text]


def label_changes(labels: Mapping[str, str]) -> Options:
    """Return the changes that give an upload just these labels."""
    changes = [("label", f"{name.strip()}={text.strip()}") for name, text in labels.items()]
    for (_, pair), name in zip(changes, labels, strict=True):
        if list(parse_options([("label", pair)]).label) != [name.strip()]:
            raise InputError(f"`{pair}` does not read as one label; leave out its further `=`")
    return changes or [("label", "")]


def with_patterns_of(changes: Options, hints: ColumnHints) -> ColumnHints:
    """Return the hints, with the patterns among the changes in place of those that they remember."""
    given = {name for name, _ in changes if name in REMEMBERED_PATTERNS}
    patterns = hints.patterns | {
        option: [text for name, text in changes if name == option and text] for option in sorted(given)
    }
    return replace(hints, patterns={option: texts for option, texts in patterns.items() if texts})


def lock_unchanged(dataset: Dataset, uploads: Collection[Upload]) -> None:
    """Take the project's lock, and refuse if the dataset's uploads are no longer just these."""
    dataset.project.lock()
    dataset.refresh_from_db()
    if set(dataset.current_uploads.values_list("pk", flat=True)) != {each.pk for each in uploads}:
        raise RefusedError("An upload came or went while the files were read; try once more.", 409)


def supersede(dataset: Dataset, successors: Mapping[Upload, Draft]) -> None:
    """Store each draft in its upload's place. Callers hold the project's lock, and announce the change."""
    if not successors:
        return
    for upload in successors:
        upload.refresh_from_db(fields=["excluded_because"])
        retire(upload)
    exclusions = Exclusions(dataset)
    for upload, draft in successors.items():
        if twin_of(dataset, draft):  # two runs with the same bytes, which only labels had told apart
            draft.upload.content = digest(draft.upload.content, upload.pk)
        draft.save(dataset, [upload], exclusions)
    refuse_unit_gap(dataset, list(successors.values()))
    refresh(dataset, [draft.rows for draft in successors.values()], anew=True)
