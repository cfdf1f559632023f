"""The benchmark's data, arithmetic and verdicts. Nothing here is timed."""

import polars as pl
import pytest

from benchmarks import answers, data, floor, summary
from benchmarks.__main__ import PAGE, SAVED_RUNS, parse
from benchmarks.runs import MEASURED, YARDSTICK, Runs
from benchmarks.targets import TARGETS
from reports.render.exports.cells import table_csv
from tests.analysis.reporting import report

JOB, UPLOAD, ERRORS = "1 million rows to ratios", "upload of 10,000 values", "errors of 50 readers"


def runs_of(figure, measured, yardstick, setup="production"):
    runs = Runs()
    for side, values in {MEASURED: measured, YARDSTICK: yardstick}.items():
        for value in values:
            runs.add(figure, setup, side, value)
    return runs


def test_the_data_has_every_combination_once_and_follows_its_seed():
    rows = data.results(3, seed=1)
    assert rows.columns == ["test", "threads", "config", "run", "qps", "p99_ms", "cpu"]
    assert [rows[name].n_unique() for name in rows.columns[:4]] == [3, 4, 5, 5]
    assert rows.height == rows.select(rows.columns[:4]).n_unique() == 300
    assert rows.equals(data.results(3, seed=1))
    assert not rows.equals(data.results(3, seed=2))


def test_the_floor_divides_geometric_means_by_the_baselines():
    rows = pl.DataFrame(
        {"config": list("AABB"), "qps": [1.0, 4, 2, 32], "p99_ms": [2.0, 2, 1, 1], "cpu": [3.0, 3, 3, 3]}
    ).with_columns(test=pl.lit("scan"), threads=1)
    assert floor.ratios(rows).rows() == [("scan", 1, "B", *map(pytest.approx, (4, 0.5, 1)))]


@pytest.fixture(scope="module")
def answered():
    rows = data.results(10, seed=1)
    table = report(data.RATIOS_REPORT, runs=rows.write_csv()).tables["main"]
    return rows, pl.read_csv(table_csv(table).encode())


def test_the_sites_ratios_and_verdicts_pass(answered):
    rows, cells = answered
    assert cells.height == 480
    assert set(cells["verdict"]) == {"changed", "equivalent", "inconclusive"}
    answers.check_ratios(data.csv(cells), rows)


def in_first_cell(column, value):
    return lambda cells: cells.with_columns(cells[column].clone().scatter(0, value))


@pytest.mark.parametrize(
    "spoil",
    [
        lambda cells: cells[1:],
        lambda cells: pl.concat([cells[1:], cells[-1:]]),
        in_first_cell("value", 1.0),
        in_first_cell("value", None),
        in_first_cell("verdict", None),
        lambda cells: cells.with_columns(pl.col("verdict").replace("inconclusive", "changed")),
    ],
)
def test_a_wrong_answer_is_caught(answered, spoil):
    rows, cells = answered
    with pytest.raises(answers.WrongAnswerError):
        answers.check_ratios(data.csv(spoil(cells)), rows)


def test_each_wanted_value_must_be_found_once():
    wanted = pl.DataFrame({"config": ["A", "B"], "wanted": [1.0, 2.0]})
    found = pl.DataFrame({"config": ["B", "A"], "value": ["2", "1"]})
    answers.check_values(wanted, found)
    for spoiled in (found[1:], pl.concat([found, found[1:]]), found.with_columns(value=pl.lit("1"))):
        with pytest.raises(answers.WrongAnswerError):
            answers.check_values(wanted, spoiled)


def test_a_shown_number_may_be_rounded_but_no_more():
    answers.check_shown("1,234.6", 1234.56)
    with pytest.raises(answers.WrongAnswerError):
        answers.check_shown("1,234.5", 1234.56)


@pytest.mark.parametrize(
    ("figure", "measured", "yardstick", "wanted"),
    [
        (JOB, [1, 3, 100], [0.5], ["3.00 s", "floor: 500 ms", "6.00×", "met"]),
        (JOB, [3.1], [0.5], ["3.10 s", "floor: 500 ms", "6.20×", "**missed**"]),
        (UPLOAD, [0.05], [10], ["50.0 ms", "LNT: 10.0 s", "200×", "met"]),
        (UPLOAD, [0.2], [10], ["200 ms", "LNT: 10.0 s", "50.0×", "**missed**"]),
        (UPLOAD, [0.2], [], ["200 ms", "LNT: not measured", "", "unknown"]),
        (ERRORS, [0], [0], ["0", "none: 0", "", "met"]),
        (ERRORS, [1], [0], ["1", "none: 0", "", "**missed**"]),
    ],
)
def test_met_or_missed(figure, measured, yardstick, wanted):
    assert summary.row_of(TARGETS[figure], "production", runs_of(figure, measured, yardstick))[3:] == wanted


def test_a_newer_run_never_borrows_an_older_yardstick():
    saved = runs_of(UPLOAD, [1], [50])
    saved.update(runs_of(JOB, [3], [1]))
    saved.update(runs_of(UPLOAD, [2], []))
    assert saved.values == runs_of(JOB, [3], [1]).values | runs_of(UPLOAD, [2], []).values


@pytest.mark.parametrize(
    ("words", "saves"),
    [
        ("", True),
        ("--no-save", False),
        ("--lines 1 2", False),
        ("--lines 1 2 --save", True),
        ("--setup embedded", False),
        ("--repeats 1", False),
        ("--scale 0.5", False),
    ],
)
def test_only_a_whole_run_is_saved_unasked(words, saves):
    assert parse(words.split()).save is saves


def test_a_scaled_run_cannot_be_saved(capsys):
    with pytest.raises(SystemExit):
        parse(["--scale", "0.5", "--save"])
    assert "full scale" in capsys.readouterr().err


def test_the_docs_give_the_figures_of_the_saved_runs():
    runs = Runs.read(SAVED_RUNS)
    assert all(figure in summary.tables(runs) for figure in TARGETS)
    assert summary.expectations(runs) in PAGE.read_text()
