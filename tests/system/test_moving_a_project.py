"""From SQLite to PostgreSQL, by the commands that the manual gives."""

import pytest

from tests.running import Client, embedded_site, with_quick_commands
from tests.web.cast import DATASET, REPORT, RESULTS, SCAN_RATIO, TEXT

pytestmark = pytest.mark.system

WITH_CONFIG = TEXT + "\n[config](my.cnf)\n"


def seen(client):
    paths = ("/tables/main", "/tables/main?revision=1", "/source", "/attachments/my.cnf")
    threads = client.get(f"{REPORT}/threads").json()["results"]
    remarks = [(thread["anchor"], thread["value_then"], thread["comments"][0]["body"]) for thread in threads]
    replies = [client.get(REPORT + path) for path in paths]
    assert all(replies), [reply.text for reply in replies]
    return [reply.text for reply in replies], remarks


def test_a_project_moves_to_a_postgresql_that_has_other_projects(tmp_path, cluster):
    archive = tmp_path / "perf.zip"
    with embedded_site(tmp_path / "old") as old, with_quick_commands(old), old.client("alice") as alice:
        alice.post(f"{DATASET}/uploads?name=a.csv", RESULTS)
        alice.put(f"{REPORT}?wait=60", WITH_CONFIG)
        alice.put(f"{REPORT}/attachments/my.cnf", "threads = 8")
        alice.get(f"{REPORT}?wait=60")
        alice.post(f"{REPORT}/threads", json={"body": "Why?", "anchor": SCAN_RATIO}).raise_for_status()
        alice.post(f"{DATASET}/uploads?name=a.csv", RESULTS.replace("97", "150"))
        before, revision = seen(alice), alice.get(REPORT).json()["revision"]
        old.cli("export-project", "perf", "-o", archive)

    with with_quick_commands(cluster.web.as_site()) as new, new.client("bob") as bob:
        bob.post("/projects/other/datasets/runs/uploads", RESULTS.replace("97", "1")).raise_for_status()
        assert "alice is a new account `alice`: owner" in new.cli("import-project", archive)
        with Client(new.url, alice.token) as with_the_old_token:
            assert with_the_old_token.get(REPORT).status_code == 401
        assert bob.get(REPORT).status_code == 404
        with new.client("alice") as alice:
            assert seen(alice) == before
            assert alice.put(REPORT, WITH_CONFIG).json()["revision"] == revision
            alice.put(f"{REPORT}?wait=60", WITH_CONFIG + "\nComputed anew.\n").raise_for_status()
            assert seen(alice)[0][0] == before[0][0]
            assert alice.get("/projects/perf/archive.zip").content.startswith(b"PK")
