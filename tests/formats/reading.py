"""Shorthand for the tests of the table reader."""

from pathlib import Path

import pytest

from results.formats.options import parse_options
from results.formats.problems import InputError
from results.formats.reader import read
from results.formats.rows import dim_column, metric_column

FIXTURES = Path(__file__).parent / "fixtures" / "tables"


def table(data, *options, name="", hints=None, lenient=False):
    """Reads text, bytes or a path, with options written as `name=value`."""
    if isinstance(data, Path):
        data = data.read_bytes()
    parsed = parse_options(tuple(option.split("=", 1)) for option in options)
    return read(data.encode() if isinstance(data, str) else data, name, parsed, hints, lenient=lenient)


def refusal(data, *options, kind=InputError, **more):
    with pytest.raises(InputError) as caught:
        table(data, *options, **more)
    assert type(caught.value) is kind
    return caught.value.problems[0]


def tuples(rows):
    """Each row's dimensions, then its metrics."""
    columns = [*map(dim_column, rows.dimensions), *(metric_column(metric.name) for metric in rows.metrics)]
    return rows.frame.select(columns).rows()


def metrics(rows):
    return [(metric.name, metric.unit, metric.better) for metric in rows.metrics]


def values(rows, metric, **dims):
    frame = (
        rows.frame.filter(**{dim_column(name): text for name, text in dims.items()}) if dims else rows.frame
    )
    return frame[metric_column(metric)].drop_nulls().to_list()


def warned(rows, words):
    """The one warning that holds these words."""
    [warning] = [warning for warning in rows.warnings if words in warning.message]
    return warning
