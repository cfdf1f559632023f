"""`benchsite draft`: the overview of some results, as a report that reads them."""

import argparse
import glob
import os
import re
import sys
from pathlib import Path
from typing import Any

from benchsite.cli.errors import CommandError, explaining_errors
from reports.analysis.language.cures import yaml_line
from reports.analysis.language.document import parse
from reports.analysis.local import listed_datasets
from reports.analysis.overview import Overview
from results.formats.combine import Dataset
from results.formats.options import ASSIGNMENTS, PATTERNS
from results.formats.output import terminal_text
from results.formats.problems import Problem

LONGEST_NAME = 40


@explaining_errors()
def draft(arguments: argparse.Namespace) -> None:
    output = None if arguments.output == Path("-") else arguments.output
    if output and output.exists():
        raise CommandError(f"{output} is already there; remove it, or name another file")
    folder = output.parent if output else Path()
    overview, _, warnings = drafted(arguments.paths, arguments.options, folder, output)
    if output:
        output.write_bytes(overview.source.encode())
    else:
        sys.stdout.buffer.write(overview.source.encode())
    for warning in warnings:
        print(terminal_text(f"warning: {warning}"), file=sys.stderr)


def drafted(
    paths: list[Path], options: list[tuple[str, str]], folder: Path, output: Path | None
) -> tuple[Overview, dict[str, Dataset], list[Problem]]:
    """Return a report for `folder`, its datasets, and the warnings of reading them."""
    for path in (*paths, folder):
        if not path.exists():
            raise CommandError(f"{path}: there is no such file or folder")
    for path in paths:
        if path.is_dir() and not any(path.iterdir()):
            raise CommandError(f"{path}: there are no files to read")
    common = Path(os.path.commonpath([path.absolute() for path in paths])).resolve()
    name = re.sub(r"[^a-z0-9]+", "-", (common.name if common.is_dir() else common.stem).lower())
    name = name[:LONGEST_NAME].strip("-") or "results"
    if output and any(path.resolve() in output.resolve().parents for path in paths):
        options = [*options, ("exclude", glob.escape(output.name))]  # or it would be read as results
    data: dict[str, Any] = {"files": [_glob(path, folder) for path in paths]}
    if options:
        data["read"] = _as_mapping(options)
    front = {"data": {name: data}}
    datasets, warnings = listed_datasets(parse(f"---\n{yaml_line('data', front['data'])}\n---\n"), folder)
    return Overview(name, datasets[name], front=front), datasets, warnings


def _glob(path: Path, folder: Path) -> str:
    whole = path.resolve() if path.name == ".." else path.parent.resolve() / path.name
    relative = Path(glob.escape(os.path.relpath(whole, folder.resolve())))
    return (relative / "**" if path.is_dir() else relative).as_posix()


def _as_mapping(options: list[tuple[str, str]]) -> dict[str, list[str] | str]:
    given: dict[str, list[str]] = {}
    for name, text in options:
        given.setdefault(name, []).append(text)
    lists = (*ASSIGNMENTS, *PATTERNS)
    return {name: texts if texts[1:] or name in lists else texts[0] for name, texts in given.items()}
