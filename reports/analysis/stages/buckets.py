"""A histogram's buckets: how large each is, and how many observations are its own."""

import re
from collections.abc import Sequence

import polars as pl

from reports.analysis.errors import BlockError
from reports.analysis.ordering import sizes
from results.formats.rows import name_key

SIZE, WEIGHT = "size", "weight"
LEAST_RISING = 5  # so many buckets' own counts hardly ever rise to the very end
_BEFORE_A_UNIT = re.compile(r"^[-+0-9.]+(?:e[-+]?[0-9]+)? ?")
_UNBOUNDED = r"(?i)^\+?(?:inf|infinity|∞)$"


def bucket_sizes(labels: Sequence[str | None]) -> tuple[pl.Series | None, str | None]:
    """Return buckets as numbers in the unit of the middle one, and that unit. Other names give None."""
    every = pl.Series([label or "" for label in labels], dtype=pl.String)
    is_bounded = ~every.str.contains(_UNBOUNDED)
    if (texts := every.filter(is_bounded)).is_empty():
        return None, None
    middle = texts[len(texts) // 2]
    unit = _BEFORE_A_UNIT.sub("", middle)
    numbers = texts.str.strip_suffix(unit).str.strip_chars().cast(pl.Float64, strict=False)
    if not (numbers.is_finite().fill_null(False) & texts.str.ends_with(unit)).all():
        if (converted := sizes(pl.concat([pl.Series([middle]), texts]))) is None:
            return None, None
        numbers = converted[1:]
        unit = "" if len(unit) == 1 and unit in "kKMGT" else unit  # `sizes` has multiplied these out
    return pl.Series([float("inf")] * len(every)).scatter(is_bounded.arg_true(), numbers), unit or None


def own_counts(
    cells: pl.DataFrame, keys: list[str], name: str, cumulative: bool | None
) -> tuple[pl.DataFrame, list[str]]:
    """Return buckets, sorted by size, with only their own observations as weights, and any warning.

    Prometheus and HdrHistogram count the smaller buckets' too, which shows in counts that never fall.
    """
    cells, weight = cells.sort(*keys, SIZE), pl.col(WEIGHT)
    own = (weight - weight.shift(fill_value=0)).over(keys)
    is_long = (pl.len() >= LEAST_RISING) & (weight.n_unique() > 1)
    falls, rises = cells.select(falls=(own < 0).any(), rises=is_long.over(keys).any()).row(0)
    if cumulative and falls:
        raise BlockError(f"a count falls as `{name}` grows, so the counts are not cumulative", "cumulative")
    if cumulative is None and not falls and (rises or name_key(name) == "le"):
        return cells.with_columns(own), [
            f"the counts never fall as `{name}` grows, so each is taken to include the smaller buckets; "
            "`cumulative: true` says that this is meant, and `cumulative: false` that it is not"
        ]
    return cells.with_columns(own) if cumulative else cells, []
