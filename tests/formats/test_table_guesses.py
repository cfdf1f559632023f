"""Long or wide, set or measured; and tables as data frames and scripts print them."""

import random

import pytest

from tests.formats.reading import metrics, table, tuples, warned


def shape(text):
    rows = table(text)
    return " ".join(rows.dimensions), " ".join(metric.name for metric in rows.metrics)


@pytest.mark.parametrize(
    ("text", "dimensions", "measured"),
    [
        ("test,foo,bar\na,123.4,5.6\nb,823.1,7.9\n", "test", "foo bar"),
        ("engine,wamp,samp,flushes\na,12.5,1.12,4410\nb,30.1,1.52,8812\n", "engine", "wamp samp flushes"),
        ("test,read (ms),write (ms)\na,1.2,1.3\nb,11.5,12.5\n", "test", "read write"),
        ("test,python,c\nfib,31.2,0.21\nsort,12.1,0.35\n", "test config", "value"),
        ("test,ant,bee\nread,1234,1900\nwrite,31,22\n", "test config", "value"),
        ("test,debug,release\nread,1234,1500\nwrite,310,350\n", "test config", "value"),
        ("test,plain,fast,low-latency\nread,1234,1500,1410\nwrite,301,280,310\n", "test config", "value"),
        ("test,pg15 (ms),pg16 (ms)\na,1234.5,1100.2\n", "test config", "value"),
        ("test,before,after,change\na,1234,1500,+21.6%\nb,301,280,-7%\n", "test config", "change value"),
        ("test,qps,pool\na,1234,16\na,1334,32\nb,1534,16\nb,1634,32\n", "test pool", "qps"),
        ("test,fsync,tps\na,0,1234\na,1,834\n", "test fsync", "tps"),
        ("config,second,qps\na,0,5\na,1,6\na,2,7\nb,0,5\nb,1,8\nb,2,9\n", "config second", "qps"),
        ("test,pool,tps\na,16,1234\na,32,834\na,auto,900\n", "test pool", "tps"),
        ("test,warmup,pool,tps\na,10,16,1234\na,10,32,834\n", "test warmup pool", "tps"),
        ("test,alpha,foo\na,0.1,1234\na,0.2,1334\nb,0.1,1534\nb,0.2,1634\n", "test alpha", "foo"),
        ("read 1 1234.5\nread 8 5234.5\nwrite 1 234.5\nwrite 8 834.5\n", "test col-1", "value"),
        ("target_qps,qps\n1000,999\n2000,1998\n4000,3500\n", "target_qps", "qps"),
        ("delay_ms,tps\n0,1234\n5,845\n20,311\n", "delay_ms", "tps"),
        ("test,mean,user,system\na,1.52,1.31,0.15\nb,2.52,2.31,0.17\n", "test", "mean user system"),
        ("test,variable,value\na,mysql,1234\na,pg,1200\n", "test variable", "value"),
    ],
)
def test_roles_and_shape(text, dimensions, measured):
    assert shape(text) == (dimensions, measured)


def test_columns_that_could_be_either_are_metrics_with_a_warning():
    rows = table("test,foo,bar\na,100,310\nb,210,95\n")
    assert rows.dimensions == ["test"]
    assert warned(rows, "`across`").line == 1


def test_numbered_runs_are_repeats():
    rows = table("test,Run 1,Run 2\na,1234,1250\n")
    assert (rows.repeat, rows.across) == ("run", None)
    assert tuples(rows) == [("a", "1", 1234), ("a", "2", 1250)]


def test_sixty_configurations_by_five_hundred_tests():
    draw = random.Random(1)
    names = [f"cfg_{draw.choice(['fast', 'mem', 'threads', 'lz4', 'a'])}_{n}" for n in range(60)]
    levels = [draw.uniform(10, 1e5) for _ in range(500)]
    lines = [[f"t{n}", *(f"{x * draw.uniform(0.8, 1.2):.1f}" for _ in names)] for n, x in enumerate(levels)]
    rows = table("\n".join(map(",".join, [["test", *names], *lines])))
    assert (rows.dimensions, rows.frame.height) == (["test", "config"], 30_000)


