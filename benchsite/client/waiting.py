"""Waiting until a report reflects all data uploaded so far."""

from __future__ import annotations

import time
from typing import Any

from benchsite.client import console
from benchsite.client.errors import UnreachableError
from benchsite.client.server import NOT_THE_SITE, Server

LONGEST_HELD = 20  # seconds; proxies cut a request that is silent for long
PAUSE = 0.5  # a busy server answers at once instead of holding the reply


def computed_report(server: Server, path: str, seconds: float) -> dict[str, Any]:
    deadline = time.monotonic() + seconds
    while True:
        console.progress("waiting for the report")
        report = server.get(path, wait=f"{min(max(deadline - time.monotonic(), 0), LONGEST_HELD):.1f}")
        if report.get("status") in ("ready", "failed"):
            return report
        if report.get("status") != "computing":
            raise UnreachableError(NOT_THE_SITE)
        if time.monotonic() >= deadline:
            raise UnreachableError(
                f"{report['url']} is still being computed after {seconds:g} s; is a worker running?"
            )
        time.sleep(PAUSE)
