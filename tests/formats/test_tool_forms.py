"""Tools' output after people have handled it: concatenated, pasted, saved from a spreadsheet."""

import csv
import io

import pytest

from tests.formats.reading import FIXTURES, table, tuples, values, warned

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


@pytest.mark.parametrize("name", ["micro/hyperfine-scan.csv", "databases/redis-7.0.csv"])
@pytest.mark.parametrize("separator", ",;\t")
def test_csv_saved_again_by_a_spreadsheet(name, separator):
    original, saved = (TOOLS / name).read_text(), io.StringIO()
    header, *rows = csv.reader(io.StringIO(original))
    header = [cell if cell.startswith("parameter") else cell.capitalize() for cell in header]
    if separator == ";":
        rows = [[row[0], *(cell.replace(".", ",") for cell in row[1:8]), *row[8:]] for row in rows]
    csv.writer(saved, delimiter=separator).writerows([header, *rows, [""] * len(header)])
    again, first = table(saved.getvalue()), table(original)
    assert (again.metrics, tuples(again)) == (first.metrics, tuples(first))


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