def test_sixty_settings_by_five_hundred_runs():
    draw = random.Random(1)
    levels = [["0", "1"], ["16", "64"], ["0.1", "0.5", "0.9"], ["30", "70", "150"], ["7"]] * 12
    names = [f"knob{n}" for n in range(60)]
    lines = [[*map(draw.choice, levels), f"{draw.uniform(1e3, 1e4):.1f}"] for _ in range(500)]
    assert table("\n".join(map(",".join, [[*names, "tps"], *lines]))).dimensions == names


@pytest.mark.parametrize(
    ("name", "options", "first"), [("pool", [], "10"), ("pool", ["dims=pool"], "10.0"), ("pg", [], "10.0")]
)
def test_whole_numbers_saved_as_floats(name, options, first):
    assert tuples(table(f"{name},qps\n10.0,1234\n20.0,2345\n", *options))[0][0] == first


GROUPED = """\
                  qps
test  threads        
read  1        1234.5
      8        5234.5
write 1         234.5
      8         834.5
"""  # noqa: W291
FOUR = [("read", "1", 1234.5), ("read", "8", 5234.5), ("write", "1", 234.5), ("write", "8", 834.5)]


@pytest.mark.parametrize(
    "text",
    [
        GROUPED,
        "threads       1       8\ntest                   \n"
        "read     1234.5  5234.5\nwrite     234.5   834.5\n",
        "test,threads,qps\nread,1,1234.5\n,8,5234.5\nwrite,1,234.5\n,8,834.5\n",
    ],
)
def test_labels_that_are_written_once(text):
    assert tuples(table(text)) == FOUR


@pytest.mark.parametrize(
    "text",
    [
        ",test,threads,qps\n7,read,1,1234.5\n3,write,8,834.5\n",
        "Unnamed: 0,test,threads,qps\n0,read,1,1234.5\n1,write,8,834.5\n",
        '{"test":{"0":"read","1":"write"},"threads":{"0":1,"1":8},"qps":{"0":1234.5,"1":834.5}}',
        '{"columns":["test","threads","qps"],"index":[0,1],"data":[["read",1,1234.5],["write",8,834.5]]}',
        "│ test │ threads │ qps │\n│ varchar │ int32 │ double │\n├──┼──┼──┤\n"
        "│ read │ 1 │ 1234.5 │\n│ write │ 8 │ 834.5 │\n",
        "│ test ┆ threads ┆ qps │\n│ --- ┆ --- ┆ --- │\n│ str ┆ i64 ┆ f64 │\n╞══╪══╪══╡\n"
        "│ read ┆ 1 ┆ 1234.5 │\n│ write ┆ 8 ┆ 834.5 │\n",
        "test=read threads=1 qps=1234.5\ntest=write threads=8 qps=834.5\n",
        "read: threads=1, qps=1,234.5\nwrite: threads=8, qps=834.5\n",
        "read threads 1 qps 1234.5\nwrite threads 8 qps 834.5\n",
        "> test,threads,qps\n> read,1,1234.5\n> write,8,834.5\n",
    ],
)
def test_one_table_as_programs_print_it(text):
    rows = table(text)
    assert (rows.dimensions, metrics(rows)) == (["test", "threads"], [("qps", "1/s", "higher")])
    assert tuples(rows) == [FOUR[0], FOUR[3]]


def test_other_forms_of_pandas_and_scripts():
    levels = table(",qps,qps\n,mean,std\ntest,,\nread,1234.5,12.1\n")
    assert [metric.name for metric in levels.metrics] == ["qps mean", "qps std"]
    assert tuples(table("test,elapsed\na,0 days 00:01:02.500000\n")) == [("a", 62.5)]
    assert tuples(table("read: 12.5 ops/s\nwrite: 3 ops/s\n")) == [("read", 12.5), ("write", 3)]


def test_assignments_in_a_label_are_no_fields():
    assert tuples(table("m=8 time=10,120\nm=8 time=20,100\n"))[0] == ("m=8 time=10", 120)


def test_a_steady_measurement_with_outliers_is_no_setting():
    rows = table("noop,call\n47,133\n" + "".join(f"28,{120 + n % 7}\n" for n in range(90)))
    assert rows.dimensions == []


def test_a_counter_in_a_file_without_a_header_is_no_metric():
    rows = table("".join(f"{test};{n};2.8{n}\n" for test in "ab" for n in (1, 2, 3)))
    assert [metric.name for metric in rows.metrics] == ["value"]
