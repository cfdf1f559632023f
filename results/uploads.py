"""Storing files in a dataset: all of a call or none of it, and never the same file twice."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import reduce

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from benchsite.accounts.access import editable_project, locked_project
from benchsite.accounts.models import Project, User
from results import storage
from results.formats.bundle import Bundle, ReadFile, read_bundle
from results.formats.memory import Memory
from results.formats.options import parse_options
from results.formats.problems import InputError, Problem, quoted
from results.formats.rows import Rows, name_key
from results.formats.shape import Shape
from results.formats.unit_gaps import find_unit_gap, measured
from results.models import FORMAT_VERSION, LONGEST_FILE_NAME, Blob, Dataset, Upload
from results.signals import Dependents, announce

Options = Sequence[tuple[str, str]]
UNNAMED_METRIC = "value"


@dataclass
class Outcome:
    uploads: list[Upload] = field(default_factory=list)  # the current upload that holds each file
    stored: list[Upload] = field(default_factory=list)
    replaced: list[Upload] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    dependents: Dependents = field(default_factory=Dependents)

    @property
    def changed(self) -> bool:
        return bool(self.stored or self.replaced)


@dataclass(frozen=True)
class Draft:
    """An upload, packed before the transaction so that the lock is held briefly."""

    upload: Upload
    rows: Rows
    packed_rows: bytes
    original: Blob

    @classmethod
    def of(cls, file: ReadFile, options: Options, author: User, original: Blob | None = None) -> "Draft":
        with ThreadPoolExecutor(1) as beside:  # none of the three holds the interpreter
            packing = beside.submit(storage.packed_rows, file.rows.frame)
            sha256 = hashlib.sha256(file.data).hexdigest()
            original = original or Blob(data=storage.packed_original(file.data))
        name = file.name or sha256
        if len(name) > LONGEST_FILE_NAME:
            raise InputError(f"the name `{name[:40]}…` is over {LONGEST_FILE_NAME:,} characters")
        labels = sorted((name_key(key), value) for key, value in file.rows.labels.items())
        upload = Upload(
            name=name,
            labels=file.rows.labels,
            identity=digest(name, labels),
            content=digest(sha256, labels),
            sha256=sha256,
            size=len(file.data),
            options=[list(pair) for pair in options],
            format=file.rows.format,
            shape=Shape.of(file.rows).to_json(),
            row_count=file.rows.frame.height,
            warnings=[warning.to_json() for warning in file.rows.warnings],
            format_version=FORMAT_VERSION,
            author=author,
        )
        return cls(upload, file.rows, packing.result(), original)

    def reads_as(self, stored: Upload) -> bool:
        return self.upload.shape == stored.shape and self.rows.frame.equals(
            storage.frame_of(stored.rows.data)
        )

    def save(self, dataset: Dataset, earlier: Upload | None) -> Upload:
        upload = self.upload
        upload.dataset = dataset
        upload.first_seen_at = earlier.first_seen_at if earlier else timezone.now()
        if earlier and earlier.sha256 == upload.sha256:
            upload.original_id, upload.excluded_because = earlier.original_id, earlier.excluded_because
        else:
            self.original.save()
            upload.original = self.original
        upload.rows = Blob.objects.create(data=self.packed_rows)
        upload.save()
        return upload


def understand(
    user: User,
    project: str,
    dataset: str,
    files: Iterable[tuple[str, bytes]],
    options: Options,
    *,
    part: bool = False,
) -> Bundle:
    """Read the files as this dataset would, storing nothing."""
    known = Dataset.objects.filter(project=editable_project(user, project), slug=dataset).first()
    memory = Memory.from_json(known.memory if known else {})
    return read_bundle(files, parse_options(options), memory, part=part)


def store(user: User, project: str, dataset_slug: str, bundle: Bundle, options: Options) -> Outcome:
    drafts = [Draft.of(file, options, user) for file in bundle.files]
    with transaction.atomic():
        return commit(locked_project(user, project), dataset_slug, drafts)


def commit(project: Project, dataset_slug: str, drafts: list[Draft]) -> Outcome:
    """Callers hold the project's lock."""
    dataset, _ = project.datasets.get_or_create(slug=dataset_slug)
    before = Shape.from_json(dataset.shape)
    outcome = Outcome()
    for draft in drafts:
        outcome.warnings += [replace(warning, file=draft.upload.name) for warning in draft.rows.warnings]
    was_empty = not dataset.current_uploads.exists()
    _put(dataset, drafts, outcome)
    stored = [draft for draft in drafts if draft.upload.pk]
    refuse_unit_gap(dataset, stored)
    # Also of a file that was already here: its options may confirm what had only been guessed.
    remember(dataset, [draft.rows for draft in drafts])
    if outcome.changed:
        refresh(dataset, [draft.rows for draft in stored], anew=was_empty or bool(outcome.replaced))
    outcome.dependents = announce(dataset, changed=outcome.changed)
    added = Shape.of_all(Shape.of(draft.rows) for draft in stored)
    outcome.warnings += _changed_dimensions(before, added, outcome.dependents)
    outcome.warnings += _pooled_unnamed(dataset, added, drafts[0].upload.options)
    return outcome


