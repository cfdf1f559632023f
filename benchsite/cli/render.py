"""`benchsite render`."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchsite.cli.errors import CommandError, explaining_errors
from reports.render.exports.formats import MEDIA_TYPES
from results.formats.problems import InputError, Problem

BINARY = ("xlsx", "md.zip")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("report", type=Path, metavar="REPORT.md", help="or the zip that the site exported")
    parser.add_argument("--to", choices=list(MEDIA_TYPES), help="default: by OUT's name, or else txt")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", help="default: standard output")
    parser.add_argument("--param", action="append", default=[], metavar="NAME=VALUE", help="repeatable")


@explaining_errors()
def render(arguments: argparse.Namespace) -> None:
    from benchsite.locations import bundled
    from reports.analysis.language.params import given_params
    from reports.analysis.local import read_report
    from reports.render.exports.exported_report import local_exported_report
    from reports.render.exports.formats import exported
    from results.formats.output import terminal_text

    output = None if arguments.output == Path("-") else arguments.output
    suffix = arguments.to or _suffix_of(output)
    if output is None and suffix in BINARY and sys.stdout.isatty():
        raise CommandError(f"{suffix} is not text; name a file for it with -o")
    if output and output.exists() and output.samefile(arguments.report):
        raise InputError(f"{output} is the report itself; write to another file")
    with _unpacked(arguments.report) as path:
        report = read_report(path, given_params(arguments.param, "--param"))
        exported_report = local_exported_report(report)
        content = exported(exported_report, suffix, bundled("static"))
    if output:
        output.write_bytes(content)
    if output is None:
        sys.stdout.buffer.write(content)
        sys.stdout.flush()
    for warning in report.warnings:
        print(terminal_text(f"warning: {warning}"), file=sys.stderr)
    # As on the site, the rest of the report is there all the same.
    errors = [(each.message, each.line) for each in report.computed.errors.values()]
    errors += [(each.error, each.line) for each in exported_report.references.values() if each.error]
    if problems := [Problem(message, line, file=str(arguments.report)) for message, line in errors]:
        raise InputError(*problems)


def _suffix_of(output: Path | None) -> str:
    if output is None:
        return "txt"
    if fitting := [suffix for suffix in MEDIA_TYPES if output.name.lower().endswith(f".{suffix}")]:
        return max(fitting, key=len)
    raise CommandError(f"the name {output.name} does not say which format; give --to {'|'.join(MEDIA_TYPES)}")


@contextmanager
def _unpacked(path: Path) -> Iterator[Path]:
    import tempfile
    import zipfile
    import zlib

    from reports.analysis.upload_list import REPORT

    if path.suffix.lower() != ".zip":
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        try:
            with zipfile.ZipFile(path) as archive:
                archive.getinfo(REPORT)
                archive.extractall(folder)
        except (zipfile.BadZipFile, zlib.error, KeyError, RuntimeError):
            raise CommandError(f"{path}: this is not a readable zip with a {REPORT} in it") from None
        yield Path(folder, REPORT)
