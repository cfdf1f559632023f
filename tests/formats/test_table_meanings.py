"""What a table states beats a guess from a name."""

import pytest

from results.formats.column_hints import ColumnHints
from results.formats.values.name_directions import guess_better
from results.formats.values.names import unit_in_name
from tests.formats.reading import metrics, table, tuples, values, warned
from tests.formats.test_table_spreads import understood


@pytest.mark.parametrize(
    ("header", "metric"),
    [
        ("time (higher is better)", ("time", None, "higher")),
        ("Time (ms, higher is better)", ("time", "ms", "higher")),
        ("Score [lower=better]", ("score", None, "lower")),
        ("lat ↑ (ms)", ("lat", "ms", "higher")),
        ("FID↓", ("fid", None, "lower")),
        ("size (↓)", ("size", None, "lower")),
        ("cost - the higher the better", ("cost", None, "higher")),
        ("qps (higher is worse)", ("qps", "1/s", "lower")),
        ("frobs_lower_is_better", ("frobs", None, "lower")),
        ("Download ↓ (Mbps)", ("download ↓", "Mbit/s", "higher")),
    ],
)
def test_a_header_states_a_direction_which_an_export_keeps_where_the_name_misleads(header, metric):
    text = f"test\t{header}\na\t600\nb\t300\n"
    assert metrics(table(text)) == [metric]
    assert metrics(table(understood(text).to_csv()))[0][2] in (metric[2], "none")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("test,time,higher_is_better\na,1.5,true\nb,2.5,true", [("time", None, "higher")]),
        ("test,time,lower_is_better\na,1.5,0\nb,2.5,0", [("time", None, "higher")]),
        ("# higher is better\n# unit: h\ntest,time\na,1.5", [("time", "h", "higher")]),
        ("test,time,unit of time\na,1.5,ms\nb,2.5,s", [("time", "ms", "lower")]),
        ('{"units": {"time": "us"}, "results": [{"name": "a", "time": 1.5}]}', [("time", "us", "lower")]),
        ("test,unit,old,new\nlink,s,30,60\nstartup,ms,120,240", [("value", "s", "lower")]),
        ("test,old,new\nsleep_10_ms,400,200\nsleep_20_ms,30,60", [("value", None, "none")]),
        (
            "test,old,new\nPSNR↑,30.1,31\nLPIPS↓,0.3,0.2",
            [("value_higher", None, "higher"), ("value_lower", None, "lower")],
        ),
        (
            "test,metric,value,better\na,time,3,higher\na,frobs,4,lower",
            [("time", None, "higher"), ("frobs", None, "lower")],
        ),
        (
            "test,compression,decompression\na,700 MB/s,4900 MB/s\nb,41 MB/s,410 MB/s",
            [("compression", "MB/s", "higher"), ("decompression", "MB/s", "higher")],
        ),
    ],
)
def test_rows_and_titles_state_units_and_directions(text, expected):
    assert metrics(table(text + "\n")) == expected


@pytest.mark.parametrize(
    "text",
    [
        "test,unit,old,new\ncompress,MB/s,400,200\nlink,s,30,60\nget,ops/s,900,450\nstartup,ms,120,240\n",
        "test,old,new\ncompress (MB/s),400,200\nlink_s,30,60\nget ops/s,900,450\nstartup [ms],120,240\n",
    ],
)
def test_rows_in_unlike_units_become_a_metric_for_each_kind(text):
    rows = table(text)
    assert [(each.unit, each.better) for each in rows.metrics] == [
        ("MB/s", "higher"),
        ("s", "lower"),
        ("1/s", "higher"),
    ]
    assert values(rows, "value_time", config="new") == [60, 0.24]


def test_a_stated_direction_beats_what_a_dataset_guessed_but_not_what_it_was_told():
    stated = "test,time ↑\na,1.5\n"
    guessed = ColumnHints().learn(table("test,time\na,1.5\n"))
    told = ColumnHints().learn(table("test,time\na,1.5\n", "better=time=none"))
    assert [table(stated, hints=each).metrics[0].better for each in (guessed, told)] == ["higher", "none"]


@pytest.mark.parametrize("header", ["Diff", "Δ%", "new/old", "gap", "speedup"])
def test_a_column_of_differences_is_no_build(header):
    rows = table(f"test,old,new,{header}\na,10,12,2\nb,100,80,-20\n")
    assert set(rows.frame["d:config"].drop_nulls()) == {"old", "new"}
    assert [metric.undirected for metric in rows.metrics] == [True, False]
    rows = table(f"Metric,Task,old,new,{header},Unit\nThroughput,a,400,440,40,ops/s\nLatency,a,22,20,-2,ms\n")
    assert tuples(rows) == [("a", "old", 400, 22), ("a", "new", 440, 20)]
    assert warned(rows, "compares other columns")


