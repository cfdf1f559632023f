"""What the overview makes of a folder's names and shapes."""

import json
import random
from itertools import product

import pytest

from reports.analysis.compute import compute
from reports.analysis.language.document import parse
from reports.analysis.overview import Overview, guessed_paths, overview_source
from reports.analysis.overview.patterns import over_paths
from reports.render.table.grid import Grid
from results.formats import reader
from results.formats.combine import combine_files
from results.formats.name_patterns import NamePatterns
from tests.analysis.reporting import ROOT, cell, cells, csv, dataset, read, report, values
from tests.corpus import SHARED

SYSBENCH = (ROOT / "examples/efficiency/sysbench/read_only.plain.1.txt").read_text()
VMSTAT = (ROOT / "examples/efficiency/vmstat/read_only.plain.1.txt").read_text()
QPS = {
    "scan": (1523, 1891, 1377),
    "get": (24605, 21381, 16756),
    "put": (8117, 8843, 9310),
    "sum": (412, 333, 507),
}
BUILDS = ("v1.9", "v1.10", "v2.0")


def overview(files):
    data = dataset(files) if isinstance(files, dict | str) else files
    written = Overview("d", data)
    source, computed = written.source, report(written.source, known=written.tables, d=data)
    assert (computed.errors, [each.error for each in computed.references.values() if each.error]) == ({}, [])
    assert [warning for table in computed.tables.values() for warning in table.warnings] == []
    return source, computed


def first(computed):
    return next(iter(computed.tables.values()))


def names(template, *parts):
    return [template.format(*each) for each in product(*(part.split() for part in parts))]


@pytest.mark.parametrize(
    ("given", "pattern"),
    [
        (
            names("r/{}/Tier{}_RW_{}th.txt", "8.0.4 8.4.1", "2G 12G", "1 16"),
            "{version}/Tier{tier}_RW_{threads}th.txt",
        ),
        (names("{}_{}.log", "read_only write_only read_write", "c1 c16"), "{part}_c{clients}.log"),
        (names("out-threads={}-sync={}.csv", "1 8", "on off"), "out-threads={threads}-sync={sync}.csv"),
        (names("{}.txt", "go-pgx express falcon-gunicorn-sync falcon-gunicorn-gevent"), "{part}.txt"),
        (names("mrg.{}", "l.i0 l.x q100.1 q100.2 q200.1 q200.2"), "mrg.{part}"),
        (names("{}/{}/out.txt", "pg15 pg16", "run1 run2"), "{part}/run{run}/out.txt"),
        (names("fio_{}k_qd{}.json", "4 128", "1 32"), "fio_{size}_qd{qd}.json"),
        (names("{}_20260{}_1200.txt", "gcc clang", "301 302"), "{part}_*.txt"),
        (names("{}/r.csv", "2026-03-01 2026-04-01"), "{date}/r.csv"),
        (names("c{}r{}.txt", "8 16", "32 64"), "c{clients}r{part}.txt"),
        (["a/mysql-8.0.1.txt", "a/mysql-8.4.0.txt", "a/pg-16.2.txt"], "{part}-{version}.txt"),
        (names("bench_{}_{}.log", "13 18", "read write"), "bench_{version}_{part}.log"),
        (names("{}/s{}/r.txt", "a/x b/y/z", "1 100"), "/{part}/**/{part_2}/r.txt"),
        (["gcc/gcc_O2.txt", "icc/icc_O2.txt"], "{part}/*_O2.txt"),
    ],
)
def test_names_line_up(given, pattern):
    assert over_paths(given, lambda *_: None, []) == [pattern]
    assert all(map(NamePatterns("paths", [pattern]).parts, given))


@pytest.mark.parametrize("seed", range(12))
def test_no_way_to_name_files_pools_two_runs_or_loses_one(seed):
    chance = random.Random(seed)
    pools = ["a a_b b-c.d", "1 2 3", "t2 t16", "8.0 8.0.1 v9", "x=1 x=a", "{é} [1] a*", "2G 512M", "old new"]
    parts = [pool.split() for pool in chance.sample(pools, 3)]
    template = "".join("{}" + chance.choice("/_-. ") for _ in parts) + "csv"
    files = sorted({template.format(*each) for each in product(*parts) if chance.random() < 0.8})
    _, computed = overview({name: f"test,qps\nx,{10 + nth * nth}" for nth, name in enumerate(files)})
    found = cells(first(computed), "value")
    assert sum(each["n"] for each in found) == len(files)
    assert max(each["n"] for each in found) <= (3 if ["1", "2", "3"] in parts else 1)


