"""A file of the same name corrects the earlier one, unless it is of another run."""

import pytest

from results import snapshots, storage
from results.models import Dataset
from tests.web.cast import DATASET, RESULTS, ok


def held():
    """The qps of every row that counts."""
    return sorted(storage.load(snapshots.snapshot(Dataset.objects.get())).frame["m:qps"])


def nights(*runs):
    return "commit,test,qps\n" + "".join(f"{commit},scan,{qps}\n" for commit, qps in runs)


def exclude(owner, upload, excluded=True):
    ok(
        owner.api(
            "PATCH", f"{DATASET}/uploads/{upload['id']}", {"excluded": excluded, "reason": "A cold cache"}
        )
    )


@pytest.mark.parametrize(
    ("column", "first", "second"),
    [
        ("commit", ["abc123f"] * 2, ["9c04aa8"] * 2),
        ("date", ["2026-03-01"] * 2, ["2026-03-02"] * 2),
        ("git_sha", ["abc123f"] * 2, ["9c04aa8"] * 2),
        ("version", ["1.0", "1.1"], ["1.2", "1.3"]),
        ("kernel", ["6.1"] * 2, ["6.8"] * 2),
        (
            "timestamp",
            ["2026-03-01T02:00:00Z", "2026-03-01T02:01:00Z"],
            ["2026-03-02T02:00:00Z", "2026-03-02T02:01:00Z"],
        ),
    ],
)
def test_another_run_is_kept_beside_the_last_and_each_can_be_corrected(owner, column, first, second):
    def file(marks, scan, load):
        return f"test,{column},qps\nscan,{marks[0]},{scan}\nload,{marks[1]},{load}\n"

    earlier = owner.upload(file(first, 100, 50))
    assert (owner.upload(file(second, 101, 51))["replaced"], held()) == ([], [50, 51, 100, 101])
    assert (owner.upload(file(first, 102, 52))["replaced"], held()) == ([earlier["id"]], [51, 52, 101, 102])


def test_a_correction_may_drop_a_row_of_its_run(owner):
    owner.upload("commit,test,qps\nabc123f,scan,100\nabc123f,load,5\n")
    owner.upload("commit,test,qps\nabc123f,scan,101\n")
    assert held() == [101]


def test_the_parts_of_a_run_stay_through_reruns_and_a_crash(owner):
    def send(text, query=""):
        return owner.upload(text, f"name=results.csv&label=commit=abc123f{query}")

    scan = send("test,qps\nscan,100\n")
    load = send("test,qps,status\nload,1,failed\nsort,7,ok\n")
    assert (load["replaced"], send("test,ms\nscan,3\n")["replaced"]) == ([], [])
    assert send("test,qps\nload,50\n")["replaced"] == [load["id"]]
    crash = send("Segmentation fault\n", "&from=failed")
    assert crash["replaced"] == []
    assert send("test,qps\nscan,101\n")["replaced"] == [scan["id"], crash["id"]]
    frame = storage.load(snapshots.snapshot(Dataset.objects.get())).frame
    assert (sorted(frame["m:qps"].drop_nulls()), frame.height) == ([50, 101], 3)


def test_each_run_of_a_file_is_a_part_or_a_rerun_by_itself(owner):
    owner.upload("commit,test,run,qps\naa,scan,1,10\naa,load,1,5\nbb,load,1,20\nbb,load,2,21\n")
    owner.upload("commit,test,run,qps\naa,scan,3,11\nbb,scan,3,30\n")
    assert held() == [11, 20, 21, 30]


def test_without_commit_or_date_other_tests_are_a_correction(owner):
    for test, qps in (("scan", 10), ("load", 20)):
        owner.upload(f"branch,test,qps\nmain,{test},{qps}\n")
    assert held() == [20]


def test_a_growing_or_rolling_history_holds_each_run_once(owner):
    owner.upload(nights(("aa", 10), ("bb", 20)))
    assert owner.upload(nights(("aa", 10), ("bb", 20), ("cc", 30)))["warnings"] == []
    assert held() == [10, 20, 30]
    [warning] = owner.upload(nights(("bb", 21), ("cc", 30), ("dd", 40)))["warnings"]
    assert ("1 row of other runs" in warning["message"], held()) == (True, [10, 21, 30, 40])
    ok(owner.api("PATCH", DATASET, {"better": {"qps": "lower"}}))
    assert held() == [10, 21, 30, 40]
    owner.upload(nights(("aa", 10), ("bb", 20), ("cc", 30)))
    assert held() == [10, 20, 30, 40]


@pytest.mark.parametrize(
    ("name", "copy"),
    [
        ("results.csv", RESULTS.replace("97", "98")),
        ("more.csv", RESULTS.replace("97", "98")),
        ("copy.csv", RESULTS.replace("\n", "\r\n").replace(",", ";")),
    ],
)
def test_a_changed_copy_of_an_excluded_file_stays_excluded(owner, name, copy):
    exclude(owner, owner.upload())
    reply = owner.upload(copy, f"name={name}")
    assert (held(), "A cold cache" in reply["warnings"][-1]["message"]) == ([], True)
    exclude(owner, reply, False)
    assert len(held()) == 4


def test_the_night_after_an_excluded_one_counts(owner):
    exclude(owner, owner.upload(nights(("aa", 10))))
    owner.upload(nights(("bb", 20)))
    assert held() == [20]


def test_a_column_of_hashes_names_runs_whatever_it_is_called(owner):
    for runs in ([("aaa1111", 10), ("bbb2222", 20)], [("aaa1111", 11), ("ccc3333", 30)]):
        owner.upload(nights(*runs).replace("commit", "built_from"))
    assert held() == [11, 20, 30]


def test_lines_above_the_table_may_name_the_run(owner):
    for commit, qps in (("abc123f", 10), ("9c04aa8", 20), ("9c04aa8", 21)):
        owner.upload(f"# Commit: {commit}\ntest,qps\nscan,{qps}\n")
    assert held() == [10, 21]


def test_the_night_after_an_excluded_and_corrected_one_counts(owner):
    def night(commit, qps):
        return owner.upload(f"# Commit: {commit}\ntest,qps\nscan,{qps}\n")

    exclude(owner, night("abc123f", 10))
    night("abc123f", 11)
    night("9c04aa8", 20)
    assert held() == [20]
