"""The Celery tasks. Each takes a job's id."""

from dataclasses import asdict

from benchsite.jobs.claims import Claim, job
from benchsite.jobs.queue import enqueue
from reports.analysis.compute import compute
from reports.analysis.language.document import parse
from reports.analysis.overview import Overview
from reports.models import Report, Revision, Status, StoredBlock
from reports.render.prose.references import resolve_references
from reports.revisions import reuse, scheduling, stored
from reports.revisions.pinning import catch_up
from reports.revisions.revisions import lock
from reports.revisions.scheduling import COMPUTE_REVISION, COMPUTE_WHEN_IDLE, FOLLOW_DATA, SETTLE_SECONDS
from results import storage

CRASHED = "computing this revision failed on the server, whose log says why; save the report to try again"


def _fail_revision(revision_id: int) -> None:
    revision = Revision.objects.get(pk=revision_id)
    revision.status = Status.FAILED
    revision.errors = [{"block": None, "line": None, "message": CRASHED}]
    _finish(revision)


@job(COMPUTE_REVISION, give_up=_fail_revision)
def compute_revision(claim: Claim) -> None:
    revision = Revision.objects.get(pk=claim.subject)
    blocks = _fill_in(revision)
    with claim.finishing():
        if _finish(revision):
            stored.save(blocks)


def _fill_in(revision: Revision) -> list[StoredBlock]:
    """Compute a revision's blocks. It returns before they are saved, which needs the tables' memory."""
    datasets = storage.LoadedOnUse(revision.inputs)
    known = {}
    if revision.generated:
        [name] = datasets
        links = f"../datasets/{name}#paths", f"{revision.report.slug}/edit"
        overview = Overview(name, datasets[name], links=links)
        revision.source, known = overview.source, overview.tables
        del overview  # it holds the rows
    document = parse(revision.source, revision.params)
    fingerprints = reuse.fingerprints(revision, document)
    unchanged = reuse.unchanged_blocks(revision, fingerprints)
    known |= {name: table for name, block in unchanged.items() if (table := stored.table_of(block))}
    computed = compute(document, datasets, known)
    references = resolve_references(document, computed)

    revision.status = Status.FAILED if computed.errors and not computed.tables else Status.READY
    revision.references = [[text, asdict(resolved)] for text, resolved in references.items()]
    revision.errors = [
        *(
            {"block": name, "line": error.line, "message": error.message}
            for name, error in computed.errors.items()
        ),
        *(
            {"block": None, "line": each.line, "message": each.error}
            for each in references.values()
            if each.error
        ),
    ]
    blocks = stored.blocks_to_store(revision, document, computed, unchanged)
    for block in blocks:
        block.fingerprint = fingerprints.get(block.name, "")
    return blocks


def _finish(revision: Revision) -> bool:
    """Save the revision. Return False if another job got there first, or an upload was erased meanwhile."""
    report = revision.report
    lock(report)
    if not report.revisions.filter(
        pk=revision.pk, status=Status.COMPUTING, erased_at=revision.erased_at
    ).exists():
        return False
    revision.save()
    if report.stale:
        enqueue(FOLLOW_DATA, report.pk)
    return True


@job(COMPUTE_WHEN_IDLE, give_up=_fail_revision)
def compute_when_idle(claim: Claim) -> None:
    revision = Revision.objects.only("created_at").get(pk=claim.subject)
    with claim.finishing():
        if scheduling.can_wait(revision) and scheduling.tables_are_being_computed():
            enqueue(COMPUTE_WHEN_IDLE, revision.pk, delay=SETTLE_SECONDS)
        else:
            enqueue(COMPUTE_REVISION, revision.pk)


@job(FOLLOW_DATA, give_up=lambda report_id: None)  # the report stays stale, and its next reader tries again
def follow_data(claim: Claim) -> None:
    with claim.finishing():
        report = Report.everything.get(pk=claim.subject)
        lock(report)
        if report.stale and scheduling.can_wait(report.newest) and scheduling.data_is_arriving(report):
            enqueue(FOLLOW_DATA, report.pk, delay=SETTLE_SECONDS)
        else:
            catch_up(report)
