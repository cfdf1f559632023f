"""Storing files in a dataset: all of a call or none of it, and never the same file twice."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import groupby
from typing import Any, Self

import polars as pl
from django.db import transaction
from django.utils import timezone

from benchsite.accounts.access import locked_project
from benchsite.accounts.models import Project, User
from benchsite.web.prepared import Prepared, Slot
from results import side_files, storage
from results.dimension_values import dimension_values
from results.exclusions import Exclusions
from results.formats import failed_runs
from results.formats.archives.containers import decompressing, is_tar
from results.formats.column_hints import ColumnHints
from results.formats.facts.secrets import without_secrets
from results.formats.folders.bundle import Bundle, ReadFile
from results.formats.folders.kinds import remembered
from results.formats.options import parse_options
from results.formats.problems import InputError, Problem, counted_once, quoted
from results.formats.rows import RUN_DIMENSIONS, UNNAMED_METRIC, Rows, name_key
from results.formats.shape import Shape
from results.formats.text import counted
from results.formats.unit_gaps import find_unit_gap, measured
from results.models import FORMAT_VERSION, LONGEST_FILE_NAME, Blob, Dataset, Upload
from results.replacing import HEAD_BYTES, Replacement
from results.signals import Dependents, announce
from results.twins import digest as digest
from results.twins import in_loads, in_parts, tell_apart, with_labels

Options = Sequence[tuple[str, str]]
Original = tuple[str, Blob]  # with its sha256
WORTH_A_THREAD = 2**16  # bytes
_ANY_UPLOAD = Prepared(
    lambda: Upload.objects.filter(dataset=Slot("dataset"), replaced_at=None).values_list("pk")[:1]
)
_HINTS = Prepared(
    lambda: Dataset.objects.filter(project=Slot("project"), slug=Slot("slug")).values_list(
        "memory", flat=True
    )
)


def pack(data: bytes) -> Original:
    return hashlib.sha256(data).hexdigest(), Blob(data=storage.packed_original(data))


@contextmanager
def packing(files: Sequence[tuple[str, bytes]]) -> Iterator[Callable[[bytes], Original]]:
    """Yield a `pack` that has begun on a lone file, so that another core does that while it is read."""
    lone = files[0][1] if len(files) == 1 else b""
    if len(lone) < WORTH_A_THREAD or lone.startswith(b"PK") or decompressing(lone) or is_tar(lone):
        yield pack
        return
    with ThreadPoolExecutor(1) as beside:
        ahead = beside.submit(pack, lone)
        yield lambda data: ahead.result() if data is lone else pack(data)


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
    head: bytes

    @classmethod
    def of(
        cls, file: ReadFile, options: Options, author: User, original_of: Callable[[bytes], Original] = pack
    ) -> "Draft":
        packed_rows = storage.packed_rows(file.rows.frame)
        sha256, original = original_of(file.data)
        upload = upload_of(file, sha256, len(file.data), options, author)
        return cls(upload, file.rows, packed_rows, original, file.data[:HEAD_BYTES])

    def whole(self) -> "Draft":
        """Return it with all its rows and bytes, which a subclass may keep elsewhere."""
        return self

    @property
    def warnings(self) -> list[Problem]:
        return [replace(warning, file=self.upload.name) for warning in self.rows.warnings]

    def is_same_as(self, stored: Upload) -> bool:
        """Return whether the stored upload holds these bytes and labels, read into the same rows.

        A file that comes again without its side files has not changed.
        """
        upload = self.upload
        has_others = self.rows.has_come_with_side_files and upload.side_files != stored.side_files
        if upload.content != stored.content or has_others:
            return False
        return upload.options == stored.options or (self._adds_no_facts(stored) and self.reads_as(stored))

    def _adds_no_facts(self, stored: Upload) -> bool:
        given = without_secrets(parse_options(self.upload.read_options).fact)
        return all(stored.facts.get(name) == text for name, text in given.items())

    def reads_as(self, stored: Upload) -> bool:
        return self.upload.shape == stored.shape and self.whole().rows.frame.equals(
            storage.frame_of(stored.rows.data)
        )

    def save(self, dataset: Dataset, earlier: Sequence[Upload], exclusions: Exclusions) -> Upload:
        self.succeed(dataset, earlier, exclusions)
        _insert([self])
        return self.upload

    def succeed(self, dataset: Dataset, earlier: Sequence[Upload], exclusions: Exclusions) -> None:
        """Make it the successor of `earlier`, whose place in the order and whose exclusion it takes."""
        upload, whole = self.upload, cache(self.whole)
        upload.dataset = dataset
        upload.first_seen_at, upload.arrived = timezone.now(), dataset.sequence
        if earlier:
            first = min(earlier, key=lambda each: each.first_seen_at)
            upload.first_seen_at, upload.arrived = first.first_seen_at, first.arrived
            upload.excluded_because = max(each.excluded_because for each in earlier)
        else:
            upload.excluded_because = (
                exclusions.reason_for(upload, whole().rows, whole().head) if exclusions else ""
            )
        upload.original_id = 0  # none yet, though it may be the copy of a stored upload
        if same_bytes := next((each for each in earlier if each.sha256 == upload.sha256), None):
            upload.original_id = same_bytes.original_id
            if not self.rows.has_come_with_side_files:
                upload.side_files = same_bytes.side_files
            upload.facts = same_bytes.facts | upload.facts
        if any(name_key(name) in RUN_DIMENSIONS for name in self.rows.dimensions):
            upload.dimension_values = dimension_values(whole().rows.frame, self.rows.dimensions)

    @classmethod
    def blobs_of(cls, drafts: Sequence[Self]) -> list[tuple[Blob, Blob]]:
        """Return each one's original and rows."""
        return [(whole.original, Blob(data=whole.packed_rows)) for whole in (each.whole() for each in drafts)]


