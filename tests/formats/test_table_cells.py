import pytest

from results.formats.values.units import canonical_unit, conversion_factor
from tests.formats.reading import metrics, refusal, table, tuples, values, warned


def test_cells_are_converted_to_one_unit():
    rows = table("test,latency\nA,900 ms\nB,1.08 s\nC,250µs\nD,1m30s\n")
    assert (metrics(rows), values(rows, "latency")) == (
        [("latency", "ms", "lower")],
        [900, 1080, 0.25, 90000],
    )


def test_unlike_units_are_refused():
    problem = refusal("test,latency\nA,900 ms\nB,1.08 MB\n")
    assert (problem.line, "MB" in problem.message, "in ms" in problem.message) == (3, True, True)


def test_a_bare_number_among_units_needs_the_option():
    data = "test,latency\nA,900\nB,1.08 s\n"
    assert refusal(data).line == 2
    assert values(table(data, "unit=latency=ms"), "latency") == [900, 1080]


def test_missing_values_are_never_zero():
    rows = table("test,qps\na,NaN\nb,NA\nc,-\nd,\ne,5\nf,inf\ng,1e999\n")
    assert values(rows, "qps") == [5]
    assert warned(rows, "4 cells with no value").message.endswith("lines 2, 3, 4, 5")
    assert warned(rows, "2 cells with an infinite").line == 7


@pytest.mark.parametrize("good", [0, 2, 999])
@pytest.mark.parametrize("bad", ["abc", "12abc", "1.2.3", "10²", "<5"])
def test_a_bad_cell_never_makes_a_dimension(good, bad):
    problem = refusal("test,qps\n" + "".join(f"t{n},{n}\n" for n in range(good)) + f"last,{bad}\n")
    assert (problem.line, problem.column) == (good + 2, "qps")


@pytest.mark.parametrize(
    ("data", "line", "column"),
    [
        ("test,frobs\na,1\nb,abc\nc,3\n", 3, "frobs"),
        ("test,qps\na,1\n\nb,abc\nc,3\n", 4, "qps"),
        ("test,old,new\na,1,tbd\nb,2,tbd\n", 2, "new"),
        ("a,abc,5\nb,1,2\nc,3,4\n", 1, "col-1"),
        ("test,qps\nscan,12,5\n", 2, None),
        ("test,qps\na,1\nb\nc,3\n", 3, None),
        ("test;qps\na;1.5\nb;2,5\n", 3, "qps"),
        ("test,qps,QPS\na,1,2\n", 1, "qps"),
    ],
)
def test_faults_are_placed(data, line, column):
    problem = refusal(data)
    assert (problem.line, problem.column) == (line, column)


def test_an_ambiguous_comma_names_both_readings():
    data = "test;qps\nscan;1,234\n"
    assert all(part in refusal(data).message for part in ("1234", "1.234", "`decimal"))
    assert values(table(data, "decimal=,"), "qps") == [1.234]
    assert values(table(data, "decimal=."), "qps") == [1234]


def test_other_cells_settle_the_decimal_mark():
    assert tuples(table("test;qps;p99\na;1,234;2,5\n")) == [("a", 1.234, 2.5)]
    assert tuples(table("test;qps;p99\na;1.234;2,5\n")) == [("a", 1234, 2.5)]
    assert tuples(table("test;qps;p99\na;1,234;2.5\n")) == [("a", 1234, 2.5)]


def test_a_likely_mark_is_still_reported():
    assert warned(table('test,qps\na,"1,234"\n'), "read as 1234").line == 2
    assert values(table("test;qps;p99\na;1.200;0.5\nb;340;2\n"), "qps") == [1.2, 340]
    for whole in (2, 3400):
        assert values(table(f"test\tqps\na\t1.200\nb\t{whole}\n"), "qps") == [1.2, whole]
    assert values(table('[{"test": "a", "qps": 1.234}, {"test": "b", "qps": 340}]'), "qps") == [1.234, 340]


@pytest.mark.parametrize(
    "data",
    [
        "test;qps\na;1.200\nb;980\n",
        "test;qps\na;1.200\nb;5\nc;15000\n",
        "test;qps\na;1.200\nb;3.400\n",
        "test;old;new\na;980;1.200\n",
        "test;latency\na;1.200 ms\nb;980 ms\n",
        "test\tqps\na\t1.200\nb\t340\n",
        "test  latency\na  1.200 ms\nb  340 ms\n",
    ],
)
def test_a_point_that_may_group_thousands_is_refused(data):
    problem = refusal(data)
    assert problem.line == 2
    assert "`1.200" in problem.message
    assert "`decimal=,`" in problem.message
    assert 1200 in table(data, "decimal=,").frame.row(0) + table(data, "decimal=,").frame.row(1)


