"""Blocks over a history: `last`, the order of commits, and what moves with them."""

from dataclasses import replace

import pytest

from tests.analysis.reporting import block, cells, csv, dataset, html, mistake, report, table, values

NIGHTS = {"f3a": 100, "0b7": 101, "9c0": 102, "41d": 70}  # oldest first


def nights(header="commit,date,test,qps", row="{commit},2026-03-0{day},read,{qps}"):
    return dataset(
        {
            f"{commit}.csv": f"{header}\n{row.format(commit=commit, day=day, qps=qps)}\n"
            for day, (commit, qps) in enumerate(NIGHTS.items(), 1)
        }
    )


def undated():
    return nights("commit,test,qps", "{commit},read,{qps}")


def history(*rows):
    return csv("commit,branch,date,testbed,qps", (row.split() for row in rows))


def test_last_keeps_the_newest_runs_and_lists_only_their_files():
    computed = table("last: 2; rows: commit; cols: test", nights())
    assert values(computed) == [102, 70]
    assert [computed.files[each] for [each] in computed.cells["uploads"]] == ["9c0.csv", "41d.csv"]
    assert len(computed.files) == 2


def test_last_counts_what_where_leaves_on_each_testbed():
    data = history(
        "a main 2026-03-01 arm 1",
        "b main 2026-03-02 arm 2",
        "b main 2026-03-02 x86 3",
        "c main 2026-03-03 x86 4",
        "d main 2026-03-04 x86 5",
        "e pr-1 2026-03-05 x86 6",
    )
    assert values(table("where: {branch: main}; last: 2", data)) == [1, 2, 4, 5]
    assert values(table("last: {over: commit, n: 2}", data)) == [5, 6]


def test_runs_without_dates_are_in_the_order_that_they_arrived():
    data = replace(undated(), arrival=[1, 2, 3, 0])
    assert values(table("last: 3", data)) == [101, 102, 70]
    compared = table("compare: {along: commit, base: previous}", data)
    assert compared.axes["commit"].levels == list(NIGHTS)
    assert not compared.unjudged
    assert "only the alphabet" in table("compare: commit", undated()).unjudged[0]


def test_dates_are_ordered_as_instants():
    data = "date,qps\n2026-03-01T23:00:00-05:00,2\n2026-03-02T01:00:00+00:00,1\n"
    assert values(table("rows: date", data)) == [1, 2]
    assert values(table("last: {over: date, n: 1}", data)) == values(table("last: 1", data)) == [2]


def test_last_over_versions_ignores_the_order_of_display():
    data = "version,qps\n9.10,3\n9.8,1\n9.9,2\n"
    assert values(table("last: {over: version, n: 2}; order: {version: reverse}", data)) == [3, 2]


@pytest.mark.parametrize(
    ("keys", "data", "message"),
    [
        ("last: 3", "test,qps\na,1\n", "there are no runs without a `commit` or a `date`"),
        (
            "last: 3; where: {test: b}",
            "commit,test,qps\nabc1234,a,1\nbcd2345,a,3\n,b,2\n",
            "none of these rows has a `commit`",
        ),
        ("last: {over: test, n: 1}", "test,qps\na,1\nb,2\n", "`test` has no last values"),
        ("last: {over: tset, n: 1}", "test,qps\na,1\n", "`test`"),
        ("last: 0", "test,qps\na,1\n", "greater than or equal to 1"),
        ("last: week", "test,qps\na,1\n", "a whole number"),
    ],
)
def test_a_mistaken_last_says_why(keys, data, message):
    problem = mistake(block(keys), d=data)
    assert message in problem.message
    assert problem.line == 4


@pytest.mark.parametrize(
    ("order", "levels"),
    [
        ("{}", list(NIGHTS)),
        ("{commit: reverse}", list(NIGHTS)[::-1]),
        ("{commit: [9c0]}", ["9c0", "f3a", "0b7", "41d"]),
    ],
)
@pytest.mark.parametrize("keys", ["cols: commit", "compare: commit"])
def test_commits_are_in_the_order_of_their_runs(keys, order, levels):
    assert table(f"{keys}; rows: test; order: {order}", nights()).axes["commit"].levels == levels


