"""A tick of a chart's axis, in the words of the live chart."""

from decimal import Decimal


def tick_text(value: float, display: str) -> str:
    if display == "percent":
        change = round((value - 1) * 100, 6)
        return f"{'+' if change > 0 else ''}{_number(change)}%"
    if display == "difference":
        return f"{'+' if value > 0 else ''}{_number(value)}"
    return f"{_number(value * 100)}%" if display == "share" else _number(value)


def _number(value: float) -> str:
    if value and not 1e-9 <= abs(value) < 1e15:
        return f"{value:.6g}"
    if abs(value) >= 1e6 and float(f"{value:.3g}") == value:  # round millions are short
        size, letter = next(each for each in ((1e12, "T"), (1e9, "B"), (1e6, "M")) if abs(value) >= each[0])
        return f"{value / size:g}{letter}"
    digits = max(6, len(f"{abs(value):.0f}"))
    return f"{Decimal(f'{value:.{digits}g}'):,f}" if value else "0"