def test_a_sweep_is_drawn_over_threads_and_its_monitors_take_its_dimensions():
    files = {}
    for nth, name in enumerate(names("{}/mem{}_{}th", "my/8.0.4 my/8.4.1 ma/11.4", "2G 12G", "1 16 64")):
        threads = name.rpartition("_")[2][:-2]
        log = SYSBENCH.replace("Number of threads: ", f"Number of threads: {threads} #") + "\n" * nth
        files |= {f"{name}.sysbench.txt": log.replace(" #", "\n"), f"{name}.vmstat.txt": VMSTAT + "\n" * nth}
    source, computed = overview(files)
    table, chart, *_, monitor, _ = computed.tables.values()
    assert "`{system}/{version}/mem{mem}_{threads}th.sysbench.txt`" in source
    assert [table.pair_name(index) for index in (0, 1)] == ["my 8.4.1 / my 8.0.4", "ma 11.4 / my 8.0.4"]
    layout = chart.layout
    assert (chart.chart.type, layout.rows, layout.cols, layout.facet) == (
        "line",
        ["threads"],
        ["version"],
        ["mem"],
    )
    assert {"version", "mem", "threads"} <= monitor.axes.keys()
    assert len(guessed_paths(dataset(files))) == 2
    assert computed.document.front.controls == ["version", "mem", "threads"]


def test_monitors_of_one_load_say_which():
    files = {}
    for nth, name in enumerate(names("{}/{}th", "8.0.4 8.4.1", "1 16")):
        files[f"{name}.csv"] = f"qps\n{1013 + 171 * nth}\n"
        files |= {f"{name}.vmstat.txt": VMSTAT + "\n" * nth} if "16" in name else {}
    *_, medians, samples = overview(files)[1].tables.values()
    for grid in map(Grid, (medians, samples)):
        assert [grid.title(panel) for panel in grid.panels] == ["threads 16"]


def test_many_products_are_grouped_and_ranked_and_the_best_is_named():
    speeds = {"my/5.7": 10, "pe/5.8": 15, "my/8.0": 9, "pe/8.1": 11, "ma/11.4": 12}
    files = {
        f"{server}/run.csv": csv("threads,qps", [(n, (97 + nth) * n * speed + 3) for n in (1, 4, 16)])
        for nth, (server, speed) in enumerate(speeds.items())
    }
    source, computed = overview(files)
    table, _, ranking = computed.tables.values()
    assert table.axes["version"].levels == ["5.7", "8.0", "5.8", "8.1", "11.4"]
    assert "is {{ qps[of=5.8, stat=geomean] }} for `pe 5.8`" in source
    grid = Grid(ranking)
    ranked = [grid.row_labels(row, whole=True)[0] for row in grid.panels[0].rows.iter_rows()]
    assert ranked == [
        f"geomean, {name} / my 5.7" for name in ("pe 5.8", "ma 11.4", "pe 8.1", "my 5.7", "my 8.0")
    ]


def wide(rows, separator=","):
    return csv(",".join(["test", *BUILDS]), rows).replace(",", separator)


def by_build(change=lambda value, own: value):
    return {
        f"{build}.csv": csv("test,qps", [(test, change(own[nth], own)) for test, own in QPS.items()])
        for nth, build in enumerate(BUILDS)
    }


LONG = [(build, test, own[nth]) for test, own in QPS.items() for nth, build in enumerate(BUILDS)]
DERIVED = {
    "all.json": json.dumps(
        [{"b": build, "test": test, "kqps": round(qps / 1000, 3)} for build, test, qps in LONG[:9]]
    ),
    "every.csv": csv("test,qps", [row[1:] for row in LONG]),
    "v2.0.csv.sorted": csv("test,qps", sorted((test, own[2]) for test, own in QPS.items())),
    "x.csv": csv("test,qps", [(test, round(own[2] / own[0], 2)) for test, own in QPS.items()]),
    "y.csv": csv(
        "test,v1.10,v2.0",
        [(t, *(round(100 * (x / own[0] - 1), 1) for x in own[1:])) for t, own in QPS.items()],
    ),
}