def test_a_baseline_that_was_measured_later_stays_the_baseline():
    data = dataset(
        {"old.csv": "commit,date,qps\nb,2026-03-02,10\n", "new.csv": "commit,date,qps\na,2026-03-01,5\n"}
    )
    assert values(report(block("compare: commit; rows: []"), d=data).tables["t"], "ratio") == [0.5]


@pytest.mark.parametrize("along", ["commit", "date"])
def test_what_moves_with_the_placed_run_dimension_needs_no_place(along):
    data = nights("commit,branch,date,test,qps", "{commit},b{day},2026-03-0{day},read,{qps}")
    computed = table(f"compare: {{along: {along}, base: previous}}", data)
    assert values(computed, "ratio") == pytest.approx([101 / 100, 102 / 101, 70 / 102])
    assert (computed.layout.rows, computed.warnings) == (["test"], [])
    assert values(table(f"type: line; x: {along}", data, "chart")) == list(NIGHTS.values())


def test_reruns_of_a_commit_are_its_repeats_and_leave_it_in_its_place():
    data = history("a main 2026-03-01 x86 1", "b main 2026-03-02 x86 5", "a main 2026-03-03 x86 4")
    found = cells(table("type: line; x: commit", data, "chart"), "value")
    assert [(each["value"], each["n"]) for each in found] == [(pytest.approx(2), 2), (5, 1)]
    assert values(table("type: line; x: date", data, "chart")) == [1, 5, 4]


@pytest.mark.parametrize(
    ("x", "other", "differing"),
    [
        ("commit", "a main 2026-03-02 arm 2", "testbed"),
        ("commit", "a pr-1 2026-03-02 x86 2", "branch"),
        ("date", "b main 2026-03-01 x86 2", "commit"),
        ("date", "a pr-1 2026-03-01 x86 2", "branch"),
    ],
)
def test_runs_that_may_differ_are_never_pooled(x, other, differing):
    data = history("a main 2026-03-01 x86 1", other)
    assert f"differ in `{differing}`" in mistake(block(f"x: {x}", "chart"), d=data).message


def test_runs_without_a_commit_are_no_reruns():
    data = dataset(
        {"a.csv": "date,qps\n2026-03-01,1\n2026-03-02,2\n", "b.csv": history("a b 2026-03-03 c 3")}
    )
    assert "differ in `date`" in mistake(block("x: commit", "chart"), d=data).message


def test_whole_hashes_and_timestamps_are_short_on_the_page_and_whole_in_addresses():
    one, other = "ab" * 20, "cd" * 20
    data = history(f"{one} main 2026-03-01T02:00:00Z x86 1", f"{other} main 2026-03-02T02:00:00Z x86 2")
    computed = report(block("rows: [date, commit]") + f"\n{{{{ t[commit={other}] }}}}", d=data)
    assert computed.numbers == ["2"]
    for seen in (computed.tables["t"], computed.tables["t"].for_readers()):
        assert f">{one[:10]}<" in html(seen)
        assert ">2026-03-01<" in html(seen)
        assert values(seen, commit=one, date="2026-03-01T02:00:00Z") == [1]
    alike = history(f"{one} main 2026-03-01 x86 1", f"{one[:-1]}0 main 2026-03-02 x86 2")
    assert f">{one}<" in html(table("rows: commit", alike))


@pytest.mark.parametrize(
    ("row", "keys"),
    [(",", "show: ratios"), (",3", "metrics: qps"), ("1,0", "derive: {each: qps / ms}; metrics: each")],
)
def test_a_baseline_row_without_the_value_is_not_a_missing_one(row, keys):
    data = f"test,config,qps,ms\na,old,1,1\na,new,1,1\nb,old,{row}\nb,new,1,1\nc,new,1,1\n"
    computed = table(f"compare: config; {keys}", data)
    assert {each["note"] for each in cells(computed, "ratio", test="b")} == {"baseline has no value"}
    assert {each["note"] for each in cells(computed, "ratio", test="c")} == {"baseline is missing"}
