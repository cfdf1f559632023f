"""Tables from other fields than databases: models, curves, rates, and words in place of numbers."""

import pytest

from results.formats.column_hints import ColumnHints
from results.formats.problems import NoResultsError
from results.formats.rows import FAILED, margin_column
from results.formats.values.name_directions import guess_better
from results.formats.values.names import unit_in_name
from tests.formats.reading import metrics, refusal, table, tuples, values


@pytest.mark.parametrize(
    ("beside", "directions"),
    [
        ('"higher_is_better": true', ["higher", "lower"]),
        ('"meta": {"direction": "maximize"}', ["higher", "lower"]),
        ('"description": "Time on one charge (higher is better)"', ["higher", "lower"]),
        ('"higher_is_better": {"time": false, "memory": true}', ["lower", "higher"]),
    ],
)
def test_a_direction_beside_json_records(beside, directions):
    records = '[{"name": "a", "time": 9.5, "memory": 3.3}, {"name": "b", "time": 5.1, "memory": 4.3}]'
    rows = table(f'{{{beside}, "results": {records}}}')
    assert (rows.dimensions, [metric.better for metric in rows.metrics]) == (["name"], directions)


@pytest.mark.parametrize(
    ("lists", "dimension", "repeat"),
    [
        ('"bpp": [0.13, 0.21, 0.32], "psnr": [27.5, 29.1, 30.9]', "position", None),
        ('"threads": [1, 2, 4], "qps": [100.5, 190.5, 350.5]', "threads", None),
        ('"sizes": [100, 1000, 10000], "time": [0.1, 1.2, 13.5]', "sizes", None),
        ('"time": [3.5, 2.1, 1.9], "qps": [100.5, 160.5, 180.5]', "run", "run"),
        ('"warmup_ms": [90.5], "times_ms": [10.5, "timeout", 10.6]', "run", "run"),
    ],
)
def test_parallel_lists_are_a_curve_or_repeats(lists, dimension, repeat):
    rows = table(f"{{{lists}}}")
    assert (rows.dimensions, rows.repeat, rows.frame.height) == ([dimension], repeat, 3)


def test_billions_are_no_bytes():
    assert tuples(table("model,size,acc\nm,7B,0.5\nm,350M,0.3\n")) == [("m", "7B", 0.5), ("m", "350M", 0.3)]
    assert metrics(table("model,acc,params (B)\na,0.5,6.7\nb,0.6,13.1\n"))[1][1] is None
    assert metrics(table("test,qps,size\na,1.5,17B\nb,2.5,131B\n"))[1][1] == "B"


@pytest.mark.parametrize(
    "header",
    [
        "      queries     average\n      served      request\ntest  per second  latency\n",
        "      queries     average\n      per         latency\ntest  second\n",
    ],
)
def test_a_header_of_three_lines(header):
    rows = table(header + "a     1200.5      3.5\nb     1300.5      3.6\n")
    assert [each[1:] for each in metrics(rows)] == [("1/s", "higher"), (None, "lower")]
    assert rows.warnings == []


def test_a_word_of_failure_in_place_of_a_number():
    rows = table("test,old,new\na,1.5,OOM\nb,X,timed out\n")
    assert values(rows, "value") == [1.5]
    assert rows.frame[FAILED].is_not_null().to_list() == [False, True, True, True]
    assert table("test,ms\na,1.5\nb,X\n", "missing=X").frame[FAILED].count() == 0
    assert refusal("test,ms\na,1.5\nb,later\n").line == 3


@pytest.mark.parametrize(
    ("name", "unit", "better"),
    [
        ("t/s", "1/s", "higher"),
        ("tok_s", "1/s", "higher"),
        ("avg_ts", None, "higher"),
        ("per second", "1/s", "higher"),
        ("GFLOPs/s", "Gflops/s", "higher"),
        ("Mops/s", "M/s", "higher"),
        ("mrays_per_sec", "Mrays/s", "higher"),
        ("tokens_per_second.p50", "1/s", "higher"),
        ("latency_ms_p99_9", "ms", "lower"),
        ("accuracy_p50", None, "higher"),
        ("RunTimeInMilliseconds", "ms", "lower"),
        ("zone-cycles/cpu_second", "1/s", "none"),
        ("time_per_100_tokens_s", "s", "lower"),
        ("eval/samples_per_second", "1/s", "higher"),
        ("test/accuracy", None, "higher"),
        ("tokens/s/request", None, "higher"),
        ("queries_s", "s", "lower"),
        ("active_flops", None, "none"),
        ("p95_within_slo", None, "none"),
        ("memory_freed_mb", "MB", "none"),
    ],
)
def test_rates_and_what_looks_like_them(name, unit, better):
    assert (unit_in_name(name), guess_better(name, unit)) == (unit, better)


def test_cells_with_a_rate_or_a_comparison_are_numbers():
    rows = table(
        "lib\tprompt\tspeed\ttime\nx\t173 t/s\t12 reads/s\t3.6 (best)\ny\t102 t/s\t15 reads/s\t4.4 (1.2x)\n"
    )
    assert tuples(rows) == [("x", 173, 12, 3.6), ("y", 102, 15, 4.4)]


