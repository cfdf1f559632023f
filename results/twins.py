"""Gives each run its own `content`, though it has another's bytes. A copy keeps its original's."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from results.formats.folders.copies import copies_among, is_renamed
from results.formats.rows import name_key
from results.models import BYTES_PER_QUERY, Dataset, Upload

Value = TypeVar("Value")
VALUES_PER_QUERY = 100  # a database looks up each pair of values from two lists


def with_labels(text: str, labels: dict[str, str]) -> str:
    """Return the `identity` for a name, and for a sha256 the `content` of the first upload that has it."""
    return digest(text, sorted((name_key(key), value) for key, value in labels.items()))


def tell_apart(
    dataset: Dataset | None,
    new: Sequence[Upload],
    unchanged: Sequence[Upload] = (),
    *,
    published: Iterable[Upload] | None = None,
) -> set[str]:
    """Set the `content` of a call's new uploads, and return the identities of the copies among them.

    A report's files, which were `published` before, stand alone: none is a renamed copy of a stored one.
    """
    called = [*unchanged, *new]
    shared = {each.identity: with_labels(each.sha256, each.labels) for each in called}
    originals = copies_among((each.name, shared[each.identity]) for each in called)
    own = {each.identity: digest(shared[each.identity], each.identity) for each in new}
    # Also by name, since a correction may have given an upload any `content`.
    stored = [
        *_current(dataset, content=[shared[each] for each in own]),
        *_current(dataset, identity=[each.identity for each in new], sha256=[each.sha256 for each in new]),
        *(published or ()),
        *unchanged,
    ]
    same = {(each.identity, each.sha256): each.content for each in stored if not each.is_partial}
    holders = {each.content: each for each in stored}
    copies = {each.identity for each in new if (each.name, shared[each.identity]) in originals}
    runs = [each for each in new if each.identity not in copies]
    absent = {content: each for content, each in holders.items() if each.identity not in shared}
    renamed = _renamed(dataset, runs, absent) if published is None else set()
    if published is not None:
        holders = {content: each for content, each in holders.items() if content not in absent}
    for upload in runs:
        if known := same.get((upload.identity, upload.sha256)):
            upload.content = known
            continue
        first = holders.setdefault(content := shared[upload.identity], upload)
        is_first = first is upload or originals.get((first.name, content)) == upload.name
        upload.content = content if is_first or upload.identity in renamed else own[upload.identity]
    contents = {(each.name, shared[each.identity]): each.content for each in (*unchanged, *runs)}
    for upload in (each for each in new if each.identity in copies):
        content = shared[upload.identity]
        upload.content = contents[originals[upload.name, content], content]
    return copies


def _renamed(dataset: Dataset | None, runs: Sequence[Upload], absent: dict[str, Upload]) -> set[str]:
    """Return the identities of the files that are `absent` uploads under new names."""
    if dataset is None or not any(each.content in absent for each in runs):
        return set()
    known = {each.identity for each in _current(dataset, identity=[each.identity for each in runs])}
    fresh = [each for each in runs if each.identity not in known]
    twins = {each.name: absent[each.content].name for each in fresh if each.content in absent}
    others = [each.name for each in fresh if each.content not in absent]
    names = dataset.current_uploads.values_list("name", flat=True) if others else []
    return (
        {each.identity for each in fresh if each.name in twins} if is_renamed(twins, others, names) else set()
    )


def _current(dataset: Dataset | None, **values: Sequence[str]) -> Iterator[Upload]:
    """Yield the current uploads that have one of the values in each field. The lists run in step."""
    for parts in zip(*map(in_parts, values.values()), strict=True) if dataset else ():
        wanted = {f"{field}__in": part for field, part in zip(values, parts, strict=True)}
        uploads = Upload.objects.filter(dataset=dataset, replaced_at=None, **wanted)
        yield from uploads.only("name", "identity", "content", "sha256", "is_partial")


def in_parts(values: Sequence[Value], size: int = VALUES_PER_QUERY) -> Iterator[Sequence[Value]]:
    return (values[start : start + size] for start in range(0, len(values), size))


def in_loads(values: Iterable[Value], size: Callable[[Value], int]) -> Iterator[list[Value]]:
    """Yield as many values at a time as one query should carry. A large one goes alone."""
    load, total = list[Value](), 0
    for each in values:
        if load and (total + size(each) > BYTES_PER_QUERY or len(load) == VALUES_PER_QUERY):
            yield load
            load, total = [], 0
        load.append(each)
        total += size(each)
    if load:
        yield load


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
