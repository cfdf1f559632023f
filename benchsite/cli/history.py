"""`benchsite history`: every run in some files, judged as the site would have on the day."""

import argparse
import json
import sys
from typing import Any

from benchsite.cli.compare_files import read_sides
from benchsite.cli.errors import CommandError, explaining_errors
from benchsite.client.run_text import describe
from reports.analysis.history import series
from reports.analysis.history.judging import BETTER, WORSE, judge_all, results_json, series_json
from reports.analysis.history.remarks import no_main_line, other_series
from reports.analysis.runs import is_main_line
from results.formats.combine import Dataset
from results.formats.options import parse_options
from results.formats.output import terminal_text
from results.formats.text import counted


@explaining_errors()
def history(arguments: argparse.Namespace) -> None:
    read = read_sides(arguments.paths, parse_options(arguments.options), by_file=False)
    runs = _judged(read.dataset, arguments.main_branch)
    for warning in read.warnings:
        print(terminal_text(f"warning: {warning}"), file=sys.stderr)
    if arguments.json:
        print(json.dumps({"runs": runs}, allow_nan=False))
        return
    moved = [run for run in runs if _has_moved(run)]
    for run in moved if runs[-1] in moved[-1:] else [*moved, runs[-1]]:
        print(describe(run), end="\n\n")
    print(f"{counted(len(runs), 'run')}, of which {len(moved):,} moved or failed.")


def _has_moved(run: dict[str, Any]) -> bool:
    return any(
        run["counts"][each] or run["whole_run"]["verdict"] == each for each in (WORSE, BETTER)
    ) or bool(run["failed"])


def _judged(dataset: Dataset, main_branch: str) -> list[dict[str, Any]]:
    if not dataset.shape.is_history:
        raise CommandError(
            "the results have no dimension `commit` or `date`, so they have no runs; "
            "make one with --dims, or take it from the files' names with --paths '{commit}.json'"
        )
    measured = series.measure(dataset)
    if described_by := series.describing([(run.key, run.constants) for run in measured.runs], main_branch):
        measured = series.measure(dataset, described_by)
    for index, why in measured.refused.items():
        raise CommandError(f"{dataset.files[index]}: {why}")
    if not measured.runs:
        raise CommandError("no result has a commit or a date")
    order = {key: index for index, key in enumerate(measured.series)}

    def named(keys: list[int]) -> dict[int, series.Series]:
        return {key: measured.series[key] for key in sorted(keys, key=order.__getitem__)}

    runs: list[dict[str, Any]] = [
        {
            **run.key._asdict(),
            "main_line": is_main_line(run.key.branch, main_branch),
            "earlier_runs": found.earlier_runs,
            "whole_run": found.whole_run,
            "counts": found.counts,
            "failed": run.failed,
            "results": results_json(
                found.results, run.files, named(run.series.tolist()), dataset.shape.metrics
            ),
            "missing": series_json(named(found.missing)),
        }
        for run, found in judge_all(measured.runs, main_branch)
    ]
    is_found = any(run["branch"] and run["main_line"] for run in runs)
    for run in runs:
        is_stray = run["branch"] and not is_found
        run["remark"] = (
            no_main_line(main_branch) if is_stray else other_series(run["results"], run["missing"])
        )
    return runs