def _insert(drafts: Iterable[Draft]) -> None:
    """Store drafts with a few queries for many, holding no more of their bulk than a part of a folder."""
    for _, alike in groupby(drafts, type):
        for some in in_loads(alike, lambda draft: draft.upload.size):
            pairs = list(zip((draft.upload for draft in some), some[0].blobs_of(some), strict=True))
            originals = [blob for upload, (blob, _) in pairs if not (upload.original_id or blob.pk)]
            Blob.insert([*originals, *(rows for _, (_, rows) in pairs)])
            for upload, (original, rows) in pairs:  # by id, so that no upload holds on to its bulk
                upload.original_id, upload.rows_id = upload.original_id or original.pk, rows.pk
            Upload.objects.bulk_create(upload for upload, _ in pairs)


def upload_of(file: ReadFile, sha256: str, size: int, options: Options, author: User) -> Upload:
    check_name(name := file.name or sha256)
    if file.rows.format == failed_runs.FORMAT:  # so that it reads the same without its folder
        options = [*(pair for pair in options if pair[0] != "from"), ("from", failed_runs.FORMAT)]
    options = [(key, _fact_option(text) if key == "fact" else text) for key, text in options]
    return Upload(
        name=name,
        labels=file.rows.labels,
        identity=with_labels(name, file.rows.labels),
        content=with_labels(sha256, file.rows.labels),
        sha256=sha256,
        size=size,
        options=[list(pair) for pair in file.hints.with_patterns(options)],
        format=file.rows.format,
        shape=Shape.of(file.rows).to_json(),
        row_count=file.rows.frame.height,
        warnings=[warning.to_json() for warning in file.rows.warnings],
        facts=file.rows.facts,
        side_files=list(map(side_files.digest_of, file.rows.side_files)),
        format_version=FORMAT_VERSION,
        author=author,
    )


def _fact_option(text: str) -> str:
    return "=".join(*without_secrets(dict([text.partition("=")[::2]])).items()) if text else text


def check_name(name: str) -> None:
    if len(name) > LONGEST_FILE_NAME:
        raise InputError(f"the name `{name[:40]}…` is over {LONGEST_FILE_NAME:,} characters")


def told_apart(
    dataset: Dataset | None,
    drafts: Sequence[Draft],
    unchanged: Sequence[Upload] = (),
    published: Iterable[Upload] | None = None,
) -> list[Draft]:
    """Give each run its own `content`. Return the drafts with the copies last, after their originals."""
    copies = tell_apart(dataset, [draft.upload for draft in drafts], unchanged, published=published)
    return sorted(drafts, key=lambda draft: draft.upload.identity in copies)


def hints_of(project: Project | None, dataset: str) -> ColumnHints:
    """Return what the dataset remembers of its columns, if it exists yet."""
    known = _HINTS(project=project.pk, slug=dataset) if project else []
    return ColumnHints.from_json(known[0] if known else {})


