import pytest

from results.formats.problems import InputError
from results.formats.tables import table as table_module
from tests.formats.reading import FIXTURES, metrics, refusal, table, tuples, values, warned


@pytest.mark.parametrize(
    ("header", "metric"),
    [
        ("p99_ms", ("p99_ms", "ms", "lower")),
        ("Latency (ms)", ("latency", "ms", "lower")),
        ('"Time, s"', ("time", "s", "lower")),
        ("ops/sec", ("ops/sec", "1/s", "higher")),
        ("rKB/o", ("rKB/o", "kB", "lower")),
        ("errors/s", ("errors/s", "1/s", "lower")),
        ("MB/s", ("MB/s", "MB/s", "higher")),
        ("cs/s", ("cs/s", "1/s", "none")),
        ("NOPM", ("nopm", "1/min", "higher")),
        ("qps_stdev", ("qps_stdev", "1/s", "none")),
        ("latency (min)", ("latency (min)", None, "lower")),
        ("frobs", ("frobs", None, "none")),
    ],
)
def test_what_a_header_says(header, metric):
    assert metrics(table(f"test,{header}\na,1.5\n")) == [metric]


@pytest.mark.parametrize(
    ("data", "dimensions"),
    [
        ("test,threads,config,run,qps,p99_ms,cpu\na,1,x,1,5,2.5,30\n", ["test", "threads", "config", "run"]),
        ("test,size,time\na,1000,1.5\na,4000,7\nb,1000,2\nb,4000,9\n", ["test", "size"]),
        ("test,size,time\ngz,12345,1.5\nxz,11000,7\n", ["test"]),
        ("test,theta,qps\na,0.5,5\na,0.9,6\nb,0.5,7\nb,0.9,8\n", ["test", "theta"]),
        ("test,errors,qps\na,0,5\na,1,6\nb,0,7\nb,1,8\n", ["test"]),
        ("time,qps\n1,50\n2,60\n3,55\n", ["time"]),
        ("test,time,qps\na,5,50\na,10,60\na,,55\n", ["test", "time"]),
        ("test,n,seconds\nfib,30,1.2\nfib,35,13.4\n", ["test", "n"]),
        ("test,cpu,qps\na,50,5\na,100,6\nb,50,7\nb,100,8\n", ["test"]),
        ("pg,qps\n9.9,1\n9.10,2\n10.0,3\n", ["pg"]),
        ("test,commit,qps\na,1234567,5\na,12e4567,6\n", ["test", "commit"]),
        ("test,commit,qps\na,1234567,5\nb,12e4567,6\n", ["test"]),
        ("test,metric,qps\na,cosine,5\n", ["test", "metric_name"]),
    ],
)
def test_guessed_dimensions(data, dimensions):
    assert table(data).dimensions == dimensions


def test_a_wide_table_is_a_reported_guess():
    rows = table(FIXTURES / "wide.csv")
    assert (rows.dimensions, rows.across) == (["pool", "workload", "threads", "config"], "config")
    assert tuples(rows)[:2] == [
        ("10", "read only", "1", "before", 1210.5),
        ("10", "read only", "1", "after", 1185.25),
    ]
    assert warned(rows, "`before`, `after`").line == 1


def test_options_settle_a_wide_table():
    rows = table(FIXTURES / "wide.csv", "across=kernel", "value=tps")
    assert (rows.dimensions[-1], metrics(rows), rows.warnings) == ("kernel", [("tps", "1/s", "higher")], [])
    assert [name for name, _, _ in metrics(table(FIXTURES / "wide.csv", "metrics=before,after"))] == [
        "before",
        "after",
    ]
    assert "`threads`" in refusal(FIXTURES / "wide.csv", "across=threads").message


def test_wide_columns_with_units():
    rows = table("test,Old (s),New (ms)\na,1.5,900\n", "across=build")
    assert (tuples(rows), rows.metrics[0].unit) == ([("a", "Old", 1.5), ("a", "New", 0.9)], "s")


@pytest.mark.parametrize("header", ["test,1,2,4", "test,9.9,9.10,10.0", ",256us,1ms,gt", "x,6.2.1,7.0,8.0"])
def test_headers_that_look_numeric(header):
    assert [row[1] for row in tuples(table(f"{header}\na,30,20,10\n"))] == header.split(",")[1:]


def test_no_header():
    rows = table("a,1,2\nb,3,4\n")
    assert (rows.dimensions, tuples(rows)[0], warned(rows, "no header").line) == (
        ["test", "config"],
        ("a", "col-1", 1),
        1,
    )
    assert metrics(table("a,1\nb,3\n")) == [("value", None, "none")]
    assert tuples(table("a,1,2\nb,3,4\n", "columns=name,qps,p99")) == [("a", 1, 2), ("b", 3, 4)]
    assert refusal("a,1,2\nb,3,4\n", "columns=name,qps").line == 1


def test_legend_and_label_last():
    rows = table(FIXTURES / "legend.tsv")
    assert (tuples(rows)[:2], rows.warnings) == ([("point", "db 5.6", 1200), ("point", "db 8.0", 1500)], [])


def test_a_commented_legend_and_caption():
    rows = table("# response time in milliseconds\n# r1 = Old\n# r2 = New\n\n#thd\tr1\tr2\n\n1\t1.5\t1.25\n")
    assert (tuples(rows), metrics(rows)) == (
        [("1", "Old", 1.5), ("1", "New", 1.25)],
        [("value", "ms", "lower")],
    )


