import pytest

from tests.formats.facts import (
    fixture,
    read_text,
    texts,
    values,
)


def test_csv_without_the_set_up_row():
    rows = read_text("WARNING: Could not fetch server CONFIG\n" + fixture("redis-7.0.csv"))
    assert texts(rows, "test") == ["SET", "GET", "LRANGE_100 (first 100 elements)"]
    assert values(rows, "latency_p99", test="GET") == [1.655]


def test_csv_without_a_header():
    assert values(read_text('"SET","100.50"\n"GET","200.00"\n'), "rps") == [100.5, 200]


@pytest.mark.parametrize("carriage_return", ["\r", ""])
def test_quiet_output_without_its_progress(carriage_return):
    rows = read_text(fixture("redis-7.0-quiet.txt").replace("\r", carriage_return))
    assert texts(rows, "test") == ["SET", "GET"]
    assert (values(rows, "rps"), values(rows, "latency_p50")) == ([26917.9, 29112.08], [1.159, 1.079])


def test_plain_reports():
    rows = read_text(fixture("redis-7.0-plain.txt") + fixture("redis-5-plain.txt"))
    assert values(rows, "rps", clients="4", payload="3") == [25641.03, 23809.52]
    assert values(rows, "latency_p95", test="SET") == [0.167]
    assert values(rows, "rps", test="GET", clients="50") == [80000]


def test_echoed_commands_give_dimensions():
    runs = [f"$ redis-benchmark -a secret -P {n} -q\nSET: {n}000.00 requests per second\n" for n in (1, 16)]
    rows = read_text("".join(runs))
    assert values(rows, "rps", pipeline="16") == [16000]
    assert "secret" not in rows.frame.write_csv()
