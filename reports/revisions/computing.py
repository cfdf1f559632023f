"""Computing a revision: reusing stored tables, and sharing the missing ones with other workers.

The revision's job offers each missing table as a job. It and every worker that joins then take back one after
another, so each loads the data once. They leave the rest in the queue when another job waits. The last
job to end queues the revision's again, if that could not finish it.
"""

import math
from contextlib import suppress
from dataclasses import asdict
from functools import cached_property

from django.db import transaction
from django.db.models import Exists

from benchsite.jobs.claims import Claim
from benchsite.jobs.models import Job
from reports.analysis.compute import Computed, assemble, blocks_read
from reports.analysis.errors import BlockError
from reports.analysis.language.document import parse
from reports.analysis.table import FORMAT_VERSION, Table
from reports.models import Revision, Status, StoredBlock, StoredTable
from reports.render.prose.references import resolve_references
from reports.revisions import stored
from reports.revisions.revisions import lock
from reports.revisions.scheduling import (
    COMPUTE_REVISION,
    COMPUTE_TABLE,
    jobs_of,
    others_are_waiting,
    queue_for,
)
from reports.revisions.tables import SnapshotFiles, Tables
from results.formats.combine import Dataset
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
    others = jobs_of(revision).exclude(pk=ending.job)
    if Revision.objects.filter(~Exists(others), pk=revision.pk, status=Status.COMPUTING).exists():
        queue_for(revision, COMPUTE_REVISION)


class Computation:
    def __init__(self, revision: Revision, claim: Claim) -> None:
        self._revision, self._claim = revision, claim
        self._started_in = math.inf  # seconds until its first table, which loads the rows
        self._made: dict[str, tuple[Table, str]] = {}
        self._cells = 0  # in the offered tables that it has stored
        loaded = self._write_overview() if revision.generated else {}
        self._tables = Tables(parse(revision.source, revision.params), revision.inputs, loaded=loaded)
        self._document = self._tables.document

    def share(self) -> bool:
        """Compute the missing tables with other workers. Return False if some are left to them."""
        offered = self._offer()
        self._take_back(offered)
        return not (offered and jobs_of(self._revision).filter(task=COMPUTE_TABLE).exists())

    def join(self, own: StoredTable) -> None:
        """Compute an offered table, and then those that no other worker has begun."""
        if not own.description:
            self._fill(own)
        self._take_back(self._unfilled())

    def _take_back(self, offered: list[StoredTable]) -> None:
        for table in offered:
            # Resuming costs a start, so it works for as long again before it makes way.
            if self._claim.seconds > 2 * self._started_in and others_are_waiting(self._claim):
                return
            own_job = Job.objects.filter(task=COMPUTE_TABLE, subject=table.pk, state=Job.State.QUEUED)
            if own_job.delete()[0]:
                self._fill(table)

    def _fill(self, table: StoredTable) -> None:
        """Compute and store an offered table. A block's error is left for `blocks` to find."""
        if self._cells <= limits().report_cells:
            with suppress(BlockError):
                made, fingerprint = self._make(table.name)
                stored.update(stored.filled(table, made, fingerprint))
                self._cells += made.cells.height

    def _make(self, name: str) -> tuple[Table, str]:
        self._claim.check()
        made = self._tables.make(name)
        self._started_in = min(self._started_in, self._claim.seconds)
        return made

    def _unfilled(self) -> list[StoredTable]:
        return list(StoredTable.objects.filter(revision=self._revision, description="").order_by("pk"))

    @cached_property
    def _wanted(self) -> dict[str, list[str]]:
        return {name: self._tables.fingerprints(name) for name in self._document.blocks}

    @cached_property
    def _reused(self) -> dict[str, int]:
        return stored.find(self._revision.report, self._wanted)

    def blocks(self) -> list[StoredBlock]:
        """Fill in the revision, and return its blocks, with their new tables unsaved."""
        revision = self._revision
        done = stored.unused_tables(revision).exclude(description="")
        ids = dict(done.values_list("name", "pk")) | self._reused

        def table_of(name: str) -> Table:
            if name not in self._made:
                if name in ids:
                    return stored.table_with_id(ids[name])
                self._made[name] = self._make(name)
            return self._made[name][0]

        # Decoding every stored table would be a fifth of the work, and no other worker could share it.
        read = blocks_read(self._document)
        counts = stored.cell_counts([pk for name, pk in ids.items() if name not in read])
        counted = {name: counts[pk] for name, pk in ids.items() if pk in counts}
        computed = assemble(self._document, table_of, counted)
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

    def _write_overview(self) -> dict[str, Dataset]:
        """Return the dataset, if all of it had to be loaded."""
        revision = self._revision
        [(name, snapshot)] = revision.inputs.items()
        links = f"../datasets/{name}#paths", f"{revision.report.slug}/edit"
        overview, is_whole = SnapshotFiles(snapshot).overview(name, links)
        revision.source = overview.source
        if is_whole:
            self._made = {block: (table, "") for block, table in overview.tables.items()}
        return {name: overview.dataset} if is_whole else {}

    def _offer(self) -> list[StoredTable]:
        """Return the tables that have been offered and not computed, offering them first if that pays."""
        revision = self._revision
        missing = [name for name in self._document.blocks if name not in self._reused]
        if revision.generated or len(missing) < 2:  # an overview's text is not saved yet
            return []
        offered = StoredTable.objects.filter(revision=revision).values_list("name", flat=True)
        if {*missing} - {*offered.all()} and self._tables.row_count(missing) >= ROWS_WORTH_SHARING:
            with transaction.atomic():
                known = {*offered.all()} if is_awaited(revision) else {*missing}
                self._claim.check()
                rows = [
                    StoredTable(revision=revision, name=name, format_version=FORMAT_VERSION)
                    for name in missing
                    if name not in known
                ]
                for table in StoredTable.objects.bulk_create(rows):
                    queue_for(revision, COMPUTE_TABLE, table.pk)
        return self._unfilled()

    def _describe(self, computed: Computed) -> None:
        revision, references = self._revision, resolve_references(self._document, computed)
        revision.status = (
            Status.FAILED if 0 < len(computed.errors) == len(self._document.blocks) else Status.READY
        )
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
