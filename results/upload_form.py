"""The upload page's form: its files as they are read, what the user chose for them, and storing that."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from django.db import transaction

from benchsite.accounts.access import locked_project
from benchsite.accounts.models import User
from benchsite.web.errors import RefusedError
from results import storage
from results.arrivals import MOST_LOOSE_FILES, Arrival, arrivals, results_of
from results.column_forms import ROLES, column_options
from results.corrections import remember_patterns
from results.formats import combine
from results.formats.archives.unpack import Unpacker
from results.formats.column_hints import ColumnHints
from results.formats.folders.bundle import Bundle, ReadFile, read_bundle
from results.formats.memory_budget import reserve
from results.formats.options import HELP, parse_options
from results.formats.problems import InputError
from results.formats.rows import Rows, find_name, metric_column
from results.formats.shape import Shape
from results.formats.values.natural import natural_key
from results.models import Dataset, Upload
from results.path_forms import PathsForm
from results.rereading import (
    amended,
    differs,
    label_changes,
    lock_unchanged,
    read_again,
    supersede,
    with_patterns_of,
)
from results.signals import announce
from results.uploads import Draft, Options, Outcome, commit, digest, still_excluded, told_apart

Files = list[tuple[str, bytes]]
TYPED_OPTIONS = {name: text for name, text in HELP.items() if name not in (*ROLES, "better", "unit", "paths")}
REPLACE, SIDES, ADD = "replace", "sides", "add"
PASTED = "pasted-"
MOST_UPLOADS_PREVIEWED, MOST_ROWS_PREVIEWED = 2000, 1_000_000  # of those that the dataset has


class UndecidedError(InputError):
    """The files meet others of their name or with their keys, and the form does not say what to do."""


@dataclass(frozen=True)
class Plan:
    added: list[tuple[ReadFile, Options]]
    successors: dict[Upload, Draft]  # of the uploads that are corrected, labelled or read again
    replaced: list[Upload]
    labelled: list[Upload]


class UploadForm:
    def __init__(self, user: User, dataset: Dataset | None, files: Files, form: Mapping[str, str]) -> None:
        self._user, self._dataset, self._form = user, dataset, form
        self._uploads = list(dataset.current_uploads.defer("warnings").order_by("pk")) if dataset else []
        if (pasted := form.get("pasted", "")).strip():
            files = [*files, (_name_for_paste(dataset), pasted.encode())]
        if not files:
            raise InputError("choose a file, or paste a table")
        typed = [(name, line) for name in TYPED_OPTIONS for line in form.get(name, "").splitlines()]
        self._options = [*(pair for pair in typed if pair[1].strip()), *column_options(form)]
        self._labels = parse_options(self._options).label
        paths = PathsForm.posted(form)
        names = [name for file in files for name in _unpacked(*file)] if paths.dropped else []
        self._changes = paths.changes([*names, *(each.name for each in self._uploads)])
        self.hints = with_patterns_of(self._changes, ColumnHints.from_json(dataset.memory if dataset else {}))
        self.groups = _apart_by_name(files)
        bundles = [self._read(group, self._options) for group in self.groups]
        self.bundle = replace(
            bundles[0],
            files=[file for each in bundles for file in each.files],
            skipped=[problem for each in bundles for problem in each.skipped],
        )
        self._first_rows = [each.files[0].rows for each in bundles]
        self.arrivals = arrivals(self.bundle.files, self._labels, self._uploads)
        self.contested = [each for each in self.arrivals if each.rivals]

    def _read(self, files: Files, options: Options) -> Bundle:
        return read_bundle(files, parse_options(options), self.hints)

    @cached_property
    def rivals(self) -> list[Upload]:
        return list(dict.fromkeys(upload for each in self.contested for upload in each.rivals))

    @property
    def seen(self) -> str:
        """Return what the choice is about, so that an older tab's is not applied to other uploads."""
        return digest([each.pk for each in self.rivals])[:16]

    @property
    def choices(self) -> list[str]:
        if len(self.groups) > 1:
            return [SIDES]
        if any(each.same_name for each in self.contested):
            return [REPLACE, SIDES]
        return [REPLACE, SIDES, ADD] if self.contested else []

    @property
    def choice(self) -> str:
        if len(self.choices) == 1:
            return self.choices[0]
        is_current = self._form.get("seen", self.seen) == self.seen
        return chosen if (chosen := self._form.get("choice", "")) in self.choices and is_current else ""

    @cached_property
    def targets(self) -> list[tuple[Arrival, Upload | None, bool]]:
        """Return each file that has others' keys, the upload that it is to replace, and whether to add it."""
        targets: list[tuple[Arrival, Upload | None, bool]] = []
        for arrival in (each for each in self.contested if each.alike):
            free = [each for each in arrival.alike if all(each != taken for _, taken, _ in targets)]
            is_new = not free or any(each.same_name for each in self.contested)
            default = ADD if is_new else "" if arrival.is_a_tie else str(free[0].pk)
            chosen = self._form.get(f"target.{arrival.file.name}", default)
            targets.append((arrival, next((up for up in free if str(up.pk) == chosen), None), chosen == ADD))
        return targets

    @cached_property
    def dimension(self) -> str:
        """Return what the sides differ in: by default, a label that only one of them has."""
        theirs = [name for each in self.rivals for name in each.given_labels]
        unshared = [name for name in (*self._labels, *theirs) if (name in theirs) != (name in self._labels)]
        default = unshared[0] if unshared and len(self.groups) == 1 else "build"
        return self._form.get("dimension", "").strip() or default

    @cached_property
    def shared_labels(self) -> dict[str, str]:
        """Return the other labels of either side. Both get them, or their rows could not be compared."""
        theirs = [set(each.given_labels.items()) for each in self.rivals]
        labels = dict(sorted(set.intersection(*theirs)) if theirs else []) | self._labels
        return {name: text for name, text in labels.items() if name != self.dimension}

    @cached_property
    def unlabelled(self) -> list[Upload]:
        return [each for each in self.rivals if not find_name(self.dimension, list(each.labels))]

    @property
    def earlier_side(self) -> str:
        return self._form.get("side.earlier", "").strip()

    @property
    def sides(self) -> list[tuple[str, str, str]]:
        """Return each group's first file, a number to know it by, and the name of its side."""
        default = self._labels.get(self.dimension, "")
        return [
            (group[0][0], _first_number(rows), self._form.get(f"side.{index}", "").strip() or default)
            for index, (group, rows) in enumerate(zip(self.groups, self._first_rows, strict=True))
        ]

    def plan(self) -> Plan:
        """Return what saving would store. Raise an InputError until the user has chosen."""
        if self.choices and not self.choice:
            raise UndecidedError("Choose what becomes of the results that are already here.")
        # A copy that lacks the labels of its twin would be one more side.
        news = [each for each in self.arrivals if not each.twin or each.twin.labels == each.file.rows.labels]
        plan = Plan([(each.file, self._options) for each in news], {}, [], [])
        if self.choice == SIDES:
            plan = self._with_sides()
        elif self.choice == REPLACE:
            plan = self._with_replacements(plan)
        if self._changes:
            others = [each for each in self._uploads if each not in plan.successors]
            reserve(sum(each.size for each in others))
            drafts = {each: self._read_again(each, []) for each in others}
            plan.successors.update((each, draft) for each, draft in drafts.items() if differs(draft, each))
        return plan

    def _with_sides(self) -> Plan:
        names = [name for *_, name in self.sides]
        earlier = {each.labels.get(self.dimension, self.earlier_side) for each in self.rivals}
        if "" in (*names, *earlier):
            raise UndecidedError("Give each side a name.")
        if len({*names, *earlier}) < len(names) + len(earlier):
            raise InputError("Each side needs a name of its own.")
        copies = {each.file.name for each in self.arrivals if each.twin and len(self.groups) == 1}
        added = []
        for group, name in zip(self.groups, names, strict=True):
            options = amended(self._options, label_changes(self.shared_labels | {self.dimension: name}))
            added += [(file, options) for file in self._read(group, options).files if file.name not in copies]
        label = self.shared_labels | {self.dimension: self.earlier_side}
        successors = {
            each: self._read_again(each, label_changes(each.given_labels | label)) for each in self.unlabelled
        }
        return Plan(added, successors, [], self.unlabelled)

    def _with_replacements(self, plan: Plan) -> Plan:
        if any(not target and not is_added for _, target, is_added in self.targets):
            raise UndecidedError("Choose the upload to replace.")
        corrected = {target: arrival.file for arrival, target, _ in self.targets if target}
        for arrival, target, _ in self.targets:
            arrival.replaces = target
        for arrival in (each for each in self.contested if each.same_name):
            arrival.replaces = earlier = arrival.same_name[0]
            # Storing a file replaces only those that have the same labels from their paths.
            if earlier.labels != arrival.file.rows.labels and not self._changes:
                corrected[earlier] = arrival.file
        successors = {
            upload: self._read_again(
                upload, amended(self._options, label_changes(upload.given_labels | self._labels)), file.data
            )
            for upload, file in corrected.items()
        }
        names = {file.name for file in corrected.values()}
        replaced = [*corrected, *(upload for each in self.contested for upload in each.same_name)]
        added = [(file, options) for file, options in plan.added if file.name not in names]
        return Plan(added, successors, list(dict.fromkeys(replaced)), [])

    def _read_again(self, upload: Upload, changes: Options, corrected: bytes | None = None) -> Draft:
        return read_again(upload, [*changes, *self._changes], self.hints, self._user, corrected)

    def dataset_after(self, plan: Plan) -> combine.Dataset:
        """Return the rows that the dataset would have. Of a large one, only those that the form touches."""
        parts = {
            upload: combine.Part(upload.name, Shape.of(draft.rows), draft.rows.frame, draft.rows.format)
            for upload, draft in plan.successors.items()
            if upload not in plan.replaced or draft.upload.sha256 != upload.sha256 or not self._changes
        }
        twins = {each.twin for each in self.arrivals}
        is_small = len(self._uploads) <= MOST_UPLOADS_PREVIEWED
        is_small &= sum(each.row_count for each in self._uploads) <= MOST_ROWS_PREVIEWED
        sent = {file.name for file, _ in plan.added}
        for upload in self._uploads:
            is_gone = upload in plan.replaced or (upload in twins and upload.name in sent)
            if (is_small or upload in twins) and not is_gone and upload not in parts:
                frame = storage.frame_of(upload.rows.data)
                parts[upload] = combine.Part(upload.name, Shape.from_json(upload.shape), frame, upload.format)
        listed = [
            parts[up] for up in sorted(parts, key=lambda up: up.first_seen_at) if not up.excluded_because
        ]
        copies = {each.file.name for each in self.arrivals if each.twin and each.twin.name != each.file.name}
        listed += [
            combine.Part(file.name, Shape.of(file.rows), file.rows.frame, file.rows.format)
            for file, _ in plan.added
            if file.name not in copies or self.choice == SIDES
        ]
        shape = Shape.of_all(part.shape for part in listed)
        return combine.combine(sorted(listed, key=lambda part: natural_key(part.name)), shape)

    def store(self, plan: Plan, project: str, slug: str) -> Outcome:
        drafts = [Draft.of(file, options, self._user) for file, options in plan.added]
        with transaction.atomic():
            dataset, _ = locked_project(self._user, project).datasets.get_or_create(slug=slug)
            if plan.successors or self._changes:
                lock_unchanged(dataset, self._uploads)
            remember_patterns(dataset, self._changes)
            supersede(dataset, plan.successors)
            outcome = commit(dataset, told_apart(dataset, drafts)) if drafts else Outcome()
            foreseen = {*plan.replaced, *(each.twin for each in self.arrivals)}
            foreseen.update(draft.upload for draft in plan.successors.values())
            if not foreseen.issuperset(outcome.replaced):
                raise RefusedError("An upload of that name came while the files were read; save again.", 409)
            outcome.dependents = announce(dataset, changed=bool(plan.successors))
        corrected = [plan.successors[each] for each in plan.replaced if each in plan.successors]
        corrected = [draft for draft in corrected if draft.upload not in outcome.replaced]
        outcome.stored += [draft.upload for draft in corrected]
        outcome.warnings += still_excluded(draft.upload for draft in corrected)
        outcome.replaced = [*plan.replaced, *plan.labelled]
        return outcome


