from operator import itemgetter

import pytest
from scipy import stats

from reports.analysis.compute import compute
from reports.analysis.language.document import parse
from reports.analysis.overview import overview_source
from reports.render.table.cells_json import table_json
from results.formats import reader
from results.formats.combine import combine_files

OLD, NEW = [100, 102, 98, 101], [120, 123, 118, 150]


def go_output(times, commit="abc"):
    runs = [
        f"BenchmarkA 1000 {time} ns/op\nBenchmarkB 1000 {50 + run} ns/op\n" for run, time in enumerate(times)
    ]
    return f"commit: {commit}\n" + "".join(runs)


def cells(outcome, kind="ratio"):
    assert outcome.status == 0, outcome.err
    return [
        cell for table in outcome.json["tables"].values() for cell in table["cells"] if cell["kind"] == kind
    ]


@pytest.fixture
def files(write):
    return [write(name, go_output(times)).name for name, times in (("old.txt", OLD), ("new.txt", NEW))]


def test_two_files_need_no_flags(cli, files):
    out = cli("compare", *files).out
    assert all(word in out for word in ("new.txt / old.txt", "geomean", "changed", "95% interval", "1.268"))


def test_the_numbers_are_those_of_the_sites_overview(cli, files):
    dataset = combine_files(
        [(name, reader.read(go_output(t).encode())) for name, t in zip(files, (OLD, NEW), strict=True)]
    )
    table = next(iter(compute(parse(overview_source("d", dataset)), {"d": dataset}).tables.values()))
    found = cells(cli("compare", *files, "--json"))
    numbers = itemgetter("dims", "value", "low", "high", "q", "verdict")
    on_site = [cell for cell in table_json(table)["cells"] if cell["kind"] == "ratio"]
    assert [*map(numbers, found)] == [*map(numbers, on_site)]
    assert found[0]["value"] == pytest.approx(stats.gmean(NEW) / stats.gmean(OLD))


def test_the_first_file_is_the_base_unless_told(cli, files, write):
    write("a.txt", go_output([1, 2]))

    def pairs(*flags):
        found = cells(cli("compare", *files, "./a.txt", "--json", *flags))
        return list(dict.fromkeys(cell["pair"] for cell in found))

    assert pairs() == ["new.txt / old.txt", "a.txt / old.txt"]
    assert pairs("--base", "./a.txt") == ["old.txt / a.txt", "new.txt / a.txt"]
    assert pairs("--base", "previous") == ["new.txt / old.txt", "a.txt / new.txt"]


def test_center_and_read_options(cli, write):
    write("a.csv", "test;run;x\nscan;1;1\nscan;2;5\n")
    write("b.csv", "test;run;x\nscan;1;3\nscan;2;4\n")
    [cell] = cells(cli("compare", "a.csv", "b.csv", "--center", "min", "--better", "x=lower", "--json"))
    assert (cell["value"], cell["direction"]) == (3, "worse")


def test_folders_are_sides_and_what_differs_with_the_file_is_said(cli, write):
    for side, times in (("before", OLD), ("after", NEW)):
        for run, time in enumerate(times):
            write(f"{side}/{run}.txt", go_output([time], commit=side))
    outcome = cli("compare", "before", "after", "--json")
    assert (cells(outcome)[0]["pair"], cells(outcome)[0]["n"]) == ("after / before", 4)
    write("a.csv", "kernel,test,qps\n4.13,x,10\n4.13,y,10\n")
    write("b.csv", "kernel,test,qps\n4.15,x,20\n4.15,y,10\n")
    outcome = cli("compare", "a.csv", "b.csv", "--json")
    assert [cell["value"] for cell in cells(outcome)] == [2, 1]
    assert "also differ in `kernel`: `4.13`, `4.15`" in outcome.err


def test_files_of_a_folder_that_are_not_repeats_are_compared_by_name(cli, write):
    for name, qps in {"old/big": 1000, "old/small": 10, "new/big": 500, "new/small": 20}.items():
        write(f"{name}.csv", f"test,qps\nx,{qps}\n")
    found = cells(cli("compare", "old", "new", "--json"))
    assert [(cell["dims"]["file_group"], cell["value"]) for cell in found] == [
        ("big.csv", 0.5),
        ("small.csv", 2),
    ]
    assert [cell["value"] for cell in cells(cli("compare", "old", "--json"))] == [0.01]


def test_a_column_named_file_is_not_taken_for_the_files(cli, write):
    write("a.csv", "file,seconds\nx.c,1\ny.c,2\n")
    write("b.csv", "file,seconds\nx.c,3\ny.c,8\n")
    assert [cell["value"] for cell in cells(cli("compare", "a.csv", "b.csv", "--json"))] == [3, 4]


def test_one_file_compares_its_builds_or_what_along_names(cli, write):
    write("r.csv", "test,config,qps\nscan,new,97\nscan,old,100\nload,old,50\nload,new,60\n")
    assert {cell["pair"] for cell in cells(cli("compare", "r.csv", "--json"))} == {"new / old"}
    assert {cell["pair"] for cell in cells(cli("compare", "r.csv", "--along", "test", "--json"))} == {
        "load / scan"
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("old.txt", "give two files"),
        ("old.txt old.txt", "twice"),
        ("old.txt gone.txt", "gone.txt: No such file"),
        ("old.txt new.txt --base nwe.txt", "did you mean `new.txt`"),
        ("old.txt new.txt --along nothing", "no dimension `nothing`"),
        ("old.txt other.txt", "no result has two values"),
    ],
)
def test_what_cannot_be_compared_is_2(cli, files, write, arguments, message):
    write("other.txt", go_output(NEW).replace("Benchmark", "BenchmarkOther"))
    outcome = cli("compare", *arguments.split())
    assert (outcome.status, outcome.out, message in outcome.err) == (2, "", True), outcome.err


def test_a_metric_of_one_test_names_that_test(cli, write):
    write("r.csv", "benchmark,unit,old,new\ncompress,MB/s,400,200\nlink,s,30,60\nstart,ms,120,240\n")
    assert "compress" in cli("compare", "r.csv").out
