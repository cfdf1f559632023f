"""Headers that take two lines, hold a title, or leave columns out."""

import pytest

from tests.formats.reading import FIXTURES, metrics, refusal, table, tuples, values, warned

NAMES = "test        qps      p99      qps      p99\n"
ROWS = "small      1000      2.5      400      8.0\nlarge       600      4.0      250     12.5\n"
CSV = "small,1000,2.5,400,8.0\nlarge,600,4.0,250,12.5\n"
JOTTED = "scan,old,900,,\nscan,new,945,,rerun\nload,old,410,,\nload,new,431,1.05,\n"
STATUS = "Com_select\t120000\nInnodb_dump_status\tnot started\nSlow_queries\t2\nBytes_sent\t81\nUptime\t600\n"


@pytest.mark.parametrize(
    "text",
    [
        "           read     read    write    write\n" + NAMES + ROWS,
        "         ---- read ----   ---- write ----\n" + NAMES + ROWS,
        "               read              write\n" + NAMES + ROWS,
        "test       read     read    write    write\n" + NAMES.replace("test", "    ") + ROWS,
        "loaded 100 rows in table t1\nstarting 3 workers\n\n    read     write\n" + NAMES + ROWS,
        "test,read,read,write,write\n,qps,p99,qps,p99\n" + CSV,
        "test,read,,write,\n,qps,p99,qps,p99\n" + CSV,
        ",read,,write\ntest,qps,p99,qps,p99\n" + CSV,
    ],
)
def test_groups_are_folded_into_the_names(text):
    rows = table(text)
    assert [(name, better) for name, _, better in metrics(rows)] == [
        ("read qps", "higher"),
        ("read p99", "lower"),
        ("write qps", "higher"),
        ("write p99", "lower"),
    ]
    assert (rows.dimensions, tuples(rows)[0]) == (["test"], ("small", 1000, 2.5, 400, 8))


@pytest.mark.parametrize(
    ("text", "third"),
    [
        (",read,,write,\ntest,1,8,1,8\n" + CSV, "write 1"),
        (
            "               read              write\ntest          1        8        1        8\n" + ROWS,
            "write 1",
        ),
        ("threads,1,1,8,8\ntest,qps,p99,qps,p99\n" + CSV, "8 qps"),
    ],
)
def test_either_line_may_hold_numbers(text, third):
    assert values(table(text), third) == [400, 250]


def test_wrapped_names_are_joined():
    rows = table(
        "            queries    average       peak\n"
        "test     per second    latency     memory\n"
        "small          1000        2.5        400\n"
    )
    assert metrics(rows) == [
        ("queries per second", "1/s", "higher"),
        ("average latency", None, "lower"),
        ("peak memory", None, "lower"),
    ]


@pytest.mark.parametrize("above", ["          Host: dbx   Disk: nvme", "       Benchmark results"])
def test_a_title_is_no_part_of_the_header(above):
    rows = table(f"{above}\ntest        qps      p99\na          1000      2.5\n")
    assert [metric.name for metric in rows.metrics] == ["qps", "p99"]


def test_a_row_is_no_part_of_the_header():
    assert "two columns" in refusal("test,qps,qps,p99,p99\na,1,2,1,2\nb,3,3,4,4\n").message


@pytest.mark.parametrize(
    "text",
    [
        "col-1 : old\ncol-2 : new\n\ncol-1\tcol-2\t-> reads\n10\t11\ta\n\ncol-1\tcol-2\t-> writes\n7\t8\tb\n",
        "reads,old,new\na,10,11\nwrites,old,new\nb,7,8\n",
    ],
)
def test_a_title_over_the_labels(text):
    rows = table(text)
    assert rows.dimensions == ["title", "test", "config"]
    assert tuples(rows)[1:3] == [("reads", "a", "new", 11), ("writes", "b", "old", 7)]


def test_a_rule_shows_the_columns():
    rows = table(FIXTURES / "strace-c.txt")
    assert (rows.dimensions, values(rows, "calls")) == (["syscall"], [1000, 500, 200, 100])
    assert (values(rows, "errors", syscall="futex"), values(rows, "errors")) == ([40], [40, 25])


def test_what_is_jotted_beside_a_table_is_neither_a_metric_nor_a_dimension():
    numbers, remark = (table(FIXTURES / f"unnamed-{name}.xlsx") for name in ("numbers", "remark"))
    assert tuples(numbers) == tuples(remark) == tuples(table("test,build,qps,,\n" + JOTTED))
    assert warned(numbers, "no header was left out").line == 3
    assert remark.frame["n:note"].to_list() == [None, "rerun after reboot", None, None]


@pytest.mark.parametrize(
    "text",
    [
        STATUS,
        "Variable_name\tValue\n" + STATUS,
        "+---+---+\n| Variable_name | Value |\n+---+---+\n| "
        + STATUS.replace("\t", " | ").replace("\n", " |\n| ")[:-2]
        + "+---+---+\n",
    ],
)
def test_a_servers_counters_are_metrics_with_no_direction(text):
    rows = table(text)
    assert metrics(rows) == [
        (name, None, "none") for name in ("Com_select", "Slow_queries", "Bytes_sent", "Uptime")
    ]
    assert tuples(rows) == [(120000, 2, 81, 600)]
    assert tuples(table(text * 2))[1] == ("2", 120000, 2, 81, 600)


def test_a_counter_named_like_a_status_fails_no_run():
    assert table(STATUS + "Com_show_status\t1\n").frame["failed"].to_list() == [None]
