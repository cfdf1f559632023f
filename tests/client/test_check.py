"""The gate, over local files."""

from math import ceil
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

COMPARED = "compare: {along: config, base: old}"


@pytest.fixture
def check(cli, write):
    def of(old, new, *flags, better="higher", blocks=(COMPARED,), more="", test="scan"):
        rows = [
            f"{test},{config},{run},{value}\n"
            for config, values in (("old", old), ("new", new))
            for run, value in enumerate(values, 1)
        ]
        write("runs.csv", "test,config,run,score\n" + "".join(rows) + more)
        read = f"{{dims: [test, config], repeat: run, better: {{score: {better}}}}}"
        fences = [f"```table\nid: t{place}\nfrom: runs\n{keys}\n```\n" for place, keys in enumerate(blocks)]
        write("report.md", f"---\ndata: {{runs: {{files: runs.csv, read: {read}}}}}\n---\n" + "".join(fences))
        return cli("check", "report.md", *flags)

    return of


@pytest.mark.parametrize(
    ("old", "new", "better", "status"),
    [
        ([100], [94], "higher", 1),
        ([100], [95], "higher", 0),
        ([100], [100], "higher", 0),
        ([100], [200], "higher", 0),
        ([100], [106], "lower", 1),
        ([100], [105], "lower", 0),
        ([100], [50], "lower", 0),
        ([100, 101, 99], [90, 91, 89], "higher", 1),
        ([100, 140, 70], [90, 120, 60], "higher", 0),
        ([100, 100], [90, 90], "higher", 1),
        ([100, 101], [0, 0], "higher", 1),
        ([0], [3], "lower", 1),
        ([0], [3], "higher", 0),
        ([0], [0], "lower", 0),
        ([0], [0], "higher", 2),
        ([0], [-1], "lower", 2),
        ([100, 200, 50], [134, 268, 67], "lower", 2),
        ([100], [-1], "higher", 2),
        ([100], [50], "none", 2),
        ([100], [], "higher", 2),
        ([], [100], "higher", 2),
    ],
)
def test_the_exit_status(check, old, new, better, status):
    outcome = check(old, new, better=better)
    assert outcome.status == status, outcome


@pytest.mark.parametrize(
    ("old", "more", "status"),
    [
        ([100], "", 0),
        ([50], "", 1),
        ([], "", 2),
        ([100], "gone,old,1,5\n", 2),
        ([100], "fresh,old,1,inf\n", 1),
        ([100], "fresh,old,1,\n", 2),
    ],
)
def test_allow_new_passes_only_a_test_that_the_baseline_lacks(check, old, more, status):
    outcome = check(old, [100], "--allow-new", better="lower", more="fresh,new,1,7\n" + more)
    assert outcome.status == status, outcome
    assert status or "new: t0: test=fresh, score, new / old: 7, with no baseline" in outcome.out


def test_it_lists_the_cells(check):
    assert check([100], [90]).out.splitlines() == [
        "regression: t0: test=scan, score, new / old: -10.00% (single-run)",
        "failed: 1 of 1 ratio worse by over 5%",
    ]
    assert check([100, 140, 70], [90, 120, 60]).out.startswith("may be noise: t0: test=scan")


def test_a_small_real_change_fails_a_small_threshold(check):
    steady = [1000, 1001, 999, 1000], [985, 986, 984, 985]
    assert [check(*steady, "--max-regression", limit).status for limit in ("1%", "2%", "0.01")] == [1, 0, 2]


def test_a_missing_cell_among_good_ones_is_2(check):
    outcome = check([100], [100], more="load,old,1,5\n")
    assert (outcome.status, "missing: t0: test=load" in outcome.out) == (2, True)


def test_a_good_table_does_not_cover_for_a_blind_one(check):
    for blind in (f"{COMPARED}\nwhere: {{config: old}}", COMPARED.replace("old", "gone")):
        assert check([100], [100], blocks=[COMPARED, blind]).status == 2
        assert check([100], [100], "--table", "t0", blocks=[COMPARED, blind]).status == 0


