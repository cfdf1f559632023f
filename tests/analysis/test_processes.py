"""Repeats that shared a process, in every form that says so."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from reports.analysis.rebase import rebased
from reports.analysis.table import Table
from reports.render.table.caption import caption
from reports.render.table.cell_details import cell_details
from tests.analysis.reporting import block, cell, cells, csv, dataset, report, table


def runs(seed, tests, processes, iterations=10, between=0.03, within=0.02):
    """Times by test, process and iteration."""
    random = np.random.default_rng(seed)
    noise = random.normal(0, within, (tests, processes, iterations))
    return (100 * np.exp(random.normal(0, between, (tests, processes, 1)) + noise)).round(3)


def each_process(times):
    return [list(enumerate(process.tolist())) for process in times.swapaxes(0, 1)]


def go(times):
    return "".join(
        "goos: linux\ngoarch: amd64\n"
        + "".join(f"BenchmarkT{test}-8 100 {time} ns/op 64 B/op\n" for test, own in process for time in own)
        + "PASS\n"
        for process in each_process(times)
    )


def gbench(times):
    return "".join(
        "name,iterations,real_time,cpu_time,time_unit,bytes_per_second,items_per_second,label\n"
        + "".join(f"t{test},100,{time},{time},ns,,,\n" for test, own in process for time in own)
        for process in each_process(times)
    )


def jmh_json(times):
    def entry(test, forks):
        metric = {"score": forks.mean(), "scoreUnit": "ns/op", "rawData": forks.tolist()}
        return {"benchmark": f"a.B.t{test}", "mode": "avgt", "primaryMetric": metric}

    return json.dumps([entry(*each) for each in enumerate(times)])


def jmh_table(times):
    errors = stats.sem(flat := times.reshape(len(times), -1), axis=1) * stats.t.ppf(0.9995, flat[0].size - 1)
    rows = [
        f"B.t{t} avgt {own.size} {own.mean():.3f} ± {errors[t]:.3f} ns/op\n" for t, own in enumerate(flat)
    ]
    return "Benchmark Mode Cnt Score Error Units\n" + "".join(rows)


def jmh_log(times):
    lines = ["# JMH version: 1.37"]
    for test, forks in enumerate(times):
        lines += [f"# Benchmark: a.B.t{test}", "# Warmup Fork: 1 of 1", "Iteration   1: 999.000 ns/op"]
        for fork in forks:
            lines += ["# Fork: 1 of 3", "# Warmup Iteration   1: 999.000 ns/op"]
            lines += [f"Iteration   1: {time:.3f} ns/op" for time in fork]
    return "\n".join([*lines, "", jmh_table(times)])


def hyperfine(times):
    def result(test, own):
        summary = {"mean": own.mean(), "stddev": own.std(ddof=1), "user": 1, "system": 1}
        return {"command": f"t{test}", **summary, "times": own.tolist()}

    return json.dumps({"results": [result(test, own) for test, [own] in enumerate(times)]})


def pytest_benchmark(times):
    def entry(test, own):
        figures = {"mean": own.mean(), "stddev": own.std(ddof=1), "median": np.median(own)}
        return {"name": f"t{test}", "stats": figures | {"iqr": stats.iqr(own), "rounds": own.size}}

    return json.dumps({"machine_info": {}, "benchmarks": [entry(t, own) for t, [own] in enumerate(times)]})


def benchmarkdotnet(times):
    rows = [
        f"| t{t} | {own.mean():.2f} us | 1 us | {own.std() * 1e3:.1f} ns |\n" for t, own in enumerate(times)
    ]
    return "| Method | Mean | Error | StdDev |\n|---|---|---|---|\n" + "".join(rows)


def plain(header):
    return lambda times: csv(header, [(f"t{t}", 7 + p, i, time) for (t, p, i), time in np.ndenumerate(times)])


def both(write, old, new):
    return dataset({"old.txt": write(old), "new.txt": write(new)})


def ratios(computed):
    return computed.cells.filter(kind="ratio")


COMPARE = "compare: {along: file, base: old.txt}"
SEVERAL = [
    (go, "ns/op"),
    (gbench, "real_time"),
    (jmh_json, "average_time"),
    (jmh_log, "average_time"),
    (plain("test,fork,iteration,time_ms"), "time_ms"),
    (plain("test,pid,iter,time_ms"), "time_ms"),
    (plain("test,run,sample,time_ms"), "time_ms"),
]
ONE = [
    (jmh_table, "average_time"),
    (hyperfine, "wall_time"),
    (hyperfine, "mean"),
    (pytest_benchmark, "mean"),
    (pytest_benchmark, "median"),
    (benchmarkdotnet, "mean"),
]


@pytest.mark.parametrize(
    ("write", "metric", "processes"),
    [*((*each, 1) for each in SEVERAL + ONE), *((*each, 3) for each in SEVERAL)],
)
def test_unchanged_code_is_seldom_changed_and_a_loss_is_found(write, metric, processes):
    old, new = runs(1, 100, processes), runs(2, 100, processes)
    same, slower = (table(f"metrics: [{metric}]; {COMPARE}", both(write, old, new * by)) for by in (1, 1.25))
    assert ratios(same)["processes"].to_list() == [processes] * 100
    assert len(cells(same, "ratio", verdict="changed")) <= {1: 6, 3: 1}[processes]
    assert len(cells(slower, "ratio", verdict="changed", direction="worse")) >= 80
    assert f"Verdicts rest on {processes} process" in caption(same)


def test_the_interval_is_of_the_processes_and_the_prior():
    old, new = runs(1, 1, 3), runs(2, 1, 1)
    computed = table(f"metrics: [ns/op]; {COMPARE}", both(go, old, new))
    [old], [new] = np.log(old), np.log(new)
    priors = [0.035**2 + 0.2 * side.var(axis=1, ddof=1).mean() for side in (old, new)]
    seen = old.mean(axis=1).var(ddof=1)
    error = np.sqrt(max(seen, (4 * priors[0] + 2 * seen) / 6) / 3 + priors[1])
    found = cell(computed, "ratio")
    assert [found["low"], found["high"]] == pytest.approx(
        np.exp(stats.norm.interval(0.95, new.mean() - old.mean(), error))
    )
    details = cell_details(computed, ratios(computed).row(0, named=True))
    assert ("processes a side", "1") in details.facts
    assert any("More processes" in remark for remark in details.remarks)


def test_a_long_process_weighs_no_more_than_a_short_one():
    rows = [("A", 1, i, 10) for i in range(9)] + [("A", 2, 0, 40)]
    data = csv("config,fork,iteration,time_ms", rows)
    assert [
        cell(table(f"center: {c}", data), "value")["value"] for c in ("geomean", "mean")
    ] == pytest.approx([20, 25])


def test_what_never_varies_is_constant_and_processes_of_one_iteration_are_runs():
    computed = table(f"metrics: [B/op]; {COMPARE}", both(go, runs(1, 1, 1), runs(2, 1, 1)))
    assert cell(computed, "ratio")["verdict"] == "constant"
    old, new = (np.array(each, float).reshape(1, 2, 1) for each in ([100, 102], [110, 113]))
    found = cell(table(f"metrics: [ns/op]; {COMPARE}", both(go, old, new)), "ratio")
    assert found["p"] == pytest.approx(0.033245, rel=1e-4)


@pytest.mark.parametrize(("processes", "numbered"), [(1, False), (3, True)])
def test_transactions_of_a_log_are_no_runs(processes, numbered):
    def log(times):
        rows = [(f"t{t}", *([p] if numbered else []), time) for (t, p, _), time in np.ndenumerate(times)]
        return csv("test,run,latency_ms" if numbered else "test,latency_ms", rows)

    old, new = (runs(seed, 20, processes, iterations=1000, within=0.4) for seed in (1, 2))
    same, slower = (table(COMPARE, both(log, old, new * by)) for by in (1, 1.25))
    assert set(ratios(same)["processes"]) == {processes}
    assert not cells(same, "ratio", verdict="changed")
    assert len(cells(slower, "ratio", verdict="changed")) >= 16


def test_many_numbered_runs_stay_independent():
    rows = [(side, run, 100 + run % 3) for side in "AB" for run in range(150)]
    assert ratios(table("compare: config", csv("config,run,qps", rows)))["processes"].to_list() == [None]


def test_pooled_samples_are_one_process_for_each_run():
    def progress(times):
        lines = [f"progress: {i + 1}.0 s, {tps} tps\n" for (_, _, i), tps in np.ndenumerate(times)]
        return "".join(lines)

    files = {"old.txt": progress(runs(1, 1, 2)), "new.txt": progress(runs(2, 1, 2))}
    data = dataset(files)
    data = replace(data, shape=replace(data.shape, repeats=["run", "time"]))
    assert ratios(table(f"where: {{time: {{min: 2}}}}; {COMPARE}", data))["processes"].to_list() == [2]


@pytest.mark.parametrize(("write", "metric"), [SEVERAL[0], SEVERAL[2], SEVERAL[4]])
@pytest.mark.parametrize("processes", [1, 3])
def test_processes_outlast_reduce_derive_and_join(write, metric, processes):
    files = {f"{side}.txt": write(runs(seed, 4, processes)) for seed, side in enumerate(["old", "new"])}
    data, compare = dataset(files, extract="path=(?P<side>old|new)"), "compare: side"
    source = (
        block(f"metrics: [{metric}]; {compare}")
        + block(f"reduce: {{over: test, stat: sum}}; metrics: [{metric}]; {compare}", block_id="summed")
        + block(f"derive: {{rate: '1 / `{metric}`'}}; metrics: [rate]; {compare}", block_id="derived")
        + block(f"join: derived; metrics: [rate]; {compare}", block_id="joined")
    )
    computed = report(source, d=data)
    assert not computed.errors
    found = {name: ratios(each) for name, each in computed.tables.items()}
    assert [set(each["processes"]) for each in found.values()] == [{processes}] * 4
    for name in ("derived", "joined"):
        assert found[name]["p"].to_list() == pytest.approx(found["t"]["p"].to_list())


@pytest.mark.parametrize(("write", "metric"), [SEVERAL[0], SEVERAL[2], (go, "B/op")])
@pytest.mark.parametrize("processes", [1, 3])
def test_another_baseline_of_a_stored_table_is_judged_alike(write, metric, processes):
    data = both(write, runs(1, 5, processes), runs(2, 5, processes) * 1.1)
    stored = Table.from_stored(*table(f"metrics: [{metric}]; {COMPARE}", data).stored()).for_readers()
    turned = ratios(rebased(stored, stored.along.levels.index("new.txt")))
    written = ratios(table(f"metrics: [{metric}]; compare: {{along: file, base: new.txt}}", data))
    for name in ("value", "low", "high", "q", "verdict", "processes"):
        assert turned[name].to_list() == pytest.approx(written[name].to_list())


def test_another_baseline_is_not_tested_where_the_values_are_hidden():
    data = both(jmh_json, runs(1, 1, 1), runs(2, 1, 1))
    shown = table(f"metrics: [average_time]; {COMPARE}; show: [ratios]", data).for_readers()
    found = cell(rebased(shown, shown.along.levels.index("new.txt")), "ratio")
    assert (found["verdict"], found["note"]) == (None, "not tested: the repeats are not shown")


def test_a_log_that_numbers_its_transactions_is_one_process():
    rows = [(build, number, 10 + number % 7) for build in "AB" for number in range(200)]
    found = cell(table("compare: build", csv("build,txn_id,latency_ms", rows)), "ratio")
    assert (found["n"], found["processes"]) == (200, 1)