@pytest.mark.parametrize("name", DERIVED)
def test_a_derived_file_is_left_out(name):
    source, computed = overview(by_build() | {name: DERIVED[name]})
    assert f"Left out, as copies or ratios of other files: `{name}`." in source
    assert values(first(computed)) == [qps for *_, qps in LONG]
    assert len(computed.tables) == 2


def test_results_near_one_and_results_that_agree_are_not_derived():
    chance = random.Random(1)
    files = {
        f"{name}.{ending}": csv("test,ms", [(f"t{n}", round(chance.uniform(0.9, 1.1), 2)) for n in range(30)])
        for name, ending in product("abcd", ["csv"])
    }
    files["e.tsv"] = files["a.csv"].replace("ms", "mb").replace(",", "\t").replace("0.9", "1.0")
    assert "Left out" not in overview(files)[0]
    same = {
        name: csv("test,bytes", [(test, own[0]) for test, own in QPS.items()])
        for name in ("old.csv", "new.csv")
    }
    assert values(first(overview(same)[1]), "ratio") == [1] * 4


def test_files_that_share_only_their_settings_are_no_copies():
    settings = "".join(f",{number}" for number in (60137, 48211, 27093, 91733))
    files = {
        f"{name}.csv": f"test,a,b,c,d,qps\nx{settings},{qps}" for name, qps in (("old", 1523), ("new", 1891))
    }
    files["other.csv"] = f"host,a,b,c,d,qps\nh{settings},2417"
    assert "Left out" not in overview(dataset(files, metrics="a,b,c,d,qps"))[0]


def test_unlike_files_share_no_table_and_unnamed_numbers_take_their_files_name():
    files = {
        "qps.csv": wide((t, *own) for t, own in QPS.items()),
        "latency.csv": wide((t, 2.5, 3.5, 4.5) for t in QPS),
    }
    _, computed = overview(files)
    described = {
        name: (table.metrics[0].better, len(values(table))) for name, table in computed.tables.items()
    }
    assert (described["qps"], described["latency"]) == (("higher", 12), ("lower", 12))


def test_test_names_hold_a_design_and_rivals_are_ranked():
    times = {"Orm": 3, "Jdbc": 1, "Dsl": 2}
    rows = [
        (f"a.{lib.lower()}.{lib}Bench.{t}", ms * own[0])
        for lib, ms in times.items()
        for t, own in QPS.items()
    ]
    source, computed = overview(csv("test,time_ms", rows))
    assert first(computed).along.levels == ["Jdbc", "Dsl", "Orm"]
    assert "Of 3, `Jdbc` has the lowest `time_ms`" in source
    assert computed.numbers == ["2.00", "3.00"]


def test_many_rivals_go_down_the_page_and_many_builds_across():
    rivals = csv(
        "framework,path,rps",
        [(name, f"/{t}", own[0] * ord(name)) for name in "bacdefghij" for t, own in QPS.items()],
    )
    table = first(overview(rivals)[1])
    assert (table.layout.rows, table.along.levels[0]) == (["framework"], "j")
    builds = csv("build,test,qps", [(100 + n, t, own[0] + n) for n in range(30) for t, own in QPS.items()])
    table, chart = overview(builds)[1].tables.values()
    assert (table.layout.rows, table.layout.cols, chart.layout.rows) == (["test"], ["build"], ["build"])


def test_times_and_ids_are_never_compared():
    rows = [
        (f"2026-03-01T10:0{n}:00Z", f"j{n}x", config, 1772359200.5 + n, qps)
        for n, (config, qps) in enumerate([("old", 100), ("old", 102), ("new", 110), ("new", 113)])
    ]
    source, computed = overview(csv("started,job_id,config,reset_time,tps", rows))
    assert cell(first(computed), "ratio")["value"] == pytest.approx(1.10391, abs=1e-5)
    assert "reset_time" not in source


