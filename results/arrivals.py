"""What files would do to a dataset: be added, replace one of their name, or stand beside one like them."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from posixpath import basename

import polars as pl

from results import storage
from results.formats.duplicates import hashed
from results.formats.folders.bundle import ReadFile
from results.formats.folders.copies import copies_among, is_renamed
from results.formats.rows import SAMPLE, Rows, dim_column, metric_column, name_key
from results.formats.shape import Shape
from results.models import Upload
from results.replacing import HEAD_BYTES, Replacement

MOST_LOOSE_FILES = 10  # more are a folder, whose paths tell its files from those that are there
MOST_COMPARED = 50  # uploads, for each file
SHARE_OF_KEYS = 0.5  # of the shorter file's


@dataclass
class Arrival:
    file: ReadFile
    twin: Upload | None = None  # has these bytes already
    same_name: list[Upload] = field(default_factory=list)  # it would replace these
    alike: list[Upload] = field(default_factory=list)  # these have its keys; the likeliest first
    is_a_tie: bool = False  # between the first two of them
    replaces: Upload | None = None  # once the user has chosen

    @property
    def row_count(self) -> int:
        return self.file.rows.frame.height

    @property
    def rivals(self) -> list[Upload]:
        return self.same_name or self.alike


def arrivals(files: Sequence[ReadFile], labels: dict[str, str], uploads: Sequence[Upload]) -> list[Arrival]:
    """Set each file, which was given these labels, against a dataset's current uploads."""
    by_hash, by_name = defaultdict[str, list[Upload]](list), defaultdict[str, list[Upload]](list)
    for upload in uploads:
        by_hash[upload.sha256] += [] if upload.is_partial else [upload]
        by_name[upload.name] += [upload] if _keyed(upload.given_labels) == _keyed(labels) else []
    found = []
    for file in files:
        own, namesakes = _keyed(file.rows.labels), by_name[file.name]
        same_bytes = sorted(
            by_hash[hashlib.sha256(file.data).hexdigest()], key=lambda up: up.name != file.name
        )
        twins = (each for each in same_bytes if each in namesakes or own <= _keyed(each.labels))
        arrival = Arrival(file, next(twins, None))
        if arrival.twin not in namesakes:
            replacement = Replacement(file.rows, file.data[:HEAD_BYTES])
            arrival.same_name = [each for each in namesakes if replacement.left_of(each) is not None]
        found.append(arrival)
    _keep_only_copies(found, {name for name, each in by_name.items() if each})
    if len(files) <= MOST_LOOSE_FILES:
        sent_again = {upload for each in found for upload in (each.twin, *each.same_name)}
        for arrival in found:
            if not (arrival.twin or arrival.same_name):
                _find_alike(arrival, (each for each in uploads if each not in sent_again))
    return found


def _keep_only_copies(found: list[Arrival], stored: set[str]) -> None:
    """Forget the twins of files that are runs of their own."""
    originals = copies_among((each.file.name, each.file.data) for each in found)
    sent = {each.file.name for each in found}
    runs = [each for each in found if (each.file.name, each.file.data) not in originals]
    fresh = [each for each in runs if each.file.name not in stored]
    twins = {each.file.name: each.twin.name for each in fresh if each.twin and each.twin.name not in sent}
    others = [each.file.name for each in fresh if each.file.name not in twins]
    renamed = twins if is_renamed(twins, others, stored) else {}
    for each in runs:
        if each.twin and each.twin.name != each.file.name and each.file.name not in renamed:
            each.twin = None


def _keyed(labels: dict[str, str]) -> set[tuple[str, str]]:
    return {(name_key(name), text) for name, text in labels.items()}


def _find_alike(arrival: Arrival, uploads: Iterable[Upload]) -> None:
    name, rows = arrival.file.name, arrival.file.rows
    keys = {upload: found for upload in uploads if (found := _common_keys(rows, upload)) is not None}
    nearest = sorted(keys, key=lambda each: (basename(each.name) != basename(name), -each.pk))
    scores = {
        upload: (same, SequenceMatcher(None, name, upload.name).ratio())
        for upload in nearest[:MOST_COMPARED]
        if (same := _share_of_same_values(rows, upload, keys[upload])) is not None
    }
    arrival.alike = sorted(scores, key=scores.__getitem__, reverse=True)
    arrival.is_a_tie = len(scores) > 1 and scores[arrival.alike[0]][0] == scores[arrival.alike[1]][0]


def _common_keys(rows: Rows, upload: Upload) -> list[tuple[str, str]] | None:
    """Return each dimension as both spell it. None if they differ by more than a label that one lacks."""
    shape = Shape.from_json(upload.shape)
    if {name_key(each.name) for each in rows.metrics}.isdisjoint(name_key(m.name) for m in shape.metrics):
        return None
    own, theirs = dict(_keyed(rows.labels)), dict(_keyed(upload.labels))
    if any(theirs.get(key, text) != text for key, text in own.items()):
        return None
    # Beside a label `version`, the tool's own is `sysbench_version`.
    one, other = (
        {name_key(name).removeprefix(f"{rows.format}_"): name for name in names if name not in labels}
        for names, labels in ((rows.dimensions, rows.labels), (shape.dimensions, upload.labels))
    )
    return [(name, other[key]) for key, name in one.items()] if one.keys() == other.keys() else None


def _share_of_same_values(rows: Rows, upload: Upload, keys: list[tuple[str, str]]) -> float | None:
    """Return how many of a file's values the upload has too, or None if they have few keys in common."""
    frames = rows.frame, storage.frame_of(upload.rows.data)
    columns = [[dim_column(pair[side]) for pair in keys] for side in (0, 1)]
    one, other = (
        hashed(results_of(frame), names).unique() for frame, names in zip(frames, columns, strict=True)
    )
    if one.is_in(other.implode()).sum() < SHARE_OF_KEYS * min(len(one), len(other)):
        return None
    same = 0.0
    for metric in {metric_column(each.name) for each in rows.metrics} & {*frames[1].columns}:
        one, other = (hashed(frame, [*names, metric]) for frame, names in zip(frames, columns, strict=True))
        same += int(one.is_in(other.implode()).sum())
    return same / max(rows.frame.height * len(rows.metrics), 1)


def results_of(frame: pl.DataFrame) -> pl.DataFrame:
    """Return the rows without the samples over time, unless there are no others."""
    return frame if frame[SAMPLE].all() else frame.filter(~pl.col(SAMPLE))
