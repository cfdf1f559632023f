"""The client's arguments. A command's module is imported only when it runs."""

from __future__ import annotations

import argparse
import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, Callable, Sequence

from benchsite.client.errors import BAD_INPUT, UNREACHABLE, ClientError
from results.formats.option_names import ASSIGNMENTS, HELP

EXPORTS = ("html", "blog.html", "md", "md.zip", "txt", "xlsx", "json", "zip")
RUN_LABELS = ("commit", "branch", "date", "testbed")
INTERRUPTED = 130
SETTINGS = "The site's address and your token come from BENCHSITE_URL and BENCHSITE_TOKEN."


def main(argv: Sequence[str] | None = None) -> int:
    """Run the client by itself, as the zipapp does."""
    parser = argparse.ArgumentParser(description="Publish and check benchmark reports.", epilog=SETTINGS)
    add_commands(parser.add_subparsers(required=True, metavar="COMMAND"))
    return run(parse(parser, argv))


def parse(parser: argparse.ArgumentParser, argv: Sequence[str] | None) -> argparse.Namespace:
    """Parse the arguments. What follows `run ... --` is split off first: argparse would take it for ours."""
    words = list(sys.argv[1:] if argv is None else argv)
    if not words:
        parser.exit(BAD_INPUT, parser.format_help())
    end = words.index("--") if words[:1] == ["run"] and "--" in words else len(words)
    return parser.parse_args(words[:end], argparse.Namespace(command=words[end + 1 :]))


def run(arguments: argparse.Namespace) -> int:
    from benchsite.client import console

    name = arguments.client_command
    try:
        return int(getattr(import_module(f"benchsite.client.{name}"), name)(arguments))
    except ClientError as caught:
        error = caught
    except OSError as caught:
        error = ClientError(
            str(caught), [{"file": caught.filename, "message": caught.strerror or str(caught)}]
        )
    except KeyboardInterrupt:
        return INTERRUPTED
    finally:
        console.progress("")
    console.warn(error.problems, kind="")
    if arguments.json:
        outcome = "unreachable" if error.exit_status == UNREACHABLE else "error"
        console.say_json({"outcome": outcome, "errors": error.problems})
    return error.exit_status


