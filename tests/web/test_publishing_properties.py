"""Over any run of uploads, saves, sharing, renames and deletions, outsiders get no row that no editor chose.

Each upload has a row of its own. The model knows only what the editor saw, sent and asked for.
"""

import re
from collections import Counter
from itertools import count

from django.db import transaction
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from benchsite.web.rates import forget_local_counts
from tests.web.cast import Person, run_jobs

TEXT = "Edit {}.\n\n```table\nid: main\nfrom: runs\n```\n"
present = precondition(lambda self: not self.is_deleted)
revisions = st.sampled_from([None, None, "on screen", "newest"])
seen = Counter()


def rows_in(reply):
    return set(re.findall(r"row\d+", reply.text))


class Publishing(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.undo = transaction.atomic()
        self.undo.__enter__()
        self.numbers, self.editor = count(), Person("editor")
        self.outsiders = [Person(), Person("named")]
        self.project, self.report = "/projects/perf", "/reports/study"
        self.uploaded, self.own, self.chosen = set(), set(), set()
        self.was_shared = self.follows = self.is_deleted = False
        self.upload()
        self.call("PUT", "", TEXT.format(0))
        self.read()

    def teardown(self):
        transaction.set_rollback(True)
        self.undo.__exit__(None, None, None)

    def call(self, method, suffix, body="", path=None):
        forget_local_counts()
        reply = self.editor.api(method, (path or self.project + self.report) + suffix, body)
        assert reply.status_code < 300, reply.text
        return reply.json() if reply.content else None

    def file(self, query=""):
        row = f"row{next(self.numbers)}"
        self.call(
            "POST", f"/datasets/runs/uploads?name={row}.csv{query}", f"test,qps\n{row},5\n", self.project
        )
        return row

    @property
    def newest(self):
        return self.own or self.uploaded

    def choose(self, revision, opens=True):
        """Return the field to send, and note what the editor has thereby chosen."""
        if revision == "on screen" and not self.follows:
            self.chosen |= self.on_screen_rows
            field = {"revision": self.on_screen}
        elif revision or (opens and not self.was_shared):
            self.chosen |= self.newest
            field = {"revision": "newest"} if revision else {}
        else:
            return {}
        self.was_shared = True
        return field

    @rule()
    def upload(self):
        self.uploaded.add(self.file())

    @present
    @rule()
    def read(self):
        for _ in range(2):  # the first look starts the revision
            self.on_screen = self.call("GET", "")["revision"]
            run_jobs()
        path = f"{self.project}{self.report}/tables/main?revision={self.on_screen}"
        self.on_screen_rows = rows_in(self.editor.api("GET", path))
        assert self.on_screen_rows

    @present
    @rule(
        edit=st.integers(0, 2),
        extra=st.sampled_from(["", "", "", "file", "revision=newest", "visibility=public"]),
    )
    def save(self, edit, extra):
        if extra == "file":
            row = self.file("&batch=b")
            self.own, extra = {row}, "batch=b"
            self.uploaded.add(row)
        is_shared = self.call("PUT", f"?{extra}", TEXT.format(edit))["shared_revision"] is not None
        if is_shared and (extra in ("batch=b", "revision=newest") or not self.was_shared):
            self.choose("newest")

    @present
    @rule()
    def restore_the_text_on_screen(self):
        self.call("POST", f"/revisions/{self.on_screen}/restore")

    @present
    @rule(revision=revisions)
    def publish(self, revision):
        self.call("POST", "/publish", self.choose(revision or "newest"))

    @present
    @rule(visibility=st.sampled_from(["private", "internal", "public"]), revision=revisions)
    def set_visibility(self, visibility, revision):
        self.call("PATCH", "", {"visibility": visibility, **self.choose(revision, visibility != "private")})

    @present
    @rule(follow=st.sampled_from([False, False, False, True]))
    def set_follow(self, follow):
        self.follows = self.call("PATCH", "", {"follow": follow, "comments": "members"})["follow"]

    @present
    @rule(revision=revisions)
    def make_a_link(self, revision):
        link = self.call("POST", "/links", self.choose(revision))
        self.outsiders[2:] = [Person(link=link["url"].rpartition("/")[2])]

    @present
    @rule(revision=revisions)
    def grant(self, revision):
        self.call("PUT", "/people/named", {"role": "view", **self.choose(revision)})

    @present
    @rule()
    def close(self):
        for link in self.call("GET", "/links")["results"]:
            self.call("DELETE", f"/links/{link['id']}")
        self.call("DELETE", "/people/named")
        self.call("PATCH", "", {"visibility": "private"})

    @present
    @rule(project=st.booleans())
    def rename(self, project):
        """Everyone goes on using the first names."""
        self.call("PATCH", "", {"slug": f"name{next(self.numbers)}"}, self.project if project else None)

    @present
    @rule()
    def delete(self):
        self.call("DELETE", "")
        self.is_deleted = True

    @precondition(lambda self: self.is_deleted)
    @rule(confirm=st.booleans())
    def restore(self, confirm):
        [deleted] = self.call("GET", "/deleted", path=self.project)["results"]
        self.call("POST", "/deleted", {"kind": "report", "id": deleted["id"]}, self.project)
        self.is_deleted = False
        assert self.shown() == set()
        report = self.call("GET", "")
        if confirm and report["former_sharing"]:
            report = self.call("PATCH", "", {"restore_sharing": True})
        self.follows = report["follow"]

    def shown(self):
        run_jobs()
        path = f"{self.project}{self.report}/tables/main?wait=0"
        return {row for each in self.outsiders for row in rows_in(each.api("GET", path))}

    @invariant()
    def outsiders_get_only_chosen_rows(self):
        shown = self.shown()
        if self.follows and shown:
            self.chosen |= self.newest
        assert shown <= self.chosen
        seen["withheld" if self.newest - shown else "all"] += bool(shown)


def test_outsiders_never_get_a_row_that_no_editor_chose():
    run_state_machine_as_test(
        Publishing,
        settings=settings(
            max_examples=4,
            stateful_step_count=25,
            derandomize=True,
            deadline=None,
            database=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
    assert min(seen["withheld"], seen["all"]) > 10
