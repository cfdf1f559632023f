"""Side files' facts in the database. Each is stored once, since one `sysctl -a` may describe every upload."""

from collections.abc import Iterable, Sequence
from typing import Any
from weakref import WeakKeyDictionary

from results.formats.rows import Facts, Rows, with_own_facts
from results.models import LONGEST_FILE_NAME, Dataset, SideFile
from results.twins import digest, in_parts

_digests = WeakKeyDictionary[Facts, str]()


def digest_of(side: Facts) -> str:
    if side not in _digests:
        _digests[side] = digest(side.file, sorted(side.texts.items()))
    return _digests[side]


def store(dataset: Dataset, readings: Iterable[Rows]) -> None:
    rows = [
        SideFile(
            dataset=dataset, digest=digest_of(side), name=side.file[-LONGEST_FILE_NAME:], facts=side.texts
        )
        for side in dict.fromkeys(side for each in readings for side in each.side_files)
    ]
    SideFile.objects.bulk_create(rows, ignore_conflicts=True, batch_size=100)


def named_by(uploads: Sequence[Any]) -> dict[str, Facts]:
    """Return the side files of one dataset's uploads, by digest."""
    wanted = sorted({each for upload in uploads for each in upload.side_files})
    return {
        each.digest: Facts(each.name, each.facts)
        for some in in_parts(wanted)
        for each in SideFile.objects.filter(dataset=uploads[0].dataset_id, digest__in=some).order_by("digest")
    }


def facts_of(uploads: Sequence[Any]) -> list[tuple[Facts, ...]]:
    known = named_by(uploads)
    return [with_own_facts(filter(None, map(known.get, each.side_files)), each.facts) for each in uploads]


def delete_unused(dataset: Dataset) -> None:
    used = {each for digests in dataset.uploads.values_list("side_files", flat=True) for each in digests}
    for some in in_parts([*{*dataset.side_files.values_list("digest", flat=True)} - used]):
        dataset.side_files.filter(digest__in=some).delete()
