"""Tools' output after people have handled it: concatenated, pasted, saved from a spreadsheet."""

import csv
import io
import re
from textwrap import indent

import pytest

from results.formats.rows import dim_column, metric_column
from tests.formats.reading import FIXTURES, refusal, table, tuples, values, warned

TOOLS = FIXTURES.parent
SYSBENCH = (TOOLS / "databases/sysbench-1.0-cpu.txt").read_text()
VMSTAT = (TOOLS / "system/vmstat.txt").read_text()


@pytest.mark.parametrize("text", [SYSBENCH + VMSTAT, VMSTAT + SYSBENCH, SYSBENCH + "...\n" * 20_000 + VMSTAT])
def test_a_second_tools_results_are_not_lost_silently(text):
    assert warned(table(text), "`from=vmstat`")
    assert table(text, "from=vmstat").format == "vmstat"


def test_a_tool_without_results_gives_way():
    rows = table(SYSBENCH.partition("Initializing")[0] + VMSTAT)
    assert rows.format == "vmstat"
    assert not any("sysbench" in warning.message for warning in rows.warnings)


def test_no_break_spaces():
    assert tuples(table(VMSTAT.replace(" ", "\xa0"))) == tuples(table(VMSTAT))


def saved_again(name, separator, order):
    text, saved = (TOOLS / name).read_text(), io.StringIO()
    rows = list(csv.reader(io.StringIO(text), delimiter=max(",;\t", key=text.count)))
    width = max(map(len, rows))
    rows = [(row + [""] * (width - len(row)))[::order] for row in [*rows, []]]
    if separator == ";":
        rows = [[re.sub(r"^(\d+)\.(\d+(e.\d+|%)?)$", r"\1,\2", cell) for cell in row] for row in rows]
    csv.writer(saved, delimiter=separator, quoting=csv.QUOTE_ALL).writerows(rows)
    return saved.getvalue()


def figures(rows):
    names = [*map(dim_column, rows.dimensions), *(metric_column(metric.name) for metric in rows.metrics)]
    return rows.format, set(rows.metrics), rows.frame.select(sorted(names)).rows()


@pytest.mark.parametrize(
    ("name", "order"),
    [
        ("micro/hyperfine-scan.csv", -1),
        ("micro/gbench-1.7.csv", -1),
        ("micro/jmh-german.scsv", -1),
        ("micro/benchstat.csv", 1),
        ("databases/redis-7.0.csv", -1),
        ("databases/rocksdb-summary.tsv", -1),
        ("load/locust-2.49_stats.csv", -1),
        ("system/dool.csv", 1),
    ],
)
@pytest.mark.parametrize("separator", ";\t")
def test_csv_saved_again_by_a_spreadsheet(name, order, separator):
    assert figures(table(saved_again(name, separator, order))) == figures(table(TOOLS / name))


def test_points_group_thousands_beside_decimal_commas():
    rows = table(
        "Label;# Samples;Average;Error %;Throughput\nslow;600;1.500;0,0%;9,99\nquick;9;1.250;0%;2.5\n"
    )
    assert values(rows, "latency_avg") == [1500, 1.25]


def test_a_translated_report_with_moved_columns_is_refused():
    assert "were moved" in refusal(saved_again("load/jmeter-summary-de.csv", ";", -1)).message


@pytest.mark.parametrize(
    "text",
    [
        "Command,build,Mean,Stddev,User,System\na,old,2,1,1,1\na,new,3,1,1,1\n",
        "name,build,iterations,real_time,cpu_time,bytes_per_second\na,old,9,2,1,\na,new,9,3,1,\n",
        "Benchmark,build,Mode,Threads,Samples,Score,Unit\na,old,avgt,1,1,2,ns/op\na,new,avgt,1,1,3,ns/op\n",
    ],
)
def test_a_column_added_to_a_tools_csv_is_kept(text):
    rows = table(text)
    assert rows.format != "csv"
    assert [values(rows, rows.metrics[0].name, build=each) for each in ("old", "new")] == [[2], [3]]


@pytest.mark.parametrize("name", ["micro/gbench-1.7.txt", "micro/jmh-log.txt", "system/dstat.txt"])
def test_output_indented_as_a_code_block(name):
    assert figures(table(indent((TOOLS / name).read_text(), "    "))) == figures(table(TOOLS / name))


def test_a_pgbench_log_under_a_prompt():
    log = (TOOLS / "databases/pgbench-log-15-intervals.txt").read_text()
    rows = table(f"$ cat pgbench_log.1\n{log}")
    assert (figures(rows), warned(rows, "a prompt").line) == (figures(table(log)), 1)


def test_a_catch2_name_that_goes_on_beside_the_means():
    rule = "-" * 79
    rows = table(
        f"benchmark name  samples  iterations  estimated\n{rule}\n"
        "sort with           100        8     7 ms\n"
        "a long name      344 ns   341 ns   349 ns\n"
        "                  19 ns    11 ns    29 ns\n"
    )
    assert values(rows, "duration", test="sort with a long name") == [344]


def test_hyperfine_in_the_terminal():
    rows = table(
        "Benchmark 1: quick\n"
        "  Time (mean ± σ):     612.5 µs ±  20.0 µs    [User: 400.0 µs, System: 100.0 µs]\n"
        "  Range (min … max):   580.0 µs … 700.0 µs    900 runs\n\n"
        "Benchmark 2: slow\n"
        "  Time (abs ≡):         2.500 s               [User: 2.250 s, System: 0.125 s]\n\n"
        "  Warning: Ignoring non-zero exit code.\n"
    )
    assert (rows.format, values(rows, "mean"), values(rows, "max")) == (
        "hyperfine",
        [0.0006125, 2.5],
        [0.0007],
    )
    assert rows.frame["failed"].is_null().to_list() == [True, False]


def test_stray_spaces_and_decomposed_accents():
    header = "command,mean,stddev,median,user,system,min,max".replace(",", " , ")
    rows = table(f'{header}\n,-,-,-,-,-,-,-\n" cafe\u0301 ",1,1,1,1,1,1,1\n')
    assert (rows.format, [row[0] for row in tuples(rows)]) == ("hyperfine", ["caf\u00e9"])


def test_benchstat_csv():
    rows = table(
        "goos: linux\n,a.txt,,b.txt,,,\n,sec/op,CI,sec/op,CI,vs base,P\n"
        "Scan-8,2e-06,1%,1e-06,2%,-50.00%,p=0.000 n=10\ngeomean,2e-06,,1e-06,,-50.00%,\n"
    )
    assert tuples(rows) == [("Scan-8", "a.txt", 2e-06), ("Scan-8", "b.txt", 1e-06)]
    assert (rows.metrics[0].unit, rows.metrics[0].better) == ("s", "lower")
