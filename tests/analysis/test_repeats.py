"""Rows are averaged only on evidence that they are repeats."""

import random
import re

import pytest

from reports.analysis.overview import overview_source
from reports.analysis.repeats.file_names import patterns
from tests.analysis.reporting import (
    ROOT,
    block,
    cell,
    cells,
    csv,
    dataset,
    everything_rendered,
    mistake,
    report,
    table,
    values,
)

SERVERS = {"mysql57/r.csv": "test,qps\nx,1000", "mysql80/r.csv": "test,qps\nx,10"}


def cures(message):
    """The line that splits, and the one that pools."""
    return re.findall(r"(?:add|change the line to) `(\w+: \[.*?\])`", message)


def pasted(keys, line):
    key = line.partition(":")[0]
    return "; ".join([*(each for each in keys.split("; ") if not each.startswith(f"{key}:")), line])


def overview(data):
    computed = report(overview_source("d", data), d=data)
    assert not computed.errors
    return computed.tables


@pytest.mark.parametrize(
    ("names", "are_repeats"),
    [
        ("run1.txt run2.txt run10.txt", True),
        ("out_0.csv out_1.csv out_2.csv", True),
        ("pg15/1.log pg15/2.log", True),
        ("r1.csv r2.csv", True),
        ("run2/r.csv run3/r.csv", True),
        ("2026-03-01/r.csv 2026-03-02/r.csv", True),
        ("r-20260301T120000Z.csv r-20260301T130501Z.csv", True),
        ("0001_20260301_120000.json 0002_20260302_090000.json", True),
        ("r.1772366400.csv r.1772366460.csv", True),
        (f"{'a' * 64} {'b' * 64}", True),
        (f"{'a' * 64} r.csv", False),
        ("pg15/r.csv pg16/r.csv", False),
        ("sync=0.csv sync=1.csv", False),
        ("run=0.csv run=1.csv", True),
        ("1/r.csv 2/r.csv", False),
        ("pg15.csv pg16.csv", False),
        ("out_1.csv out_2.csv out_4.csv", False),
        ("v1.csv v2.csv", False),
        ("gcc-O1.csv gcc-O2.csv", False),
        ("threads=1.csv threads=2.csv", False),
        ("mysql-8.0.csv mysql-8.1.csv", False),
        ("pool1G.csv pool2G.csv", False),
        ("rows_1000000000.csv rows_2000000000.csv", False),
        ("a_1_run1.csv a_2_run1.csv", False),
        ("old/run1.csv new/run2.csv", False),
    ],
)
def test_which_names_are_evidence(names, are_repeats):
    assert (len(set(patterns(names.split()).values())) == 1) == are_repeats


@pytest.mark.parametrize(
    ("kind", "keys", "apart", "pooled"),
    [
        ("table", "metrics: qps", [1000, 10], [100]),
        ("table", "rows: [test]; cols: [metric]; facet: []; summary: geomean", [1000, 10], [100]),
        ("table", "reduce: {over: repeats, stat: mean}", [1000, 10], [505]),
        ("table", "reduce: {over: test, stat: sum}", [1000, 10], [100]),
        ("table", "group: {kind: {by: test, all: '*'}}", [1000, 10], [100]),
        ("table", "derive: {twice: 2 * qps}; metrics: twice", [2000, 20], [200]),
        ("chart", "x: test", [1000, 10], [100]),
        ("chart", "series: test", [1000, 10], [100]),
    ],
)
def test_each_cure_can_be_pasted(kind, keys, apart, pooled):
    data = dataset(SERVERS)
    message = mistake(block(keys, kind), d=data).message
    assert "`mysql57/r.csv`, `mysql80/r.csv` each have" in message
    found = [values(table(pasted(keys, line), data, kind)) for line in cures(message)]
    assert found == [pytest.approx(apart), pytest.approx(pooled)]


