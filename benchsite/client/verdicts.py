"""`upload --check`: waits for the verdicts on the runs that an upload is in, and says whether they pass."""

from __future__ import annotations

import argparse
import time
from pathlib import Path
from typing import Any

from benchsite.client import console, run_text
from benchsite.client.gate import EXIT_STATUSES
from benchsite.client.run_text import Run
from benchsite.client.server import Server
from benchsite.client.waiting import judged_runs

NO_DIRECTION = "No metric has a direction, so none can be worse: give --better NAME=lower, or higher."


def check_runs(server: Server, path: str, stored: dict[str, Any], arguments: argparse.Namespace) -> int:
    """Report on the runs that the site's reply has `stored`, and return the exit status."""
    runs = sorted(_runs_of(server, path, stored, arguments.timeout), key=_fails, reverse=True)
    errors = _errors(stored, runs)
    outcome = "incomplete" if errors else "failed" if any(map(_fails, runs)) else "passed"
    if arguments.summary:
        summary = run_text.markdown(outcome, runs, [console.located(error) for error in errors])
        Path(arguments.summary).write_text(summary, encoding="utf-8")
    if arguments.json:
        console.say_json({**stored, "outcome": outcome, "errors": errors, "runs": runs})
    else:
        console.warn(errors, kind="")
        for run in runs:
            for line in (*run_text.describe(run).split("\n"), run["url"]):
                console.say(line)
        console.say(outcome)
    return EXIT_STATUSES[outcome]


def _runs_of(server: Server, path: str, stored: dict[str, Any], seconds: float) -> list[Run]:
    deadline = time.monotonic() + seconds
    runs: dict[str, Run] = {}
    for upload in stored["uploads"]:
        # A folder's files are mostly of one run, but one with a column `testbed` may have others too.
        is_known = any(upload["id"] in run["uploads"] for run in runs.values())
        is_mixed = "testbed" in {name.lower() for name in {*stored["dimensions"]} - {*upload["labels"]}}
        if upload["format"] != "failed" and (is_mixed or not is_known):
            runs.update(
                (run["id"], run) for run in judged_runs(server, f"{path}/{upload['id']}/runs", deadline)
            )
    return list(runs.values())


def _fails(run: Run) -> bool:
    verdicts = [each["verdict"] for each in (run["whole_run"], *run["results"])]
    return "worse" in verdicts or bool(run["failed"])


def _errors(stored: dict[str, Any], runs: list[Run]) -> list[dict[str, Any]]:
    """Return why there is nothing to judge, where that is not just a short history."""
    errors = [
        {"file": upload["name"], "message": "the run left no results"}
        for upload in stored["uploads"]
        if upload["format"] == "failed"
    ]
    errors += [
        {"message": f"{run_text.name_of(run)} has no results"}
        for run in runs
        if not run["failed"] and all(each["value"] is None for each in run["results"])
    ]
    if not errors and not runs:
        return [{"message": "The files hold no results."}]
    is_judged = any(each["verdict"] != "unknown" for run in runs for each in run["results"])
    if not errors and not is_judged and all(metric["better"] == "none" for metric in stored["metrics"]):
        return [{"message": NO_DIRECTION}]
    return errors
