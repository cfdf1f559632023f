"""`benchsite check`."""

from __future__ import annotations

import argparse
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from benchsite.client import console, gate_text
from benchsite.client.errors import ClientError
from benchsite.client.gate import EXIT_STATUSES, judge
from benchsite.client.names import paths_of
from benchsite.client.server import Server
from benchsite.client.waiting import computed_report


class Checked(NamedTuple):
    """The chosen tables of a report, and the errors of the chosen blocks that have none."""

    title: str
    tables: list[dict[str, Any]]
    errors: list[dict[str, Any]]
    url: str | None = None
    revision: int | None = None


def check(arguments: argparse.Namespace) -> int:
    target = arguments.target
    if arguments.summary:
        # Whatever stops this run, an earlier run's "passed" must not be left standing.
        Path(arguments.summary).write_text(gate_text.UNFINISHED, encoding="utf-8")
    if target.endswith(".md") or Path(target).is_file():
        if arguments.check_locally is None:
            raise ClientError("Checking a local file takes the whole of benchsite; here give PROJECT/REPORT.")
        checked = arguments.check_locally(arguments)
    else:
        checked = _from_the_site(arguments)
    judgement = judge(checked.tables, checked.errors, arguments.max_regression, allow_new=arguments.allow_new)
    if arguments.summary:
        summary = gate_text.markdown(judgement, checked.title, checked.url)
        Path(arguments.summary).write_text(summary, encoding="utf-8")
    if arguments.json:
        report = {"url": checked.url, "revision": checked.revision}
        console.say_json({"outcome": judgement.outcome, **report, **asdict(judgement)})
    else:
        console.warn([{"message": each} for table in checked.tables for each in table["warnings"]])
        console.warn(judgement.errors, kind="")
        for line in gate_text.lines(judgement):
            console.say(line)
    return EXIT_STATUSES[judgement.outcome]


def chosen_tables(wanted: list[str], present: list[str]) -> list[str]:
    for name in wanted:
        if name not in present:
            raise ClientError(f"There is no table `{name}`; the report has {', '.join(present) or 'none'}.")
    return list(dict.fromkeys(wanted or present))


def _from_the_site(arguments: argparse.Namespace) -> Checked:
    _, path = paths_of(arguments.target, "report")
    if arguments.param:
        raise ClientError("--param is for a local file; a saved report has the params it was published with.")
    server = Server.from_environment(arguments.retries)
    report = computed_report(server, path, arguments.timeout)
    if "errors" not in report:
        raise ClientError("`check` needs a member's BENCHSITE_TOKEN: others see a revision that may be old.")
    if report["status"] == "failed" and not report["tables"]:
        return Checked(report["title"], [], report["errors"], report["url"], report["revision"])
    console.warn(
        [{"file": each["name"], "message": each["reason"]} for each in report["excluded"]], "excluded"
    )
    names = chosen_tables(arguments.table, report["tables"])
    errors = [{"file": arguments.target, **each} for each in report["errors"] if each["block"] in names]
    failed = {error["block"] for error in errors}
    # By number, so that an upload meanwhile cannot mix two revisions.
    tables = [
        server.get(f"{path}/tables/{name}", revision=report["revision"], check=1)
        for name in names
        if name not in failed
    ]
    return Checked(report["title"], tables, errors, report["url"], report["revision"])