def add_commands(
    commands: Any,
    check_locally: Callable[[argparse.Namespace], Any] | None = None,
    compare_locally: Callable[[Path], None] | None = None,
) -> None:
    """Add the client's commands. The two functions compute with no site, if benchsite is installed."""

    def command(name: str, text: str) -> argparse.ArgumentParser:
        sub: argparse.ArgumentParser = commands.add_parser(
            name, help=text, description=text, epilog=SETTINGS, allow_abbrev=False
        )
        sub.set_defaults(client_command=name)
        sub.add_argument("--json", action="store_true", help="print the outcome, or the errors, as JSON")
        sub.add_argument("--retries", type=int, default=4, metavar="N", help="default: %(default)s")
        text = "how long to wait for the site to compute; default: %(default)s"
        sub.add_argument("--timeout", type=_seconds, default=600, metavar="SECONDS", help=text)
        return sub

    upload = command("upload", "Send results to a dataset")
    upload.add_argument("target", metavar="PROJECT/DATASET")
    upload.add_argument("paths", nargs="+", metavar="PATH", help="a file, folder or archive, or - for stdin")
    upload.add_argument("--name", help="a single file's name; one of the same name is replaced")
    upload.add_argument("--dry-run", action="store_true", help="store nothing, and say how it is read")

    bench = command(
        "run", "Run a benchmark's variants in turn, and keep their output with the machine's facts"
    )
    bench.usage = "%(prog)s [PROJECT/DATASET] [--variant NAME=COMMAND]... [options] [-- COMMAND]"
    bench.set_defaults(compare_locally=compare_locally, name=None, dry_run=False)
    bench.add_argument("target", nargs="?", metavar="PROJECT/DATASET", help="where to upload the results")
    text = "for the shell, with {} for the command after --; repeatable, and the first is the baseline"
    bench.add_argument("--variant", action="append", default=[], metavar="NAME=COMMAND", help=text)
    bench.add_argument("--repeat", type=_count, default=6, metavar="N", help="of each; default: %(default)s")
    text = "gets a new folder each time; default: %(default)s"
    bench.add_argument("-o", "--output", default="benchsite-runs", metavar="FOLDER", help=text)

    for sub in (upload, bench):
        runs = sub.add_argument_group("runs")
        runs.add_argument(
            "--git", action="store_true", help="take commit, branch and date from the CI or git"
        )
        for name in RUN_LABELS:
            runs.add_argument(f"--{name}", help=f"short for --label {name}={name.upper()}")
        runs.add_argument("--check", action="store_true", help="exit 1 if the run is worse than its history")
        runs.add_argument("--summary", metavar="FILE", help="with --check: write Markdown for a pull request")
    add_read_options(upload)
    add_read_options(bench, without=("repeat", "paths", "include", "exclude"))

    publish = command("publish", "Send a report with the files that changed, and print its URL")
    publish.add_argument("report", metavar="REPORT.md")
    publish.add_argument("target", metavar="PROJECT/REPORT")
    publish.add_argument("--visibility", choices=["private", "internal", "public"], help="default: as it is")
    publish.add_argument(
        "--newest", action="store_true", help="show outsiders all data, not only these files"
    )
    publish.add_argument(
        "--if-match", metavar="ETAG", type=_etag, help="refuse if the text has changed since"
    )

    check = command("check", "Exit 1 if a result has regressed, and 2 if data is missing")
    check.set_defaults(check_locally=check_locally)
    check.add_argument("target", metavar="PROJECT/REPORT|REPORT.md")
    check.add_argument("--table", action="append", default=[], metavar="ID", help="repeatable; default: all")
    check.add_argument("--max-regression", type=_fraction, default=0.05, metavar="5%", help="default: 5%%")
    check.add_argument("--allow-new", action="store_true", help="pass a test that the baseline lacks")
    check.add_argument("--summary", metavar="FILE", help="write Markdown for a pull request")
    for sub in (publish, check):
        sub.add_argument("--param", action="append", default=[], metavar="NAME=VALUE", help="repeatable")

    export = command("export", "Download a report")
    export.add_argument("target", metavar="PROJECT/REPORT")
    export.add_argument("--to", choices=EXPORTS, help="default: by the ending of OUT, else html")
    export.add_argument("-o", "--output", metavar="OUT", help="default: standard output")
    export.add_argument("--threads", action="store_true", help="with the discussion")


def add_read_options(parser: argparse.ArgumentParser, without: Sequence[str] = ()) -> None:
    group = parser.add_argument_group("read options")
    for name, text in HELP.items():
        if name in without:
            continue
        group.add_argument(
            f"--{name}",
            dest="options",
            action="append",
            default=[],
            type=partial(_named, name),
            metavar="NAME=VALUE" if name in ASSIGNMENTS else name.upper(),
            help=text.replace("%", "%%"),
        )


def _named(name: str, value: str) -> tuple[str, str]:
    return name, value


def _fraction(text: str) -> float:
    """Parse a percentage. A bare number is refused: 0.5 could be a half, or half a percent."""
    try:
        if (text.endswith("%") or text == "0") and 0 <= (percent := float(text.rstrip("%"))) < float("inf"):
            return percent / 100
    except ValueError:
        pass
    raise argparse.ArgumentTypeError("give a percentage with its sign, such as 5%")


def _seconds(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError("give a whole number of seconds")
    return int(text)


def _count(text: str) -> int:
    if not (text.isdecimal() and int(text)):
        raise argparse.ArgumentTypeError("give a whole number, from 1")
    return int(text)


def _etag(text: str) -> str:
    etag = text.replace("W/", "").strip('"')
    if not (etag.isascii() and etag.isalnum()):
        raise argparse.ArgumentTypeError("give the `etag` that `publish --json` printed")
    return etag
