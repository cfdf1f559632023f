"""How a table's numbers are written."""

from functools import cached_property
from math import floor, isclose, log10
from typing import Any

import polars as pl

from reports.analysis.data import METRIC
from reports.analysis.margins import MARGIN
from reports.analysis.table import TEXT, ZEROS, Table
from results.formats.rows import dim_column

MISSING = "–"
SIGNIFICANT_DIGITS = 4
MOST_EXACT_DECIMALS = 3
MOST_DECIMALS = 12
DEFAULT_DIGITS = {"ratio": 2, "percent": 1, "share": 1}


def significant(value: float) -> str:
    if value == 0:
        return "0"
    if not 1e-9 <= abs(value) < 1e15:
        return f"{value:.{SIGNIFICANT_DIGITS}g}"
    text = f"{value:,.{_decimals_for(value, SIGNIFICANT_DIGITS)}f}"
    return text.rstrip("0") if abs(value) < 0.01 else text


def _decimals_for(value: float, digits: int) -> int:
    return max(0, digits - 1 - floor(log10(abs(value))))


def exact(value: float) -> str:
    """Write a measurement as it was uploaded, less the dust of unit conversion."""
    return f"{value:,.12g}"


def coverage(summary: dict[str, Any]) -> str:
    """Say what a summary is of, as in "2 of 3 rows; 1 fell to zero"."""
    return "; ".join(filter(None, [f"{summary['note']} rows", summary[ZEROS]]))


def margin_of(cell: dict[str, Any]) -> float | None:
    """Return a value's stated margin, in its own unit."""
    if cell["kind"] != "value" or cell["value"] is None or cell[MARGIN] is None:
        return None
    return float(abs(cell["value"]) * cell[MARGIN])


class Numbers:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._style = table.style

    def is_relative(self, cell: dict[str, Any]) -> bool:
        return self._table.has_compared(cell)

    def text(self, cell: dict[str, Any], value: float | None) -> str:
        """Write `value` as this cell's own is written. It may be an end of its interval, or an old value."""
        if value is None:
            return cell.get(TEXT) or MISSING
        if self.is_relative(cell):
            return self._difference(cell, value) if self._table.is_difference else self._relative(value)
        if self._style.digits is not None and not self._table.is_relative:
            return _fixed(value, self._style.digits)
        return _measured(value, self._decimals.get(cell[dim_column(METRIC)], self._most_decimals))

    def interval(self, cell: dict[str, Any]) -> str:
        """Write the cell's 95% interval as its number is written; "" where it has none."""
        if cell["low"] is None or cell["high"] is None:
            return ""
        return f"[{self.text(cell, cell['low'])}, {self.text(cell, cell['high'])}]"

    def margin(self, cell: dict[str, Any]) -> str:
        """Write a value's stated margin to the value's decimals, if those show it; "" where it has none."""
        if (margin := margin_of(cell)) is None:
            return ""
        text = self.text(cell, cell["value"])
        decimals = len(text.partition(".")[2])
        return f"{margin:.2g}" if "e" in text or not round(margin, decimals) else f"{margin:,.{decimals}f}"

    def _relative(self, value: float) -> str:
        display = self._style.display
        digits = DEFAULT_DIGITS[display] if self._style.digits is None else self._style.digits
        if display == "percent":
            return _signed((value - 1) * 100, digits) + "%"
        return _fixed(value * 100, digits) + "%" if display == "share" else _fixed(value, digits)

    def _difference(self, cell: dict[str, Any], value: float) -> str:
        if self._style.digits is not None:
            return _signed(value, self._style.digits)
        metric = cell[dim_column(METRIC)]
        exact_decimals = self._difference_decimals.get(metric)
        if exact_decimals is not None and isclose(round(value, exact_decimals), value, rel_tol=1e-8):
            return _signed(value, exact_decimals) if value else "0"
        largest = self._largest_differences.get(metric) or abs(value)
        if not value or not 1e-9 <= largest < 1e15:
            return "+" * (value > 0) + significant(value)
        # Like decimals show how parts add up. Other rows may be of any size, so each keeps two digits.
        decimals = _decimals_for(largest, SIGNIFICANT_DIGITS)
        if not self._has_totals:
            decimals = max(decimals, min(_decimals_for(value, 2), MOST_DECIMALS))
        return _signed(value, decimals)

    @cached_property
    def _has_totals(self) -> bool:
        return "sum" in self._table.shown_cells["stat"]

    @cached_property
    def _largest_differences(self) -> dict[int | None, float | None]:
        table, metric = self._table, dim_column(METRIC)
        sizes = table.shown_cells.filter(table.is_compared).group_by(metric).agg(pl.col("value").abs().max())
        if METRIC in table.layout.summarised:
            sizes = sizes.with_columns(pl.col("value").max())
        return dict(sizes.iter_rows())

    @cached_property
    def _decimals(self) -> dict[int | None, int | None]:
        return self._exact_decimals(pl.col("kind") == "value", 1e-12)

    @cached_property
    def _most_decimals(self) -> int | None:
        """Return the decimals of a total of all the metrics."""
        found = [count for count in self._decimals.values() if count is not None]
        return max(found) if found and len(found) == len(self._decimals) else None

    @cached_property
    def _difference_decimals(self) -> dict[int | None, int | None]:
        # Subtraction keeps the rounding of its operands, which may be far larger.
        return self._exact_decimals((pl.col("kind") == "ratio") | (pl.col("stat") == "sum"), 1e-8)

    def _exact_decimals(self, wanted: pl.Expr, tolerance: float) -> dict[int | None, int | None]:
        """Return for each metric the fewest decimals that show all its numbers exactly, if a few do."""
        value = pl.col("value")
        fits = [
            pl.when(
                (((value.round(count) - value).abs() <= tolerance * value.abs()) & (value.abs() < 1e15)).all()
            ).then(count)
            for count in range(MOST_EXACT_DECIMALS + 1)
        ]
        cells = self._table.shown_cells.select("kind", "stat", "value", dim_column(METRIC)).filter(wanted)
        return dict(cells.group_by(dim_column(METRIC)).agg(pl.coalesce(fits)).iter_rows())


def _measured(value: float, decimals: int | None) -> str:
    if decimals is None or abs(round(value, decimals) - value) > 0.001 * abs(value):
        return significant(value)
    return f"{value:,.{decimals}f}"


def _signed(value: float, digits: int) -> str:
    return f"{value:+,.{digits}f}" if round(value, digits) else f"{0:.{digits}f}"


def _fixed(value: float, digits: int) -> str:
    """Write a number to fixed digits, telling what rounds to zero from what is zero."""
    if 0 < value < 1 and round(value, digits) == 0:
        return f"<{10**-digits:.{digits}f}"
    return "0" if value == 0 else f"{value:,.{digits}f}"
