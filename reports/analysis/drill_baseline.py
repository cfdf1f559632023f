"""The table that a cell drills into, against the baseline that a reader chose for that cell."""

from dataclasses import replace

from reports.analysis.rebase import baselines, rebased
from reports.analysis.table import Table


def with_same_baseline(table: Table, base: int | None, other: Table, given: Table) -> Table:
    """Return `other` against `base`, from the part that the reader is `given`; else without its ratios."""
    assert table.drill is not None
    theirs = table.drill.on.get(table.layout.along or "")
    if base is None or table.along is None or theirs is None or theirs != other.layout.along:
        return other
    level, levels = table.along.levels[base], other.axes[theirs].levels
    code = levels.index(level) if level in levels else None
    if code is not None and code in baselines(given):
        # The cells are matched by the names from before `rename`.
        return replace(rebased(given, code), axes=other.axes, metrics=other.metrics)
    return replace(other, cells=other.cells.filter(kind="value"))
