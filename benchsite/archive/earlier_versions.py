"""The records of an archive of version 1 or 2, as the present version has them."""

from typing import Any

from benchsite.archive.contents import Kind
from benchsite.archive.reading import Archive, DamagedError

Records = list[tuple[str, dict[str, Any]]]


def upgraded_records(archive: Archive, kind: Kind) -> Records:
    if kind.may_be_absent and not archive.has(kind.path):
        return []
    try:
        if kind.name in ("tables", "blocks") and archive.version in (1, 2):
            return _tables_or_blocks(kind, archive.records("records/tables.jsonl"))
        records = archive.records(kind.path)
        if kind.name == "published_files" and archive.version == 1:
            records = _published_files(records, archive.records("records/uploads.jsonl"))
        elif kind.name == "former_names" and archive.version == 1:
            [(_, project)] = archive.records("records/project.jsonl")
            records = _former_names(records, project)
    except (KeyError, TypeError) as error:
        raise DamagedError(f"{kind.path}: {error!r}") from None
    return records


def _tables_or_blocks(kind: Kind, records: Records) -> Records:
    """Split the records that were both a block and its table."""
    if kind.name == "tables":
        return [(location, each) for location, each in records if not each["error"]]
    return [(location, each | {"table": None if each["error"] else each["id"]}) for location, each in records]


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