def store(
    user: User,
    project: str,
    dataset_slug: str,
    bundle: Bundle,
    options: Options,
    original_of: Callable[[bytes], Original] = pack,
) -> Outcome:
    drafts = [Draft.of(file, options, user, original_of) for file in bundle.files]
    with transaction.atomic():
        dataset, _ = locked_project(user, project).datasets.get_or_create(slug=dataset_slug)
        return commit(dataset, told_apart(dataset, drafts))


def commit(dataset: Dataset, drafts: list[Draft]) -> Outcome:
    """Add the files to the dataset, in place of those that they correct. Callers hold the project's lock."""
    before = Shape.from_json(dataset.shape)
    outcome = Outcome(warnings=[warning for draft in drafts for warning in draft.warnings])
    was_empty = not _ANY_UPLOAD(dataset=dataset.pk)
    side_files.store(dataset, (draft.rows for draft in drafts))
    _put(dataset, drafts, outcome)
    stored = [draft for draft in drafts if draft.upload.pk]
    refuse_unit_gap(dataset, stored)
    # Also of a file that was already here: its options may confirm what had only been guessed.
    remember(dataset, [draft.rows for draft in drafts])
    if outcome.changed:
        shapes = [draft.upload.shape for draft in stored]
        may_lose_columns = any(each.shape not in shapes for each in outcome.replaced)
        refresh(dataset, [draft.rows for draft in stored], anew=was_empty or may_lose_columns)
    outcome.dependents = announce(dataset, changed=outcome.changed)
    added = Shape.of_all(Shape.of(draft.rows) for draft in stored)
    outcome.warnings += _changed_dimensions(before, added, outcome.dependents)
    outcome.warnings += still_excluded(outcome.stored)
    outcome.warnings += _pooled_unnamed(
        dataset, before, outcome.stored, drafts[0].upload.options if drafts else []
    )
    return outcome


def withdraw(dataset: Dataset, uploads: Sequence[Upload]) -> None:
    """Retire uploads that nothing replaces. Callers hold the project's lock."""
    if not uploads:
        return
    for upload in uploads:
        retire(upload)
    # An empty dataset keeps its columns, so that the reports over it can still be saved.
    refresh(dataset, [], anew=dataset.current_uploads.exists())
    announce(dataset, changed=True)


def retire(upload: Upload) -> None:
    upload.replaced_at, upload.changed = timezone.now(), None
    upload.save(update_fields=["replaced_at", "changed"])


def refuse_unit_gap(dataset: Dataset, saved: Sequence[Draft]) -> None:
    """Refuse a metric that has a unit in one file and none in another. Call it before `refresh`."""
    added = [(draft.upload.name, measured(draft.rows)) for draft in saved]
    if find_unit_gap(added, [("", Shape.from_json(dataset.shape).metrics)]):
        own = {draft.upload.pk for draft in saved}
        uploads = dataset.current_uploads.order_by("pk").values_list("pk", "name", "shape")
        held = [(name, Shape.from_json(shape).metrics) for pk, name, shape in uploads if pk not in own]
        if gap := find_unit_gap(added, held):
            raise InputError(gap)


def remember(dataset: Dataset, readings: Sequence[Rows]) -> None:
    hints = remembered(ColumnHints.from_json(dataset.memory), readings).to_json()
    if hints != dataset.memory:
        dataset.memory = hints
        dataset.save(update_fields=["memory"])


def refresh(dataset: Dataset, added: Sequence[Rows], *, anew: bool) -> None:
    """Update the dataset's shape. `anew` where an upload left, and its columns may have."""
    if anew:
        stored = dataset.current_uploads.order_by("first_seen_at", "pk").values_list("shape", flat=True)
        shapes = [*map(Shape.from_json, stored), *map(Shape.of, added)]
    else:
        shapes = [Shape.from_json(dataset.shape), *map(Shape.of, added)]
    dataset.shape = Shape.of_all(shapes).to_json()
    dataset.save(update_fields=["shape", "updated_at"])


def replaced_by(dataset: Dataset, draft: Draft) -> dict[Upload, pl.DataFrame]:
    """Return the current uploads that the file would correct, each with its rows of other runs."""
    same_name = dataset.current_uploads.filter(identity=draft.upload.identity)
    if not same_name.exclude(is_partial=False, sha256=draft.upload.sha256).exists():
        return {}
    whole = draft.whole()
    replacement = Replacement(whole.rows, whole.head)
    changed = [
        each
        for each in replacement.candidates(same_name)
        if each.is_partial or each.sha256 != draft.upload.sha256
    ]
    return {each: left for each in changed if (left := replacement.left_of(each)) is not None}


