"""How changes are put in words."""

from reports.analysis.history.series import Series
from reports.history.models import Finding

LONGEST_NAME = 120


def percent(change: float | None) -> str:
    if change is None:
        return "from 0"
    if change >= 10:
        return f"×{change:,.0f}"
    if 0 < change < 0.1:
        return f"÷{1 / change:,.0f}"
    points = round((change - 1) * 100, 1 if abs(change - 1) < 0.1 else None)
    return f"{points:+}%".replace("-", "−") if points else "0%"


def title(largest: Series, change: float | None, finding: Finding, others: int) -> str:
    name = " ".join(largest.name.split())
    name = name if len(name) <= LONGEST_NAME else f"…{name[-LONGEST_NAME:]}"
    more = f", and {others:,} more series moved" if others else ""
    return f"{name} got {finding.direction} ({percent(change)}) at {finding.run_name}{more}"
