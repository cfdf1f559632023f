"""The `benchsite` command.

`main` parses the arguments, and then imports only the module of the subcommand. `read`, `compare`,
`history`, `draft` and `render` use the pure packages alone. The others start Django through `site`, or are
the `client`'s.
"""

import argparse
import os
import sys
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from benchsite import ADDED_VARIABLES
from benchsite.cli import render, users
from benchsite.cli.errors import CommandError
from benchsite.client import commands as client
from benchsite.client.errors import BAD_INPUT


def main(argv: Sequence[str] | None = None) -> int:
    arguments = client.parse(_parser(), argv)
    if "client_command" in arguments:
        for name in ADDED_VARIABLES if arguments.client_command == "run" else ():
            os.environ.pop(name, None)  # they would change the benchmark's speed
        return client.run(arguments)
    module, _, function = arguments.run.partition(":")
    try:
        getattr(import_module(f"benchsite.cli.{module}"), function)(arguments)
        sys.stdout.flush()
    except CommandError as error:
        print(error, file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return client.INTERRUPTED
    except BrokenPipeError:
        # `| head` has seen enough; without this, Python complains as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


@cache
def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="benchsite", description="Publish and discuss benchmark reports.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {version('benchsite')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: str, text: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=text, description=text, allow_abbrev=False)
        sub.set_defaults(run=run)
        return sub

    serve = command("serve", "serve:serve", "Migrate and serve; without REDIS_URL, run the jobs too")
    serve.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    serve.add_argument("--port", type=int, default=8000, help="default: %(default)s; 0 picks a free one")
    serve.add_argument("--demo", action="store_true", help="add the example reports, in public")
    text = "web processes; default: 1, or with REDIS_URL one a core, up to 2"
    serve.add_argument("--processes", type=int, metavar="N", help=text)

    worker = command("worker", "worker:worker", "Run the Celery worker, and the sweep for stranded jobs")
    worker.add_argument("--concurrency", type=int, default=2, help="processes; default: %(default)s")

    command("migrate", "site:migrate", "Bring the database up to this version")

    backup = command("backup", "backups:backup", "Write the whole site to a file, also while it runs")
    backup.add_argument("-o", "--output", required=True, metavar="FILE", help="a new file, or - for stdout")
    restore = command("restore", "backups:restore", "Fill an empty database from a backup")
    restore.add_argument("file", metavar="FILE", help="or - for standard input")

    users.add_commands(command)

    export = command("export-project", "projects:export_project", "Write a whole project to a zip file")
    export.add_argument("project")
    export.add_argument("-o", "--output", required=True, metavar="FILE.zip")

    load = command("import-project", "projects:import_project", "Add the project in such a file to this site")
    load.add_argument("archive", metavar="FILE.zip")
    load.add_argument("--as", dest="name", help="another name for the project")
    text = "the account here for a person in the archive; repeatable"
    load.add_argument("--user", action="append", default=[], metavar="NAME[=ACCOUNT]", help=text)

    read = command("read", "read:read", "Show how files are understood; needs no server")
    read.add_argument(
        "paths", nargs="+", metavar="FILE", help="a file, folder or archive, or - for standard input"
    )
    read.add_argument("--to", choices=["text", "csv", "json"], default="text")
    client.add_read_options(read)

    compare = command("compare", "compare:compare", "Print ratios of files' results; needs no server")
    compare.add_argument("paths", nargs="+", metavar="FILE", help="a file, folder or archive, or - for stdin")
    compare.add_argument("--along", metavar="DIM", help="default: `file` for several, else the likeliest")
    compare.add_argument("--base", metavar="VALUE", help="a value, or first (the default), previous or best")
    compare.add_argument("--center", choices=["geomean", "median", "mean", "min", "max"], default="geomean")
    compare.add_argument("--json", action="store_true", help="print the cells, as the API gives them")
    client.add_read_options(compare)

    history = command("history", "history:history", "Judge each run by those before it; needs no server")
    history.add_argument("paths", nargs="+", metavar="FILE", help="a file, folder or archive, or - for stdin")
    history.add_argument("--main-branch", default="", metavar="NAME", help="default: main or master")
    history.add_argument("--json", action="store_true", help="print every run, as the API gives it")
    client.add_read_options(history)

    draft = command("draft", "draft:draft", "Write a report of some results, to edit; needs no server")
    draft.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a file, folder or archive")
    draft.add_argument("-o", "--output", type=Path, metavar="REPORT.md", help="default: standard output")
    client.add_read_options(draft)

    text = "Compute a report from its files, or the draft of some results; needs no server"
    render.add_arguments(command("render", "render:render", text))
    client.add_commands(commands, _check_locally, _compare_locally)
    return parser


def _check_locally(arguments: argparse.Namespace) -> object:
    from benchsite.cli.local_check import check_locally

    return check_locally(arguments)


def _compare_locally(folder: Path) -> None:
    main(["compare", "--", str(folder)])
