"""`benchsite export`."""

from __future__ import annotations

import argparse
import sys
import time
from pathlib import Path

from benchsite.client import console
from benchsite.client.commands import EXPORTS
from benchsite.client.errors import DONE, ClientError
from benchsite.client.names import paths_of
from benchsite.client.server import Server
from benchsite.client.waiting import LONGEST_HELD, computed_report

BINARY = ("xlsx", "zip", "md.zip")


def export(arguments: argparse.Namespace) -> int:
    _, path = paths_of(arguments.target, "report")
    output = None if arguments.output == "-" else arguments.output
    kind = arguments.to or _kind_of(output)
    if not output and arguments.json:
        raise ClientError("--json needs -o, since the export would share standard output with it.")
    if not output and kind in BINARY and sys.stdout.isatty():
        raise ClientError(f"A {kind} file is not for a terminal; give -o FILE.")
    server = Server.from_environment(arguments.retries)
    deadline = time.monotonic() + arguments.timeout
    report = computed_report(server, path, arguments.timeout)
    console.progress("downloading")
    query = [("wait", LONGEST_HELD), *[("threads", 1)] * arguments.threads]
    content = server.call("GET", f"{path}/export.{kind}", query, busy_until=deadline).body
    console.warn([{"file": arguments.target, **each} for each in report.get("errors", [])])
    if output:
        Path(output).write_bytes(content)
    elif sys.stdout.isatty():
        for line in content.decode("utf-8", "replace").splitlines():
            console.say(line)
    else:
        console.progress("")
        sys.stdout.buffer.write(content)
    if arguments.json:
        console.say_json({"file": output, "to": kind, "bytes": len(content), "url": report["url"]})
    return DONE


def _kind_of(output: str | None) -> str:
    endings = [kind for kind in EXPORTS if (output or "").lower().endswith(f".{kind}")]
    if output and not endings and Path(output).suffix.lower() not in ("", ".htm"):
        console.warn([{"file": output, "message": f"this will be HTML; --to takes {', '.join(EXPORTS)}"}])
    return max(endings, key=len, default="html")
