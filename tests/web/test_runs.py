import json
import re
from unittest.mock import patch

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from benchsite.accounts.models import Scope
from benchsite.accounts.tokens import issue_token
from benchsite.cli import main
from benchsite.jobs.models import Job
from reports.history.models import History, Run, Series
from tests.web.cast import PROJECT, ok, run_awaited_jobs
from tests.web.nights import HEADER, LEVELS, NIGHTLY, commit, date, moved, rows, run_of, send_night, send_rows


@pytest.fixture
def history(owner):
    return send_rows(owner, rows(range(12)))


def listed(person, query=""):
    run_awaited_jobs()
    return ok(person.api("GET", f"{NIGHTLY}/runs?wait=0&{query}"))["results"]


def test_a_branch_is_judged_by_the_main_line_and_never_joins_it(owner, history):
    send_rows(owner, rows(range(12, 16), scan=1.1), "name=pr.csv&label=branch=pr-7")
    send_night(owner, 16, "branch=main")

    run = run_of(owner, 15)
    assert (moved(run), run["main_line"], run["earlier_runs"]) == ({"scan": "worse"}, False, 12)
    scan = run["results"][0]
    assert scan["change"] == pytest.approx(1.1, abs=0.02) == scan["value"] / scan["expected"]
    assert scan["low"] < scan["expected"] < scan["high"] < scan["value"]
    assert moved(run_of(owner, 16)) == {}
    assert [each["commit"] for each in listed(owner, "branch=pr-7")] == [commit(n) for n in (15, 14, 13, 12)]
    assert "results" not in listed(owner)[0]


@pytest.mark.parametrize("slowed", [["scan"], LEVELS])
def test_a_branch_is_not_blamed_for_what_the_main_line_has_just_lost(owner, history, slowed):
    def is_worse(night, factor, labels):
        send_night(owner, night, labels, **dict.fromkeys(slowed, factor))
        run = run_of(owner, night)
        return "worse" in (run["whole_run"]["verdict"], *moved(run).values())

    assert is_worse(12, 1.5, "branch=main")
    assert not is_worse(13, 1.5, "branch=innocent")
    assert is_worse(14, 2, "branch=guilty")


@pytest.mark.each_database
def test_nights_in_any_order_get_the_verdicts_of_the_command(owner, tmp_path, capsys):
    nights = {night: rows([night], scan=1.5 if night > 8 else 1) for night in range(14)}
    for some in ([13], [3, 4, 5, 12], [9], [0, 1, 2, 6, 7], [11, 8, 10]):
        send_rows(owner, "".join(nights[night] for night in some), f"name=part-{some[0]}x.csv")
    (tmp_path / "all.csv").write_text(HEADER + "".join(nights.values()))

    assert main(["history", str(tmp_path / "all.csv"), "--json"]) == 0
    local = json.loads(capsys.readouterr().out)["runs"]
    assert [run["commit"] for run in local] == [commit(night) for night in nights]
    assert moved(local[9]) == {"scan": "worse"}
    for run in local:
        assert run.items() <= run_of(owner, run["commit"]).items()


def test_the_list_of_runs_goes_on_from_page_to_page(owner, history, monkeypatch):
    monkeypatch.setattr("benchsite.web.api.PAGE_SIZE", 7)
    first = ok(owner.api("GET", f"{NIGHTLY}/runs"))
    second = ok(owner.api("GET", first["next"].partition("/api/v1")[2]))
    assert [run["commit"] for run in first["results"] + second["results"]] == [
        *map(commit, range(11, -1, -1))
    ]
    assert (len(first["results"]), second["next"]) == (7, None)


def test_without_dates_runs_are_in_order_of_arrival(owner):
    for name in ("f3a91c2", "0b77e1d", "9c04aa8"):
        owner.upload(f"commit,test,qps\n{name},read,10\n", f"name={name}.csv", NIGHTLY)
    owner.upload("commit,test,qps\nf3a91c2,read,11\n", "name=f3a91c2.csv", NIGHTLY)
    assert [run["commit"] for run in listed(owner)] == ["9c04aa8", "0b77e1d", "f3a91c2"]


def test_runs_without_a_date_stay_before_dated_ones_that_arrive_later(owner):
    undated = "".join(re.sub(",.*Z,", ",", line) + "\n" for line in rows(range(8)).splitlines())
    owner.upload("commit,test,time_ns\n" + undated, "name=old.csv", NIGHTLY)
    send_night(owner, 8, scan=2)
    assert moved(run_of(owner, 8)) == {"scan": "worse"}


def test_a_label_that_only_branches_have_describes_their_runs(owner, history):
    send_night(owner, 12, "branch=fix pr=12", scan=2)
    assert moved(run_of(owner, 12)) == {"scan": "worse"}


