"""Any other log: the `line` option's named groups are the columns."""

from results.formats.memory_budget import check_irregular
from results.formats.patterns import Pattern
from results.formats.problems import NoResultsError, Problem
from results.formats.sheet import Sheet, line_series, new_sheet, text_series
from results.formats.text import counted, first_lines


def match_lines(lines: list[str], expression: str, warnings: list[Problem]) -> Sheet:
    pattern = Pattern("line", expression)
    rows, matched, skipped = [], [], []
    for number, line in enumerate(lines, 1):
        groups = pattern.search(line) if line.strip() else None
        if groups and any(groups):
            rows.append([group and group.strip() for group in groups])
            matched.append(number)
            check_irregular(0, len(rows) * len(groups))
        elif line.strip():
            skipped.append(number)
    if not rows:
        raise NoResultsError("no line of the file matches `line`")
    if skipped:
        message = (
            f"skipped {counted(len(skipped), 'line')} that `line` does not match: {first_lines(skipped)}"
        )
        warnings.append(Problem(message, skipped[0]))
    cells = [text_series(column) for column in zip(*rows, strict=True)]
    return new_sheet(pattern.names, cells, line_series(matched), None)
