"""Instants and ids are never metrics, and some directions show only in the numbers."""

import pytest

from tests.formats.reading import metrics, table


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("stats_reset", "2024-01-01 10:00:00.123+00", "2024-01-01 10:00:00.123+00"),
        ("stats_reset", "1712340000.5", "1712340000.5"),
        ("start_time", "1712345678", "1712345778"),
        ("end", "10:00:01", "10:05:01"),
        ("timestamp_ms", "1712345678123", "1712345679123"),
        ("checkpoint_time", "1712345678123456", "1712345679123456"),
        ("taken", "1712345678123456789", "1712345679123456789"),
        ("pid", "411", "412"),
        ("job_id", "5753901", "5753902"),
        ("leader_pid", "", ""),
        ("relid", "16384", "16390"),
        ("position", "0/16B3748", "0/16B3FFF"),
        ("plan", "-1234567890123456789", "8234567890123456781"),
    ],
)
def test_instants_and_ids_are_notes(name, first, second):
    rows = table(f"test,qps,{name}\na,11,{first}\nb,12,{second}\n")
    assert (rows.dimensions, rows.notes) == (["test"], [name])


@pytest.mark.parametrize(
    "name", ["time", "time_ns", "cold_start_ns", "bytes", "total_size", "branches", "valid"]
)
def test_large_measurements_are_not_instants(name):
    assert table(f"test,{name}\na,1712345678\nb,1412345678\n").metrics[0].name == name


@pytest.mark.parametrize(
    ("text", "dimensions"),
    [
        ("test,pid,started,qps\na,411,2024-01-01 10:00Z,11\na,412,2024-01-01 10:05Z,12\n", ["test"]),
        (
            "test,started,qps\n" + "".join(f"a,2024-0{n}-01 10:00Z,11\n" for n in (1, 2, 3)),
            ["test", "started"],
        ),
        ("db,oid,reads\na,16384,11\na,16390,12\n", ["db", "oid"]),
        ("time,qps\n1712345678,11\n1712345679,12\n", ["time"]),
    ],
)
def test_they_are_dimensions_only_where_rows_would_be_pooled_wrongly(text, dimensions):
    assert table(text).dimensions == dimensions


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("test,duration,ops\na,60.01,1234\nb,60.04,2345\n", ["none", "higher"]),
        ("test,duration,ops\na,60.01,1234\n", ["lower", "higher"]),
        ("test,duration,ops\na,41.5,1234\nb,73.2,2345\n", ["lower", "none"]),
        ("test,duration,iterations\na,60.01,1234\nb,60.04,2345\n", ["lower", "none"]),
        (
            "test,index_size,bytes_on_disk,total_bytes,heap_size\na,123,456,789,321\n",
            ["lower", "lower", "none", "none"],
        ),
    ],
)
def test_directions(text, expected):
    assert [better for _, _, better in metrics(table(text))] == expected


def test_an_option_beats_a_direction_that_the_numbers_show():
    rows = table(
        "test,duration,ops\na,60.01,1234\nb,60.04,2345\n", "better=ops=none", "better=duration=lower"
    )
    assert [better for _, _, better in metrics(rows)] == ["lower", "none"]
