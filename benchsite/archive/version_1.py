"""The records of a version 1 archive, as the present version has them."""

from typing import Any

from benchsite.archive.contents import Kind
from benchsite.archive.reading import Archive, DamagedError

Records = list[tuple[str, dict[str, Any]]]


def upgraded_records(archive: Archive, kind: Kind) -> Records:
    if kind.name == "upload_changes" and not archive.has(kind.path):
        return []
    records = archive.records(kind.path)
    if archive.version != 1:
        return records
    try:
        if kind.name == "published_files":
            records = _published_files(records, archive.records("records/uploads.jsonl"))
        elif kind.name == "former_names":
            [(_, project)] = archive.records("records/project.jsonl")
            records = _former_names(records, project)
    except (KeyError, TypeError) as error:
        raise DamagedError(f"{kind.path}: {error!r}") from None
    return records


def _published_files(records: Records, uploads: Records) -> Records:
    """Give each published file its upload's id. Version 1 had the hash of its name and labels."""
    current = {
        (each["dataset"], each["identity"]): each["id"] for _, each in uploads if not each["replaced_at"]
    }
    return [
        (location, each | {"upload": current[key]})
        for location, each in records
        if (key := (each["dataset"], each["identity"])) in current
    ]


def _former_names(records: Records, project: dict[str, Any]) -> Records:
    """Split each former address into a project's name and a report's."""
    names = [
        (location, {"project": project["id"], "dataset": None, "report": report, "slug": slug})
        for location, each in records
        for report, slug in ((None, each["project"]), (each["report"], each["slug"]))
        if report or slug != project["slug"]
    ]
    return [(location, each | {"id": number}) for number, (location, each) in enumerate(names)]
