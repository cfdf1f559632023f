"""A folder that is too large for one request: its parts wait in a batch, which one call stores whole."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from django.db import transaction

from benchsite.accounts.access import locked_project
from benchsite.accounts.models import User
from benchsite.web.errors import RefusedError
from results import batches, staging, uploads
from results.formats.archives.containers import too_many_files
from results.formats.archives.unpack import file_too_large
from results.formats.column_hints import ColumnHints
from results.formats.folders.attempts import Attempts
from results.formats.folders.bundle import Bundle, check_cells_in_all, check_whole
from results.formats.limits import MIB, limits, size_in_words
from results.formats.options import ReadOptions, parse_options
from results.formats.problems import InputError, Problem, TooLargeError
from results.formats.text import storable
from results.models import LONGEST_FILE_NAME, Dataset, StagedFile, Upload
from results.twins import in_parts

PART_BYTES = 16 * MIB
CHANGED = "The batch or the dataset changed while it was being committed; send the list again."


class Listed(NamedTuple):
    name: str
    size: int
    sha256: str  # may be empty, to learn of the limits first


class IncompleteError(Exception):
    def __init__(self, missing: list[str]) -> None:
        self.missing = missing


def part_bytes() -> int:
    """Return how much a part should hold: little enough to be read soon, and to fit a request."""
    return min(PART_BYTES, limits().file_bytes // 2)


def parse_list(body: bytes) -> list[Listed] | None:
    """Return the folder's files, or None for no body."""
    if not body:
        return None
    if len(body) > limits().files * 4 * LONGEST_FILE_NAME:
        raise too_many_files()
    try:
        files = [
            Listed(each["name"], each["size"], each.get("sha256", "")) for each in json.loads(body)["files"]
        ]
        if all(tuple(map(type, each)) == (str, int, str) and each.size >= 0 for each in files):
            return [each._replace(name=storable(each.name)) for each in files]
    except (ValueError, TypeError, KeyError, RecursionError):
        pass
    raise InputError('`commit` takes no body, or `{"files": [{"name": ..., "size": ..., "sha256": ...}]}`')


def commit(
    user: User, project: str, name: str, slug: str, listed: list[Listed] | None, options: uploads.Options
) -> tuple[Bundle, uploads.Outcome]:
    """Store the listed files, or all that the batch has for the dataset. May raise IncompleteError."""
    dataset = Dataset.objects.filter(project__slug=project, project__deleted_at=None, slug=slug).first()
    batch, parsed = batches.find(user, project, name), parse_options(options)
    hints = uploads.hints_of(dataset and dataset.project, slug)
    oversized = [each for each in listed or [] if each.size > limits().file_bytes]
    wanted = [each for each in listed or [] if each.size <= limits().file_bytes]
    _check_size(len(listed or []), sum(each.size for each in wanted))
    staged = list(batch.files.filter(dataset=slug).defer("data", "rows").order_by("pk")) if batch else []
    unchanged: list[Upload] = []
    if listed is not None:
        staged, unchanged = _arrived(wanted, staged, dataset, options, hints)
    elif not staged:
        raise RefusedError("There is no such batch, or it has no files for this dataset.", 404)
    staged = _once_each(staged, unchanged)
    sizes = [*(each.facts.get("size", 0) for each in staged), *(each.size for each in unchanged)]
    _check_size(len(sizes), sum(sizes))
    unsent = [Attempts(parsed, hints).unopened(each.name, file_too_large(each.name)) for each in oversized]
    try:
        found = staging.settled(staged, unchanged, hints, user, unsent)
    except StagedFile.DoesNotExist:
        raise RefusedError(CHANGED, 409) from None
    check_cells_in_all(found.cells, limits().folder_bytes)
    # Unchanged files were checked with these options, and may have had the columns that they name.
    check_whole(found.bundle, ReadOptions() if unchanged else parsed)
    with transaction.atomic():
        dataset, _ = locked_project(user, project).datasets.get_or_create(slug=slug)
        current = dataset.current_uploads.only("pk", "dataset").in_bulk([each.pk for each in unchanged])
        if len(current) < len(unchanged) or (staged and batch and not batches.is_waiting(batch)):
            raise RefusedError(CHANGED, 409)
        outcome = uploads.commit(dataset, uploads.told_apart(dataset, found.drafts, unchanged))
        unchanged = sorted({*unchanged} - {*outcome.replaced}, key=lambda each: each.pk)
        if batch:
            batches.clear(batch, slug)
    outcome.uploads = sorted([*outcome.uploads, *unchanged], key=lambda each: each.name)
    stored = (file for file in found.bundle.files if file.is_stored)
    outcome.warnings[:0] = [replace(each, file=file.name) for file in stored for each in file.rows.warnings]
    return found.bundle, outcome


def _check_size(files: int, size: int) -> None:
    if files > limits().files:
        raise too_many_files()
    if size > limits().folder_bytes:
        raise TooLargeError(
            f"the folder is over the limit of {size_in_words(limits().folder_bytes)}, uncompressed; "
            "`include` and `exclude` can leave files out"
        )


def _arrived(
    listed: Sequence[Listed],
    staged: list[StagedFile],
    dataset: Dataset | None,
    options: uploads.Options,
    hints: ColumnHints,
) -> tuple[list[StagedFile], list[Upload]]:
    """Return the staged files and the current uploads that the list stands for."""
    given, stored = ([list(pair) for pair in each] for each in (options, hints.with_patterns(options)))
    wanted = {(each.name, each.sha256) for each in listed}
    sent = {each: tuple(each.facts.get("sent") or ()) for each in staged if each.options == given}
    lacking = wanted - set(sent.values())
    hashes = sorted({sha256 for _, sha256 in lacking if sha256})
    held = {
        (each.name, each.sha256): each
        for some in (in_parts(hashes) if dataset else [])
        for each in Upload.objects.filter(
            dataset=dataset, replaced_at=None, is_partial=False, sha256__in=some
        )
        if each.options == stored and (each.name, each.sha256) in lacking
    }
    if missing := lacking - held.keys():
        raise IncompleteError(sorted(name for name, _ in missing))
    return [each for each, origin in sent.items() if origin in wanted], list(held.values())


def _once_each(staged: list[StagedFile], unchanged: list[Upload]) -> list[StagedFile]:
    """Drop a file that came twice, as `a.csv` and in an archive. As in one request, the two must agree."""
    hashes = {(each.name, str(each.options)): each.sha256 for each in unchanged}
    kept = []
    for file in staged:
        key, sha256 = (file.name, str(file.options)), file.facts.get("sha256")
        if sha256 and file.name and key in hashes:
            if hashes[key] != sha256:
                raise InputError(Problem("two different files have this name", file=file.name))
            continue
        hashes |= {key: sha256} if sha256 else {}
        kept.append(file)
    return kept
