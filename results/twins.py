"""Gives each run its own `content`, though it has another's bytes. A copy keeps its original's."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence

from results.formats.folders.copies import copies_among, is_renamed
from results.formats.rows import name_key
from results.models import Dataset, Upload
from results.storage import IDS_PER_QUERY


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
    stored = _current(dataset, "content", [*(shared[each] for each in own), *own.values()])
    holders = {each.content: each for each in (*stored, *(published or ()), *unchanged)}
    copies = {each.identity for each in new if (each.name, shared[each.identity]) in originals}
    runs = [each for each in new if each.identity not in copies]
    absent = {content: each for content, each in holders.items() if each.identity not in shared}
    renamed = _renamed(dataset, runs, absent) if published is None else set()
    if published is not None:
        holders = {content: each for content, each in holders.items() if content not in absent}
    for upload in runs:
        first = holders.setdefault(content := shared[upload.identity], upload)
        is_first = first.identity == upload.identity or originals.get((first.name, content)) == upload.name
        is_apart = own[upload.identity] in holders or not (is_first or upload.identity in renamed)
        upload.content = own[upload.identity] if is_apart else content
    contents = {(each.name, shared[each.identity]): each.content for each in (*unchanged, *runs)}
    for upload in (each for each in new if each.identity in copies):
        content = shared[upload.identity]
        upload.content = contents[originals[upload.name, content], content]
    return copies


def _renamed(dataset: Dataset | None, runs: Sequence[Upload], absent: dict[str, Upload]) -> set[str]:
    """Return the identities of the files that are `absent` uploads under new names."""
    if dataset is None or not any(each.content in absent for each in runs):
        return set()
    known = {each.identity for each in _current(dataset, "identity", [each.identity for each in runs])}
    fresh = [each for each in runs if each.identity not in known]
    twins = {each.name: absent[each.content].name for each in fresh if each.content in absent}
    others = [each.name for each in fresh if each.content not in absent]
    names = dataset.current_uploads.values_list("name", flat=True) if others else []
    return (
        {each.identity for each in fresh if each.name in twins} if is_renamed(twins, others, names) else set()
    )


def _current(dataset: Dataset | None, field: str, values: Sequence[str]) -> list[Upload]:
    if dataset is None:
        return []
    uploads = dataset.current_uploads.only("name", "identity", "content", "dataset")
    return [each for some in in_parts(values) for each in uploads.filter(**{f"{field}__in": some})]


def in_parts(values: Sequence[str]) -> Iterator[Sequence[str]]:
    return (values[start : start + IDS_PER_QUERY] for start in range(0, len(values), IDS_PER_QUERY))


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()
