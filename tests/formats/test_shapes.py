"""Lines that differ only in their numbers are read at once, and give what each would give alone."""

from math import isnan

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from results.formats.problems import InputError
from results.formats.reader import read
from results.formats.shapes import NUMBER, Shapes, with_places
from tests.formats.tool_output import column, fixture_text, read_text


def sysbench(time, tps="10.00", rank=95, latency="2.00"):
    return (
        f"[ {time}s ] thds: 4 tps: {tps} qps: 20.00 lat (ms,{rank}%): {latency} err/s: 0.00 reconn/s: 0.00\n"
    )


def as_float(text):
    try:
        return float(text)
    except ValueError:
        return None


@given(st.text("0179.eE+- \né", max_size=30))
@settings(max_examples=60, deadline=None)
def test_each_line_has_the_numbers_that_the_pattern_finds(text):
    shapes = Shapes(text)
    for number, line in enumerate(text.split("\n"), 1):
        own = shapes.numbers[shapes.counts[number - 1] : shapes.counts[number]]
        assert shapes.line(number) == line
        assert [None if isnan(each) else each for each in own] == list(map(as_float, NUMBER.findall(line)))


def test_a_shape_keeps_all_but_digits_and_the_width_of_gaps():
    shapes = Shapes(f"sda  12.50 3k\nsda 1.0   45k\nsda 1 4k\nsda {'9' * 22} 4k")
    assert list(shapes) == ["sda 0.0 0k", "sda 0.0 0k", "sda 0 0k", "sda 000 0k"]
    assert with_places("nvme0n0 0.0 0k") == "nvme0n1 2.0 3k"


def test_a_long_log_keeps_each_value_on_its_line():
    rows = read_text("é\n" + "".join(sysbench(time, f"{time}.25") for time in range(1, 4001)))
    assert rows.frame["m:tps"].to_list() == [time + 0.25 for time in range(1, 4001)]
    assert rows.frame["line"].to_list() == list(range(2, 4002))


def test_like_lines_are_of_another_run_where_the_time_goes_back():
    rows = read_text("".join(sysbench(time, f"{tps}.00") for tps, time in enumerate([1, 2, 3, 1, 2], 1)))
    assert column(rows, "tps", run="2") == [4, 5]


def test_queue_lines_between_intervals_change_no_value():
    queue = "[ 1s ] queue length: 7, concurrency: 3\n"
    rows = read_text("".join(sysbench(time, f"{time}.50") + queue for time in (1, 2, 3)))
    assert rows.frame.select("line", "m:tps").rows() == [(1, 1.5), (3, 2.5), (5, 3.5)]


def test_like_lines_may_state_another_percentile():
    rows = read_text(sysbench(1) + sysbench(2) + sysbench(3, rank=99, latency="7.00"))
    assert rows.frame["m:latency_p95"].to_list() == [2, 2, None]
    assert rows.frame["m:latency_p99"].to_list() == [None, None, 7]


def test_each_damaged_number_is_named_with_its_own_line():
    rows = read_text(sysbench(1) + sysbench(2, "1.2.3") + sysbench(3, "4.5.6") + sysbench(4, "inf"))
    named = {each.line: each.message.split("`")[1] for each in rows.warnings if "usable" in each.message}
    assert (named, rows.frame["m:tps"].to_list()) == ({2: "1.2.3", 3: "4.5.6", 4: "tps"}, [10, *[None] * 3])


def test_only_the_stalled_one_of_like_lines_loses_its_latency():
    line = "progress: {}.0 s, {} tps, lat {} ms stddev 0.000\n"
    rows = read_text("".join(line.format(*each) for each in [(1, 5.0, 2.0), (2, 0.0, 0.0), (3, 6.0, 3.0)]))
    assert rows.frame["m:latency_avg"].to_list() == [2, None, 3]


def test_another_tool_is_found_after_many_like_lines():
    rows = read_text("".join(map(sysbench, range(1, 1000))) + fixture_text("vmstat.txt"))
    assert any("its vmstat output was left out" in each.message for each in rows.warnings)


def test_interval_lines_count_less_towards_the_limit_on_lines(set_limits):
    set_limits(irregular_lines=10, irregular_cells=100)
    assert read_text("".join(map(sysbench, range(1, 31)))).frame.height == 30
    for text in ("".join(map(sysbench, range(1, 51))), sysbench(1) + "wait 1\n" * 30):
        with pytest.raises(InputError, match="limit of 10 "):
            read_text(text)


def test_a_request_log_with_two_separators_in_its_header_is_refused():
    with pytest.raises(InputError, match="more than one kind of separator"):
        read(b"\ttimeStamp,elapsed,label,responseCode\n\t1700000000000,5,a,200\n")