def twin_of(dataset: Dataset, draft: Draft) -> Upload | None:
    return twins_of(dataset, [draft.upload]).get(draft.upload.content)


def twins_of(dataset: Dataset, uploads: Sequence[Upload]) -> dict[str, Upload]:
    """Return the current uploads with the same bytes and labels as these, by `content`."""
    parts = in_parts([each.content for each in uploads])
    return {each.content: each for some in parts for each in dataset.current_uploads.filter(content__in=some)}


def still_excluded(stored: Iterable[Upload]) -> list[Problem]:
    message = "excluded, like the upload that it replaces or copies ({}); an editor can bring it back"
    return [
        Problem(message.format(each.excluded_because), file=each.name)
        for each in stored
        if each.excluded_because
    ]


def _put(dataset: Dataset, drafts: list[Draft], outcome: Outcome) -> None:
    # Changed files go first, so that two files that swap contents are not taken for copies.
    new = [draft.upload for draft in drafts]
    unknown = _unknown_identities(dataset, new) if new[1:] else set()
    replaced = [{} if draft.upload.identity in unknown else replaced_by(dataset, draft) for draft in drafts]
    for earlier, left in (pair for each in replaced for pair in each.items()):
        retire(earlier)
        outcome.replaced.append(earlier)
        if left.height:
            _keep_part(earlier, left)
            message = (
                f"the earlier file of this name has {counted(left.height, 'row')} of other runs, which stay"
            )
            outcome.warnings.append(Problem(message, file=earlier.name))
    exclusions, twins, waiting = Exclusions(dataset), twins_of(dataset, new), list[Draft]()
    for draft, corrected in zip(drafts, replaced, strict=True):
        if (twin := twins.get(draft.upload.content)) and not twin.pk:  # it came in this call
            _insert(waiting)
            waiting.clear()
        if twin and draft.is_same_as(twin):
            outcome.uploads.append(twin)
            if twin.name != draft.upload.name:
                outcome.warnings.append(counted_once(draft.upload.name, twin.name))
            continue
        if twin:
            retire(twin)
            outcome.replaced.append(twin)
        draft.succeed(dataset, [twin] if twin else list(corrected), exclusions)
        waiting.append(draft)
        twins[draft.upload.content] = draft.upload
        outcome.uploads.append(draft.upload)
        outcome.stored.append(draft.upload)
    _insert(waiting)


def _unknown_identities(dataset: Dataset, uploads: Sequence[Upload]) -> set[str]:
    identities, known = (
        [each.identity for each in uploads],
        dataset.current_uploads.values_list("identity", flat=True).distinct(),
    )
    return set(identities).difference(*(known.filter(identity__in=some) for some in in_parts(identities)))


def _keep_part(earlier: Upload, left: pl.DataFrame) -> None:
    part = Upload.objects.get(pk=earlier.pk)
    part.pk, part.replaced_at, part.bounds, part.is_partial = None, None, None, True
    part.run_columns, part.run_values, part.dimension_values = "", "", None
    part.content = digest(earlier.content, earlier.pk)  # or the whole file, sent again, would be a copy
    part.rows, part.row_count = Blob.objects.create(data=storage.packed_rows(left)), left.height
    part.save()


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


def _pooled_unnamed(dataset: Dataset, before: Shape, stored: list[Upload], options: Options) -> list[Problem]:
    def is_unnamed(shape: dict[str, Any]) -> bool:
        return any(metric["name"] == UNNAMED_METRIC for metric in shape["metrics"])

    added = sum(is_unnamed(each.shape) for each in stored)
    if not added or "value" in dict(options) or (added == 1 and not is_unnamed(before.to_json())):
        return []
    newest_first = dataset.current_uploads.order_by("-pk").values_list("shape", flat=True)
    if not (
        added > 1 or sum(map(is_unnamed, newest_first[:2])) > 1 or sum(map(is_unnamed, newest_first)) > 1
    ):
        return []
    message = "several uploads' unnamed numbers are pooled as `value`; if they differ, name each with `value`"
    return [Problem(message)]
