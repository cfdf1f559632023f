"""A backup is taken while the site is written to, restored elsewhere, and read through the site there."""

import copy
import stat
import subprocess

import pytest

from tests.running import BENCHSITE, DEADLINE
from tests.system.deployments import Embedded
from tests.system.lab import Lab

pytestmark = pytest.mark.system


def command(service, *arguments, **options):
    return subprocess.run(
        [BENCHSITE, *arguments], env=service.environment, capture_output=True, timeout=DEADLINE, **options
    )


def refusal(service, *arguments):
    done = command(service, *arguments)
    assert done.returncode == 2
    assert b"Traceback" not in done.stderr
    return done.stderr.decode()


def test_a_backup_of_a_busy_site_is_restored_whole(site, tmp_path):
    lab, backup = Lab(site), tmp_path / "site.backup"
    lab.hold_a_job()
    with lab.busy():
        acknowledged = set(lab.stored), set(lab.said)
        site.web.cli("backup", "-o", backup)
    lab.let_go()
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    assert [path.name for path in tmp_path.iterdir()] == [backup.name]

    assert "overwrites nothing" in refusal(site.web, "restore", backup)
    lab.check()

    database = {"DATABASE_URL": site.postgres.new_database()} if site.workers else {}
    restored = Embedded(tmp_path / "restored", **database)
    half = tmp_path / "half.backup"
    half.write_bytes(backup.read_bytes()[: backup.stat().st_size * 9 // 10])
    assert "Nothing was restored" in refusal(restored.web, "restore", half)
    done = command(restored.web, "restore", "-", input=backup.read_bytes())
    assert (done.returncode, done.stderr) == (0, b"")

    with restored:
        there = copy.copy(lab)
        there.site, (there.stored, there.said) = restored, acknowledged
        there.script = there.client()
        there.script.headers.update(lab.script.headers)  # the old site's token
        there.upload()
        there.check()
