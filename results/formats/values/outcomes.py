"""Columns that say how a run ended: an exit code, a status, a flag or an error message."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace

import polars as pl

from results.formats.problems import Problem
from results.formats.rows import FAILED, LINE, Rows, dim_column, metric_column, note_column
from results.formats.text import counted, excerpt, first_lines, word_set
from results.formats.values.names import words
from results.formats.values.numerals import is_missing

Judge = Callable[[str], bool | None]  # whether the cell says that the run failed; None if it says neither

REASONS = ("failed", "failure")  # for a column of why each run failed; the first that is free

_FAILURES = word_set(
    "timeout timedout timed tle oom oomkilled memout error errors errored err exception panic fatal fail "
    "failed failing failure failures crash crashed segfault segv signal signaled killed "
    "terminated abort aborted cancelled canceled interrupted incomplete unsuccessful exceeded exhausted "
    "invalid wrong broken hang hung dnf nok ko ✗ ✘ ❌"
)
_SUCCESSES = word_set(
    "ok okay success successful succeeded pass passed done complete completed finish finished good valid "
    "correct ✓ ✔ ✅"
)
_NEGATIONS = word_set("no not non without 0")
_TRUTHS = dict.fromkeys(("true", "yes", "y", "t"), True) | dict.fromkeys(("false", "no", "n", "f"), False)

_EXIT_CODE = re.compile(
    r"(?:exit|return|\bret|error) ?(?:code|status)$|\bexit ?val(?:ue)?$|^errno$|(?:exit|term|kill) ?signal$"
)
_STATUS = re.compile(
    r"\b(?<!errors )(?:status|state|outcome|verdict|conclusion|verification)(?: code)?$|^result(?: is)?$"
)
_SUCCESS_FLAG = re.compile(
    r"(?:is |was )?(?:ok|success|successful|succeeded|pass|passed|completed|valid|verified)"
)
_FAILURE_FLAG = re.compile(r"(?:is |was |has )?(?:timed ?out|crashed|killed|aborted|oom)")
_MESSAGE = re.compile(r"(?:is |has )?(?:error|exception|fail|failed|failure)(?: message| msg| reason)?")
_WHOLE = re.compile(r"-?[0-9]{1,10}(?:\.0)?")


def is_outcome(name: str, cells: Iterable[str]) -> bool:
    """Return whether the column says nothing but how each run ended, and so is no part of what was run."""
    judge = _judge(name)
    return judge is not None and {judge(cell) is None for cell in cells} == {False}


def says_failure(cell: str) -> bool | None:
    """Return whether words such as `Timed out` or `no errors` tell of a failure; None if neither."""
    parts = {*words(cell), cell[:1]}
    if not _FAILURES.isdisjoint(parts) or {"out", "memory"} <= parts or re.match("SIG[A-Z]", cell):
        return words(cell)[:1] not in [(word,) for word in _NEGATIONS]
    return None if _SUCCESSES.isdisjoint(parts) else not _NEGATIONS.isdisjoint(parts)


def is_failure_cell(cell: str) -> bool:
    """Return whether a metric's cell says only that the run failed, as `OOM`, `timed out` and `X` do."""
    is_brief = len(words(cell)) < 5 and not cell[:1].isdigit()
    return cell.strip("*`") in ("X", "×") or (is_brief and says_failure(cell) is True)


def mark_outcomes(rows: Rows) -> Rows:
    """Mark a table's failed runs, whatever role the column that tells of them has."""
    columns = [(name, dim_column(name)) for name in rows.dimensions if name not in rows.labels]
    columns += [(name, note_column(name)) for name in rows.notes]
    if not all(metric.undirected for metric in rows.metrics):  # counters, such as `Com_show_status`
        columns += [(metric.name, metric_column(metric.name)) for metric in rows.metrics]
    for name, column in columns:
        if judge := _judge(name):
            cells = rows.frame[column].cast(pl.String)
            reasons = {
                cell: cell if name in REASONS else f"`{name}` is {excerpt(cell.removesuffix('.0'))}"
                for cell in cells.drop_nulls().unique()
                if not is_missing(cell) and judge(cell)
            }
            if reasons:
                rows = mark_failed(rows, cells.replace_strict(reasons, default=None), name)
    return rows


def mark_failed(rows: Rows, reasons: pl.Series, column: str) -> Rows:
    """Mark the rows that have a reason. A run that has failed already keeps its own."""
    is_new = reasons.is_not_null() & rows.frame[FAILED].is_null()
    if not is_new.any():
        return rows
    lines = rows.frame[LINE].filter(is_new).drop_nulls().unique(maintain_order=True).head(10).to_list()
    message = f"{counted(int(is_new.sum()), 'row')} marked as failed, since {reasons.filter(is_new)[0]}"
    warning = Problem(message + (f": {first_lines(lines)}" if lines else ""), next(iter(lines), None), column)
    frame = rows.frame.with_columns(pl.col(FAILED).fill_null(reasons))
    return replace(rows, frame=frame, warnings=[*rows.warnings, warning])


def _judge(name: str) -> Judge | None:
    spaced = " ".join(words(name))
    if _EXIT_CODE.search(spaced):
        return lambda cell: _whole(cell) != 0 if _WHOLE.fullmatch(cell) else says_failure(cell) is not False
    if spaced in ("rc", "ret", "exit"):  # these may also name something that was measured
        return lambda cell: code != 0 if (code := _whole(cell)) in range(-255, 256) else says_failure(cell)
    if _STATUS.search(spaced):
        return _status if "status" in spaced else says_failure
    if _SUCCESS_FLAG.fullmatch(spaced):
        return lambda cell: _whole(cell) == 0 or _flag(cell, fails_if=False)
    if _FAILURE_FLAG.fullmatch(spaced):
        return lambda cell: _whole(cell) == 1 or _flag(cell, fails_if=True)
    if spaced == "timeout":  # more often a setting
        return lambda cell: {"true": True, "false": False}.get(cell.lower())
    return _message if _MESSAGE.fullmatch(spaced) else None


def _whole(cell: str) -> int | None:
    return int(cell.removesuffix(".0")) if _WHOLE.fullmatch(cell) else None


def _status(cell: str) -> bool | None:
    """Judge a status. A number is a process's exit status, or HTTP's."""
    if (code := _whole(cell)) is None:
        return _flag(cell, fails_if=False)
    return None if 200 <= code < 255 or 255 < code < 400 or code > 599 else code != 0


def _flag(cell: str, *, fails_if: bool) -> bool | None:
    return _TRUTHS[cell.lower()] == fails_if if cell.lower() in _TRUTHS else says_failure(cell)


def _message(cell: str) -> bool | None:
    """Judge a message. Numbers under `error` or `failed` are a margin or a count."""
    if sum(map(str.isalpha, words(cell))) > 2:
        return True
    return _flag(cell, fails_if=True) is not False if cell[:1].isalpha() else None