@pytest.mark.parametrize("keys", ["", COMPARED, f"{COMPARED}\nshow: [ratios]"])
def test_a_failed_condition_is_1(check, keys):
    outcome = check([100], [200], blocks=[f"check: {{sla: score < 150}}\n{keys}"])
    assert (outcome.status, len(outcome.out.splitlines()), "failed check: t0" in outcome.out) == (1, 2, True)


def test_a_missing_report_or_data_file_is_2(check, cli):
    check([100], [100], "--summary", "summary.md")
    Path("runs.csv").unlink()
    for name in ("report.md", "none.md"):
        assert cli("check", name, "--summary", "summary.md").status == 2
    assert "incomplete" in Path("summary.md").read_text()


def test_the_summary_keeps_names_as_text(check):
    check([100], [90], "--summary", "summary.md", test="<b>a|b</b> `x` [y](z) @all")
    html = MarkdownIt("commonmark").enable("table").render(Path("summary.md").read_text())
    assert "<td><code>test=&lt;b&gt;a|b&lt;/b&gt; `x` [y](z) @all, score, new / old</code></td>" in html
    assert "<h3>Benchmarks failed" in html


def test_a_large_loss_that_may_be_noise_is_undecided(check):
    old, new = [1000, 300, 2500], [220, 60, 600]
    outcome = check(old, new, "--json")
    [cell] = outcome.json["undecided"]
    assert (outcome.status, outcome.json["outcome"], cell["verdict"]) == (2, "undecided", "inconclusive")
    assert f"about {cell['more_runs']} more runs a side" in check(old, new).out
    times = 1 + ceil(cell["more_runs"] / 3)
    assert (times <= 5, check(old * times, new * times).status) == (True, 1)
    assert check(old, new, more="load,old,1,100\nload,new,1,50\n").status == 1


def test_it_asks_for_more_processes_where_repeats_shared_one(cli, write):
    for name, times in (("old.txt", [100, 300, 40, 180, 60]), ("new.txt", [150, 450, 60, 270, 90])):
        write(name, "".join(f"BenchmarkScan-8 100 {time} ns/op\n" for time in times))
    write("report.md", "---\ndata: {d: {files: '*.txt'}}\n---\n```table\nfrom: d\ncompare: file\n```\n")
    outcome = cli("check", "report.md")
    assert (outcome.status, "each a new process" in outcome.out) == (2, True)
    assert cli("check", "report.md", "--json").json["undecided"][0]["processes"] == 1


def test_a_tables_own_thresholds_do_not_make_noise_of_a_clear_loss(check):
    assert check([100, 101, 99], [80, 81, 79], blocks=[f"{COMPARED}\nstats: {{effect: 0.3}}"]).status == 1


@pytest.fixture
def check_rows(cli, write):
    """`rows` and the keys of each block are separated by `;`."""

    def of(rows, *blocks, read="{}"):
        write("runs.csv", rows.replace("; ", "\n") + "\n")
        fences = [f"```{'chart' if 'type:' in keys else 'table'}\nfrom: d\n{keys}\n```\n" for keys in blocks]
        text = f"---\ndata: {{d: {{files: runs.csv, read: {read}}}}}\n---\n{''.join(fences)}"
        write("report.md", text.replace("; ", "\n"))
        return cli("check", "report.md")

    return of


