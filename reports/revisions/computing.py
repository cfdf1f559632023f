"""Computing a revision: reusing stored tables, and sharing the missing ones with other workers.

The revision's job offers each missing table as a job, and then takes back one after another. So a lone worker
loads the data once. If other workers still have some at its end, the last of them queues that job again.
"""

from contextlib import suppress
from dataclasses import asdict

from django.db import transaction
from django.db.models import QuerySet

from benchsite.jobs.claims import Claim
from benchsite.jobs.models import Job
from benchsite.jobs.queue import enqueue
from reports.analysis.compute import Computed, assemble
from reports.analysis.errors import BlockError
from reports.analysis.language.document import parse
from reports.analysis.table import FORMAT_VERSION, Table
from reports.models import Revision, Status, StoredBlock, StoredTable
from reports.render.prose.references import resolve_references
from reports.revisions import stored
from reports.revisions.revisions import lock
from reports.revisions.scheduling import COMPUTE_REVISION, COMPUTE_TABLE
from reports.revisions.tables import SnapshotFiles, Tables
from results.formats.limits import limits

ROWS_WORTH_SHARING = 50_000  # fewer are computed sooner than another worker has loaded them


def is_awaited(revision: Revision) -> bool:
    """Take the lock. Return False if another job has finished the revision, or an upload was erased."""
    lock(revision.report)
    same = Revision.objects.filter(pk=revision.pk, status=Status.COMPUTING, erased_at=revision.erased_at)
    return same.exists()


def resume_if_last(revision: Revision, ending: Claim) -> None:
    """Queue the revision's job, unless another job of it has yet to end. Call it as a job ends."""
    lock(revision.report)
    jobs = _table_jobs(revision) | Job.objects.filter(task=COMPUTE_REVISION, subject=revision.pk)
    is_last = not jobs.exclude(state=Job.State.FAILED).exclude(pk=ending.job).exists()
    if is_last and Revision.objects.filter(pk=revision.pk, status=Status.COMPUTING).exists():
        enqueue(COMPUTE_REVISION, revision.pk)


def _table_jobs(revision: Revision) -> QuerySet[Job]:
    jobs = Job.objects.filter(task=COMPUTE_TABLE, subject__in=stored.unused_tables(revision).values("pk"))
    return jobs.exclude(state=Job.State.FAILED)


def compute_offered(table: StoredTable) -> StoredTable | None:
    """Compute a table that was offered. A block's error is left for the revision's job to find."""
    revision = table.revision
    with suppress(BlockError):
        made, fingerprint = Tables(parse(revision.source, revision.params), revision.inputs).make(table.name)
        return stored.filled(table, made, fingerprint)
    return None


class Computation:
    def __init__(self, revision: Revision) -> None:
        self._revision = revision
        self._made: dict[str, tuple[Table, str]] = {}
        if revision.generated:
            self._write_overview()
        self._tables = Tables(parse(revision.source, revision.params), revision.inputs)
        self._document = self._tables.document
        self._wanted = {name: self._tables.fingerprints(name) for name in self._document.blocks}
        self._reused = stored.find(revision.report, self._wanted)

    def share(self) -> bool:
        """Compute the missing tables with other workers. Return False if those have yet to finish."""
        offered = self._offer()
        cells = 0
        for table in offered:
            own_job = Job.objects.filter(task=COMPUTE_TABLE, subject=table.pk)
            is_taken_back = own_job.filter(state=Job.State.QUEUED).delete()[0]
            if is_taken_back and cells <= limits().report_cells:
                with suppress(BlockError):
                    made, fingerprint = self._made[table.name] = self._tables.make(table.name)
                    cells += made.cells.height
                    stored.update(stored.filled(table, made, fingerprint))
        return not (offered and _table_jobs(self._revision).exists())

    def blocks(self) -> list[StoredBlock]:
        """Fill in the revision, and return its blocks, with their new tables unsaved."""
        revision = self._revision
        done = stored.unused_tables(revision).exclude(description="")
        ids = dict(done.values_list("name", "pk")) | self._reused

        def table_of(name: str) -> Table:
            if name not in self._made:
                if name in ids:
                    return stored.table_with_id(ids[name])
                self._made[name] = self._tables.make(name)
            return self._made[name][0]

        computed = assemble(self._document, table_of)
        del self._tables  # it holds the rows
        self._describe(computed)
        blocks = []
        for position, (name, written) in enumerate(self._document.blocks.items()):
            block = StoredBlock(revision=revision, position=position, name=name, hidden=written.hidden)
            if name in computed.errors:
                block.error = str(computed.errors[name])
            elif name in ids and self._wanted[name]:
                block.table_id = ids[name]
            else:
                fingerprint = self._made[name][1] if self._wanted[name] else ""
                table = StoredTable(revision=revision, name=name)
                block.table = stored.filled(table, computed.tables[name], fingerprint)
            blocks.append(block)
        return blocks

    def _write_overview(self) -> None:
        revision = self._revision
        [(name, snapshot)] = revision.inputs.items()
        links = f"../datasets/{name}#paths", f"{revision.report.slug}/edit"
        overview, is_whole = SnapshotFiles(snapshot).overview(name, links)
        revision.source = overview.source
        if is_whole:
            self._made = {block: (table, "") for block, table in overview.tables.items()}

    def _offer(self) -> list[StoredTable]:
        """Return the tables that have been offered and not computed, offering them first if that pays."""
        revision = self._revision
        missing = [name for name in self._document.blocks if name not in self._reused]
        if revision.generated or len(missing) < 2:  # an overview's text is not saved yet
            return []
        offered = stored.unused_tables(revision)
        if not offered.exists():
            if self._tables.row_count(missing) < ROWS_WORTH_SHARING:
                return []
            with transaction.atomic():
                for name in missing if is_awaited(revision) and not offered.exists() else []:
                    table = StoredTable.objects.create(
                        revision=revision, name=name, format_version=FORMAT_VERSION
                    )
                    enqueue(COMPUTE_TABLE, table.pk)
        return list(offered.filter(description="").order_by("pk"))

    def _describe(self, computed: Computed) -> None:
        revision, references = self._revision, resolve_references(self._document, computed)
        revision.status = Status.FAILED if computed.errors and not computed.tables else Status.READY
        revision.references = [[text, asdict(resolved)] for text, resolved in references.items()]
        revision.errors = [
            *(
                {"block": name, "line": each.line, "message": each.message}
                for name, each in computed.errors.items()
            ),
            *(
                {"block": None, "line": each.line, "message": each.error}
                for each in references.values()
                if each.error
            ),
        ]
