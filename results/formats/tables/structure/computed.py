"""Lines that were computed from the measurements above them: ratios, totals and means."""

import re
from collections.abc import Callable, Sequence
from math import fsum, isfinite
from statistics import fmean, geometric_mean, median, pstdev, stdev

from results.formats.problems import Problem
from results.formats.tables.split.records import Record
from results.formats.text import excerpt
from results.formats.values.numerals import parse_numeral

SUMMARY = (
    r"(?i)^(?:(?:grand|sub)[ -]?)?(totals?|sum|overall|mean|average|avg|geo(?:metric)?[ .-]?mean|median"
    r"|min(?:imum)?|max(?:imum)?|std? ?dev):?$"
)

_MOST_SUMMARY_ROWS = 8
_SUMMARY = re.compile(SUMMARY)
_RELATIVE_TITLE = re.compile(r"(?i)^\W*(relative|ratios?|speed-?ups?)\b|\b(relative|normali[sz]ed) to\b")
_RATIO_WORD = re.compile(r"(?i)\b(ratio|relative|speed-?up|change|delta|diff|difference|vs)\b")
_RATIO_LABEL = re.compile(r"(?i)\b(ratio|speed-?up): |\brelative to\b")
_FOLDS: dict[str, list[Callable[[Sequence[float]], float]]] = {
    "tot": [fsum],
    "sum": [fsum],
    "ove": [fsum, fmean, geometric_mean],
    "mea": [fmean, geometric_mean],
    "ave": [fmean],
    "avg": [fmean],
    "geo": [geometric_mean],
    "med": [median],
    "min": [min],
    "max": [max],
    "std": [stdev, pstdev],
}


def is_relative_title(title: str) -> bool:
    return bool(_RELATIVE_TITLE.search(title))


def is_ratio_row(record: Record, first_row: Record, after_rule: bool) -> bool:
    """Return whether it is labelled as a ratio, in a table that is not about ratios."""
    pattern = _RATIO_WORD if after_rule else _RATIO_LABEL
    return bool(pattern.search(record.text)) and not pattern.search(first_row.text)


def find_summaries(rows: Sequence[Record], warnings: list[Problem]) -> set[int]:
    """Return the indexes of totals and the like. They stand last in a block, or last before a gap in it."""
    found: set[int] = set()
    measured: list[Record] = []
    start = unclosed = 0  # where, in `measured`, the rows since the last summary begin; and where, in `rows`
    for end, last in enumerate(rows, 1):
        if end < len(rows) and rows[end].line <= last.line + 1:
            continue
        first = end
        while first > max(unclosed, end - _MOST_SUMMARY_ROWS) and summary_word(rows[first - 1]):
            first -= 1
        measured += rows[unclosed:first]
        for index in range(first, end):
            row, spans = rows[index], [measured[start:], *([measured] if start and end == len(rows) else [])]
            if any(is_summary(row, above, after_rule=False) for above in spans):
                found.add(index)
                continue
            measured.append(row)
            if "total" in (summary_word(row) or "") and len(warnings) < _MOST_SUMMARY_ROWS:
                message = f"{excerpt(row.text)} does not add up the rows above it, and was kept as measured"
                warnings.append(Problem(message, row.line))
        start, unclosed = len(measured) if first < end else start, end
    return found


def summary_word(record: Record) -> str | None:
    return next((found[1].lower() for cell in record.cells if (found := _SUMMARY.match(cell))), None)


def is_summary(record: Record, above: Sequence[Record], *, after_rule: bool) -> bool:
    """Return whether it sums up the rows above. `sum` also names tests, so the figures must agree."""
    word = summary_word(record)
    if word is None or not above:
        return False
    if after_rule or word.startswith("geo"):
        return True
    checks = [_adds_up(record, above, index, word) for index, number in enumerate(record.numbers) if number]
    if word.startswith(("min", "max", "med")):
        return len(above) * len(checks) > 3 and all(checks)  # in a tiny table, chance would do
    labels_left_out = sum(not cell for cell in record.cells) > max(
        sum(not cell for cell in row.cells) for row in above
    )
    return any(checks) or (labels_left_out and word.startswith("tot"))


def _adds_up(record: Record, above: Sequence[Record], index: int, word: str) -> bool:
    offset = index - len(record.cells)  # from the right, since such a row may lack some labels
    numerals = [parse_numeral(row.cells[offset]) for row in above if len(row.cells) >= -offset]
    stated = parse_numeral(record.cells[index])
    for mark, written in stated.readings.items() if stated else ():
        values = [
            float(numeral.readings[mark]) for numeral in numerals if numeral and mark in numeral.readings
        ]
        if len(values) < 2 or not any(values) or not all(map(isfinite, [*values, float(written)])):
            continue
        last_digit = 10.0 ** min(int(written.as_tuple().exponent), 0)
        tolerance = min(last_digit * 0.51, abs(float(written)) * 0.05) + abs(float(written)) * 1e-9
        for fold in _FOLDS.get(word[:3], _FOLDS["std"]):
            try:
                if abs(fold(values) - float(written)) <= tolerance:
                    return True
            except (ValueError, OverflowError):
                continue
    return False
