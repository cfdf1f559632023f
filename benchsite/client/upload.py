"""`benchsite upload`."""

from __future__ import annotations

import argparse
from typing import Any

from benchsite.client import console
from benchsite.client.errors import DONE, ClientError, RefusedError
from benchsite.client.files import local_files, multipart
from benchsite.client.names import paths_of
from benchsite.client.server import Server


def upload(arguments: argparse.Namespace) -> int:
    _, dataset = paths_of(arguments.target, "dataset")
    server = Server.from_environment(arguments.retries)
    files = list(local_files(arguments.paths))
    if not files:
        raise ClientError("There are no files to upload.")
    if len(files) > 1 and (arguments.name or "-" in arguments.paths):
        raise ClientError("--name and `-` are for one file; several files go by their own names.")
    query = [*arguments.options, *([("dry_run", "1")] if arguments.dry_run else [])]
    console.progress(f"sending {console.counted(len(files), 'file')}")
    if len(files) > 1:
        reply = server.call("POST", f"{dataset}/uploads", query, *multipart(files))
    else:
        name = arguments.name or files[0][0]
        try:
            reply = server.call("POST", f"{dataset}/uploads", [*query, ("name", name)], files[0][1])
        except RefusedError as error:
            raise (error.in_file(name or "stdin") if error.status in (413, 422) else error) from None
    found = reply.json()
    if arguments.json:
        console.say_json(found if arguments.dry_run else {**found, "changed": reply.status == 201})
    elif arguments.dry_run:
        _describe({**found, "rows": len(found["rows"])}, "would store")
    else:
        _describe(found, "stored" if reply.status == 201 else "already there:")
        for url in found["visible_in"]:
            console.note(f"non-members see this data in {url}")
        console.say(found["report_url"])
    return DONE


def _describe(found: dict[str, Any], outcome: str) -> None:
    console.warn(found["warnings"])
    console.warn(found.get("skipped", []), "skipped")
    replaced = found.get("replaced")
    console.note(
        f"{outcome} {console.counted(found['rows'], 'row')} of {found['format']}"
        + (f", replacing {console.counted(len(replaced), 'upload')}" if replaced else "")
    )
    console.note(f"dimensions: {', '.join(found['dimensions']) or 'none'}")
    console.note(f"metrics: {', '.join(map(_metric, found['metrics']))}")


def _metric(metric: dict[str, Any]) -> str:
    direction = "no direction" if metric["better"] == "none" else f"{metric['better']} is better"
    return f"{metric['name']} ({', '.join(filter(None, [metric['unit'], direction]))})"
