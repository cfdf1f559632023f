"""`benchsite read`."""

import argparse
import json
import sys

from benchsite.cli.errors import explaining_errors
from benchsite.client.files import local_files
from results.formats.column_hints import ColumnHints
from results.formats.folders.bundle import read_bundle
from results.formats.options import parse_options
from results.formats.output import Understood, terminal_text


@explaining_errors()
def read(arguments: argparse.Namespace) -> None:
    bundle = read_bundle(
        local_files(arguments.paths, arguments.options), parse_options(arguments.options), ColumnHints()
    )
    understood = Understood(bundle)
    if arguments.to == "json":
        print(json.dumps(understood.to_json(), allow_nan=False))
        return
    text = understood.to_csv() if arguments.to == "csv" else understood.to_text()
    if sys.stdout.isatty():  # a file gets the cells as they are
        text = "\n".join(map(terminal_text, text.split("\n")))
    sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()
    for kind, problems in (("warning", understood.warnings), ("skipped", understood.skipped)):
        for problem in problems:
            print(terminal_text(f"{kind}: {problem}"), file=sys.stderr)
