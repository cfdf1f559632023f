"""`benchsite render`."""

import argparse
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from benchsite.cli.errors import CommandError, explaining_errors
from benchsite.client.commands import add_read_options
from reports.render.exports.formats import MEDIA_TYPES
from results.formats.problems import InputError, Problem

if TYPE_CHECKING:
    from reports.analysis.local import LocalReport

BINARY = ("xlsx", "md.zip")
_STARTS_A_REPORT = re.compile(
    rb"\A(?:\xef\xbb\xbf)?---\r?\n\w+:|^(?:```|~~~)+ *(?:table|chart)\s*$", re.MULTILINE
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    text = "REPORT.md, or the zip that the site exported; or files, folders and archives of results"
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help=text)
    parser.add_argument("--to", choices=list(MEDIA_TYPES), help="default: by OUT's name, or else txt")
    parser.add_argument("-o", "--output", type=Path, metavar="OUT", help="default: standard output")
    parser.add_argument("--param", action="append", default=[], metavar="NAME=VALUE", help="repeatable")
    add_read_options(parser)


@explaining_errors()
def render(arguments: argparse.Namespace) -> None:
    from benchsite.locations import bundled
    from reports.render.exports.exported_report import local_exported_report
    from reports.render.exports.formats import exported
    from results.formats.output import terminal_text

    output = None if arguments.output == Path("-") else arguments.output
    suffix = arguments.to or _suffix_of(output)
    if output is None and suffix in BINARY and sys.stdout.isatty():
        raise CommandError(f"{suffix} is not text; name a file for it with -o")
    if (
        output
        and output.exists()
        and any(path.exists() and output.samefile(path) for path in arguments.paths)
    ):
        raise InputError(f"{output} is the report itself, or its data; write to another file")
    with _report(arguments, output) as report:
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
    if problems := [Problem(message, line, file=str(arguments.paths[0])) for message, line in errors]:
        raise InputError(*problems)


def _suffix_of(output: Path | None) -> str:
    if output is None:
        return "txt"
    if fitting := [suffix for suffix in MEDIA_TYPES if output.name.lower().endswith(f".{suffix}")]:
        return max(fitting, key=len)
    raise CommandError(f"the name {output.name} does not say which format; give --to {'|'.join(MEDIA_TYPES)}")


@contextmanager
def _report(arguments: argparse.Namespace, output: Path | None) -> Iterator["LocalReport"]:
    import tempfile
    import zipfile
    import zlib

    from benchsite.cli.draft import drafted
    from reports.analysis.compute import compute
    from reports.analysis.language.document import parse
    from reports.analysis.language.params import given_params
    from reports.analysis.local import LocalReport, read_report
    from reports.analysis.upload_list import REPORT

    path, params = arguments.paths[0], given_params(arguments.param, "--param")
    if arguments.paths[1:] or not _is_report(path):
        overview, datasets, warnings = drafted(arguments.paths, arguments.options, Path(), output)
        document = parse(overview.source, params)
        computed = compute(document, datasets, overview.tables)
        yield LocalReport(overview.source, document, computed, warnings, Path(REPORT), None)
    elif arguments.options:
        raise CommandError(f"{path} is a report, whose read options go under `data` in its front matter")
    elif path.suffix.lower() != ".zip":
        yield read_report(path, params)
    else:
        with tempfile.TemporaryDirectory() as folder:
            try:
                with zipfile.ZipFile(path) as archive:
                    archive.extractall(folder)
            except (zipfile.BadZipFile, zlib.error, RuntimeError):
                raise CommandError(f"{path}: this is not a readable zip with a {REPORT} in it") from None
            yield read_report(Path(folder, REPORT), params)


def _is_report(path: Path) -> bool:
    import zipfile

    from reports.analysis.upload_list import REPORT
    from results.formats.limits import limits

    if not path.is_file():
        return not path.is_dir()
    if path.suffix.lower() == ".zip":
        return not zipfile.is_zipfile(path) or zipfile.Path(path, REPORT).exists()
    with path.open("rb") as file:
        return path.suffix.lower() == ".md" or bool(_STARTS_A_REPORT.search(file.read(limits().report_bytes)))
