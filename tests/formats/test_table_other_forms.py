"""Tables from other fields than databases: models, curves, rates, and words in place of numbers."""

import pytest

from results.formats.rows import FAILED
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
        ("GFLOPs/s", "1/s", "higher"),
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