def test_a_short_row_with_its_label_last_fills_from_the_left():
    rows = table("warm\n5\tdb1\n\nread\n10\t20\tdb1\n", "columns=1,2,dbms", "across=threads", "title=test")
    assert tuples(rows)[:3] == [("warm", "db1", "1", 5), ("warm", "db1", "2", None), ("read", "db1", "1", 10)]
    assert warned(rows, "from the left").line == 2


def test_titled_blocks_without_their_relative_parts():
    rows = table(FIXTURES / "blocks.txt")
    assert (rows.dimensions, values(rows, "o/s")) == (["test", "dbms"], [50000, 40000, 5000, 9000])
    assert warned(rows, "ratios or totals").message.endswith("lines 7, 15")


def test_pasted_blocks_without_their_ratio_lines():
    rows = table(FIXTURES / "aligned.txt", "title=test", "value=qps")
    assert (rows.dimensions, rows.frame.height) == (["test", "config", "clients"], 12)
    assert values(rows, "qps", test="scan rows=1000", config="cache off, cold") == [45, 110, 220]


def test_families():
    rows = table(FIXTURES / "families.tsv")
    assert [row[:2] for row in tuples(rows)] == [("red1", "1"), ("red2", "1"), ("blue1", "2"), ("blue2", "2")]


def test_a_test_named_like_a_summary_is_kept():
    assert values(table("test,qps\nadd,1\nmul,2\nsum,7\nmax,2.5\n"), "qps") == [1, 2, 7, 2.5]
    assert values(table("test,qps\nadd,1\nmul,2\nsum,3\nmean,1.5\n"), "qps") == [1, 2]


def test_a_markdown_page():
    rows = table(FIXTURES / "page.md")
    assert metrics(rows) == [("time", "ms", "lower"), ("memory", "MiB", "lower")]
    assert tuples(rows)[1:3] == [("Small input", "safe", 2.5, 12), ("Large input", "fast", 1500, 2048)]


def test_nested_headings_keep_tables_apart():
    page = "".join(
        f"## {db}\n### read\n|test|qps|\n|-|-|\n|a|1|\n\n### write\n|test|qps|\n|-|-|\n|a|2|\n" for db in "xy"
    )
    assert [row[0] for row in tuples(table(page))] == ["x / read", "x / write", "y / read", "y / write"]


def test_group_names_above_the_header():
    rows = table(",read,,write,\ntest,qps,p99,qps,p99\na,1,2,3,4\n")
    assert values(rows, "write qps") == [3]


def test_metrics_as_rows():
    rows = table(FIXTURES / "metrics_as_rows.csv")
    assert metrics(rows) == [("throughput", "1/s", "higher"), ("latency", "ms", "lower")]
    assert (tuples(rows), rows.warnings) == ([("load", "old", 1500.5, 2.5), ("load", "new", 1800, 1.9)], [])
    assert tuples(table("Metric,A,B\nqps,1,2\np99 (ms),3,4\n")) == [("A", 1, 3), ("B", 2, 4)]
    assert tuples(table("test,metric,value\na,qps,1\na,qps,2\n")) == [("a", 1), ("a", 2)]
    assert refusal("test,metric,value\na,qps,1\na,p99,2\nb,p99,x\n").line == 4


LONG = ["test,threads,qps,note", *(f"t{n},{n % 4 + 1},{n}.5,ok" for n in range(300))]
INSERTS = [
    "",
    "# a remark",
    "# t,1,2,x",
    LONG[0],
    ",,,",
    "a,1,,",
    "a,1,NA,x",
    ' a , 1 , 2 , "x, y"',
    '"a\nb",1,2,x',
]
INSERTS += [
    "a,1,abc,x",
    "a,1,2",
    "a,1,2,x,y",
    "-",
    "\nSecond part\n" + LONG[0],
    "\nnext,,,\n" + LONG[0],
    '"",1,2,""',
]


def outcome(data):
    try:
        rows = table(data)
    except InputError as error:
        return error.problems
    return rows.frame.rows(), rows.dimensions, rows.warnings


@pytest.mark.parametrize("at", [100, 200, 301])
@pytest.mark.parametrize("insert", [*INSERTS, "Total,,45000,"])
def test_the_fast_path_agrees_with_the_slow_one(monkeypatch, insert, at):
    data = "\n".join([*LONG[:at], insert, *LONG[at:]])
    fast = outcome(data)
    monkeypatch.setattr(table_module, "read_in_bulk", lambda *_: None)
    assert fast == outcome(data)


@pytest.mark.parametrize("top", ["", "Nightly results\n\n"])
@pytest.mark.parametrize("marks", [",.", ";.", ";,", "\t."])
def test_long_files_stay_on_the_fast_path(monkeypatch, top, marks):
    monkeypatch.setattr(table_module, "split", None)
    rows = table(top + "\n".join(LONG).translate(str.maketrans(",.", marks)))
    assert (values(rows, "qps")[-1], rows.frame["line"][-1]) == (299.5, 301 + top.count("\n"))


def test_repeats_under_a_label_that_is_written_once_are_not_pooled_with_anothers():
    rows = table("test,time_s\nparse,1.5\n,1.6\nemit,8.5\n,8.6\n")
    assert tuples(rows) == [("parse", 1.5), ("parse", 1.6), ("emit", 8.5), ("emit", 8.6)]
