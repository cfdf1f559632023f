"""`benchsite check REPORT.md`: the tables for the client's gate, computed with no server."""

import argparse
from pathlib import Path

from benchsite.client import console
from benchsite.client.check import Checked, chosen_tables
from benchsite.client.errors import ClientError
from reports.analysis.language.params import given_params
from reports.analysis.local import read_report
from reports.render.table.cells_json import table_json
from results.formats.problems import InputError


def check_locally(arguments: argparse.Namespace) -> Checked:
    try:
        report = read_report(Path(arguments.target), given_params(arguments.param, "--param"))
    except InputError as error:
        raise ClientError(str(error), [problem.to_json() for problem in error.problems]) from None
    console.warn([warning.to_json() for warning in report.warnings])
    names = chosen_tables(arguments.table, list(report.document.blocks))
    tables, errors = report.computed.tables, report.computed.errors
    return Checked(
        report.document.title or arguments.target,
        [table_json(tables[name], for_check=True) for name in names if name in tables],
        [
            {**errors[name].to_json(), "file": arguments.target, "block": name}
            for name in names
            if name in errors
        ],
    )
