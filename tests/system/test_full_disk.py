"""The disk is a small tmpfs: the whole data directory with SQLite, and a tablespace with PostgreSQL."""

import random
from contextlib import contextmanager

import pytest

from benchsite.jobs.claims import MOST_ATTEMPTS
from tests.running import migrated, wait_until
from tests.system.deployments import Embedded
from tests.system.disks import filled, small_disk
from tests.system.lab import Lab
from tests.system.services import unprivileged_owner_of

pytestmark = pytest.mark.system


def noise(rows):
    """A file that does not compress."""
    numbers = random.Random(1)
    return "test,qps\n" + "".join(f"{numbers.randbytes(20).hex()},1\n" for _ in range(rows))


def assert_no_room(reply):
    assert (reply.status_code, reply.headers["Content-Type"]) == (507, "application/problem+json")
    assert "disk is full" in reply.json()["detail"]


def test_sqlite_on_a_full_disk(tmp_path):
    with (
        small_disk(32) as disk,
        Embedded(tmp_path, BENCHSITE_DATA_DIR=str(migrated(disk) / "data"), TMPDIR=str(disk)) as site,
    ):
        lab = Lab(site)
        lab.comment()
        lab.check()
        lab.hold_a_job()
        site.query("PRAGMA wal_checkpoint(TRUNCATE)")  # or the log's own room would be used again
        with filled(disk):
            wait_until(lambda: not lab.try_comment().ok, "the last page to fill")
            assert_no_room(lab.try_upload())
            assert_no_room(lab.try_comment())
            too_big_for_memory = noise(20_000)
            assert_no_room(lab.script.post(lab.uploads, too_big_for_memory))
            assert_no_room(lab.script.post(lab.uploads, files={"file": too_big_for_memory}))
            lab.sabotage("hold once")
            lab.let_go()
            site.web.process.wait_for_log("Job interrupted. The server's disk is full")
            assert lab.page().status_code == 200
            assert lab.state()["status"] == "computing"
        wait_until(lambda: len(lab.runs()) == 2, "the job to run again")
        assert lab.attempts() == 1
        lab.let_go()
        lab.upload()
        lab.check()


@contextmanager
def tables_on(cluster, disk, *tables):
    """With no room left in their own files."""
    (disk / "tables").mkdir()
    unprivileged_owner_of(disk)
    cluster.query(f"CREATE TABLESPACE small LOCATION '{disk / 'tables'}'")
    try:
        for table in tables:
            cluster.query(f"ALTER TABLE {table} SET (fillfactor = 10), SET TABLESPACE small")
        yield
    finally:
        for table in tables:
            cluster.query(f"ALTER TABLE {table} RESET (fillfactor), SET TABLESPACE pg_default")
        cluster.query("DROP TABLESPACE small")


def test_postgresql_on_a_full_disk(cluster):
    lab = Lab(cluster)
    lab.check()
    with small_disk(32) as disk, tables_on(cluster, disk, "results_blob", "reports_storedtable"):
        lab.hold_a_job()
        with filled(disk):
            for web in cluster.webs:
                assert_no_room(lab.client(web).post(lab.uploads, noise(5000)))
                assert lab.page(web).status_code == 200
            lab.let_go()
            # The job table is on another disk, so the job is tried again and again.
            wait_until(lambda: len(lab.runs()) > MOST_ATTEMPTS, "more runs than a job has attempts")
            assert lab.state()["status"] == "computing"
        lab.upload()
        lab.check()
