"""A judged run in words: for a terminal, and as Markdown for a pull request.

A run is the API's JSON, or that of `benchsite history`, which lacks what only a site knows.
"""

from __future__ import annotations

from collections import Counter
from math import inf, log
from typing import Any, Dict, Iterator, NamedTuple

from benchsite.client.console import counted, plain
from benchsite.client.gate_text import MOST_BYTES, MOST_MARKDOWN_ROWS, code_span, link

Run = Dict[str, Any]
VERDICTS = ("worse", "better", "same", "unknown")
MOST_LINES = 50  # of each kind, on a terminal
MOST_RUNS = 10
LONGEST_TEXT = 200


class Row(NamedTuple):
    kind: str
    series: str
    detail: str


def describe(run: Run) -> str:
    """Return a run's headline, and a line for each series that moved, failed or is missing; worst first."""
    rows = list(_rows(run))
    lines = [f"{name_of(run)}: {headline(run)}"]
    lines += [f"  warning: {run['remark']}"] if run.get("remark") else []
    for kind in dict.fromkeys(row.kind for row in rows):
        alike = [f"  {': '.join(filter(None, row))}" for row in rows if row.kind == kind]
        lines += alike[:MOST_LINES]
        if len(alike) > MOST_LINES:
            lines.append(f"  {kind}: {len(alike) - MOST_LINES:,} more")
    return "\n".join(map(plain, lines))


def markdown(outcome: str, runs: list[Run], errors: list[str]) -> str:
    """Return the summary of a check, cut to a length that GitHub takes. `runs` come worst first."""
    parts = [f"### Benchmarks {outcome}"]
    if errors:
        parts.append("\n".join(f"- {_short(error)}" for error in errors[:MOST_RUNS]))
    shown = runs[:MOST_RUNS]
    for run in shown:
        parts.append(f"{link(_short(name_of(run)), run['url'])}: {headline(run)}.")
        parts += [f"**Warning:** {_short(run['remark'], 5 * LONGEST_TEXT)}"] if run.get("remark") else []
        parts += _table(list(_rows(run)), MOST_BYTES // 2 // len(shown))
    if len(runs) > len(shown):
        parts.append(f"And {counted(len(runs) - len(shown), 'more run')}.")
    return "\n\n".join(parts) + "\n"


def name_of(run: Run) -> str:
    commit = run["commit"]
    is_hash = commit and len(commit) in (40, 64)
    details = ", ".join(filter(None, [run["branch"], commit and run["date"], run["testbed"]]))
    name = commit[:10] if is_hash else commit or run["date"]
    return f"{name} ({details})" if details else str(name)


def headline(run: Run) -> str:
    """Say how many series got each verdict, or why none did. It holds no text of a user's."""
    counts = Counter(result["verdict"] for result in run["results"])
    earlier = run.get("earlier_runs")
    before = "" if earlier is None else counted(earlier, "earlier main-line run")
    if not counts:
        text = "no results"
    elif set(counts) == {"unknown"}:
        text = f"not judged, as the history of its {counts['unknown']:,} series is too short"
        text += f" ({before})" if before else ", or they have no direction"
    else:
        text = ", ".join(f"{counts[each]:,} {each}" for each in VERDICTS if counts[each])
        text += f", against {before}" if before else ""
    if (whole := run["whole_run"]["verdict"]) in ("worse", "better"):
        text = f"the whole run is {whole}; apart from that, {text}"
    others = [f"{len(run[kind]):,} {kind}" for kind in ("failed", "missing") if run.get(kind)]
    return "; ".join([text, *others])


def _rows(run: Run) -> Iterator[Row]:
    yield from _moved(run, "worse")
    for each in run.get("failed", []):
        yield Row("failed", _series(each), each["reason"] or "")
    for each in run.get("missing", []):
        yield Row("missing", _series(each), "")
    yield from _moved(run, "better")


def _moved(run: Run, verdict: str) -> Iterator[Row]:
    if run["whole_run"]["verdict"] == verdict:
        yield Row(verdict, "the whole run", _percent(run["whole_run"]["change"]))
    moved = [result for result in run["results"] if result["verdict"] == verdict]
    for result in sorted(moved, key=_size, reverse=True):
        value = " ".join(filter(None, [_number(result["value"]), result.get("unit")]))
        numbers = f"{value}, expected {_number(result['expected'])}"
        if result["low"] is not None and result["high"] is not None:
            numbers += f" ({_number(result['low'])} to {_number(result['high'])})"
        yield Row(verdict, _series(result), ": ".join(filter(None, [_percent(result["change"]), numbers])))


def _size(result: dict[str, Any]) -> float:
    """Rank a change, so that half the speed equals twice the time. One from or to zero is the largest."""
    change = result["change"]
    return abs(log(change)) if change and change > 0 else inf


def _series(result: dict[str, Any]) -> str:
    dims = [f"{name}={value}" for name, value in result["dims"].items() if value]
    return ", ".join(filter(None, [*dims, result.get("metric")]))


def _percent(change: float | None) -> str:
    return "" if change is None else f"{change - 1:+.1%}"


def _number(value: float | None) -> str:
    if value is None:
        return "nothing"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def _table(rows: list[Row], most_bytes: int) -> list[str]:
    lines: list[str] = []
    for kind, *texts in rows[:MOST_MARKDOWN_ROWS]:
        cells = [_short(text).replace("|", "\\|") if text else "" for text in texts]
        line = f"| {' | '.join([kind, *cells])} |"
        if (most_bytes := most_bytes - len(line.encode())) < 0:
            break
        lines.append(line)
    table = ["\n".join(["| Verdict | Series | Change |", "| --- | --- | --- |", *lines])] if lines else []
    return table + ([f"And {len(rows) - len(lines):,} more."] if len(rows) > len(lines) else [])


def _short(text: str, longest: int = LONGEST_TEXT) -> str:
    """Write text as a code span, without its middle if it is long."""
    text, half = plain(text), longest // 2
    return code_span(text if len(text) <= longest else f"{text[:half]}...{text[-half:]}")
