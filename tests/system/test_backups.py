"""A backup is taken while the site is written to, restored elsewhere, and read through the site there."""

import copy
import stat

import psycopg
import pytest

from tests.programs import require
from tests.running import clean_environment, in_turn
from tests.system.deployments import Embedded
from tests.system.lab import Lab

pytestmark = pytest.mark.system

NEWER_CLIENT = """#!/bin/sh -e
{} "$@"
case $2 in --file=*) sed -i '/^SET lock_timeout/a SET transaction_timeout = 0;' "${{2#*=}}" ;; esac
"""


def with_newer_client(folder):
    """Settings under which pg_restore writes what version 17 does."""
    (folder / "bin").mkdir()
    (folder / "bin" / "pg_restore").write_text(NEWER_CLIENT.format(require("pg_restore")))
    (folder / "bin" / "pg_restore").chmod(0o755)
    return {"PATH": f"{folder / 'bin'}:{clean_environment(folder)['PATH']}"}


def administered(postgres):
    """Settings for a database whose owner is no superuser, and where one has installed pg_trgm."""
    url = postgres.new_database()
    name = url.rpartition("/")[2]
    with psycopg.connect(url, autocommit=True) as administrator:
        administrator.execute(f"CREATE ROLE {name} LOGIN PASSWORD 'x'; ALTER DATABASE {name} OWNER TO {name}")
        administrator.execute("CREATE EXTENSION pg_trgm")
    return {"DATABASE_URL": f"postgres://{name}:x@{url.rpartition('@')[2]}"}


def test_a_backup_of_a_busy_site_is_restored_whole(site, tmp_path):
    lab, backup = Lab(site), tmp_path / "site.backup"
    lab.hold_a_job()
    with lab.busy():
        acknowledged = set(lab.stored), set(lab.said)
        made, over_it = in_turn(["backup", "-o", backup], ["restore", backup], env=site.web.environment)
    lab.let_go()
    assert made == (0, "")
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    assert [path.name for path in tmp_path.iterdir()] == [backup.name]

    assert (over_it[0], "overwrites nothing" in over_it[1]) == (2, True)
    lab.check()

    database = with_newer_client(tmp_path) | administered(site.postgres) if site.workers else {}
    restored = Embedded(tmp_path / "restored", **database)
    half = tmp_path / "half.backup"
    half.write_bytes(backup.read_bytes()[: backup.stat().st_size * 9 // 10])
    with backup.open("rb") as piped:
        cut, whole = in_turn(["restore", half], ["restore", "-"], env=restored.web.environment, stdin=piped)
    assert (cut[0], "Nothing was restored" in cut[1]) == (2, True)
    assert whole == (0, "")

    if site.workers:
        assert restored.query("SELECT 1 FROM pg_indexes WHERE indexname = 'finding_trigrams'")

    with restored:
        there = copy.copy(lab)
        there.site, (there.stored, there.said) = restored, acknowledged
        there.script = there.client()
        there.script.headers.update(lab.script.headers)  # the old site's token
        there.upload()
        there.check()
