"""JSON with arrays of arrays, and with records under several levels of names."""

import json

import pytest

from tests.formats.reading import metrics, table, tuples, values

TRIES = [[16.3, 3.24, 3.23], [31.7, 2.13, 2.17], [7.3, 0.51, 0.52], None]


def study(**more):
    return json.dumps({"system": "Otter", "dataset_size": 1000000, "rows_loaded": 1000000, **more})


def test_positions_are_dimensions_and_measured_scalars_count_once():
    rows = table(study(total_size=954368, data_size=4096, result=TRIES))
    assert (rows.dimensions, rows.repeat) == (["system", "dataset_size", "position", "try"], None)
    assert values(rows, "result", position="1") == [16.3, 3.24, 3.23]
    assert tuples(rows)[:2] == [
        ("Otter", "1000000", None, None, 1000000, 954368, 4096, None),
        ("Otter", "1000000", "1", "1", None, None, None, 16.3),
    ]
    assert [better for _, _, better in metrics(rows)] == ["none", "lower", "lower", "lower"]


def test_a_record_without_the_array_has_the_same_roles():
    assert table(study(total_size=954368)).dimensions == ["system", "dataset_size"]


def test_a_scalar_that_is_made_a_dimension_is_on_every_row():
    rows = table(study(result=TRIES), "dims=rows_loaded,dataset_size")
    assert {row[:3] for row in tuples(rows)} == {("Otter", "1000000", "1000000")}
    assert rows.frame.height == 9


def test_tries_that_are_alike_show_no_direction():
    assert metrics(table("[[1.1, 1.2, 1.1], [2.1, 2.2, 2.1], [3.2, 3.1, 3.1]]")) == [("value", None, "none")]


def test_a_key_may_name_the_position():
    rows = table('{"queries": [[1.1, null], [2.1, 2.2]]}')
    assert rows.dimensions == ["query", "try"]
    assert tuples(rows) == [("1", "1", 1.1), ("1", "2", None), ("2", "1", 2.1), ("2", "2", 2.2)]


def test_points_of_a_curve_are_no_tries():
    assert tuples(table("[[1, 100], [2, 190]]")) == [("1", 100), ("2", 190)]
    assert tuples(table('{"qps": 12.5, "histogram": [[1, 100], [2, 190]]}')) == [(12.5,)]


def test_a_time_beside_a_list_is_not_copied_to_each_repeat():
    assert values(table('{"elapsed": 3.5, "latency": [1.1, 1.2]}'), "elapsed") == [3.5]


@pytest.mark.parametrize("wrap", ["{}", '{{"results": {}}}'])
def test_records_under_two_levels_of_names(wrap):
    rows = table(
        wrap.format('{"zip": {"pack": {"mean": 1.1}, "list": {"mean": 2.1}}, "xz": {"pack": {"mean": 5}}}')
    )
    assert rows.dimensions == ["config", "test"]
    assert tuples(rows) == [("zip", "pack", 1.1), ("zip", "list", 2.1), ("xz", "pack", 5)]


def test_names_of_metrics_are_no_level():
    rows = table('{"get": {"latency": {"mean": 1.1}}, "set": {"latency": {"mean": 1.2}}}')
    assert values(rows, "latency.mean", test="set") == [1.2]


def test_the_path_that_a_file_was_saved_to_is_a_note():
    assert table('{"out": "runs/7.json", "qps": 12.5}', name="a/7.json").notes == ["out"]