@pytest.mark.parametrize(
    ("name", "old", "new", "read", "keys", "status"),
    [
        ("score", 100, 50, "{}", "", 2),
        ("score", 100, 106, "{}", "", 2),
        ("score", 0, 1, "{}", "", 2),
        ("score", 100, 104, "{}", "", 0),
        ("score", 100, 50, "{better: {score: none}}", "", 0),
        ("stddev", 100, 50, "{}", "", 0),
        ("score", 100, 50, "{}", "derive: {score: {expr: score, better: none}}", 0),
        ("score", 100, 50, "{better: {score: none}}", "derive: {root: sqrt(score)}", 2),
    ],
)
def test_a_metric_of_unknown_direction_must_not_move(check_rows, name, old, new, read, keys, status):
    rows = f"config,qps,{name}; old,100,{old}; new,101,{new}"
    outcome = check_rows(rows, f"{COMPARED}; {keys}", read=read)
    assert (outcome.status, "`better`" in outcome.out) == (status, status == 2), outcome


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        (
            "vmstat.txt",
            " r  b   swpd   free   buff  cache   si   so    bi    bo   in   cs us sy id wa st\n" + " 1" * 17,
            True,
        ),
        ("go.txt", "BenchmarkScan-8 100 12 ns/op 7 widgets", False),
    ],
)
def test_a_reader_says_none_only_of_metrics_that_it_knows(cli, write, name, text, said):
    write(name, text + "\n")
    metrics = cli("read", name, "--to", "json").json["metrics"]
    assert {each.get("undirected", False) for each in metrics if each["better"] == "none"} == {said}


@pytest.mark.parametrize("name", ["zero", "noisy", "pareto", "change-point", "failed", ""])
def test_a_check_is_never_taken_for_a_built_in_mark(check_rows, cli, name):
    outcome = check_rows(
        "config,qps,errors; old,100,0; new,101,7",
        f"{COMPARED}; metrics: qps; check: {{'{name}': errors == 0}}",
    )
    assert (outcome.status, f"check “{name}”" in outcome.out) == (1, True)
    cells = cli("render", "report.md", "--to", "json").json["tables"]["table-1"]["cells"]
    assert {flag for cell in cells for flag in cell["flags"]} == {f"check “{name}”"}


@pytest.mark.parametrize("name", ["zero", "noisy", "pareto", "change-point", "failed", ""])
def test_nor_is_a_check_on_a_number_that_is_withheld(check_rows, cli, name):
    check_rows(
        "test,config,qps; x,old,400; y,old,7; x,new,7; y,new,7; x,old,4321",
        f"{COMPARED}; check: {{'{name}': qps > 0}}",
    )
    cells = cli("render", "report.md", "--to", "json").json["tables"]["table-1"]["cells"]
    assert {flag for cell in cells for flag in cell["flags"]} == {f"check “{name}”"}


def test_conditions_alone_can_pass(check_rows):
    rows = "test,p99_ms; read,4.1; write,8.3"
    assert [check_rows(rows, keys).status for keys in ("check: {sla: p99_ms < 10}", "")] == [0, 2]


LATENCIES = "test,config,run,latency_ms; a,old,1,10; a,old,2,11; a,old,3,9; "
BOTH = "test,config,qps,latency_ms; a,old,100,10; a,new,101,10; "
EXITS = "test,config,time_s,exit_code; a,old,8,0; a,new,8.1,0; "


@pytest.mark.parametrize(
    ("rows", "keys", "status"),
    [
        (LATENCIES + "a,new,1,10; a,new,2,inf; a,new,3,inf", "", 1),
        (LATENCIES + "a,new,1,10; a,new,2,inf; a,new,3,inf", "metrics: latency_ms; show: ratios", 1),
        (LATENCIES + "a,new,1,10; a,new,2,inf; a,new,3,inf", "reduce: {over: repeats, stat: median}", 1),
        (LATENCIES + "a,new,1,inf", "", 1),
        (LATENCIES + "a,new,1,15; a,new,2,-1; a,new,3,15.1", "", 1),
        (BOTH + "b,old,100,10; b,new,100,inf", "metrics: latency_ms", 1),
        (BOTH + "b,old,100,inf; b,new,100,inf", "metrics: latency_ms", 2),
        (BOTH + "b,old,100,inf; b,new,100,inf", "metrics: latency_ms; where: {test: a}", 0),
        (BOTH + "a,third,100,inf", "metrics: latency_ms", 1),
        (BOTH + "b,old,NaN,NaN; b,new,NaN,NaN", "", 2),
        (BOTH + "a,third,NaN,NaN", "", 2),
        (BOTH + "b,old,,10; b,new,,10", "metrics: qps", 0),
        (BOTH + "b,old,,10; b,new,,99", "metrics: qps; check: {sla: latency_ms < 20}", 2),
        (EXITS + "b,old,12,0; b,new,0.6,139", "", 1),
        (EXITS + "b,old,12,0; b,new,,139", "", 1),
        (EXITS + "b,old,,139; b,new,,139", "", 2),
        ("config,time_s,status; old,12,ok; new,0.6,timeout", "", 1),
    ],
)
def test_a_failed_or_empty_run_never_passes(check_rows, cli, rows, keys, status):
    outcome = check_rows(rows, f"{COMPARED}; {keys}")
    assert outcome.status == status, outcome
    assert cli("render", "report.md", "--to", "html").status == 0


