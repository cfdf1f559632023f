"""An archive to a new project: all of it, or nothing."""

import hashlib
import re
import secrets
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError, transaction
from django.db.models import Field, JSONField, Model
from django.utils import timezone
from polars.exceptions import PolarsError

from benchsite.accounts.log import event_json
from benchsite.accounts.members import active_owners
from benchsite.accounts.models import AccessEvent, Project, Role, User
from benchsite.archive.contents import KINDS, SET_LAST, Kind, Stored
from benchsite.archive.earlier_versions import upgraded_records
from benchsite.archive.people import Match, matched_people
from benchsite.archive.reading import Archive, ArchiveError, DamagedError, check_parquet
from benchsite.web.addresses import NameConverter
from reports import former_names
from reports.models import Attachment, FormerName, Link, Report, Revision, StoredBlock, StoredTable
from reports.render.prose.media_types import media_type
from reports.revisions import stored
from reports.revisions.scheduling import start_now
from reports.search.indexing import index_revision
from results import storage
from results.models import Blob, Dataset, Upload
from results.signals import announce

_BAD_RECORD = (
    *(AttributeError, KeyError, TypeError, ValueError, OverflowError),
    *(ValidationError, DataError, IntegrityError, PolarsError),
)


@dataclass(frozen=True)
class Imported:
    project: Project
    people: list[Match]
    ended_links: int  # secret links that worked where the archive was made


def import_archive(file: IO[bytes], slug: str | None, accounts: Mapping[str, str]) -> Imported:
    """Add the archive's project, as `slug` if given. `accounts` is as for `matched_people`."""
    try:
        zipped = ZipFile(file)
    except (BadZipFile, NotImplementedError, ValueError) as error:
        raise DamagedError(str(error)) from None
    with zipped, transaction.atomic():
        return _Import(Archive(zipped), slug).run(accounts)