def test_the_split_keeps_repeats_together_and_ratios_whole():
    data = dataset(
        {
            f"{server}/{config}_run{run}.csv": f"test,config,qps\nx,{config},{level * gain}"
            for server, level in (("mysql57", 100), ("mysql80", 7))
            for config, gain in (("A", 1), ("B", 2))
            for run in (1, 2)
        }
    )
    split, _ = cures(mistake(block("compare: config"), d=data).message)
    for computed in (table(f"compare: config; {split}", data), overview(data)["qps"]):
        found = [
            (set(each["dims"].values()) - {"x"}, each["value"], each["n"])
            for each in cells(computed, "ratio")
        ]
        assert found == [({"mysql57"}, 2, 2), ({"mysql80"}, 2, 2)]


def test_joined_blocks_are_split_alike():
    data = {"d": dataset(SERVERS)}
    data["e"] = dataset({"mysql57/cpu.csv": "test,cpu\nx,50", "mysql80/cpu.csv": "test,cpu\nx,20"})

    def source(line):
        keys = f"join: cpu; derive: {{cost: cpu / qps}}; metrics: cost; {line}"
        return block(keys) + block(f"hidden: true; metrics: cpu; {line}", block_id="cpu", source="e")

    [split] = {cures(error.message)[0] for error in report(source(""), **data).errors.values()}
    assert values(report(source(split), **data).tables["t"]) == [0.05, 2]


@pytest.mark.parametrize(
    ("files", "n"),
    [
        ({"a.csv": "test,run,qps\nx,1,4", "b.csv": "test,run,qps\nx,2,9"}, 2),
        ({"a.csv": "test,qps\nx,4\nx,9"}, 2),
        ({"a.csv": "test,qps\nx,4", "b.csv": "test,cpu\nx,9"}, 1),
        ({"a.csv": "test,run,qps\nx,1,4\nx,2,5", "b.csv": "test,run,qps\nx,1,9\nx,2,8"}, None),
        ({"a.csv": "test,run,qps\nx,1,4", "b.csv": "test,qps\nx,9"}, None),
    ],
)
def test_a_column_is_evidence_only_where_it_tells_the_files_apart(files, n):
    computed = report(block("metrics: qps"), d=dataset(files)).tables.get("t")
    assert (computed and cell(computed, "value")["n"]) == n


def test_a_count_stays_one_when_where_leaves_its_start_out():
    data = dataset({f"out_{run}.csv": f"test,qps\nx,{run}" for run in (1, 2, 3)})
    assert cell(table("where: {file: {not: out_1.csv}}", data), "value")["n"] == 2


def test_a_dimension_can_be_taken_for_repeats():
    data = dataset({"a.csv": "test,host,qps\nx,a,1000", "b.csv": "test,host,qps\nx,b,10"})
    found = [
        values(table(f"rows: test; {line}", data))
        for line in cures(mistake(block("rows: test"), d=data).message)
    ]
    assert found == [[1000, 10], [pytest.approx(100)]]


def test_sides_that_did_other_work_are_not_divided():
    data = "test,config,threads,qps\nx,A,1,10\nx,B,64,80"
    assert "`threads` changes with `config`" in mistake(block("compare: config; rows: test"), d=data).message


def memory_log(size, rate):
    return (
        "Running the test with following options:\nNumber of threads: 2\n"
        f"Running memory speed test with the following options:\n  block size: 1KiB\n  total size: {size}\n"
        f"Total operations: 7 ({rate} per second)\n"
    )


@pytest.mark.parametrize(
    ("first", "second", "stated"),
    [
        (memory_log("1024MiB", 1000), memory_log("102400MiB", 10), "total_size"),
        (
            *(f"$ sysbench memory --time={t} run\n{memory_log('1MiB', r)}" for t, r in ((1, 1000), (60, 10))),
            "time",
        ),
        (*(f"cpu: {cpu}\nBenchmarkA 10 {time} ns/op\n" for cpu, time in (("M1", 1000), ("Xeon", 10))), "cpu"),
    ],
    ids=range(3),
)
def test_files_that_state_other_parameters_are_never_repeats(first, second, stated):
    data = dataset({"run1.txt": first, "run2.txt": second})
    message = mistake(block("repeats: file"), d=data).message
    assert f"state different `{stated}`" in message
    apart, pooled = (values(table(pasted("repeats: file", line), data)) for line in cures(message))
    assert (apart, pooled) == ([1000, 10], [pytest.approx(100)])
    assert values(next(iter(overview(data).values())), "ratio") == [0.01]


