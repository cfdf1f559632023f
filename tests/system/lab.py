"""A project with one public report that follows its data, and a record of all that the site acknowledged."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import count

import requests

from tests.running import DEADLINE, Client, wait_until
from tests.system.main_job import body_of, browser

TEXT = "# Speeds\n\n```table\nid: main\nfrom: speeds\ncompare: {along: version, base: old}\n```\n"
UNFINISHED = "SELECT id FROM jobs_job WHERE state <> 'failed' AND task LIKE 'reports.%'"
HALF_STORED = """
    SELECT 'a blob of nothing' FROM results_blob WHERE id NOT IN (
        SELECT original_id FROM results_upload UNION SELECT rows_id FROM results_upload
        UNION SELECT original_id FROM reports_attachment)
    UNION SELECT 'a thread with no comment' FROM comments_thread
        WHERE id NOT IN (SELECT thread_id FROM comments_comment)
    UNION SELECT 'tables of a revision that is not ready, or the reverse' FROM reports_revision
        WHERE (status = 'ready') <> (id IN (SELECT revision_id FROM reports_storedblock))
"""


def speeds(new):
    """The smallest file with a ratio."""
    return f"test,version,qps\ntest-{new},old,100\ntest-{new},new,{new}\n"


class Lab:
    def __init__(self, site):
        self.site, self.name = site, f"lab-{next(site.numbers)}"
        self.uploads = f"/projects/{self.name}/datasets/speeds/uploads"
        self.report = f"/projects/{self.name}/reports/speeds"
        self.numbers = count(101)
        self.stored, self.said = set(), set()
        self.script = self.client()
        self.upload()
        body_of(self.script.put(self.report, TEXT), 201)
        body_of(self.script.patch(self.report, json={"visibility": "public", "follow": True}))
        wait_until(lambda: self.shown() == self.stored, "the first revision")
        self._file(".runs").unlink()

    def client(self, web=None):
        client = Client((web or self.site.web).url, self.site.token)
        client.headers["Connection"] = "close"  # a kept one would fail after a restart
        return client

    def try_upload(self, client=None):
        new = next(self.numbers)
        reply = (client or self.script).post(self.uploads, speeds(new), params={"name": f"{new}.csv"})
        if reply.ok:
            self.stored.add(new)
        return reply

    def try_comment(self, client=None):
        body = f"Remark {next(self.numbers)}"
        reply = (client or self.script).post(f"{self.report}/threads", json={"body": body})
        if reply.ok:
            self.said.add(body)
        return reply

    def upload(self, client=None):
        return body_of(self.try_upload(client), 201)

    def comment(self, client=None):
        return body_of(self.try_comment(client), 201)

    def state(self, **query):
        return body_of(self.script.get(self.report, params=query))

    def page(self, web=None):
        with browser() as visitor:
            return visitor.get((web or self.site.web).url + self.report, timeout=DEADLINE)

    def shown(self):
        """The speeds that a visitor sees. Unlike a member's, that visit makes no revision."""
        with browser() as visitor:
            reply = visitor.get(f"{self.script.api}{self.report}/tables/main", timeout=DEADLINE)
        values = [cell for cell in reply.json().get("cells", []) if cell["kind"] == "value"]
        return {cell["value"] for cell in values if cell["dims"]["version"] == "new"}

    @contextmanager
    def busy(self, web=None):
        """Uploads and comments stream in on several connections. Gives the statuses so far."""
        done, statuses = threading.Event(), []

        def stream(send):
            pauses = (
                min(0.01 * 1.3**number, 2) for number in count()
            )  # or a slow machine would get hundreds
            while not done.wait(next(pauses)):
                with suppress(requests.RequestException), self.client(web) as client:
                    statuses.append(send(client).status_code)

        with ThreadPoolExecutor() as pool:
            streams = [
                pool.submit(stream, send) for send in (self.try_upload, self.try_upload, self.try_comment)
            ]
            try:
                uploads, comments = len(self.stored), len(self.said)
                wait_until(lambda: len(self.stored) > uploads + 2 and len(self.said) > comments, "a stream")
                yield statuses
            finally:
                done.set()
        for each in streams:
            each.result()

    def sabotage(self, order):
        """`raise`, `kill`, `hold once`, or nothing."""
        draft = self._file(".draft")
        draft.write_text(order)
        draft.replace(self._file(""))

    def hold_a_job(self):
        """The id of a process that has computed the report over new data, and stores it on `let_go`."""
        self.sabotage("hold once")
        self.upload()
        wait_until(self._file(".held").exists, "the job to start")
        return self.runs()[-1]

    def let_go(self):
        self._file(".held").unlink(missing_ok=True)

    def runs(self):
        """The process of each time that the report has been computed since the first."""
        path = self._file(".runs")
        return [int(pid) for pid in path.read_text().split()] if path.exists() else []

    def attempts(self):
        return self.job("attempts")

    def job(self, column):
        """Of the job of the report's newest revision. Others, such as the overview's, may run beside it."""
        sql = f"""
            SELECT {column} FROM jobs_job WHERE task = 'reports.compute_revision' AND subject = (
                SELECT latest_id FROM reports_report JOIN accounts_project ON project_id = accounts_project.id
                WHERE accounts_project.slug = '{self.name}' AND reports_report.slug = 'speeds')
        """
        [(value,)] = self.site.query(sql)
        return value

    def listed(self, path, client=None):
        while path:
            page = body_of((client or self.script).get(path))
            yield from page["results"]
            path = page["next"]

    def check(self):
        """What is promised after any fault."""
        present = set()
        for upload in self.listed(self.uploads):
            present.add(new := int(upload["name"].removesuffix(".csv")))
            assert self.script.get(f"{self.uploads}/{upload['id']}/file").text == speeds(new)
        assert present >= self.stored
        wait_until(lambda: self.shown() == present, "the report to show the newest data by itself")
        wait_until(lambda: not self.site.query(UNFINISHED), "every job to end")
        threads = self.listed(f"{self.report}/threads")
        assert {comment["body"] for thread in threads for comment in thread["comments"]} >= self.said
        assert self.site.query(HALF_STORED) == []
        assert (self.state()["status"], self.page().status_code) == ("ready", 200)

    def _file(self, suffix):
        return self.site.orders / f"{self.name}{suffix}"
