"""Rows that nothing tells apart."""

import polars as pl

from results.formats.problems import Problem
from results.formats.rows import LINE, Rows, dim_column, metric_column
from results.formats.text import counted, excerpt


def same_key_warnings(rows: Rows) -> list[Problem]:
    """One warning if two rows give the same metric for the same dimensions, repeat number included."""
    frame = rows.frame
    keys = (
        frame.select(map(dim_column, rows.dimensions)).hash_rows()
        if rows.dimensions
        else pl.zeros(frame.height, eager=True)
    )
    if keys.n_unique() == frame.height:
        return []
    for metric in rows.metrics:
        measured = frame[metric_column(metric.name)].is_not_null()
        own_keys, own_rows = keys.filter(measured), measured.arg_true()
        again = (~own_keys.is_first_distinct()).arg_true()
        if again.is_empty():
            continue
        first, second = own_rows[(own_keys == own_keys[again[0]]).arg_max() or 0], own_rows[again[0]]
        lines = frame[LINE][first], frame[LINE][second]
        where = (
            f"lines {lines[0]} and {lines[1]}" if None not in lines else f"rows {first + 1} and {second + 1}"
        )
        texts = {name: frame[dim_column(name)][first] for name in rows.dimensions[:6]}
        key = ", ".join(f"{name} {excerpt(text)}" for name, text in texts.items() if text is not None)
        more = f" (as do {counted(len(again) - 1, 'more row')})" if len(again) > 2 else ""
        message = (
            f"{where} have the same dimensions{f': {key}' if key else ''}{more}. They are kept as repeats; "
            "if they are not, name what tells them apart in `dims`"
        )
        return [Problem(message, lines[1])]
    return []