def withdraw(upload: Upload) -> None:
    """Retire an upload that nothing replaces. Callers hold the project's lock."""
    retire(upload)
    dataset = Dataset.everything.get(pk=upload.dataset_id)
    # An empty dataset keeps its columns, so that the reports over it can still be saved.
    refresh(dataset, [], anew=dataset.current_uploads.exists())
    announce(dataset, changed=True)


def retire(upload: Upload) -> None:
    upload.replaced_at = timezone.now()
    upload.save(update_fields=["replaced_at"])


def refuse_unit_gap(dataset: Dataset, saved: Sequence[Draft]) -> None:
    """Comes before `refresh`: the dataset's shape nearly always shows that no upload need be looked at."""
    added = [(draft.upload.name, measured(draft.rows)) for draft in saved]
    if find_unit_gap(added, [("", Shape.from_json(dataset.shape).metrics)]):
        own = {draft.upload.pk for draft in saved}
        uploads = dataset.current_uploads.order_by("pk").values_list("pk", "name", "shape")
        held = [(name, Shape.from_json(shape).metrics) for pk, name, shape in uploads if pk not in own]
        if gap := find_unit_gap(added, held):
            raise InputError(gap)


def remember(dataset: Dataset, readings: Sequence[Rows]) -> None:
    memory = reduce(Memory.learn, readings, Memory.from_json(dataset.memory)).to_json()
    if memory != dataset.memory:
        dataset.memory = memory
        dataset.save(update_fields=["memory"])


def refresh(dataset: Dataset, added: Sequence[Rows], *, anew: bool) -> None:
    """Update the dataset's shape. `anew` where an upload left, and its columns may have."""
    if anew:
        stored = dataset.current_uploads.order_by("first_seen_at", "pk").values_list("shape", flat=True)
        shapes = [*map(Shape.from_json, stored), *map(Shape.of, added)]
    else:
        shapes = [Shape.from_json(dataset.shape), *map(Shape.of, added)]
    dataset.shape = Shape.of_all(shapes).to_json()
    dataset.save()


def _put(dataset: Dataset, drafts: list[Draft], outcome: Outcome) -> None:
    current = dataset.current_uploads
    # Changed files go first, so that two files that swap contents are not taken for copies.
    earlier: dict[str, Upload] = {}
    for draft in drafts:
        same_name = _only(current.filter(identity=draft.upload.identity))
        if same_name and same_name.content != draft.upload.content:
            retire(same_name)
            outcome.replaced.append(same_name)
            earlier[same_name.identity] = same_name
    for draft in drafts:
        twin = _only(current.filter(content=draft.upload.content))
        if twin and (twin.options == draft.upload.options or draft.reads_as(twin)):
            outcome.uploads.append(twin)
            if twin.name != draft.upload.name:
                message = f"the same bytes and labels are already here as `{twin.name}`, and count once"
                outcome.warnings.append(Problem(message, file=draft.upload.name))
            continue
        if twin:
            retire(twin)
            outcome.replaced.append(twin)
        stored = draft.save(dataset, twin or earlier.get(draft.upload.identity))
        outcome.uploads.append(stored)
        outcome.stored.append(stored)


def _only(uploads: QuerySet[Upload]) -> Upload | None:
    """`first` would sort, and for that PostgreSQL may read every upload in place of the unique index."""
    found = list(uploads.values_list("pk", flat=True))
    return Upload.objects.get(pk=found[0]) if found else None


def _changed_dimensions(before: Shape, added: Shape, dependents: Dependents) -> list[Problem]:
    old, new = before.key_dimensions, added.key_dimensions
    if not (before.metrics and added.metrics) or old.keys() == new.keys():
        return []
    differences = {
        "adds": [name for key, name in new.items() if key not in old],
        "lacks": [name for key, name in old.items() if key not in new],
    }
    how = " and ".join(f"{verb} {quoted(names)}" for verb, names in differences.items() if names)
    reports = quoted(path.rpartition("/")[2] for path in [*dependents.written, dependents.overview])
    return [Problem(f"this changes the dataset's dimensions: it {how}; that affects the reports {reports}")]


def _pooled_unnamed(dataset: Dataset, added: Shape, options: Options) -> list[Problem]:
    def is_unnamed(shape: Shape) -> bool:
        return any(metric.name == UNNAMED_METRIC for metric in shape.metrics)

    if not is_unnamed(added) or "value" in dict(options):
        return []
    shapes = dataset.current_uploads.values_list("shape", flat=True)
    if sum(is_unnamed(Shape.from_json(shape)) for shape in shapes) < 2:
        return []
    message = "several uploads' unnamed numbers are pooled as `value`; if they differ, name each with `value`"
    return [Problem(message)]


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
