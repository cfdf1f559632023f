"""`benchsite run`: what it runs, and what it keeps."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from benchsite.client import run
from benchsite.client.errors import RefusedError
from benchsite.client.machine import machine_facts
from benchsite.client.server import Reply, Server
from results.formats.masking import masked_fact
from tests.running import BENCHSITE


def kept(folder="out"):
    """Returns the runs' files, by their names within the newest folder."""
    newest = max(Path(folder).iterdir())
    return {path.relative_to(newest).as_posix(): path.read_bytes() for path in newest.rglob("run*")}


def test_variants_take_turns_and_their_output_is_kept_as_printed(cli, monkeypatch):
    monkeypatch.setenv("BENCHSITE_TOKEN", "bs_0123456789")
    variants = ["--variant", "z=echo z >>order; {}", "--variant", "a=echo a >>order; PGPASSWORD=pw {} >&2"]
    printing = ["sh", "-c", r'printf "\377 a\r\n$BENCHSITE_TOKEN"']
    outcome = cli("run", "-o", "out", "--repeat", 4, "--json", *variants, "--", *printing)
    assert (outcome.status, outcome.json["runs"], "[8/8] a run 4" in outcome.err) == (0, 8, True)
    assert Path("order").read_text().split() == list("zaazazza")
    files = kept()
    assert files["1-config=z/run4.stdout"] == files["2-config=a/run1.stderr"] == b"\xff a\r\n"
    facts = Path(outcome.json["folder"], "2-config=a/facts.txt").read_text()
    assert ("\ncommand = echo a >>order; PGPASSWORD=*** sh -c" in facts, "\nkernel = " in facts) == (
        True,
        True,
    )


def test_the_benchmark_gets_no_variable_that_the_user_did_not_set(tmp_path):
    given = {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "MALLOC_ARENA_MAX": "4"}
    command = [BENCHSITE, "run", "-o", tmp_path, "--repeat", "1", "--", "env"]
    subprocess.run(command, env=given, capture_output=True, check=True)
    assert dict(line.split("=", 1) for line in kept(tmp_path)["run1.stdout"].decode().splitlines()) == given


def test_a_second_run_gets_a_folder_of_its_own_which_says_whether_it_ran_the_same(cli, write):
    def setup():
        return cli("run", "--repeat", 1, "--", "cat", "data").out.strip().partition("setup=")[2]

    write("data", "one")
    first, again = setup(), setup()
    write("data", "other")
    assert first == again != setup()
    assert len(list(Path("benchsite-runs").glob("*/run1.stdout"))) == 3


def test_a_crash_is_kept_with_its_error(cli):
    variants = ["a=echo qps: 5; kill -KILL $$", "b=echo one; echo two >&2; exit 3"]
    assert cli("run", "-o", "out", "--repeat", 1, *(f"--variant={each}" for each in variants)).status == 1
    assert kept() == {
        "1-config=a/run1.SIGKILL.failed": b"qps: 5\n",
        "2-config=b/run1.exit-3.failed": b"one\ntwo\n",
    }


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_keeps_the_finished_runs_and_ends_the_children(cli, how):
    cut = f"echo qps: 2; timeout 60 sleep 60 & echo $! >pid; kill -{how:d} {os.getpid()}; wait"
    outcome = cli("run", "-o", "out", "--variant", "a=echo qps: 1", "--variant", f"b={cut}")
    assert outcome.status == 128 + how
    assert sorted(kept()) == [
        "1-config=a/run1.stdout",
        *(f"2-config=b/run1.std{s}.cut" for s in ("err", "out")),
    ]
    state = Path("/proc", Path("pid").read_text().strip(), "stat")
    assert not state.exists() or ") Z " in state.read_text()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "Give a command"),
        (["--", "no-such-program", "-x"], "not a program"),
        (["--variant", "pgbench --time=1"], "NAME=COMMAND"),
        (["--variant", "../a=true"], "NAME=COMMAND"),
        (["--variant", "a=true", "--variant", "A=true"], "Two variants"),
        (["--variant", "a=--fast", "--", "true"], "Put {} where"),
        (["--label", "a=1", "--", "true"], "keeps no labels"),
        (["--repeat", "0", "--", "true"], "from 1"),
        (["p/d", "--", "true"], "BENCHSITE_URL"),
    ],
)
def test_a_mistake_is_refused_before_anything_runs(cli, arguments, words):
    outcome = cli("run", *arguments)
    assert (outcome.status, words in outcome.err, list(Path().iterdir())) == (2, True, [])


def test_a_refused_upload_loses_nothing(cli, monkeypatch):
    def call(self, method, path, query, *rest, **options):
        if ("commit", "1") in query:
            return Reply(run.INCOMPLETE, None, b"")
        raise RefusedError(403, "no longer a member")

    monkeypatch.setenv("BENCHSITE_URL", "http://localhost")
    monkeypatch.setattr(Server, "call", call)
    outcome = cli("run", "p/d", "-o", "out", "--repeat", 1, "--testbed", "t", "--", "echo", "qps: 1")
    assert (outcome.status, kept()) == (2, {"run1.stdout": b"qps: 1\n"})
    assert f"benchsite upload p/d {next(Path('out').iterdir())} --label=testbed=t" in outcome.err


@pytest.mark.parametrize(
    "command",
    [
        "PGPASSWORD=*** pgbench -p 5432",
        "pgbench postgres://me:***@db/x",
        "pgbench 'host=db password=*** user=me'",
        "sysbench --mysql-password=*** run",
        "tool --api-key *** --passes 3 --max-tokens=5",
        "mysqlslap -u root -p*** -P 3306",
        "redis-benchmark -a *** -n 5",
        "wrk -H 'Authorization: ***' http://db:80/",
        "curl -u me:*** http://db/",
    ],
)
def test_passwords_are_masked(command):
    assert masked_fact("command", command.replace("***", "hun@ter2")) == command


def test_the_facts_of_a_machine(write, tmp_path):
    cpu = "sys/devices/system/cpu"
    files = {
        "proc/cpuinfo": "cpu family\t: 6\nmodel name\t: Xeon  E5\nflags\t\t: fpu pti\n\n" * 2,
        "proc/meminfo": "MemTotal:       16777216 kB\n",
        f"{cpu}/cpu0/cpufreq/scaling_governor": "powersave\n",
        f"{cpu}/cpu1/cpufreq/scaling_governor": "performance\n",
        f"{cpu}/intel_pstate/no_turbo": "1\n",
        f"{cpu}/smt/active": "1\n",
        f"{cpu}/vulnerabilities/meltdown": "Mitigation: PTI\n",
    }
    assert "governor" not in machine_facts(tmp_path)
    for name, text in files.items():
        write(name, text)
    expected = {"cpu": "Xeon E5", "memory": "16.0 GiB", "governor": "performance, powersave", "boost": "off"}
    expected |= {"smt": "on", "pti": "on", "mitigation.meltdown": "Mitigation: PTI"}
    assert expected.items() <= machine_facts(tmp_path).items()