class _Import:
    def __init__(self, archive: Archive, slug: str | None) -> None:
        self._archive = archive
        projects = archive.records(KINDS[0].path)
        if len(projects) != 1:
            raise DamagedError(f"{KINDS[0].path} must hold one project")
        self._slug = slug or str(projects[0][1].get("slug"))
        # By model: the archive's id to this database's.
        self._ids: dict[Any, dict[int, int]] = defaultdict(dict)
        self._ended_links = 0

    def run(self, accounts: Mapping[str, str]) -> Imported:
        if not re.fullmatch(NameConverter.regex, self._slug):
            raise ArchiveError(f"`{self._slug}` is not a name: use letters, digits, `-`, `_` and `.`")
        if not former_names.is_free("project", self._slug, self._slug):
            raise ArchiveError(f"There is already a project `{self._slug}`; give another name with --as.")
        people = matched_people(self._archive, accounts)
        self._ids[User] = {match.person.id: match.account.pk for match in people}
        steps = [(self._insert, kind) for kind in KINDS]
        steps += [(self._set_revisions, kind) for kind in KINDS if kind.model in SET_LAST]
        for step, kind in steps:
            for location, record in upgraded_records(self._archive, kind):
                try:
                    step(kind, record)
                except _BAD_RECORD as error:
                    raise DamagedError(f"{location}: {error!r}") from None
        project = Project.objects.get(slug=self._slug)
        if not project.memberships.filter(role=Role.OWNER).exists():
            raise DamagedError("the project has no owner")
        if not active_owners(project).exists():
            raise ArchiveError("Every owner's account here is deactivated; reactivate one, or give --user.")
        _resume_jobs(project)
        return Imported(project, people, self._ended_links)

    def _insert(self, kind: Kind, record: dict[str, Any]) -> None:
        if record["id"] in self._ids[kind.model]:
            raise ValueError("two records have this id")
        row = kind.model()
        for column in kind.columns.split():
            field = kind.model._meta.get_field(column)
            assert isinstance(field, Field)
            is_absent = column not in record and column in kind.optional.split()
            if column not in SET_LAST.get(kind.model, ()) and not is_absent:
                setattr(row, field.attname, self._value(field, record[column]))
        for column, (how, _) in kind.files.items():
            data = self._archive.file(record[column]) if record[column] else b""
            setattr(row, column, _as_stored(row, data, how))
        if isinstance(row, FormerName) and not former_names.is_free(row.kind, self._slug, row.slug):
            return
        self._adapt(row)
        row.save_base(raw=True)  # raw keeps the archive's times
        self._ids[kind.model][record["id"]] = row.pk

    def _value(self, field: "Field[Any, Any]", given: Any) -> Any:
        if given is None or isinstance(field, JSONField):
            return given
        if field.is_relation:
            return self._id(field.related_model, given)
        value = field.to_python(given)
        field.run_validators(value)
        if field.choices and value not in dict(field.flatchoices):
            raise ValueError(f"`{field.name}` cannot be `{value}`")
        if field.name == "slug" and not re.fullmatch(NameConverter.regex, value):
            raise ValueError(f"`{value}` is not a name")
        return value

    def _id(self, model: Any, given: int) -> int:
        """Return this database's id for one in the archive. No row from outside the archive can be meant."""
        if given not in self._ids[model]:
            raise ValueError(f"the archive has no {model._meta.verbose_name} {given}")
        return self._ids[model][given]

    def _adapt(self, row: Model) -> None:
        if isinstance(row, Project):
            row.slug = self._slug
        elif isinstance(row, Revision):
            for snapshot in row.inputs.values():
                if "uploads" in snapshot:
                    snapshot["uploads"] = [self._id(Upload, each) for each in snapshot["uploads"]]
                if "dataset" in snapshot or "uploads" not in snapshot:
                    snapshot["dataset"] = self._id(Dataset, snapshot["dataset"])
                    snapshot["sequence"] = int(snapshot["sequence"])
            for mention in row.attachments.values():
                mention["id"] = self._id(Attachment, mention["id"])
        elif isinstance(row, Upload):
            storage.require_known_format("An upload", row.format_version)
        elif isinstance(row, StoredTable):
            stored.decoded(row)  # raises if it cannot be read
        elif isinstance(row, StoredBlock) and (row.table_id is None) != bool(row.error):
            raise ValueError("a block has either a table or an error")
        elif isinstance(row, AccessEvent):
            event_json(row)  # raises if it cannot be shown
        elif isinstance(row, Link):
            # Comments refer to it, so it is kept, with a digest that no secret has.
            now = timezone.now()
            self._ended_links += row.revoked_at is None and (row.expires_at is None or row.expires_at > now)
            row.digest, row.revoked_at = secrets.token_hex(32), row.revoked_at or now

    def _set_revisions(self, kind: Kind, record: dict[str, Any]) -> None:
        report = Report.everything.get(pk=self._ids[Report][record["id"]])
        for column in SET_LAST[kind.model]:
            if record[column] is not None or column == "latest":
                revision = self._id(Revision, record[column])
                if not report.revisions.filter(pk=revision).exists():
                    raise ValueError(f"`{column}` is a revision of another report")
                Report.everything.filter(pk=report.pk).update(**{column: revision})
                index_revision(Revision.objects.get(pk=revision))  # now that it has its blocks


def _as_stored(row: Model, data: bytes, how: Stored) -> str | bytes | Blob:
    if how == Stored.TEXT:
        return data.decode()
    if data and how in (Stored.BYTES, Stored.BLOB):
        check_parquet(data)
    if how == Stored.BYTES:
        return data
    if how == Stored.BLOB:
        storage.frame_of(data)  # raises if it cannot be read
        return Blob.objects.create(data=data)
    assert isinstance(row, Upload | Attachment)
    if hashlib.sha256(data).hexdigest() != row.sha256:
        raise ValueError("the file is not the one that was uploaded")
    if isinstance(row, Attachment):
        row.media_type = media_type(data)  # as ever, never what the sender claims
    return Blob.objects.create(data=storage.packed_original(data))


def _resume_jobs(project: Project) -> None:
    fresh = list(Report.everything.filter(project=project, stale=False).values_list("pk", flat=True))
    for dataset in Dataset.everything.filter(project=project):
        announce(dataset, changed=True)
    Report.everything.filter(pk__in=fresh).update(stale=False)
    for report in Report.everything.filter(project=project):
        for revision in filter(None, (report.latest, report.pinned)):
            start_now(revision)