def test_names_and_versions_keep_their_text():
    long = "x" * 300
    rows = table(f"\ufefftest,version,qps\n读取,9.9,1\n???,9.10,2\n{long}a,10.0,3\n{long}b,NA,4\n")
    assert [row[:2] for row in tuples(rows)] == [
        ("读取", "9.9"),
        ("???", "9.10"),
        (f"{long}a", "10.0"),
        (f"{long}b", "NA"),
    ]


def test_an_exports_guard_against_formulas_is_removed():
    assert tuples(table("test,qps\n'=1+1,1\n'tis,2\n''@x,3\n")) == [("=1+1", 1), ("'tis", 2), ("'@x", 3)]


@pytest.mark.parametrize(
    ("spelling", "iso"),
    [
        ("2024-03-14T09:00+02:00", "2024-03-14T07:00:00Z"),
        ("2024-03-14 07:00Z", "2024-03-14T07:00:00Z"),
        ("2024-03-14 09:00 UTC+02", "2024-03-14T07:00:00Z"),
        ("Thu Mar 14 07:00:00 UTC 2024", "2024-03-14T07:00:00Z"),
        ("14/03/2024", "2024-03-14"),
        ("3/14/2024", "2024-03-14"),
        ("01.03.2024", "2024-03-01"),
        ("2024/03/01", "2024-03-01"),
        ("1 Mar 2024", "2024-03-01"),
        ("45352", "2024-03-01"),
    ],
)
def test_dates(spelling, iso):
    assert tuples(table(f"date,qps\n{spelling},1\n")) == [(iso, 1)]


def test_doubtful_dates_are_reported():
    rows = table("date,qps\n2024-03-14 07:00,1\n")
    assert (tuples(rows), warned(rows, "UTC").line) == ([("2024-03-14T07:00:00Z", 1)], 2)
    rows = table("date,qps\n01/02/2024,1\n")
    assert (tuples(rows), warned(rows, "day or the month").line) == ([("01/02/2024", 1)], 2)


@pytest.mark.parametrize(
    ("unit", "to", "factor"),
    [
        ("s", "ms", 1000),
        ("ns", "us", 0.001),
        ("us/op", "ns/op", 1000),
        ("ns/op", "ms", 1e-6),
        ("MiB", "KiB", 1024),
        ("MB/s", "B/s", 1e6),
        ("Mbit/s", "kB/s", 125),
        ("1/s", "1/min", 60),
        ("ms", "MB", None),
        ("MB/s", "1/s", None),
        ("frobs", "frobs", 1),
    ],
)
def test_conversion_factors(unit, to, factor):
    assert conversion_factor(unit, to) == factor


def test_units_have_one_spelling():
    spellings = ["µs", "msec", "req/sec", "bytes", "MiB per s", "p99"]
    assert list(map(canonical_unit, spellings)) == ["us", "ms", "1/s", "B", "MiB/s", None]


def test_labels_that_may_be_slips_are_reported():
    assert warned(table("config,qps\nold,1\nOLD,2\n"), "only in case").line == 3
    assert warned(table("test,threads,qps\na,1,5\n,2,6\n"), "row above").line == 3


def test_a_time_with_a_comma_and_three_digits_needs_something_to_settle_it():
    assert "`decimal=,`" in refusal("test\ttime (s)\na\t1,200\nb\t3,400\n").message
    assert values(table("test\ttime (s)\na\t1,200\nb\t340\n"), "time") == [1200, 340]
    assert values(table("test\tqps\na\t1,200\nb\t3,400\n"), "qps") == [1200, 3400]


@pytest.mark.parametrize(
    "data",
    [
        '{"unit": "us", "results": [{"name": "a", "time": 950}]}',
        '{"unit": "us", "results": [{"name": "a", "time": 950, "errors": 3}]}',
        '{"timeUnit": "us", "results": [{"name": "a", "time": 950}]}',
        "name,time,time_unit,memory,memory_unit\na,950,us,3,MB\n",
    ],
)
def test_a_unit_that_stands_apart_is_the_metrics(data):
    rows = table(data)
    assert (rows.dimensions, metrics(rows)[0]) == (["name"], ("time", "us", "lower"))
    assert all(unit != "us" for _, unit, _ in metrics(rows)[1:])


def test_a_row_with_no_unit_does_not_take_anothers():
    data = "test,time,unit\na,1,s\nb,1200,\n"
    assert "`unit=time=" in refusal(data).message
    assert values(table(data, "unit=time=ms"), "time") == [1000, 1200]
