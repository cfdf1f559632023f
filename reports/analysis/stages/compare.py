"""`compare`: which cells are divided by which, and the ratios or shares that come of it."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl

from reports.analysis.data import MARKS, METRIC, Data, joined_marks
from reports.analysis.errors import MOST_VALUES_SEARCHED, BlockError
from reports.analysis.groups import gathered, packed, positions
from reports.analysis.language.spec import Compare, NamedBase
from reports.analysis.layout import Layout, key_columns
from reports.analysis.margins import COUNTED, MARGIN
from reports.analysis.processes import PROCESSES
from reports.analysis.stages.fold import LOG_MEAN, LOG_VARIANCE
from reports.analysis.stages.pareto import require_directions
from reports.analysis.table import ARITHMETIC, NO_BASELINE, Axis, Pair
from reports.analysis.table_limits import joined_height, refuse_too_many
from results.formats.problems import no_such
from results.formats.rows import Metric, dim_column, metric_column
from results.formats.values.name_directions import is_time
from results.formats.values.units import conversion_factor

DUST = 1e-13
ROUNDED = 3.5  # a time of up to so many of its last digit may be 0 in the next run
_OPERAND = ("id", "value", "n", PROCESSES, MARGIN, COUNTED, LOG_MEAN, LOG_VARIANCE, MARKS, "noisy", "note")
_ROW = "row"  # a key that every cell shares, so that no list of keys is empty
_ROW_NUMBER = "row number"


def in_like_units(data: Data) -> Data:
    """Put each metric in the first unit that it converts to, so that they can be divided."""
    units = [metric.unit for metric in data.metrics if metric.unit]
    frame, metrics = data.frame, []
    for metric in data.metrics:
        for unit in units:
            if metric.unit and (factor := conversion_factor(metric.unit, unit)):
                frame = frame.with_columns(pl.col(metric_column(metric.name)) * factor)
                metric = replace(metric, unit=unit)
                break
        metrics.append(metric)
    return replace(data, frame=frame, metrics=metrics)


def refuse_unlike_units(metrics: list[Metric], pairs: list[Pair]) -> None:
    """Refuse to compare unlike units. Shares, and ratios to the best, compare all the metrics."""
    sets = [metrics if pair.to is None else [metrics[pair.of], metrics[pair.to]] for pair in pairs]
    for compared in sets or [metrics]:
        by_unit = {metric.unit: metric.name for metric in compared if metric.unit}
        if len(by_unit) > 1:
            (unit, name), (other_unit, other), *_ = by_unit.items()
            message = f"`{name}` is in {unit} and `{other}` in {other_unit}, so they cannot be compared"
            raise BlockError(f"{message}; choose with `metrics`, or divide them with `derive`", "compare")


def ratios(
    values: pl.DataFrame,
    compare: Compare,
    layout: Layout,
    axis: Axis,
    metrics: list[Metric],
    *,
    with_base: bool = False,
) -> tuple[pl.DataFrame, list[Pair]]:
    """Return a ratio cell for each pair in each row that has either side, with both sides' statistics.

    `with_base` sets the baseline against itself too, so that a ranking of ratios has a place for it.
    """
    row = key_columns(layout, without=layout.along)
    within = [_ROW, *(dim_column(name) for name in layout.within)]
    row_keys = packed(values, row)
    _, first_cells, row_numbers = np.unique(row_keys, return_index=True, return_inverse=True)
    values = values.with_columns(pl.lit(0).alias(_ROW), pl.Series(_ROW_NUMBER, row_numbers))
    wanted, pairs = _pairs(values, compare, axis, within, with_base)
    rows = values.select(_ROW, _ROW_NUMBER, *row, pl.selectors.by_name(ARITHMETIC, require_all=False))[
        np.sort(first_cells)
    ]
    refuse_too_many(values.height + joined_height(rows, wanted, within))
    cells = rows.join(wanted, on=within, maintain_order="left_right")
    if compare.base == "best":
        best = _best(values, [_ROW_NUMBER], axis, metrics)
        cells = cells.drop("to").join(best, on=_ROW_NUMBER, how="left", maintain_order="left")
    cell_keys = values.select(_cell_key(axis.column, axis)).to_series()
    for side in ("of", "to"):
        found = positions(cells.select(_cell_key(side, axis)).to_series(), cell_keys)
        cells = cells.with_columns(gathered(values.select(pl.col(_OPERAND).name.prefix(f"{side} ")), found))
    cells = cells.filter(pl.col("of id").is_not_null() | pl.col("to id").is_not_null())
    if layout.along != METRIC:
        cells = _without_zero_times(cells, values, metrics)
    return _divided(cells.drop(_ROW, _ROW_NUMBER), _sign(metrics, layout)), pairs


def _without_zero_times(cells: pl.DataFrame, values: pl.DataFrame, metrics: list[Metric]) -> pl.DataFrame:
    """Take a time of 0 for missing, unless its baseline is so short that rounding could give that."""
    times = [code for code, each in enumerate(metrics) if each.sign < 0 and is_time(each.name, each.unit)]
    metric, repeat = pl.col(dim_column(METRIC)), pl.col("repeats")
    is_zero = (pl.col("of value") == 0) & metric.is_in(times)
    if not cells.select(is_zero.any()).item():
        return cells
    steps = (
        pl.when(((repeat.round(digits) - repeat).abs() <= DUST * repeat.abs()).all()).then(10.0**-digits)
        for digits in range(10)
    )
    by_metric = values.select(metric, repeat).explode("repeats").group_by(metric).agg(pl.coalesce(*steps, 0))
    step = metric.replace_strict(*by_metric.get_columns(), default=0, return_dtype=pl.Float64)
    least = pl.col("to id").replace_strict(values["id"], values["repeats"].list.min(), default=None)
    is_lost = is_zero & (least > ROUNDED * step)
    return cells.with_columns(
        pl.when(is_lost).then(None).otherwise("of value").alias("of value"),
        pl.when(is_lost).then(pl.lit("a time of 0 is no measurement")).otherwise("of note").alias("of note"),
    )


def _cell_key(column: str, axis: Axis) -> pl.Expr:
    """Return one number for a row and a value of the compared axis."""
    return pl.col(_ROW_NUMBER) * len(axis.levels) + pl.col(column)


def subtracted(of: pl.Expr, to: pl.Expr) -> pl.Expr:
    return without_dust(of - to, to.abs())


def without_dust(number: pl.Expr, scale: pl.Expr) -> pl.Expr:
    """Return zero where the number is only what rounding leaves of others of the size `scale`."""
    return pl.when(number.abs() <= DUST * scale).then(0.0).otherwise(number)


def direction(rise: pl.Expr, sign: pl.Expr) -> pl.Expr:
    gain = rise * sign
    return pl.when(gain > 0).then(pl.lit("better")).when(gain < 0).then(pl.lit("worse"))


def sign_at(column: str, metrics: list[Metric]) -> pl.Expr:
    """Return the sign of the metric whose index `column` holds."""
    signs = {code: metric.sign for code, metric in enumerate(metrics)}
    return pl.col(column).replace_strict(signs, default=0, return_dtype=pl.Int32)


def _sign(metrics: list[Metric], layout: Layout) -> pl.Expr:
    """Return 1 where a higher ratio is better, -1 where a lower one is, else 0."""
    if layout.along != METRIC:
        return sign_at(dim_column(METRIC), metrics)
    of, to = sign_at("of", metrics), sign_at("to", metrics)
    return pl.when(of == to).then(of).otherwise(0)


def _divided(cells: pl.DataFrame, sign: pl.Expr) -> pl.DataFrame:
    of, to = pl.col("of value"), pl.col("to value")
    reasons = [
        ((of < 0) | (to < 0), "a value is negative"),
        ((of == 0) & (to == 0), "both zero"),
        (to == 0, "baseline is zero"),
        (~(of / to).is_finite(), "too large to show"),
    ]
    absent = [
        pl.when(of.is_null()).then(pl.col("of note").fill_null("missing")),
        pl.when(to.is_null()).then(("baseline: " + pl.col("to note")).fill_null(NO_BASELINE)),
    ]
    runs = [pl.coalesce(f"{side} {PROCESSES}", f"{side} n", 0) for side in ("of", "to")]
    margins = [pl.col(f"{side} {MARGIN}") for side in ("of", "to")]
    shares_processes = pl.coalesce(f"of {PROCESSES}", f"to {PROCESSES}").is_not_null()
    cells = cells.with_columns(
        pl.coalesce(*absent, *(pl.when(test).then(pl.lit(why)) for test, why in reasons)).alias("note"),
        pl.when(shares_processes).then(pl.min_horizontal(runs)).alias(PROCESSES),
        joined_marks(pl.col(f"of {MARKS}"), pl.col(f"to {MARKS}")).alias(MARKS),
        sign.alias("sign"),
        pl.coalesce(margins[0] + margins[1], *margins).alias(MARGIN),
        pl.coalesce(f"of {COUNTED}", f"to {COUNTED}").alias(COUNTED),
    ).with_columns(pl.when(pl.col("note").is_null()).then(of / to).alias("value"))
    return cells.with_columns(
        pl.lit("ratio").alias("kind"),
        pl.col("of id").alias("of_cell"),
        pl.col("to id").alias("to_cell"),
        pl.min_horizontal(pl.col("of n").fill_null(0), pl.col("to n").fill_null(0)).alias("n"),
        (pl.col("of noisy").fill_null(False) | pl.col("to noisy").fill_null(False)).alias("noisy"),
        pl.when(pl.col(MARKS).is_null())
        .then(direction(pl.col("value") - 1, pl.col("sign")))
        .alias("direction"),
        pl.coalesce(
            "note",
            pl.when(pl.col(MARKS).is_not_null()).then(pl.lit("rests on a failed run")),
            pl.when(pl.col("value") == 0).then(pl.lit("fell to zero")),
        ).alias("note"),
    )


def _pairs(
    values: pl.DataFrame, compare: Compare, axis: Axis, within: list[str], with_base: bool
) -> tuple[pl.DataFrame, list[Pair]]:
    """Return every pair, and a frame of which `within` group has which."""
    codes = {level: code for code, level in enumerate(axis.levels) if level is not None}

    def code_of(value: str, *path: str) -> int:
        if value not in codes:
            message = no_such(f"`{axis.name}` value", value, list(codes)[:MOST_VALUES_SEARCHED])
            raise BlockError(message, "compare", *path)
        return codes[value]

    named = [
        Pair(code_of(of, "pairs", name), code_of(to, "pairs", name), name)
        for name, (of, to) in compare.pairs.items()
    ]
    if len({(pair.of, pair.to) for pair in named}) < len(named):
        raise BlockError("two pairs compare the same values", "compare", "pairs")
    base = compare.base
    fixed = None
    if isinstance(base, NamedBase) or base not in (None, "first", "previous", "best"):
        fixed = code_of(base.value if isinstance(base, NamedBase) else str(base), "base")

    found: list[tuple[list[int], Pair]] = []
    for *group, present in values.group_by(within).agg(pl.col(axis.column).unique().sort()).iter_rows():
        present = [code for code in present if axis.levels[code] is not None]
        if named:
            own = named
        elif base == "best":
            own = [Pair(code, None) for code in present]
        elif base == "previous":
            own = [Pair(later, earlier) for earlier, later in pairwise(present)]
        else:
            to = next(iter(present), None) if fixed is None else fixed
            own = [Pair(code, to) for code in present if code != to or (with_base and len(present) > 1)]
        refuse_too_many(len(found) + len(own))
        found += [(group, pair) for pair in own]
    pairs = named or sorted({pair for _, pair in found}, key=lambda pair: (pair.of, pair.to or 0))
    indexes = {pair: index for index, pair in enumerate(pairs)}
    schema = {**values.select(within).schema, **dict.fromkeys(("pair", "of", "to"), pl.UInt32())}
    records = [(*group, indexes[pair], pair.of, pair.to) for group, pair in found]
    return pl.DataFrame(records, schema=schema, orient="row"), pairs


def _best(values: pl.DataFrame, row: list[str], axis: Axis, metrics: list[Metric]) -> pl.DataFrame:
    require_directions(metrics, "best", "compare", "base")
    signs = sign_at(dim_column(METRIC), metrics)
    named = [code for code, level in enumerate(axis.levels) if level is not None]
    return (
        values.filter(pl.col(MARKS).is_null() & pl.col(axis.column).is_in(named))
        .sort(pl.col("value") * signs, descending=True, nulls_last=True, maintain_order=True)
        .unique(row, keep="first")
        .select(*row, pl.col(axis.column).alias("to"))
    )
