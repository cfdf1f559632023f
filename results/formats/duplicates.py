"""Rows of one file that nothing tells apart."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from results.formats.problems import Problem
from results.formats.processes import MOST_RUNS
from results.formats.rows import LINE, Metric, Rows, dim_column, metric_column
from results.formats.text import counted, excerpt

AGREEMENT = 0.05  # values that are this close may be averaged, whatever they are


def hashed(frame: pl.DataFrame, columns: Sequence[str | pl.Expr]) -> pl.Series:
    """Return one number for each row, the same for rows that agree in `columns`."""
    if not columns:
        return pl.zeros(frame.height, pl.UInt64, eager=True)
    return frame.select(**{str(index): column for index, column in enumerate(columns)}).hash_rows()


def _are_distinct(hashes: pl.Series) -> bool:
    return bool(np.diff(np.sort(hashes.to_numpy())).all())  # faster than `n_unique`


def rows_by_metric(frame: pl.DataFrame, metrics: Sequence[Metric]) -> Iterator[pl.Series]:
    """Yield which rows have each metric, once for the metrics that the same rows have."""
    seen = set()
    for metric in metrics:
        measured = frame[metric_column(metric.name)].is_not_null()
        if (key := measured.to_numpy().tobytes()) not in seen:
            seen.add(key)
            yield measured


def repeat_throughout(counts: pl.Expr) -> pl.Expr:
    """Aggregate how often each key comes, to whether most come again."""
    return ((counts > 1).mean() >= 0.5) & (counts.mean() > 1.5)


def disagree(values: pl.Expr) -> pl.Expr:
    return values.max() - values.min() > AGREEMENT * values.abs().max()


def conflicting_rows(
    frame: pl.DataFrame, keys: list[str], metrics: Sequence[Metric], files: pl.Series
) -> pl.Series:
    """Return which rows disagree with another of their key, in a file whose keys seldom repeat."""
    rows = pl.DataFrame({"file": files, "key": hashed(frame, [*keys, pl.lit(files)])})
    is_conflicting = pl.zeros(frame.height, pl.Boolean, eager=True)
    if _are_distinct(rows["key"]):
        return is_conflicting
    suspects = pl.concat(
        rows.filter(measured)
        .group_by("file", "key")
        .len()
        .filter(~repeat_throughout(pl.col("len")).over("file"), pl.col("len").is_between(2, MOST_RUNS))
        for measured in rows_by_metric(frame, metrics)
    )
    if suspects.is_empty():
        return is_conflicting
    values = [metric_column(metric.name) for metric in metrics]
    found = frame.select(*values, rows["key"]).join(suspects, on="key", how="semi").group_by("key")
    found_keys = found.agg(unlike=pl.any_horizontal(disagree(pl.col(name)) for name in values)).filter(
        "unlike"
    )
    return rows["key"].is_in(found_keys["key"].implode())


def same_key_warnings(rows: Rows) -> list[Problem]:
    """Return one warning if two rows give the same metric for the same dimensions, repeat number included."""
    frame, columns = rows.frame, list(map(dim_column, rows.dimensions))
    keys = hashed(frame, columns)
    has_only_values = not columns and (
        len(rows.metrics) == 1 or {"real", "user"} <= {m.name for m in rows.metrics}
    )
    if has_only_values or _are_distinct(keys):  # bare numbers, or the output of `time`, can only be repeats
        return []
    is_conflicting = conflicting_rows(
        frame, columns, rows.metrics, pl.zeros(frame.height, pl.UInt32, eager=True)
    )
    outcome = "They are kept as repeats; if they are not, name what tells them apart in `dims`"
    if has_conflicts := is_conflicting.any():
        outcome = (
            "They disagree, and the other rows are not repeated, so their cell has no value; "
            "remove one, or name what tells them apart in `dims`"
        )
    for measured in rows_by_metric(frame, rows.metrics):
        measured = measured & is_conflicting if has_conflicts else measured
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
        return [
            Problem(f"{where} have the same dimensions{f': {key}' if key else ''}{more}. {outcome}", lines[1])
        ]
    return []
