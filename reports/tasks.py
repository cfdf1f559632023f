"""The jobs that compute and render reports."""

from benchsite.jobs.claims import Claim, job
from reports.analysis.errors import BlockError
from reports.analysis.language.document import parse
from reports.models import Report, Revision, Status, StoredBlock, StoredTable
from reports.pages import rendering
from reports.pages.page import unsaved_figure
from reports.revisions import computing, previews, repeats, scheduling, stored
from reports.revisions.pinning import catch_up, follow_latest
from reports.revisions.revisions import lock
from reports.revisions.scheduling import (
    COMPUTE_PREVIEW,
    COMPUTE_REVISION,
    COMPUTE_TABLE,
    COMPUTE_WHEN_IDLE,
    FOLLOW_DATA,
    RENDER_REVISION,
    SETTLE_SECONDS,
)
from reports.revisions.tables import Tables
from results.formats.combine import Dataset
from results.formats.limits import limits
from results.formats.shape import Shape

CRASHED = "computing this revision failed on the server, whose log says why; an editor can try again"


def _fail_revision(revision_id: int) -> None:
    revision = Revision.objects.get(pk=revision_id)
    revision.status = Status.FAILED
    revision.errors = [{"block": None, "line": None, "message": CRASHED}]
    _finish(revision, [])


def _fail_table(table_id: int) -> None:
    for revision_id in StoredTable.objects.filter(pk=table_id).values_list("revision", flat=True):
        _fail_revision(revision_id)


@job(COMPUTE_REVISION, give_up=_fail_revision)
def compute_revision(claim: Claim) -> None:
    previews.expire()
    revision = Revision.objects.get(pk=claim.subject)
    blocks = _blocks_of(revision, claim) if revision.status == Status.COMPUTING else None
    articles = [] if blocks is None else rendering.at_once(revision, blocks)
    with claim.finishing():
        if blocks is not None and _finish(revision, blocks):
            rendering.save_or_queue(revision, articles)
        else:
            computing.resume_if_last(revision, claim)


def _blocks_of(revision: Revision, claim: Claim) -> list[StoredBlock] | None:
    """Compute the blocks, unless other workers still are. It returns first, as saving needs memory."""
    computation = computing.Computation(revision, claim)
    return computation.blocks() if computation.share() else None


def _finish(revision: Revision, blocks: list[StoredBlock]) -> bool:
    """Save the revision. Return False if another job got there first, or an upload was erased meanwhile."""
    if not computing.is_awaited(revision):
        return False
    stored.save(blocks)
    revision.save()  # last, as its search entry has their titles
    stored.delete_unused_tables(revision)
    report = revision.report
    follow_latest(report)
    if report.stale and report.is_followed:
        scheduling.follow_later(report, 0)
    return True


@job(COMPUTE_TABLE, give_up=_fail_table)
def compute_table(claim: Claim) -> None:
    offered = StoredTable.objects.select_related("revision").filter(pk=claim.subject).first()
    if offered:
        computing.Computation(offered.revision, claim).join(offered)
    with claim.finishing():
        if offered:
            computing.resume_if_last(offered.revision, claim)


@job(RENDER_REVISION, give_up=lambda revision_id: None)  # each web process then renders it
def render_revision(claim: Claim) -> None:
    finished = Revision.objects.filter(pk=claim.subject).exclude(status=Status.COMPUTING)
    revision = finished.first()
    articles = rendering.missing(revision) if revision else []
    with claim.finishing():
        if revision and articles:
            lock(revision.report)
            if finished.filter(erased_at=revision.erased_at).exists():
                rendering.save(revision, articles)


@job(repeats.FIND_REPEATS, give_up=repeats.store)
def find_repeats(claim: Claim) -> None:
    found = repeats.find(claim.subject)
    with claim.finishing():
        repeats.store(claim.subject, found)


@job(COMPUTE_WHEN_IDLE, give_up=_fail_revision)
def compute_when_idle(claim: Claim) -> None:
    revision = Revision.objects.defer("inputs").get(pk=claim.subject)
    with claim.finishing():
        if scheduling.can_wait(revision) and scheduling.tables_are_being_computed():
            scheduling.queue_for(revision, COMPUTE_WHEN_IDLE, delay=SETTLE_SECONDS)
        else:
            scheduling.queue_for(revision, COMPUTE_REVISION)


@job(FOLLOW_DATA, give_up=lambda report_id: None)  # the report stays stale, and its next reader tries again
def follow_data(claim: Claim) -> None:
    with claim.finishing():
        report = Report.everything.get(pk=claim.subject)
        lock(report)
        if report.stale and scheduling.can_wait(report.newest) and scheduling.data_is_arriving(report):
            scheduling.follow_later(report)
        else:
            catch_up(report)
            follow_latest(report)


@previews.preview_job(COMPUTE_PREVIEW)
def compute_preview(work: previews.Work) -> None:
    """Compute the blocks of a text in the editor, but for those that its report has stored."""
    given = work.details
    # The datasets that the text does not name have no rows, and serve as suggestions.
    others = dict.fromkeys(
        work.project.datasets.values_list("slug", flat=True), Dataset.without_rows(Shape())
    )
    tables, cells = Tables(parse(given["source"], given["params"]), given["inputs"], others), 0
    for name, fingerprint in given["blocks"]:
        if cells <= limits().report_cells and work.is_wanted(fingerprint):
            saved = stored.find(Report(pk=given["report"]), {name: tables.fingerprints(name)})
            try:
                table = stored.table_with_id(saved[name]) if saved else tables.make(name)[0]
            except BlockError as error:
                work.store(fingerprint, None, error=[str(error), *error.path])
            else:
                cells += table.cells.height
                work.store(fingerprint, table, figure=unsaved_figure(table))
