"""How the folder of `benchsite run` is read."""

import pytest

from results.formats.folders.copies import is_renamed


def run(cli, *variants, repeat=2):
    return cli("run", "-o", "out", "--json", "--repeat", repeat, *(f"--variant={each}" for each in variants))


def ratios(outcome, metric="qps"):
    cells = outcome.json["tables"][metric]["cells"]
    return [(each["pair"], round(each["value"], 2), each["n"]) for each in cells if each["kind"] == "ratio"]


def test_the_first_variant_is_the_baseline_and_a_second_run_adds_repeats(cli):
    for _ in range(2):
        run(cli, "on=echo qps: 100; echo begun >&2", "off=echo qps: 150", "base=echo qps: 300")
    outcome = cli("compare", "out", "--json")
    assert (ratios(outcome), outcome.err) == ([("off / on", 1.5, 4), ("base / on", 3, 4)], "")
    assert list(outcome.json["tables"]) == ["qps"]


def test_a_run_of_other_commands_is_told_apart(cli):
    for qps in (150, 250):
        run(cli, "8=echo qps: 100", f"1=echo qps: {qps}")
    assert sorted(ratios(cli("compare", "out", "--json"))) == [("1 / 8", 1.5, 2), ("1 / 8", 2.5, 2)]


def test_variants_may_differ_in_their_work_and_print_a_config_of_their_own(cli):
    table = r"printf 'config,threads,qps\nx,%s,%s\n'"
    run(cli, f"many={table} 8 400", f"one={table} 1 100")
    assert ratios(cli("compare", "out", "--json")) == [("one / many", 0.25, 2)]


@pytest.mark.parametrize(
    ("command", "metrics"),
    [
        ("true", ["wall_time"]),
        ("echo done; echo 3 files >&2", ["wall_time"]),
        ("echo 832040", ["value", "wall_time"]),
        ("echo qps: 5 >&2", ["qps"]),
    ],
)
def test_the_wall_time_is_the_result_of_a_command_that_prints_none(cli, command, metrics):
    run(cli, f"a={command}")
    assert sorted(each["name"] for each in cli("read", "out", "--to", "json").json["metrics"]) == metrics


def test_failed_and_cut_runs_give_no_number(cli):
    run(
        cli,
        "a=echo qps: 1",
        "b=echo qps: 2; exit 3",
        "c=kill -KILL $$",
        "d=true",
        "e=echo qps: 3; kill $PPID",
        repeat=1,
    )
    rows = cli("read", "out", "--to", "json").json["rows"]
    assert [(each["dims"]["config"], each["values"], each.get("failed")) for each in rows] == [
        ("a", {"qps": 1}, None),
        ("b", {}, "it exited with status 3, after `qps: 2`"),
        ("c", {}, "it was ended by SIGKILL"),
        ("d", {}, "the file is empty"),
    ]


def test_a_variant_that_always_fails_is_named(cli):
    run(cli, "a=echo qps: 1", "b=exit 3", repeat=1)
    assert "Every run of `b` failed." in cli("compare", "out").err
    assert "Every run of b" in cli("render", "out", "--to", "txt").out


def test_a_second_run_that_printed_the_same_is_no_copy():
    stored = "out/2026-03-01T020000Z-setup=kqzvbm/1-config=a/run1.stdout"
    assert is_renamed({f"moved/{stored}": stored}, [], [])
    assert not is_renamed({stored.replace("T02", "T03"): stored}, [], [])
