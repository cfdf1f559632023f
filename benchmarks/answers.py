"""A time counts only if the answer was right. The right ones are worked out here, without benchsite."""

import re

import numpy as np
import polars as pl
from scipy import stats

from benchmarks import floor

CELL = (*floor.ROW, "config", "metric")
ALPHA, EFFECT, BAND = 0.05, 0.02, 0.05  # the defaults in docs/statistics.md
SLACK = 1e-4  # this near a threshold, either verdict is right


class WrongAnswerError(Exception):
    pass


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise WrongAnswerError(otherwise)


def check_ratios(exported: bytes, rows: pl.DataFrame) -> None:
    """Every ratio and verdict in a table's CSV export."""
    wanted = floor.ratios(rows).unpivot(floor.METRICS, index=CELL[:-1], variable_name="metric")
    cells = pl.read_csv(exported, infer_schema=False).filter(kind="ratio")
    found = cells.select(
        "test",
        "metric",
        "verdict",
        threads=pl.col("threads").cast(int),
        config="of",
        found=pl.col("value").cast(float),
    )
    both = wanted.join(found, on=CELL).join(verdicts(rows), on=CELL)
    counts = {wanted.height, found.height, both.select(CELL).n_unique()}
    expect(len(counts) == 1, f"{found.height} ratios, {both.height} of them among the {wanted.height} wanted")
    is_right = (pl.col("found") / pl.col("value") - 1).abs() < 1e-9
    is_right &= (pl.col("verdict") == pl.col("lenient")) | (pl.col("verdict") == pl.col("strict"))
    wrong = both.filter(~is_right.fill_null(False))
    expect(wrong.is_empty(), f"{wrong.height} wrong ratios or verdicts, such as {wrong.head(1).to_dicts()}")


def verdicts(rows: pl.DataFrame) -> pl.DataFrame:
    """Each ratio's verdict by scipy, with the thresholds a little `lenient` and a little `strict`."""
    values = rows.unpivot(floor.METRICS, index=CELL[:-1], variable_name="metric")
    runs = values.group_by(CELL).agg(pl.col("value").log())
    is_baseline = pl.col("config") == floor.BASELINE
    pairs = runs.filter(~is_baseline).join(runs.filter(is_baseline), on=(*floor.ROW, "metric"))
    of, to = (pairs[side].explode().to_numpy().reshape(pairs.height, -1) for side in ("value", "value_right"))
    test = stats.ttest_ind(of, to, axis=1, equal_var=False)
    q, (low, high) = stats.false_discovery_control(test.pvalue), np.exp(test.confidence_interval())
    effect = np.abs(np.exp(of.mean(axis=1) - to.mean(axis=1)) - 1)

    def verdict(slack: float) -> pl.Series:
        is_changed = (q <= ALPHA + slack) & (effect >= EFFECT - slack)
        is_equivalent = (low >= 1 - BAND - slack) & (high <= 1 + BAND + slack)
        return pl.Series(np.select([is_changed, is_equivalent], ["changed", "equivalent"], "inconclusive"))

    return pairs.select(CELL).with_columns(lenient=verdict(SLACK), strict=verdict(-SLACK))


def check_values(wanted: pl.DataFrame, found: pl.DataFrame) -> None:
    """`found` must have a `value` for each that is `wanted`, and no others. Their other columns are keys."""
    both = wanted.join(found, on=wanted.drop("wanted").columns)
    right = both.filter((pl.col("value").cast(float) / pl.col("wanted") - 1).abs() < 1e-9)
    expect(0 < right.height == wanted.height == found.height, f"{right.height} of {wanted.height} are right")


def check_shown(text: str, wanted: float) -> None:
    """`text` must be `wanted`, rounded to the digits that it has."""
    digits = text.replace(",", "").strip()
    half_a_unit = 0.5001 * 10 ** -len(digits.partition(".")[2])
    expect(abs(float(digits) - wanted) <= half_a_unit, f"the page shows {text} for {wanted}")


def check_row_of_ratios(html: str, rows: pl.DataFrame) -> None:
    """The page's first row of cells must end with the last ratio of the first of `rows`."""
    first = rows.filter(test=rows["test"][0], threads=rows["threads"][0])
    row = re.search(r"<td data-cell.*?</tr>", html)
    expect(row, "the page has no cells")
    last = re.findall(r">([^<>]+)</td>", row[0] if row else "")[-1]
    check_shown(last, floor.ratios(first).sort("config")[floor.METRICS[-1]][-1])
