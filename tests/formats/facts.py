"""Helpers for the tests of the database and load tools' formats."""

from pathlib import Path

from results.formats.options import ReadOptions
from results.formats.reader import read
from results.formats.rows import SAMPLE, dim_column, metric_column

FIXTURES = Path(__file__).parent / "fixtures" / "databases"


def fixture(name):
    return (FIXTURES / name).read_bytes().decode()


def read_text(text, **options):
    return read(text.encode(), "log.txt", ReadOptions(**options))


def read_fixture(name, **options):
    return read_text(fixture(name), **options)


def select(rows, **dims):
    """The summary rows with these dimensions, or the samples if `time` is among them."""
    return [
        row
        for row in rows.frame.to_dicts()
        if row[SAMPLE] == ("time" in dims)
        and all(row.get(dim_column(name)) == text for name, text in dims.items())
    ]


def values(rows, metric, **dims):
    return [row.get(metric_column(metric)) for row in select(rows, **dims)]


def texts(rows, dimension):
    return [row.get(dim_column(dimension)) for row in select(rows)]


def failures(rows):
    return [row["failed"] for row in select(rows)]


def unit_and_direction(rows, name):
    return next((metric.unit, metric.better) for metric in rows.metrics if metric.name == name)


def warned(rows, words):
    return any(words in warning.message for warning in rows.warnings)