def test_repeats_of_each_stated_size_are_compared():
    logs = [("1MiB", 100), ("1MiB", 101), ("2MiB", 200), ("2MiB", 202)]
    data = dataset({f"run{run}.txt": memory_log(*log) for run, log in enumerate(logs)})
    found = cell(overview(data)["ops_sec"], "ratio")
    assert (found["of"], found["value"], found["n"]) == ("run*.txt total_size=2MiB", pytest.approx(2), 2)


def test_samples_of_two_logs_are_not_one_series():
    logs = ((ROOT / f"examples/efficiency/vmstat/read_only.plain.{n}.txt").read_text() for n in (1, 2))
    data = dataset(dict(zip(("pg15/vm.txt", "pg16/vm.txt"), logs, strict=True)), interval=1)
    assert "nothing says" in mistake(block("reduce: {over: time, stat: mean}; metrics: cs"), d=data).message
    assert len(cells(overview(data)["sample-medians"], "value", metric="cs")) == 2


def test_other_dates_do_not_make_two_series_one():
    days = {"pg15.csv": [(1, 90), (2, 110)], "pg16.csv": [(3, 9), (4, 11)]}
    data = dataset(
        {name: csv("date,qps", [(f"2026-03-0{d}", q) for d, q in rows]) for name, rows in days.items()}
    )
    keys = "reduce: {over: date, stat: mean}"
    found = [values(table(pasted(keys, line), data)) for line in cures(mistake(block(keys), d=data).message)]
    assert found == [[100, 10], [55]]


@pytest.mark.parametrize("count", [2, 13, 40])
def test_the_overview_compares_files_that_are_not_repeats(count):
    data = dataset({f"pg{10 + n}/r.csv": f"test,qps,cpu\nx,{n + 1},1\ny,{n + 1},1" for n in range(count)})
    assert values(overview(data)["qps"], "ratio", test="x") == list(range(2, count + 1))


STRAY = "test,config,qps,cpu\nx,A,400,1\ny,A,7,1\nx,B,400,1\ny,B,7,1\nx,B,{},1"


def test_a_stray_row_leaves_its_cell_without_a_value():
    keys = "metrics: [qps, cpu]; compare: config; summary: geomean"
    computed = table(keys, STRAY.format(4))
    found = cell(computed, "value", test="x", config="B", metric="qps")
    assert (found["value"], found["low"], found["note"][:13]) == (None, None, "lines 4 and 6")
    assert (values(computed, "ratio", metric="qps"), values(computed, "ratio", metric="cpu")) == (
        [None, 1],
        [1, 1],
    )
    assert "results.csv" not in everything_rendered(computed.for_readers(), most_cells=99)
    [warning] = computed.warnings
    found = [
        values(table(f"{keys}; {line}", STRAY.format(4)), test="x", config="B", metric="qps")
        for line in cures(warning)
    ]
    assert found == [[400, 4], [pytest.approx(40)]]
    assert values(overview(dataset(STRAY.format(4)))["rows-with-one-key"], metric="qps") == [400, 4]


@pytest.mark.parametrize(
    "keys",
    [
        "reduce: {over: repeats, stat: max}",
        "derive: {qps: 2 * qps}",
        "reduce: [{over: repeats, stat: mean}, {over: test, stat: sum}]",
    ],
)
def test_nothing_is_computed_from_a_stray_row(keys):
    assert None in values(table(f"{keys}; metrics: qps", STRAY.format(4)), config="B")


def test_two_rows_that_agree_are_repeats():
    computed = table("metrics: qps", STRAY.format(404))
    assert (cell(computed, "value", test="x", config="B")["n"], computed.warnings) == (2, [])


def test_a_stray_run_in_a_log_is_no_repeat():
    log = "".join(memory_log("1MiB", rate).replace(": 2", f": {n}") for n, rate in ((1, 7), (2, 400), (2, 4)))
    assert values(table("", dataset({"r.txt": log}))) == [7, None]


def parts(*sides):
    """Each side is its parts' names. Every part has 25."""
    return csv(
        "config,host,qps",
        [(config, host, 25) for config, hosts in zip("AB", sides, strict=True) for host in hosts],
    )


