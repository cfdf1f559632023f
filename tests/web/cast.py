"""The people of the web tests, and the few things that they keep doing."""

import json
from datetime import timedelta
from unittest.mock import patch
from uuid import uuid4

from django.test import Client
from django.utils import timezone

from benchsite.accounts.models import User
from benchsite.accounts.tokens import issue_token
from benchsite.jobs import claims, leases
from benchsite.jobs.models import Job
from benchsite.jobs.queue import due_jobs
from reports.models import Report, Status
from reports.revisions.pinning import catch_up
from reports.revisions.scheduling import COMPUTE_WHEN_IDLE, FOLLOW_DATA

PROJECT = "/projects/perf"
DATASET = f"{PROJECT}/datasets/runs"
REPORT = f"{PROJECT}/reports/study"

RESULTS = "test,config,qps\nscan,old,100\nscan,new,97\nload,old,50\nload,new,60\n"
TEXT = """\
---
title: A study
---

Some prose.

```table
id: main
from: runs
compare: {along: config, base: old}
```
"""
SCAN_RATIO = {"block": "main", "dims": {"test": "scan"}, "metric": "qps", "of": "new", "to": "old"}


def take(job, holder):
    return leases.take_first(due_jobs().filter(pk=job.pk), holder)


def run_job(job):
    if taken := take(job, leases.holder_for(str(uuid4()))):
        claims.run(taken)


def run_next_job(*left_out):
    if job := due_jobs().filter(task__in=claims.TASKS).exclude(task__in=left_out).first():
        run_job(job)
    return job is not None


def run_jobs(*left_out):
    """Every job, as if a member kept looking at each stale report."""
    while True:
        run_queued_jobs(*left_out)
        stale = Report.objects.filter(stale=True).exclude(latest__status=Status.COMPUTING)
        if FOLLOW_DATA in left_out or not stale:
            return
        for report in stale:
            catch_up(report)


def run_queued_jobs(*left_out):
    """Every job, without waiting for it to be due."""
    with patch("reports.revisions.scheduling.LONGEST_WAIT", timedelta(0)):
        while True:
            Job.objects.filter(state=Job.State.QUEUED).update(due_at=timezone.now())
            if not run_next_job(*left_out):
                return


def run_awaited_jobs():
    """All but those of overviews that no one has opened."""
    run_jobs(COMPUTE_WHEN_IDLE)


def ok(response, status=200):
    assert response.status_code == status, response.content.decode()
    return response.json() if "json" in response.get("Content-Type", "") else response.content.decode()


class Person:
    """Uses pages with a session, and the API with a token. With `link`, both by that secret link."""

    def __init__(self, name=None, link=None):
        self.browser, self._script, self._headers, self.link = Client(), Client(), {}, link
        self.user = User.objects.get_or_create(username=name)[0] if name else None
        if self.user:
            self.browser.force_login(self.user)
            self._headers["Authorization"] = f"Bearer {issue_token(self.user, 'tests')[1]}"
        if link:
            self._headers["Benchsite-Link"] = link

    def api(self, method, path, body="", content_type="application/x-www-form-urlencoded", headers=None):
        if isinstance(body, dict):
            body, content_type = json.dumps(body), "application/json"
        headers = self._headers | (headers or {})
        return self._script.generic(method, f"/api/v1{path}", body, content_type, headers=headers)

    def page(self, suffix="", form=None, htmx=False):
        path = (f"/s/{self.link}" if self.link else REPORT) + suffix
        headers = {"HX-Request": "true"} if htmx else {}
        if form is None:
            return self.browser.get(path, headers=headers)
        return self.browser.post(path, form, headers=headers)

    def send(self, text=RESULTS, query="name=results.csv", dataset=DATASET):
        return self.api("POST", f"{dataset}/uploads?{query}", text)

    def upload(self, *args, status=201, **kwargs):
        reply = ok(self.send(*args, **kwargs), status)
        run_awaited_jobs()
        return reply

    def save(self, text=TEXT, query=""):
        response = self.api("PUT", REPORT + query, text)
        assert response.status_code in (200, 201), response.content
        run_awaited_jobs()
        return self.report()

    def report(self):
        return ok(self.api("GET", REPORT))

    def share(self, **settings):
        reply = ok(self.api("PATCH", REPORT, settings))
        run_awaited_jobs()
        return reply

    def new_link(self, role="view", **fields):
        return ok(self.api("POST", f"{REPORT}/links", {"role": role, **fields}), 201)

    def link_holder(self, role="view", name=None):
        return Person(name, link=self.new_link(role)["url"].rpartition("/")[2])

    def cells(self, block="main", query=""):
        return ok(self.api("GET", f"{REPORT}/tables/{block}?wait=0&{query}"))["cells"]

    def ratios(self, block="main", query=""):
        cells = self.cells(block, query)
        return {cell["dims"]["test"]: cell["value"] for cell in cells if cell["kind"] == "ratio"}

    def threads(self):
        return ok(self.api("GET", f"{REPORT}/threads"))["results"]

    def comment(self, body="A remark", status=201, **fields):
        return ok(self.api("POST", f"{REPORT}/threads", {"body": body, **fields}), status)
