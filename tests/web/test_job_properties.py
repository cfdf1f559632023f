"""Whatever is trashed, renamed, erased or restored, before a job or in it, every report comes to be ready.

`JOB_SEEDS=100` runs longer.
"""

import os
import random
import re
from itertools import count
from unittest.mock import patch

import pytest
from django.utils import timezone

from benchsite.jobs.claims import TASKS, Claim
from benchsite.jobs.models import Job
from benchsite.web.rates import forget_local_counts
from reports.analysis import pipeline
from reports.history.models import History
from reports.history.scheduling import is_judged
from reports.models import Report
from reports.revisions import computing
from tests.web.cast import DATASET, PROJECT, REPORT, Person, run_next_job, run_queued_jobs

OVERVIEW = f"{PROJECT}/reports/runs-overview"
TEXT = "Edit {}.\n\n```table\nid: main\nfrom: runs\n```\n\n```table\nid: b{}\nfrom: runs\n```\n"


class Story:
    """An editor's acts, most of which are refused while something is in the trash."""

    def __init__(self, editor, seed):
        self.editor, self.random, self.numbers = editor, random.Random(seed), count()
        self.rows, self.erased = {}, set()
        self.upload()
        self.save()
        self.share()

    def call(self, method, path, body=""):
        forget_local_counts()
        reply = self.editor.api(method, path, body)
        assert reply.status_code in (200, 201, 204, 404, 409, 422, 503), reply.text
        return reply if reply.status_code < 300 else None

    def act(self):
        acts = [self.upload, self.save, self.look, self.remove, self.trash, self.rename, self.restore]
        self.random.choices(acts, [4, 3, 2, 2, 2, 1, 3])[0]()

    def upload(self):
        if self.rows and not self.call("GET", DATASET):  # it would make another of that name
            return
        row = f"row{(number := next(self.numbers))}"
        text = f"commit,test,qps\nabc{number:04},{row},5\n"
        if reply := self.call("POST", f"{DATASET}/uploads?name={row}.csv", text):
            self.rows[reply.json()["uploads"][0]["id"]] = row

    def save(self):
        if not Report.everything.filter(overview_of=None).exclude(deleted_at=None):
            self.call("PUT", REPORT, TEXT.format(next(self.numbers), self.random.randrange(2)))

    def look(self):
        self.call("GET", self.random.choice([REPORT, OVERVIEW]))

    def remove(self):
        upload, erases = self.random.choice([*self.rows]), self.random.randrange(2)
        if len(self.rows) > 1 and self.call("DELETE", f"{DATASET}/uploads/{upload}?purge={erases}"):
            row = self.rows.pop(upload)
            self.erased |= {row} if erases else set()

    def trash(self):
        for path in self.random.choice([[REPORT], [REPORT, DATASET], [PROJECT]]):
            self.call("DELETE", path)

    def rename(self):
        method, path = self.random.choice([("PATCH", REPORT), ("PATCH", PROJECT), ("PUT", f"{DATASET}/name")])
        self.call(method, path, {"slug": f"name{next(self.numbers)}"})

    def restore(self):
        self.call("POST", f"{PROJECT}/restore")
        deleted = self.call("GET", f"{PROJECT}/deleted").json()["results"]
        for kind, pk in sorted((each["kind"], each["id"]) for each in deleted if each["kind"] != "upload"):
            assert self.call("POST", f"{PROJECT}/deleted", {"kind": kind, "id": pk})
        for path in (REPORT, OVERVIEW):
            self.call("PATCH", path, {"restore_sharing": True})

    def share(self):
        for path in (REPORT, OVERVIEW):
            assert self.call("PATCH", path, {"visibility": "public", "follow": True})

    def run_a_job(self):
        """Any one, with an act just before its first table, or just before its end."""
        if jobs := list(Job.objects.filter(task__in=TASKS).order_by("pk")):
            Job.objects.filter(pk=self.random.choice(jobs).pk).update(
                due_at=timezone.now().replace(year=2000)
            )
        owner, name = self.random.choice([(pipeline, "tabulate"), (Claim, "finishing")])
        real, acts = getattr(owner, name), [self.act]

        def interrupted(*arguments, **options):
            if acts:
                acts.pop()()
            return real(*arguments, **options)

        with patch.object(owner, name, interrupted):
            run_next_job()


@pytest.mark.parametrize("seed", range(int(os.environ.get("JOB_SEEDS", 2))))
def test_followers_come_to_see_all_data_without_a_member_s_look(owner, seed, caplog, monkeypatch):
    monkeypatch.setattr(computing, "ROWS_WORTH_SHARING", seed % 2 * 10**6)
    story, visitor = Story(owner, seed), Person()

    def shown():
        return set(re.findall(r"row\d+", visitor.api("GET", f"{REPORT}/tables/main?wait=0").text))

    for _ in range(20):
        story.random.choice([story.act, story.run_a_job])()
        assert not shown() & story.erased
    story.restore()
    while Job.objects.exclude(state=Job.State.FAILED).update(due_at=timezone.now()):
        run_queued_jobs()
    assert [
        each.exc_text for each in caplog.records if each.name.startswith("benchsite.jobs") and each.exc_info
    ] == []
    reports = Report.objects.all()
    assert {(each.stale, each.pinned == each.latest, each.latest.status) for each in reports} == {
        (False, True, "ready")
    }
    assert (len(reports), shown()) == (2, set(story.rows.values()))
    assert is_judged(History.objects.get())