def test_a_crashed_run_is_named_and_amounts_that_were_set_together_make_one_axis():
    files = {
        f"{build}/c{n}.csv": f"clients,threads,tps\n{n},{n * 2},{n * gain}"
        for build, gain in (("old", 10), ("new", 12))
        for n in (1, 4, 16)
    }
    source, computed = overview(files | {"new/c64.csv": ""})
    assert "leave out the failed runs of 1 file" in source
    assert "Runs failed in `c64.csv`." in source
    assert "`{config}/c{clients}.csv`" in source
    assert (computed.tables["tps-chart"].layout.rows, computed.tables["tps-chart"].layout.facet) == (
        ["clients"],
        [],
    )


def test_a_crashed_repeat_leaves_the_others_repeats():
    files = {f"{build}/out.{n}.csv": f"test,qps\nx,{10 + n}" for build in ("a", "b") for n in (1, 2, 3)}
    source, _ = overview(files | {"b/out.2.csv": ""})
    assert "`{config}/out.{run}.csv`" in source


def test_commits_come_in_the_order_of_their_dates():
    data = dataset(
        {"a.csv": "commit,date,qps\n0b77e1d,2026-03-02,5", "b.csv": "commit,date,qps\nf3a91c2,2026-03-01,4"}
    )
    computed = report(Overview("d", data).source, d=data)
    assert first(computed).along.levels == ["f3a91c2", "0b77e1d"]


def test_a_long_sweep_goes_down_the_page_and_files_with_the_same_metric_are_shown():
    sweep = csv("n,num_processes,time_s", [(n, p, round(n / p, 2)) for n in (100, 900) for p in range(1, 12)])
    others = {f"{name}.csv": f"{name},time_s\na,7.5" for name in ("host", "test", "case")}
    _, computed = overview({"mpi.csv": sweep} | others)
    assert (first(computed).layout.rows, computed.tables["time_s-chart"].layout.cols) == (
        ["num_processes"],
        ["n"],
    )
    assert "time_s-4" in computed.tables


def test_a_load_is_not_compared_where_the_build_changes_with_it():
    _, computed = overview("test,config,threads,qps\nx,old,1,10\nx,new,16,90\n")
    assert cells(first(computed), "ratio") == []


@pytest.mark.parametrize(
    ("study", "wanted", "ratio"),
    [
        ("servers", {"of": "8.4.8", "to": "8.0.45", "tier": "12G", "threads": "64"}, 1.083),
        (
            "mysql-versions",
            {"of": "x.my9400_rel_o2nofp.z12a_c8r32.pk1", "test": "point-query_range=100"},
            0.648,
        ),
        ("insert-benchmark", {"of": "pg124.cx5", "test": "l.i0"}, 1.001),
    ],
)
def test_the_studies(study, wanted, ratio):
    if not (folder := SHARED / "studies" / study).is_dir():
        pytest.skip("../shared/studies is absent")
    files = [
        (str(path.relative_to(folder)), path.read_bytes()) for path in folder.rglob("*") if path.is_file()
    ]
    _, computed = overview(read(files, []))
    assert cell(first(computed), "ratio", **wanted)["value"] == pytest.approx(ratio, abs=1e-3)


@pytest.mark.parametrize("paths", ["", "paths: ['{build}/*']\n", "paths: ['{build}/time.csv']\n"])
def test_rows_that_lie_by_shape_give_what_rows_in_order_do(paths):
    texts = {"a/size.csv": "test,kb\nz,1\n", "a/time.csv": "test,ms\ny,2\n", "b/size.csv": "test,kb\nx,3\n"}
    texts |= {"b/time.csv": "test,ms,qps\nw,4,5\n", "c/time.csv": "test,ms\nv,6\n"}
    files = [(name, reader.read(text.encode(), name)) for name, text in texts.items()]
    in_order, by_shape = combine_files(files), combine_files(files, in_order=False)
    assert not by_shape.frame.equals(in_order.frame)
    assert overview_source("runs", by_shape) == overview_source("runs", in_order)
    document = parse(f"```table\nid: main\nfrom: runs\n{paths}rows: [test]\n```")
    found, wanted = (compute(document, {"runs": each}).tables["main"] for each in (by_shape, in_order))
    assert found.axes == wanted.axes
    assert found.cells.equals(wanted.cells)
