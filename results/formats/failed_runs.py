"""`from=failed`: a file that stands for a run which left no results."""

import polars as pl

from results.formats.problems import InputError, Problem
from results.formats.rows import BOOKKEEPING, FAILED, LINE, SAMPLE, Rows
from results.formats.run_files import failure_of
from results.formats.source import Source
from results.formats.summaries import FAILED_RUN
from results.formats.text import excerpt
from results.formats.values.outcomes import says_failure

FORMAT = "failed"
_LAST_LINES = 100


def read_failed_run(source: Source) -> Rows:
    """Return one failed row, with no values."""
    reason, line = _reason(source)
    frame = pl.DataFrame({LINE: [line], SAMPLE: [False], FAILED: [reason]}, schema=BOOKKEEPING)
    return Rows(FORMAT, frame, [], [], warnings=[Problem(f"{FAILED_RUN}: {reason}", line)])


def _reason(source: Source) -> tuple[str, int | None]:
    ending = failure_of(source.name)
    try:
        lines = source.text.rstrip().split("\n")
    except InputError:
        return ending or "the file is damaged", None
    if ending:
        return (f"{ending}, after {excerpt(lines[-1])}", len(lines)) if any(lines) else (ending, None)
    for index in range(max(len(lines) - _LAST_LINES, 0), len(lines)):
        if says_failure(lines[index]) and not lines[index].lstrip().startswith(('"', "{", "[{")):
            return f"the file says {excerpt(lines[index])}", index + 1
    return "the file ends before its results" if any(lines) else "the file is empty", None