TWO_METRICS = (
    "engine,test,config,qps,latency_ms; e,a,old,100,10; e,a,new,101,{}; e,b,old,100,10; e,b,new,100,5"
)
SUMMARY_CHART = f"type: bar; y: latency_ms; x: engine; summary: geomean; {COMPARED}"


@pytest.mark.parametrize(
    ("latency", "keys", "status"),
    [
        ("12", SUMMARY_CHART, 1),
        ("10", SUMMARY_CHART, 0),
        ("", SUMMARY_CHART, 2),
        ("inf", "type: bar; y: latency_ms; x: engine; series: config; summary: geomean", 2),
        ("12", f"metrics: latency_ms; show: values; {COMPARED}", 1),
        ("12", f"metrics: latency_ms; hidden: true; {COMPARED}", 1),
        ("10", f"metrics: latency_ms; where: {{test: [a, c]}}; {COMPARED}", 2),
        ("10", "metrics: latency_ms; where: {config: old}; compare: {along: config, base: best}", 2),
        ("10", f"derive: {{x: qps / 0}}; metrics: [qps, x]; {COMPARED}", 2),
        ("10; f,a,lone,,3", "metrics: latency_ms; compare: {along: config, within: engine}", 2),
        ("10; e,a,,,3", f"metrics: latency_ms; {COMPARED}", 2),
    ],
)
def test_what_a_block_does_not_show_is_judged_too(check_rows, latency, keys, status):
    outcome = check_rows(TWO_METRICS.format(latency), f"metrics: qps; {COMPARED}", keys)
    assert outcome.status == status, outcome


PARTS = "config,disk,latency_ms; old,a,10; old,b,10; new,a,10"
STRAY = "config,test,qps; " + "; ".join(f"{c},{t},400" for c in ("old", "new") for t in "abcd") + "; new,a,4"


@pytest.mark.parametrize("judged_by", [COMPARED, "check: {any: 1 > 0}"])
@pytest.mark.parametrize(("rows", "keys"), [(PARTS, "reduce: {over: disk, stat: sum}"), (STRAY, "")])
def test_a_cell_that_is_left_without_a_value_is_2(check_rows, rows, keys, judged_by):
    outcome = check_rows(rows, f"{judged_by}; {keys}")
    assert (outcome.status, "missing: table-1: " in outcome.out) == (2, True), outcome


def test_a_large_chart_of_summaries_keeps_its_worst_ratio(check_rows):
    rows = "; ".join(
        f"t{test},old,100; t{test},new,{90 if test == 700 else 100 + test}" for test in range(1500)
    )
    outcome = check_rows(f"test,config,qps; {rows}", f"type: bar; x: config; summary: geomean; {COMPARED}")
    assert (outcome.status, "test=t700" in outcome.out) == (1, True)


def test_shares_are_passed_over_by_name_and_do_not_pass_alone(check_rows):
    rows, shares = TWO_METRICS.format(10), "id: mix; metrics: qps; compare: {along: test, as: share}"
    outcome = check_rows(rows, COMPARED, shares)
    assert (outcome.status, "passed over, with no ratio or condition: mix" in outcome.out) == (0, True)
    assert check_rows(rows, shares).status == 2
