"""The Celery tasks. Each takes a job's id."""

from dataclasses import asdict

from benchsite.jobs.claims import Claim, job
from benchsite.jobs.queue import enqueue
from reports import stored
from reports.analysis.compute import compute
from reports.analysis.document import parse
from reports.analysis.overview import overview_source
from reports.models import Report, Revision, Status, StoredBlock
from reports.render.references import resolve_references
from reports.revisions import COMPUTE_REVISION, FOLLOW_DATA, catch_up, lock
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
    datasets = {name: storage.load(snapshot) for name, snapshot in revision.inputs.items()}
    if revision.generated:
        [(name, dataset)] = datasets.items()
        revision.source = overview_source(name, dataset)
    document = parse(revision.source, revision.params)
    computed = compute(document, datasets)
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
    blocks = stored.blocks_to_store(revision, document, computed)
    with claim.finishing():
        _finish(revision)
        StoredBlock.objects.bulk_create(blocks, ignore_conflicts=True)


def _finish(revision: Revision) -> None:
    report = revision.report
    lock(report)
    revision.save()
    if report.stale:
        enqueue(FOLLOW_DATA, report.pk)


@job(FOLLOW_DATA, give_up=lambda report_id: None)  # the report stays stale, and its next reader tries again
def follow_data(claim: Claim) -> None:
    with claim.finishing():
        report = Report.everything.get(pk=claim.subject)
        lock(report)
        catch_up(report)
