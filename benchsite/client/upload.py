"""`benchsite upload`."""

from __future__ import annotations

import argparse
import re
import time
from pathlib import Path
from typing import Any, Optional, Sequence, Tuple

from benchsite.client import console, gate_text
from benchsite.client.checkout import Tested, git_labels
from benchsite.client.commands import RUN_LABELS
from benchsite.client.errors import DONE, ClientError, CutError, RefusedError, UnreachableError
from benchsite.client.files import content_of, local_paths, multipart
from benchsite.client.names import paths_of
from benchsite.client.parts import Folder
from benchsite.client.server import Reply, Server
from benchsite.client.verdicts import check_runs
from results.formats.globs import COMPRESSED, MAY_BE_ARCHIVE

Files = Sequence[Tuple[str, Optional[Path]]]  # standard input has no path
TOO_LARGE = 413


def upload(arguments: argparse.Namespace) -> int:
    begin_summary(arguments)
    _, dataset = paths_of(arguments.target, "dataset")
    server = Server.from_environment(arguments.retries)
    files = local_paths(arguments.paths, arguments.options)
    if not files:
        raise ClientError("There are no files to upload.")
    if len(files) > 1 and (arguments.name or "-" in arguments.paths):
        raise ClientError("--name and `-` are for one file; several files go by their own names.")
    named = [(arguments.name or name, file) for name, file in files]
    arguments.options = [*arguments.options, *run_labels(named, arguments)]
    reply = _send(server, f"{dataset}/uploads", named, arguments)
    found = reply.json() if arguments.dry_run else {**reply.json(), "changed": reply.status == 201}
    if arguments.json:
        if not arguments.check:
            console.say_json(found)
    elif arguments.dry_run:
        _describe({**found, "rows": len(found["rows"])}, "would store")
    else:
        _describe(found, "stored" if reply.status == 201 else "already there:")
        for url in found["visible_in"]:
            console.note(f"non-members see this data in {url}")
        console.say(found["report_url"])
    return check_runs(server, f"{dataset}/uploads", found, arguments) if arguments.check else DONE


def begin_summary(arguments: argparse.Namespace) -> None:
    if arguments.summary:
        # Whatever stops this run, an earlier run's "passed" must not be left standing.
        Path(arguments.summary).write_text(gate_text.UNFINISHED, encoding="utf-8")
    if (arguments.summary and not arguments.check) or (arguments.check and arguments.dry_run):
        raise ClientError("--summary needs --check, and --check cannot judge a --dry-run.")


def run_labels(files: Files, arguments: argparse.Namespace) -> list[tuple[str, str]]:
    """Return the labels for --commit and its like, and from --git those that nothing else gives."""
    labels = {name: text for name in RUN_LABELS if (text := getattr(arguments, name)) is not None}
    if arguments.git:
        typed = ",".join(text for option, text in arguments.options if option == "label")
        given = {*labels, *re.findall(r"(?:^|[,;]) *(\w+) *=", typed.lower())}
        written_at = max(file.stat().st_mtime if file else time.time() for _, file in files)
        labels.update(git_labels([name for name in Tested._fields if name not in given], written_at))
    for name, text in labels.items():
        if not text.strip() or re.search("[,;].*=", text):  # the site would read `main,a=1` as two labels
            raise ClientError(f"`{text}` cannot be a {name}: give another with --{name}.")
    return [("label", f"{name}={text}") for name, text in labels.items()]


def _send(server: Server, path: str, files: Files, arguments: argparse.Namespace) -> Reply:
    """Send a small upload in one request, and a large folder or archive in parts."""
    on_disk = {name: file for name, file in files if file and file.is_file()}
    # A pipe can be read only once, and the site must see two files of one name side by side.
    if arguments.dry_run or any(on_disk.get(name) != file or not file for name, file in files):
        return _in_one_request(server, path, files, arguments, resends_slow=True)
    folder = Folder(server, path, on_disk, arguments)
    is_several = len(files) > 1 or bool(MAY_BE_ARCHIVE.search(files[0][0]))
    if is_several and folder.is_large:
        return folder.upload()
    try:
        return _in_one_request(server, path, files, arguments, resends_slow=False)
    except CutError as error:
        if not is_several and COMPRESSED.search(files[0][0]):
            raise UnreachableError(f"{error}; the site may still be reading the file") from None
        console.note(f"{error}; asking what has arrived")
        return folder.upload() if is_several else folder.await_only()
    except RefusedError as error:
        if error.status != TOO_LARGE or len(files) == 1:
            raise
        return folder.upload()  # this site takes less in one request


def _in_one_request(
    server: Server, path: str, files: Files, arguments: argparse.Namespace, *, resends_slow: bool
) -> Reply:
    query = [*arguments.options, *([("dry_run", "1")] if arguments.dry_run else [])]
    console.progress(f"sending {console.counted(len(files), 'file')}")
    if len(files) > 1:
        form = multipart((name, content_of(file)) for name, file in files)
        return server.call("POST", path, query, *form, resends_slow=resends_slow)
    [(name, file)] = files
    try:
        return server.call(
            "POST", path, [*query, ("name", name)], content_of(file), resends_slow=resends_slow
        )
    except RefusedError as error:
        raise (error.in_file(name or "stdin") if error.status in (TOO_LARGE, 422) else error) from None


def _describe(found: dict[str, Any], outcome: str) -> None:
    console.warn(found["warnings"])
    console.warn(found.get("skipped", []), "skipped")
    replaced = found.get("replaced")
    console.note(
        f"{outcome} {console.counted(found['rows'], 'row')} of {found['format']}"
        + (f", replacing {console.counted(len(replaced), 'upload')}" if replaced else "")
    )
    console.note(f"dimensions: {console.listed(found['dimensions']) or 'none'}")
    console.note(f"metrics: {console.listed(map(_metric, found['metrics']))}")


def _metric(metric: dict[str, Any]) -> str:
    direction = "no direction" if metric["better"] == "none" else f"{metric['better']} is better"
    return f"{metric['name']} ({', '.join(filter(None, [metric['unit'], direction]))})"