def test_a_run_that_continues_no_series_says_what_differs(owner, history):
    send_night(owner, 12, "host=a")
    send_night(owner, 13, "host=b")
    assert "it adds `host`" in run_of(owner, 12)["remark"]
    assert "`host` is `b`, and was `a`" in run_of(owner, 13)["remark"]
    assert run_of(owner, 11)["remark"] is None


def test_a_rerun_replaces_or_repeats_or_follows_its_commit(owner, history):
    send_night(owner, 12, scan=2)
    send_night(owner, 12)
    assert moved(run_of(owner, 12)) == {}
    send_night(owner, 12, name="again.csv", scan=1.02)
    assert (moved(run_of(owner, 12)), len(listed(owner))) == ({}, 13)
    send_night(owner, 13, f"commit={commit(12)}", scan=2)
    assert (run_of(owner, 12)["date"], moved(run_of(owner, 12))) == (date(13), {"scan": "worse"})


def test_files_that_are_not_repeats_stay_apart_even_while_one_is_still_to_come(owner):
    for engine, factor in (("mysql", 1), ("pg", 3)):
        for night in range(7):
            text = HEADER + rows([night], **dict.fromkeys(LEVELS, factor))
            ok(owner.send(text, f"name={commit(night)}/{engine}.csv", NIGHTLY), 201)
    send_night(owner, 7, name=f"{commit(7)}/mysql.csv", scan=1.5)
    first, last = run_of(owner, 0), run_of(owner, 7)
    assert sorted(round(each["value"], -2) for each in first["results"][:2]) == [1000, 3000]
    assert [each["dims"] for each in last["results"] if each["verdict"] != "same"] == [
        {"test": "scan", "file": "*/mysql.csv"}
    ]


def test_testbeds_are_judged_apart_and_the_gate_gets_each(owner):
    beds = {
        bed: rows(range(8), scan=factor) + rows([8], scan=3) for bed, factor in (("fast", 1), ("slow", 3))
    }
    text = "".join(f"{bed},{line}\n" for bed, lines in beds.items() for line in lines.splitlines())
    upload = owner.upload(f"testbed,{HEADER}{text}", "name=h.csv", NIGHTLY)["id"]
    checked = ok(owner.api("GET", f"{NIGHTLY}/uploads/{upload}/runs"))["results"]
    assert sorted((run["commit"], run["testbed"]) for run in checked) == [
        (commit(8), "fast"),
        (commit(8), "slow"),
    ]
    assert [moved(run_of(owner, 8, f"testbed={bed}")) for bed in ("fast", "slow")] == [{"scan": "worse"}, {}]


def test_a_renamed_test_is_new_and_its_old_name_is_missing(owner, history):
    send_rows(owner, rows([12]).replace("scan", "full scan"), "name=12.csv")
    run = run_of(owner, 12)
    assert (moved(run), [each["dims"] for each in run["missing"]]) == (
        {"full scan": "unknown"},
        [{"test": "scan"}],
    )


def test_a_test_with_no_name_is_a_series_too(owner):
    send_rows(owner, (rows(range(6)) + rows([6], scan=2)).replace("scan", ""))
    assert moved(run_of(owner, 6)) == {"": "worse"}


def test_a_build_number_describes_a_run_but_a_kernel_is_part_of_the_series(owner):
    for kernel in (0, 1):
        nights = (night for night in range(kernel, 11, 2))
        text = "".join(f"{night + 100},{line}\n" for night in nights for line in rows([night]).splitlines())
        owner.upload(
            f"build,{HEADER}{text}", f"name=h.csv&dims=build,commit,date&label=kernel=k{kernel}", NIGHTLY
        )
    send_night(owner, 11, "build=111 kernel=k1", scan=2)
    [scan] = [each for each in run_of(owner, 11)["results"] if each["verdict"] != "same"]
    assert (scan["dims"], scan["verdict"]) == ({"kernel": "k1", "test": "scan"}, "worse")


def test_a_column_that_numbers_the_builds_does_not_hide_a_history(owner):
    lines = (rows(range(11)) + rows([11], scan=2)).splitlines()
    text = "".join(f"{100 + index // 4},{line}\n" for index, line in enumerate(lines))
    owner.upload(f"build,{HEADER}{text}", "name=h.csv", NIGHTLY)
    assert moved(run_of(owner, 11)) == {"scan": "worse"}
    overview = f"{PROJECT}/reports/nightly-overview"
    ok(owner.api("GET", overview))
    run_awaited_jobs()
    assert "time_ns over time" in ok(owner.api("GET", f"{overview}/source"))
    assert ok(owner.api("GET", overview))["errors"] == []


def test_a_failed_row_is_listed_and_has_no_value(owner, history):
    text = f"commit,date,test,time_ns,status\nabc,{date(12)},scan,1,failed\nabc,{date(12)},load,200,ok\n"
    owner.upload(text, "name=12.csv", NIGHTLY)
    run = run_of(owner, "abc")
    assert [each["dims"] for each in run["failed"]] == [{"test": "scan"}]
    assert [each["dims"] for each in run["results"]] == [{"test": "load"}]