@pytest.mark.parametrize("stat", ["sum", "mean", "geomean", "min", "p99"])
@pytest.mark.parametrize("sides", [("abcd", "abc"), ("abc", "abcd"), ("abc", "abd"), ("ab", "c")])
def test_unlike_parts_give_no_ratio(sides, stat):
    found = cell(table(f"reduce: {{over: host, stat: {stat}}}; compare: config", parts(*sides)), "ratio")
    assert (found["value"], found["note"].endswith(f"the {stat} lacks a part")) == (None, True)


def test_a_sum_names_the_part_that_it_lacks_to_members_only():
    data = parts(["a", "b", "c", "secret"], "abc")
    computed = table("reduce: {over: host, stat: sum}", data)
    assert values(computed) == [100, None]
    assert "at config=B, the sum of `qps` lacks host=secret" in computed.warnings[0]
    assert "secret" not in everything_rendered(computed.for_readers())
    assert values(table("reduce: {over: host, stat: sum, partial: true}", data)) == [100, 75]
    assert values(table("reduce: {over: host, stat: sum}; where: {host: {not: secret}}", data)) == [75, 75]


@pytest.mark.parametrize(
    ("keys", "data", "expected"),
    [
        ("over: host, stat: sum}; compare: config", parts("ab", "cd"), [50, 50]),
        ("over: host, stat: sum}; metrics: qps", "host,qps\na,1\nb,NA", [None]),
        (
            "over: host, stat: sum}",
            "test,host,qps,iops\nx,a,1,1\nx,b,2,1\ny,a,1,1\ny,b,NA,1",
            [3, 2, None, 2],
        ),
        ("over: host, stat: sum}", "host,run,qps\na,1,1\nb,1,2\na,2,1", [None]),
        ("over: repeats, stat: sum}; compare: config", "config,run,qps\nA,1,1\nA,2,1\nB,1,1", [2, None]),
        ("over: repeats, stat: mean}; compare: config", "config,run,qps\nA,1,1\nA,2,3\nB,1,1", [2, 1]),
        ("over: [host, repeats], stat: mean}", "host,run,qps\na,1,9\na,2,9\nb,1,1", [None]),
        ("over: client, stat: sum}; compare: clients", "clients,client,qps\n1,0,5\n2,0,4\n2,1,4", [5, 8]),
        ("over: threads, stat: mean}", "test,threads,qps\nx,1,5\nx,2,7\ny,1,4", [6, 4]),
        (
            "over: date, stat: mean}; compare: config",
            "config,date,qps\nA,2026-01-01,1\nA,2026-01-02,3\nB,2026-01-02,4",
            [2, 4],
        ),
    ],
)
def test_which_folds_are_whole(keys, data, expected):
    assert values(table(f"reduce: {{{keys}", data)) == expected


def test_a_lacking_part_follows_a_join_and_fails_a_check():
    source = block("hidden: true; reduce: {over: host, stat: sum}", block_id="all", source="e")
    source += block("join: all; derive: {cost: cpu / all.qps}; metrics: [cost, cpu]; check: {ok: qps > 1}")
    computed = report(source, d="config,cpu\nA,50\nB,50", e=parts("ab", "a")).tables["t"]
    found = [(each["value"], each["flags"]) for each in cells(computed, "value")]
    assert found == [(1, []), (50, []), (None, ["ok"]), (50, ["ok"])]


@pytest.mark.parametrize("seed", range(12))
def test_no_overview_fails_or_averages_unlike_files(seed):
    chance = random.Random(seed)
    tests, configs = chance.choice([1, 3, 70]), chance.choice([1, 2, 14])
    files = {}
    for level, folder in enumerate(
        chance.sample(["a", "b/x", "b/y", "pg15", "pg16"], chance.randint(2, 4)), 1
    ):
        for name in chance.sample(["run1.csv", "run2.csv", "r.csv"], chance.randint(1, 3)):
            rows = [(f"t{t}", f"c{c}", level, len(files)) for t in range(tests) for c in range(configs)]
            files[f"{folder}/{name}"] = csv("test,config,qps,cpu", rows)
    for computed in overview(dataset(files)).values():
        assert set(values(computed, metric="qps")) <= {1, 2, 3, 4}
