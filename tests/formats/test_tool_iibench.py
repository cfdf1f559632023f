from tests.formats.facts import read_fixture, read_text, unit_and_direction, values


def test_intervals_are_samples_and_the_totals_their_summary():
    rows = read_fixture("iibench.txt")
    assert [values(rows, "ips", time=time) for time in "123"] == [[50000], [40000], [45000]]
    assert (values(rows, "ips"), values(rows, "max_i")) == ([45000], [30000])
    assert unit_and_direction(rows, "max_i") == ("us", "lower")
    assert [metric.name for metric in rows.metrics] == ["ips", "max_i", "elapsed"]


def test_the_old_columns_and_queries():
    rows = read_text(
        "#rows #seconds #total_seconds cum_ips table_size last_ips #queries cum_qps last_qps\n"
        "1000 2.0 2.0 500.0 1000 500.0 60 30.0 30.0\n2000 8.0 10.0 200.0 2000 125.0 140 14.0 10.0\n"
        "Totals: 10.0 secs, 200.0 rows/sec, 2000 rows\n"
    )
    assert [values(rows, name, time="10") for name in ("ips", "qps")] == [[125], [10]]
    assert [values(rows, name) for name in ("ips", "qps")] == [[200], [14]]
