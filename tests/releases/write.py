"""`python -m tests.releases.write NAME` keeps a small site here, as this release stores it."""

import json
import lzma
import sys
import tempfile
from pathlib import Path

from tests.programs import require
from tests.releases.answers import DATASET, PROJECT, REPORT, answer, client_of, serving
from tests.running import clean_environment
from tests.system.services import throwaway_postgres

TEXT = """\
---
title: A kept study
tags: [kernel]
params: {scale: 1000}
---

Scans run at {{ main test=scan, metric=qps, of=new }} of the old rate. See the [settings](my.cnf).

```table
id: main
from: runs
metrics: [qps]
compare: {along: config, base: old}
rename: {test: {load: bulk load}}
summary: [geomean]
drill: why
```
```table
id: why
from: runs
derive: {cpu/op: cpu / qps * scale}
check: {fast: qps > 60}
compare: {along: config, base: old, as: percent}
hidden: true
```
```chart
id: bars
use: main
```
```table
id: broken
from: runs
where: {test: nothing}
```
"""
FOLDER_TEXT = """\
```facts
id: settings
from: builds
paths: "{build}/*"
along: build
```
```table
id: rates
from: builds
paths: "{build}/*"
compare: {along: build, base: old}
```
"""
RATIO = {"block": "main", "dims": {"test": "scan"}, "metric": "qps", "of": "new", "to": "old"}


def runs(scan, load):
    rows = (
        f"{test},{run},{qps + run},{40 + run}\n"
        for test, qps in (("scan", scan), ("load", load))
        for run in (1, 2, 3)
    )
    return "test,run,qps,cpu\n" + "".join(rows)


def done(reply):
    assert reply.ok, reply.text
    return reply.json() if reply.content else None


def fill_history(ann):
    """A history with a finding that was worked on. Gives the paths that show it."""
    nightly = f"{PROJECT}/datasets/nightly"
    nights = (
        f"{night:07x},2026-01-{night:02},{test},{level + night % 3 + 50 * (test == 'scan' and night > 20)}\n"
        for night in range(1, 29)
        for test, level in (("scan", 100), ("load", 200), ("sort", 300))
    )
    done(ann.post(f"{nightly}/uploads?name=nights.csv", "commit,date,test,time_ms\n" + "".join(nights)))
    [finding] = done(ann.get(f"{PROJECT}/findings"))["results"]
    at = f"{PROJECT}/findings/{finding['id']}"
    done(ann.patch(at, json={"state": "confirmed", "assignee": "bob"}))
    done(ann.post(f"{at}/comments", json={"body": "Bisected."}))
    done(ann.post(f"{nightly}/notes", json={"run": "0000015", "text": "New kernel"}))
    done(ann.post(f"{PROJECT}/webhooks", json={"url": "http://127.0.0.1:9/never-called"}))
    done(ann.get(f"{PROJECT}/reports/nightly-overview?wait=60"))
    return [at, f"{at}/comments", f"{nightly}/notes", f"{nightly}/runs/0000015", f"{PROJECT}/webhooks"]


def fill_folder(ann):
    """A report that is published with a folder, whose settings are facts, and an upload that was deleted."""
    builds, report = f"{PROJECT}/datasets/builds", f"{PROJECT}/reports/builds"
    files = [
        ("file", (f"{build}/{name}", text))
        for build, qps in (("old", 100), ("new", 120))
        for name, text in (("runs.csv", runs(qps, 50)), ("my.cnf", f"[mysqld]\nsync_binlog = {qps}\n"))
    ]
    done(ann.post(f"{builds}/uploads?batch=first", files=files))
    done(ann.put(f"{report}?batch=first&wait=60", FOLDER_TEXT))
    mistake = done(ann.post(f"{builds}/uploads?name=other/runs.csv&fact=kernel=6.1", runs(5, 5)))
    done(ann.delete(f"{builds}/uploads/{mistake['id']}"))
    done(ann.get(f"{PROJECT}/reports/builds-overview?wait=60"))
    done(ann.get(f"{report}?wait=60"))
    return [f"{builds}/uploads", f"{report}/tables/settings", f"{report}/tables/rates"]