def test_verdicts_follow_a_corrected_direction_and_the_main_branch(owner):
    send_rows(owner, rows(range(8)) + rows([8], scan=2), "name=h.csv&label=branch=trunk")
    assert moved(run_of(owner, 8))["scan"] == "unknown"
    assert "No run is on `main` or `master`" in run_of(owner, 8)["remark"]
    assert "has no run on main or master" in ok(owner.browser.get(PROJECT))
    assert ok(owner.api("PATCH", NIGHTLY, {"main_branch": "trunk"}))["main_branch"] == "trunk"
    assert moved(run_of(owner, 8)) == {"scan": "worse"}
    ok(owner.api("PATCH", NIGHTLY, {"better": {"time_ns": "higher"}}))
    assert moved(run_of(owner, 8)) == {"scan": "better"}


@pytest.mark.parametrize(
    ("method", "query", "body"),
    [("PATCH", "", {"excluded": True, "reason": "hot"}), ("DELETE", "", ""), ("DELETE", "?purge=1", "")],
)
def test_a_run_goes_with_its_upload(owner, history, method, query, body):
    upload = send_night(owner, 12, scan=2)["id"]
    send_night(owner, 13)
    assert owner.api(method, f"{NIGHTLY}/uploads/{upload}{query}", body).status_code < 300
    assert run_of(owner, 13)["earlier_runs"] == 12
    assert not Run.objects.filter(commit=commit(12)).exists()
    ok(owner.api("GET", f"{NIGHTLY}/uploads/{upload}/runs?wait=0"), 404)


def test_an_erased_upload_leaves_no_name_behind(owner, history):
    upload = send_rows(owner, rows([12]).replace("scan", "secret"), "name=12.csv")["id"]
    for query in ("", "?purge=1"):
        ok(owner.api("DELETE", f"{NIGHTLY}/uploads/{upload}{query}"), 204)
        run_awaited_jobs()
    assert sorted(each.described.label for each in Series.objects.all()) == sorted(LEVELS)


def test_the_gate_waits_for_its_own_upload_and_says_when_judging_failed(owner, history):
    upload = ok(owner.send(HEADER + rows([11], scan=2), "name=history.csv", NIGHTLY), 201)["id"]
    assert ok(owner.api("GET", f"{NIGHTLY}/runs/{commit(11)}?wait=0"), 202) == {"status": "computing"}
    Job.objects.update(attempts=3)
    run_awaited_jobs()
    ok(owner.api("GET", f"{NIGHTLY}/uploads/{upload}/runs?wait=0"), 422)
    owner.upload(HEADER + rows([11], scan=2), "name=history.csv", NIGHTLY, status=200)
    assert moved(*ok(owner.api("GET", f"{NIGHTLY}/uploads/{upload}/runs?wait=0"))["results"]) == {
        "scan": "worse"
    }


def test_an_upload_past_the_limit_is_not_judged_and_holds_up_no_other(owner, history):
    with patch("reports.analysis.history.series.MOST_RUNS", 2):
        upload = send_rows(owner, rows([12, 13, 14]), "name=many.csv")["id"]
        send_night(owner, 15)
    assert "3 runs, over the limit" in ok(owner.api("GET", f"{NIGHTLY}/uploads/{upload}/runs"), 422)["detail"]
    assert run_of(owner, 15)["earlier_runs"] == 12


def test_an_upload_token_reads_only_the_runs_of_its_own_user(owner, member):
    send_rows(owner, rows(range(3)))
    editor = member("editor")
    token = {"Authorization": f"Bearer {issue_token(editor.user, 'ci', scope=Scope.UPLOAD)[1]}"}
    send_night(editor, 3)
    paths = [
        f"{NIGHTLY}/runs/{commit(3)}",
        f"{NIGHTLY}/runs/{commit(2)}",
        f"{NIGHTLY}/runs",
        f"{PROJECT}/findings",
    ]
    assert [editor.api("GET", path, headers=token).status_code for path in paths] == [200, 404, 403, 403]


def test_a_history_of_an_earlier_release_is_judged_when_someone_looks(owner, history):
    History.objects.all().delete()
    assert "being judged" in ok(owner.browser.get(PROJECT))
    assert run_of(owner, 11)["earlier_runs"] == 11


def test_judging_a_night_takes_the_same_queries_however_long_the_history(owner):
    def queries(night):
        ok(owner.send(HEADER + rows([night]), f"name={night}x.csv", NIGHTLY), 201)
        with CaptureQueriesContext(connection) as made:
            run_awaited_jobs()
        return len(made)

    with patch("reports.history.verdicts.WINDOW", 8), patch("reports.analysis.history.judging.WINDOW", 8):
        send_rows(owner, rows(range(10)))
        early = queries(10)
        send_rows(owner, rows(range(11, 40)), "name=more.csv")
        assert queries(40) == early
