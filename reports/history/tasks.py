"""The job that keeps a history's runs, verdicts and findings up with its uploads."""

from django.db import transaction

from benchsite.jobs.claims import Claim, job
from benchsite.jobs.queue import enqueue
from reports.history import findings, indexing, verdicts
from reports.history.models import History
from reports.history.scheduling import JUDGE_RUNS, is_indexed


def _give_up(dataset_id: int) -> None:
    History.objects.filter(dataset=dataset_id).update(has_failed=True)


@job(JUDGE_RUNS, give_up=_give_up)
def judge_runs(claim: Claim) -> None:
    histories = History.objects.select_related("dataset__project").filter(dataset=claim.subject)
    with transaction.atomic():  # an upload that found this job queued, and so queued none, may not have ended
        histories.get().dataset.project.lock()
    history = histories.get()
    began_with = history.seen, history.main_branch
    reading = None if is_indexed(history) else indexing.read(history)
    with claim.finishing():
        now = History.objects.select_for_update(no_key=True).values_list("seen", "main_branch")
        is_overtaken = now.get(pk=history.pk) != began_with
        if reading and not is_overtaken:
            indexing.store(reading)
        if is_overtaken or verdicts.judge_some(history):
            enqueue(JUDGE_RUNS, claim.subject, project=history.dataset.project_id)
        else:
            findings.settle(history)