def fill(site):
    """One of each thing that a user can store. Gives the credentials, and the paths that show it all."""
    ann, bob, cat = (site.client(name) for name in ("ann", "bob", "cat"))
    site.cli("link", "ann", "--admin")

    def upload(name, config, text):
        return done(ann.post(f"{DATASET}/uploads?name={name}&label=config={config}", text))["uploads"][0][
            "id"
        ]

    uploads = [upload("old.csv", "old", runs(100, 50)), upload("new.csv", "new", runs(80, 70))]
    done(ann.put(f"{PROJECT}/reports/draft?wait=60", TEXT))
    done(ann.patch(f"{PROJECT}/reports/draft", json={"slug": "study"}))
    done(ann.put(f"{PROJECT}/members/bob", json={"role": "commenter"}))
    done(ann.put(f"{REPORT}/attachments/my.cnf", "threads = 8\n"))
    done(ann.get(f"{REPORT}?wait=60"))
    done(bob.post(f"{REPORT}/threads", json={"body": "For members only, @ann"}))
    done(ann.patch(REPORT, json={"visibility": "public"}))
    done(ann.put(f"{REPORT}/people/cat", json={"role": "comment"}))
    link = done(ann.post(f"{REPORT}/links", json={"role": "comment"}))["url"].rpartition("/")[2]
    thread = done(cat.post(f"{REPORT}/threads", json={"body": "Why *slower*?", "anchor": RATIO}))
    reply = {"body": "Größere Seiten.", "parent": thread["comments"][0]["id"]}
    done(ann.post(f"{REPORT}/threads/{thread['id']}/comments", json=reply))
    done(ann.patch(f"{REPORT}/threads/{thread['id']}", json={"resolved": True}))
    uploads += [upload("new.csv", "new", runs(90, 70)), upload("bad.csv", "new", runs(1, 1))]
    done(ann.patch(f"{DATASET}/uploads/{uploads[-1]}", json={"excluded": True, "reason": "A cold cache"}))
    done(ann.put(f"{PROJECT}/reports/gone?wait=60", "# Deleted\n"))
    done(ann.delete(f"{PROJECT}/reports/gone"))
    done(ann.post(f"{PROJECT}/invitations", json={"role": "viewer"}))
    reading = done(ann.post("/tokens", json={"scope": "read", "project": "perf"}))["token"]
    done(ann.get(f"{PROJECT}/reports/runs-overview?wait=60"))
    more = fill_history(ann) + fill_folder(ann)
    ann.get(f"{REPORT}/export.xlsx").raise_for_status()  # which the site keeps
    newest = done(ann.get(f"{REPORT}?wait=60"))["revision"]

    tables = [f"{REPORT}/tables/{block}" for block in ("main", "why", "bars", "broken")]
    read = [REPORT, *tables, f"{REPORT}/threads", f"{REPORT}/attachments/my.cnf", f"{REPORT}/source"]
    owned = [
        *(f"{table}?revision={number}" for table in tables[:3] for number in range(1, newest)),
        *(f"{DATASET}/uploads/{each}/file" for each in uploads),
        *(f"{REPORT}/{part}" for part in ("revisions", "links", "people", "attachments")),
        *(f"{PROJECT}/{part}" for part in ("members", "deleted", "access-log", "reports", "reports/draft")),
        *(DATASET, f"{DATASET}/uploads", "/inbox", "/search?q=kept"),
    ]
    credentials = {"owner": ann.token, "grantee": cat.token, "reading token": reading, "link": link}
    paths = {
        "owner": read + owned + more,
        "reading token": tables[:1],
        "grantee": read,
        "link": read,
        "anonymous": read,
    }
    return credentials, paths


def keep(target, database, folder, **settings):
    with serving(
        folder, clean_environment(folder, BENCHSITE_WEBHOOK_NETWORKS="127.0.0.1", **settings)
    ) as site:
        credentials, paths = fill(site)
        answers = {
            reader: {path: answer(site, client_of(site, credentials, reader), path) for path in each}
            for reader, each in paths.items()
        }
        site.cli("backup", "-o", folder / "backup")
        archive = client_of(site, credentials, "owner").get(f"{PROJECT}/archive.zip")
    archive.raise_for_status()
    (target / "project.zip").write_bytes(archive.content)
    (target / f"{database}.backup.xz").write_bytes(lzma.compress((folder / "backup").read_bytes()))
    kept = json.dumps({"credentials": credentials, "answers": answers})
    (target / f"{database}.json.xz").write_bytes(lzma.compress(kept.encode()))


def main(name):
    target = Path(__file__).with_name(name)
    target.mkdir()  # what a release wrote is never written again
    with tempfile.TemporaryDirectory() as scratch, throwaway_postgres(require("initdb")) as postgres:
        keep(target, "postgresql", Path(scratch, "postgresql"), DATABASE_URL=postgres.new_database())
        keep(target, "sqlite", Path(scratch, "sqlite"))


if __name__ == "__main__":
    main(sys.argv[1])
