"""Waiting until a report, or a run's verdicts, reflect all data uploaded so far."""

from __future__ import annotations

import time
from typing import Any

from benchsite.client import console
from benchsite.client.errors import UnreachableError
from benchsite.client.server import NOT_THE_SITE, Server

LONGEST_HELD = 20  # seconds; proxies cut a request that is silent for long
PAUSE = 0.5  # a busy server answers at once instead of holding the reply


def computed_report(server: Server, path: str, seconds: float) -> dict[str, Any]:
    report = _awaited(server, path, time.monotonic() + seconds, "the report")
    if report.get("status") == "computing":
        raise UnreachableError(
            f"{report['url']} is still being computed after {seconds:g} s; is a worker running?"
        )
    if report.get("status") not in ("ready", "failed"):
        raise UnreachableError(NOT_THE_SITE)
    return report


def judged_runs(server: Server, path: str, deadline: float) -> list[dict[str, Any]]:
    reply = _awaited(server, path, deadline, "the verdicts")
    if reply.get("status") == "computing":
        raise UnreachableError("The run is stored, but not judged by the timeout; is a worker running?")
    if not reply.get("results"):
        raise UnreachableError(NOT_THE_SITE)
    return list(reply["results"])


def _awaited(server: Server, path: str, deadline: float, what: str) -> dict[str, Any]:
    """Return the first reply that is not `computing`, or the last one before the deadline."""
    while True:
        console.progress(f"waiting for {what}")
        found = server.get(path, wait=f"{min(max(deadline - time.monotonic(), 0), LONGEST_HELD):.1f}")
        if found.get("status") != "computing" or time.monotonic() >= deadline:
            return found
        time.sleep(PAUSE)
