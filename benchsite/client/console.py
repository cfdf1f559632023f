"""Everything that the client prints: results on stdout, and the rest on stderr."""

from __future__ import annotations

import errno
import json
import os
import re
import shutil
import sys
from typing import Any, Iterable, TextIO

from results.formats.summaries import once_per_kind

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_BAR_WIDTH, _MOST_LISTED = 30, 8
_CLEAR_LINE = "\r\x1b[K"
_SHORTEST_SECRET = 8  # hiding a shorter "token" would only garble the message that says it is wrong


def plain(text: str) -> str:
    """Escape text into one line that cannot drive a terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def located(problem: dict[str, Any], kind: str = "") -> str:
    """Return `file:line: message`, as editors and CI logs link it."""
    file, line = problem.get("file"), problem.get("line")
    location = f"{file}:{line}" if file and line else file or (line and f"line {line}")
    return ": ".join(part for part in (location, kind, problem["message"]) if part)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def say(line: str) -> None:
    _write(sys.stdout, plain(line) + "\n")


def say_json(value: Any) -> None:
    _write(sys.stdout, json.dumps(value) + "\n")


def note(line: str) -> None:
    _write(sys.stderr, plain(line) + "\n")


def warn(problems: list[dict[str, Any]], kind: str = "warning") -> None:
    """Print warnings and skipped files once for each kind, and errors, whose `kind` is empty, in full."""
    problems = once_per_kind(problems) if kind else problems
    for line in dict.fromkeys(located(problem, kind) for problem in problems):
        note(line)


def progress(line: str) -> None:
    """Show a line on a terminal only, until the next thing is printed."""
    if sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
        sys.stderr.write(_CLEAR_LINE + plain(line)[: shutil.get_terminal_size().columns - 1])
        sys.stderr.flush()


def progress_bar(label: str, done: float, total: float) -> None:
    share = min(done / total, 1) if total else 1
    progress(f"[{'#' * round(share * _BAR_WIDTH):<{_BAR_WIDTH}}] {share:4.0%} {label}")


def listed(names: Iterable[str]) -> str:
    """Join the first few names, and count the others."""
    names = list(names)
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def _write(stream: TextIO, text: str) -> None:
    progress("")
    token = os.environ.get("BENCHSITE_TOKEN", "").strip()
    if len(token) >= _SHORTEST_SECRET:
        text = text.replace(token, "[token]")  # a proxy's error may quote the request
    encoding = stream.encoding or "ascii"
    try:
        stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.EIO):
            raise
        # `check | head` must still end with the gate's own status, and `run` outlive its terminal.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