def test_settings_by_their_names():
    rows = table("submethod,qps,num_gpu,blockSize,build\n-1M,1.5,3,96,20.606487035751\n")
    assert rows.dimensions == ["submethod", "num_gpu", "blockSize"]


@pytest.mark.parametrize("cells", [("1.10", "0.50", "1.33"), ("10.0", "-50.0", "33.3")])
def test_a_ratio_of_two_columns_is_no_build(cells):
    rows = table("test,old,new,f\na,100,110,{}\nb,200,100,{}\nc,30,40,{}\n".format(*cells))
    assert values(rows, "value") == [100, 110, 200, 100, 30, 40]


def test_comments_that_differ_in_a_number_are_titles():
    rows = table("# gpus=2\ntest,ms\na,1.5\nb,2.5\n# gpus=4\na,3.5\nb,4.5\n")
    assert values(rows, "ms", title="gpus=4") == [3.5, 4.5]


@pytest.mark.parametrize(
    ("files", "notes"),
    [(("old/run1.txt", "old/run2.txt", "new/run1.txt"), ["file"]), (("a.txt", "b.txt", "a.txt"), [])],
)
def test_an_exports_file_is_a_note_unless_it_tells_rows_apart(files, notes):
    assert table("file,config,ms\n{},old,1.5\n{},old,1.6\n{},new,2.5\n".format(*files)).notes == notes


@pytest.mark.parametrize(
    ("text", "better"),
    [
        ("# Output throughput (tokens/s)\nlib,mean,p99\na,63,82\nb,21,23\n", "higher"),
        ("# Memory bandwidth\nlib,p50,p99\na,63,82\nb,21,23\n", "higher"),
        ("# Throughput\nlib,qps,p99\na,6300,82\nb,2100,23\n", "lower"),
        ("# Load of 500 rps\nlib,p50,p99\na,63,82\nb,21,23\n", "lower"),
        ("# Latency against QPS\nlib,p50,p99\na,63,82\nb,21,23\n", "none"),
        ("# Response time\nlib,p25,p99\na,63,82\nb,21,23\n", "lower"),
        ("lib,p25,p99\na,63,82\nb,21,23\n", "none"),
        ("lib,p50,p99\na,63,41\nb,21,15\n", "higher"),
        ("lib,tps,p50,p99\na,63,62,82\nb,21,20,23\nc,401,399,450\n", "higher"),
        ("lib,tps,p50,p99\na,63,62,82\nb,121,20,23\nc,11,399,450\n", "lower"),
        ("lib,fps,p1\na,63,41\nb,121,78\n", "higher"),
    ],
)
def test_what_bare_percentiles_are_of(text, better):
    rows = table(text)
    assert rows.metrics[-1].better == better
    assert any("of a throughput" in each.message for each in rows.warnings) == (better == "none")


def test_a_rate_that_a_dataset_holds_without_its_multiple_keeps_its_scale():
    held = table("lib,mops/s (1/s)\na,1.5\n")
    rows = table("lib,mops/s\na,1.6\n", hints=ColumnHints().learn(held))
    assert (rows.metrics[0].unit, values(rows, "mops/s")) == ("1/s", [1.6])


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ('|"name"|"time"|\n|-|-|\n|"a b"|"1.5"|\n', ("a b", 1.5)),
        ("|lib|time|score|\n|-|-|-|\n|a|0.1 s ( 94 MB/s)|48.1&nbsp;<font>(+1.6)</font>|\n", ("a", 0.1, 48.1)),
        ("lib,speed\na,12.3 GFLOPS\n", ("a", 12.3)),
        ("bins,8,time,0.45\nbins,16,time,0.71\n", ("8", 0.45)),
        ("m,n,k,ms\n1024,512,64,1.5\n256,512,64,3.5\n11008,128,64,0.2\n", ("1024", "512", "64", 1.5)),
        ("scene,avg_workload,time\na,2257.56,1.5\nb,9130.5,2.5\n", ("a", 2257.56, 1.5)),
        ("data,foo,bar\na,573.9,2\nb,13.1,OOM\n", ("a", "foo", 573.9)),
        (
            '{"all":{"a":{"ms":1.5},"b":{"ms":3}},"of":{"x":{"ms_ratio":2},"y":{"ms_ratio":1}},"n":2}',
            ("a", 1.5),
        ),
        ('[{"run":1,"job":{"warmup":1},"ms":1.5},{"run":2,"job":{"warmup":0},"ms":1.2}]', ("1", "1", 1.5)),
    ],
)
def test_first_rows_of_other_forms(text, first):
    assert tuples(table(text))[0] == first


def test_a_deviation_is_of_the_mean_and_not_of_the_minimum():
    frame = table("test,lat_avg_ms,lat_min_ms,lat_std\na,5,1,0.5\n").frame
    assert frame[margin_column("lat_avg_ms")].to_list() == [0.1]


def test_groups_between_bars_with_no_header_are_no_table():
    assert "no table" in refusal("0\t45k\t|\t0.4\t0.7\t|\t16M\n" * 3, kind=NoResultsError).message
