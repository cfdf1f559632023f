"""A judgement in words: for a terminal, and as Markdown for a pull request."""

from __future__ import annotations

import re
from typing import Any, Callable, Iterator

from benchsite.client.console import counted, located, plain
from benchsite.client.gate import Judgement

UNFINISHED = "### Benchmarks incomplete: the check could not be made, and its log says why\n"
MOST_MARKDOWN_ROWS = 100
MOST_BYTES = 60_000  # GitHub refuses a comment over 65,536 characters


def headline(judgement: Judgement) -> str:
    limit = f"{judgement.max_regression * 100:g}%"
    parts = [f"{len(judgement.regressions):,} of {counted(judgement.judged, 'ratio')} worse by over {limit}"]
    if judgement.conditions and not judgement.judged:
        parts = [f"{counted(judgement.conditions, 'condition')} checked"]
    for found, words in (
        (judgement.undecided, "undecided"),
        (judgement.unknown_direction, "of unknown direction"),
        (judgement.maybe_noise, "more that may be noise"),
        (judgement.new, "new"),
    ):
        if found:
            parts.append(f"{len(found):,} {words}")
    for found, noun in (
        (judgement.failed_checks, "failed check"),
        (judgement.missing, "missing cell"),
        (judgement.errors, "error"),
    ):
        if found:
            parts.append(counted(len(found), noun))
    return f"{judgement.outcome}: {', '.join(parts)}"


def lines(judgement: Judgement) -> list[str]:
    found = [
        f"{kind}: {table}: {location}: {finding}" for kind, table, location, finding in _findings(judgement)
    ]
    return [*found, *_passed_over(judgement, str), headline(judgement)]


def markdown(judgement: Judgement, title: str, url: str | None) -> str:
    parts = [f"### Benchmarks {headline(judgement)}"]
    parts.append(link(code_span(title), url) if url else code_span(title))
    rows = [
        [kind, *(code_span(text).replace("|", "\\|") for text in texts)]
        for kind, *texts in _findings(judgement)
    ]
    if rows:
        table = [["Finding", "Table", "Cell", "Change"], ["---"] * 4, *rows[:MOST_MARKDOWN_ROWS]]
        parts.append("\n".join(f"| {' | '.join(row)} |" for row in table))
    if len(rows) > MOST_MARKDOWN_ROWS:
        parts.append(f"And {len(rows) - MOST_MARKDOWN_ROWS:,} more.")
    if judgement.errors:
        parts.append("\n".join(f"- {code_span(located(error))}" for error in judgement.errors))
    return _within_a_comment("\n\n".join([*parts, *_passed_over(judgement, code_span)]) + "\n")


def _within_a_comment(text: str) -> str:
    if len(data := text.encode()) <= MOST_BYTES:
        return text
    whole_lines = data[:MOST_BYTES].rpartition(b"\n")[0].decode()
    return f"{whole_lines}\n\nThe rest is only in the log.\n"


def _passed_over(judgement: Judgement, written: Callable[[str], str]) -> list[str]:
    names = ", ".join(map(written, judgement.passed_over))
    return [f"passed over, with no ratio or condition: {names}"] if names else []


def _findings(judgement: Judgement) -> Iterator[tuple[str, str, str, str]]:
    for kind, cells in (
        ("regression", judgement.regressions),
        ("failed check", judgement.failed_checks),
        ("missing", judgement.missing),
        ("undecided", judgement.undecided),
        ("unknown direction", judgement.unknown_direction),
        ("may be noise", judgement.maybe_noise),
        ("new", judgement.new),
    ):
        for cell in cells:
            finding = _finding(cell)
            if cells is judgement.undecided:
                runs = counted(cell["more_runs"], "more run")
                apart = ", each a new process," if "processes" in cell else ""
                finding += f"; about {runs} a side{apart} would settle it"
            elif cells is judgement.unknown_direction:
                finding += "; set `better` to higher, lower or none"
            elif cells is judgement.new:
                finding = f"{cell['of_value']:g}, with no baseline"
            yield kind, cell["table"], _location(cell), finding


def _location(cell: dict[str, Any]) -> str:
    dims = [f"{name}={value}" for name, value in cell["dims"].items() if value is not None]
    return ", ".join(filter(None, [*dims, cell["metric"], cell.get("pair")]))


def _finding(cell: dict[str, Any]) -> str:
    if cell["failures"]:
        return ", ".join(cell["failures"])
    if cell["value"] is None:
        return str(cell["note"] or "no value")
    interval = None
    if cell["low"] is not None and cell["high"] is not None:
        interval = f"95% interval {cell['low'] - 1:+.1%} to {cell['high'] - 1:+.1%}"
    return f"{cell['value'] - 1:+.2%} ({', '.join(filter(None, [cell['verdict'], interval, cell['note']]))})"


def link(markdown: str, url: str) -> str:
    return f"[{markdown}](<{plain(url).replace('>', '%3E')}>)"


def code_span(text: str) -> str:
    """Write text as a code span, in which nothing is markup, a link, or a mention of someone."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {plain(text)} {fence}" if "`" in text else f"`{plain(text) or ' '}`"