def _first_number(rows: Rows) -> str:
    name = rows.metrics[0].name if rows.metrics else ""
    values = list(results_of(rows.frame)[metric_column(name)].drop_nulls().head(1)) if name else []
    return f"{name} {values[0]:g}" if values else "no results"


def _name_for_paste(dataset: Dataset | None) -> str:
    names = dataset.uploads.filter(name__startswith=PASTED).values_list("name", flat=True) if dataset else []
    numbers = [int(found[1]) for name in names if (found := re.fullmatch(rf"{PASTED}(\d{{1,9}})", name))]
    return f"{PASTED}{max(numbers, default=0) + 1}"


def _unpacked(name: str, data: bytes) -> dict[str, bytes]:
    unpacker = Unpacker(several=True)
    unpacker.add(name, data)
    return unpacker.files


def _apart_by_name(files: Sequence[tuple[str, bytes]]) -> list[Files]:
    """Return the files in as few groups as keep apart those of one name, archives' members included."""
    groups: list[tuple[Files, dict[str, bytes]]] = []
    for name, data in files:
        held = _unpacked(name, data) if 1 < len(files) <= MOST_LOOSE_FILES else {name: data}
        fitting = (each for each in groups if all(each[1].get(key, own) == own for key, own in held.items()))
        if (group := next(fitting, None)) is None:
            if len(groups) == MOST_LOOSE_FILES:
                raise InputError(
                    f"over {MOST_LOOSE_FILES} files are named `{name}`; drop their folder instead"
                )
            groups.append(group := ([], {}))
        group[0].append((name, data))
        group[1].update(held)
    return [files for files, _ in groups]
