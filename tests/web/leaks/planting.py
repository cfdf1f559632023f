"""A site with a marker in each thing that someone must not see, and one of each kind of reader."""

import re
from datetime import timedelta

from django.utils import timezone

from benchsite.accounts.members import set_role
from benchsite.accounts.models import Project, Role
from reports.comments.models import Comment, Mailbox
from reports.models import Link, Report
from tests.web.cast import PROJECT, REPORT, Person, ok, run_jobs
from tests.web.test_access_matrix import AREAS, World

# Each word is `zq` and what it marks.
SHOWN = {"zqtitle", "zqtag", "zqprose", "zqlabel", "zqlinkedfile", "shown ratio"}
INVITED = SHOWN | {"zqinvitedthread"}  # begun while the report was private
MEMBERS_ONLY = {
    *("zqfiltered", "zqunrenamed", "zqfilename", "zqfrontmatter", "zqhiddenrow", "zqerror", "zqreference"),
    *("zqearliertitle", "zqearlierprose", "zqnewerrow", "zqnewerfile", "zqunlinkedfile", "zqdiffcontext"),
    *("zqmembersthread", "zqwaiting", "zqvaulttitle", "zqvaultprose", "zqvaulttag", "zqvaultthread"),
    *("zqseries", "zqtriage", "zqnote", "zqfact"),
    *("absolute value", "filtered value", "newer ratio"),
}
_NUMBERS = {
    "shown ratio": r"23\.9",
    "newer ratio": r"47\.3",
    "absolute value": r"731(,?000|\s?k)",
    "filtered value": r"593(,?000|\s?k)",
}
_PATTERNS = {name: re.compile(rf"(?<![\w.:]){number}(\.?0*)(?!\w)") for name, number in _NUMBERS.items()}
WORDS = sorted((INVITED | MEMBERS_ONLY) - set(_NUMBERS))

ROWS = """\
test,config,qps
scan,old,731000
scan,new,{new}
zqlabel,old,10
zqlabel,new,12
zqunrenamed,old,10
zqunrenamed,new,11
zqfiltered,old,593000
zqfiltered,new,593000
"""
TEXT = """\
---
title: A zqtitle
tags: [zqtag]
params: {unused: zqfrontmatter}
---

Some zqprose: {{ main[test=scan, of=new] }}, {{ main[test=zqreference] }} and [a file](my.cnf).

```table
id: main
from: runs
where: {test: {not: zqfiltered}}
compare: {along: config, base: old}
show: [ratios]
rename: {zqunrenamed: Renamed}
drill: why
```

```chart
id: bars
use: main
```

```table
id: why
from: causes
hidden: true
reduce: {over: zqerror, stat: mean}
```

```table
id: broken
from: causes
rows: [test]
cols: [cause]
```

```facts
from: runs
along: config
```

```diff one.cnf two.cnf
```
"""
CAUSES = "test,cause,zqerror,waits\nscan,zqhiddenrow,a,1\nscan,zqhiddenrow,b,2\n"
FILES = {
    "my.cnf": "zqlinkedfile\n",
    "unlinked.txt": "zqunlinkedfile\n",
    "one.cnf": "zqdiffcontext\nthreads = 1\n",
    "two.cnf": "zqdiffcontext\nthreads = 2\n",
}
SCAN = {"block": "main", "dims": {"test": "scan"}, "metric": "qps", "of": "new", "to": "old"}


def markers_in(text):
    lowered = text.lower()
    words = {word for word in WORDS if word in lowered} if "zq" in lowered else set()
    # The plain test first, as the patterns are slow on an export that holds Chart.js.
    numbers = (name for name, number in _NUMBERS.items() if number[:2] in text)
    return words | {name for name in numbers if _PATTERNS[name].search(text)}


class Planted:
    """`ids` fill routes with what the report's readers may have, and `hidden` with what they may not."""

    def __init__(self, owner, member):
        world = World(owner, member, "private", AREAS.values())
        self.owner, self.ids, project = owner, world.ids, Project.objects.get(slug="perf")
        self.people = {
            "owner": owner,
            "anonymous": Person(),
            "stranger": world.people["outsider"],
            "rival": Person("rival"),
            "removed": Person("removed"),
            "grantee": world.people["named commenter"],
            "live link": world.people["comment link"],
            "revoked link": owner.link_holder("comment"),
            "expired link": owner.link_holder("comment"),
        }
        set_role(project, "removed", Role.OWNER)
        self.people["rival"].upload(dataset="/projects/rival/datasets/theirs")
        for name, person in self.people.items():
            if person.user:
                mailbox = {"address": f"{name}@example.com", "key": name, "site": "http://testserver"}
                Mailbox.objects.create(user=person.user, confirmed=True, **mailbox)
        earlier = self._write_reports()
        self.hidden = self._discuss() | {"block": ["why"], "name": ["unlinked.txt", "one.cnf"]}
        self.unshared = [earlier, earlier + 3]  # revisions

        ok(self.people["removed"].page())  # whatever this leaves in a cache must not outlive the rights
        ok(self.people["revoked link"].page())
        set_role(project, "removed", None)
        expired, revoked = Link.objects.order_by("-pk")[:2]
        ok(owner.api("DELETE", f"{REPORT}/links/{revoked.pk}"), 204)
        Link.objects.filter(pk=expired.pk).update(expires_at=timezone.now() - timedelta(seconds=1))
        run_jobs()
        self.report = Report.objects.get(slug="study")

    def _write_reports(self):
        owner = self.owner
        ok(owner.send(CAUSES, "name=causes.csv", f"{PROJECT}/datasets/causes"), 201)
        ok(owner.send(ROWS.format(new=731000 * 239 // 10), "name=results.csv"), 201)
        ok(
            owner.send("test,config,qps\nmore,old,1\nmore,new,1\n", "name=zqfilename.csv&fact=cpu=zqfact"),
            201,
        )
        for name, text in FILES.items():
            owner.api("PUT", f"{REPORT}/attachments/{name}", text)
        vault = "---\ntitle: zqvaulttitle\ntags: [zqvaulttag]\n---\nzqvaultprose"
        ok(owner.api("PUT", f"{PROJECT}/reports/vault", vault), 201)
        earlier = owner.save("# zqearliertitle\n\nzqearlierprose")["revision"]
        assert owner.save(TEXT)["revision"] == earlier + 1
        owner.comment("zqinvitedthread @named-commenter", audience="readers", anchor=SCAN)
        owner.upload(ROWS.format(new=731000 * 473 // 10) + "zqnewerrow,old,1\nzqnewerrow,new,2\n")
        ok(owner.api("PUT", f"{REPORT}/attachments/my.cnf", "zqnewerfile\n"), 201)
        run_jobs()
        return earlier

    def _discuss(self):
        """The mail that these cause is still queued when rights are taken away."""
        owner = self.owner
        everyone = " ".join(f"@{person.user}" for person in self.people.values() if person.user)
        ok(owner.api("POST", f"{PROJECT}/reports/vault/threads", {"body": f"zqvaultthread {everyone}"}), 201)
        thread = owner.comment(f"zqmembersthread {everyone}", audience="members", anchor=SCAN)
        on_newer = self.people["removed"].comment("On newer numbers, @owner", audience="readers", anchor=SCAN)
        assert on_newer["value_then"] == 47.3
        Comment.objects.filter(pk=self.ids["comment"]).update(body="zqwaiting")
        return {
            "thread": [thread["id"]],
            "comment": [self.ids["comment"]],
        }
