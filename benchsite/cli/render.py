"""`benchsite render`."""

import argparse
import json
import sys
from pathlib import Path

from benchsite.cli.errors import CommandError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("report", type=Path, metavar="REPORT.md")
    parser.add_argument("--to", choices=["txt", "json"], default="txt")
    parser.add_argument("--param", action="append", default=[], metavar="NAME=VALUE", help="repeatable")


def render(arguments: argparse.Namespace) -> None:
    from reports.analysis.local import local_report
    from reports.render.cells_json import table_json
    from reports.render.text import table_text
    from results.formats.output import terminal_text
    from results.formats.problems import InputError

    try:
        _, computed = local_report(
            arguments.report, dict(text.partition("=")[::2] for text in arguments.param)
        )
    except InputError as error:
        raise CommandError("\n".join(terminal_text(str(problem)) for problem in error.problems)) from None
    if arguments.to == "json":
        text = json.dumps({"tables": {name: table_json(table) for name, table in computed.tables.items()}})
    else:
        text = "\n\n".join(map(table_text, computed.tables.values()))
    sys.stdout.buffer.write(f"{text}\n".encode())