@pytest.mark.parametrize("name", ["pause", "pause_ms"])
def test_a_setting_that_alone_tells_rows_apart_is_a_dimension_wherever_it_stands(name):
    cells = [(t, p, b) for b in ("old", "new") for p in (0.005, 0.025) for t in (1, 2)]
    lines = [f"{t},{t * 500},{p},{400 + i},{b}\n" for i, (t, p, b) in enumerate(cells)]
    assert table(f"threads,requests,{name},qps,build\n" + "".join(lines)).dimensions == [
        "threads",
        name,
        "build",
    ]


@pytest.mark.parametrize("name", ["seed", "random_state", "data_seed"])
def test_a_seed_numbers_repeats(name):
    rows = table(f"model,accuracy,{name},run\na,0.9,42,1\na,0.8,1712345678,1\n")
    assert {rows.repeat, rows.nested_repeat} == {name, "run"}


def test_a_clock_that_restates_seconds_is_a_note():
    rows = table("s\th:m:s\tmax_rss\tmean_load\n65.2\t0:01:05\t210.5\t98.0\n")
    assert metrics(rows) == [("s", "s", "lower"), ("max_rss", "MiB", "lower"), ("mean_load", "%", "none")]
    assert (rows.dimensions, rows.notes) == ([], ["h:m:s"])
    assert metrics(table("rule,s,h:m:s\nalign,65.2,0:01:05\n")) == [("s", "s", "lower")]
    assert values(table("rule,time,rss\nalign,0:01:05,210.5\n"), "time") == [65]


def test_the_insert_benchmarks_percentiles_are_of_a_rate():
    rows = table("ips,qps,rps,cpupq,maxop,p50,p99,tag\n50000,0,1000,32,0.2,50500,45000,old\n")
    better = {metric.name: metric.better for metric in rows.metrics}
    assert (better["rps"], better["p50"], better["p99"]) == ("none", "higher", "higher")


@pytest.mark.parametrize(
    ("better", "names"),
    [
        ("higher", "tflops success_rate hit_rate cache_hit_ratio test_acc top1 mAP50"),
        ("lower", "ram_mb jitter rmse val_loss top1_err latency_under_load forward_pass_ms reduction_ms"),
        ("none", "p99_pass time_saved_ms requests_without_errors throughput_drop GFLOPs top1_diff"),
    ],
)
def test_directions_of_names(better, names):
    assert {guess_better(name, unit_in_name(name)) for name in names.split()} == {better}


def test_a_percentiles_rank_is_no_unit():
    rows = table("Label,Average,90% Line,99.9% Line,50%,95% latency ms,Error %\na,12,20,30,11,22,0.5\n")
    assert [metric.unit for metric in rows.metrics] == [None, None, None, None, "ms", "%"]
    assert "e:average" not in rows.frame.columns


@pytest.mark.parametrize("name", ["timestamp", "timeStamp (ms)", "ts_ns", "rank"])
def test_a_timestamp_or_a_rank_is_no_metric_and_splits_no_rows(name):
    rows = table(f"test,qps,{name}\na,5.5,0.25\nb,6.5,12.75\n")
    assert (rows.dimensions, len(rows.metrics)) == (["test"], 1)


@pytest.mark.parametrize("rivals", [("PostgreSQL", "MySQL"), ("foo", "bar")])
def test_with_no_header_the_queries_are_the_tests(rivals):
    rows = table("".join(f"{rival},{query},10.5\n" for query in ("q1", "q2") for rival in rivals))
    assert rows.dimensions == ["config", "test"]


def test_measurements_are_no_dimensions_whatever_their_names_end_in():
    rows = table(
        "n_trees,auc_train,auc_test,memory before/after\n1,73.1,69.2,6.1 / 9 MB\n100,82.9,72.9,7.5 / 9 MB\n"
    )
    assert (rows.dimensions, rows.notes) == (["n_trees"], ["memory before/after"])


def test_a_long_table_of_percentiles_takes_each_metrics_unit():
    rows = table("metric_name,metric_unit,x_value,y_value_50\nspeed,ms,4096,0.5\nmemory,MB,4096,256.5\n")
    assert (rows.dimensions, metrics(rows)) == (
        ["x_value"],
        [("speed", "ms", "lower"), ("memory", "MB", "lower")],
    )
