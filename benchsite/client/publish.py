"""`benchsite publish`: what changed goes into a batch, which saving the report commits all at once."""

from __future__ import annotations

import argparse
import json
import os
from pathlib import Path
from typing import Any

from benchsite.client import console
from benchsite.client.errors import BAD_INPUT, DONE, RefusedError
from benchsite.client.files import is_wanted, multipart, sha256_of
from benchsite.client.names import checked_name, paths_of
from benchsite.client.parts import CONFLICT, parts_of
from benchsite.client.report_files import data_files, is_inside
from benchsite.client.server import Reply, Server
from benchsite.client.waiting import computed_report
from results.formats.summaries import FAILED_RUN

STATE = ("revision", "shared_revision", "visibility")  # a publish that leaves these alone changed nothing
ATTEMPTS_AFTER_CONFLICT = 2


def publish(arguments: argparse.Namespace) -> int:
    server = Server.from_environment(arguments.retries)
    for attempts_left in range(ATTEMPTS_AFTER_CONFLICT, -1, -1):
        publication = _Publication(server, arguments)
        try:
            publication.stage()
            saved = publication.commit()
            break
        except RefusedError as error:
            # Someone replaced an upload that this one had found unchanged.
            if error.status != CONFLICT or not attempts_left:
                raise
    report = computed_report(server, publication.path, arguments.timeout)
    errors = [{"file": arguments.report, **each} for each in report["errors"]]
    errors += publication.lost
    changed = any(publication.before.get(key) != report[key] for key in STATE)
    if arguments.json:
        outcome = {"changed": changed, "sent": publication.sent, "etag": saved.headers["ETag"].strip('"')}
        warnings = {"warnings": publication.warnings, "skipped": publication.skipped, "errors": errors}
        console.say_json({**report, **outcome, **warnings})
    else:
        console.warn(publication.warnings)
        console.warn(publication.skipped, "skipped")
        console.warn(errors, kind="")
        sent = f"sent {console.counted(len(publication.sent), 'file')}"
        what = sent if changed else "nothing changed"
        console.note(f"{what}; revision {report['revision']} is {report['visibility']}")
        console.say(report["url"])
    return BAD_INPUT if errors or report["status"] == "failed" else DONE


class _Publication:
    def __init__(self, server: Server, arguments: argparse.Namespace) -> None:
        self._server, self._arguments = server, arguments
        self._project, self.path = paths_of(arguments.target, "report")
        self._file = Path(arguments.report)
        self._text = self._file.read_bytes()
        self._params = [("param", text) for text in arguments.param]
        self._batch = os.urandom(12).hex()
        self.before: dict[str, Any] = {}
        self.sent: list[str] = []
        self.warnings: list[dict[str, Any]] = []
        self.skipped: list[dict[str, Any]] = []
        self.lost: list[dict[str, Any]] = []  # runs that left no results

    def stage(self) -> None:
        manifest = self._send_text("POST", "/manifest", self._params).json()
        text = self._text.decode("utf-8", "replace")
        # Every pattern is matched before the first file is sent.
        datasets = [(each, data_files(self._file, text, each)) for each in manifest["data"]]
        self.before = self._existing_report()
        kept = []
        for data, files in datasets:
            kept += self._stage_dataset(checked_name(data["dataset"]), files, data["options"])
        attachments = self._stage_attachments(manifest["attachments"])
        listing = json.dumps({"uploads": kept, "attachments": attachments}).encode()
        self._server.call("PUT", f"{self._project}/batches/{self._batch}/kept", body=listing)

    def commit(self) -> Reply:
        console.progress("saving the report")
        query = [*self._params, ("batch", self._batch)]
        if self._arguments.visibility:
            query.append(("visibility", self._arguments.visibility))
        if self._arguments.newest:
            query.append(("revision", "newest"))
        etag = self._arguments.if_match
        reply = self._send_text("PUT", self.path, query, {"If-Match": f'"{etag}"'} if etag else {})
        for warning in map(self._on_disk, reply.json()["warnings"]):
            (self.lost if warning["message"].startswith(FAILED_RUN) else self.warnings).append(warning)
        failed = {name for each in self.lost for name in each.get("files", [each["file"]])}
        self.skipped = [each for each in self.skipped if each["file"] not in failed]
        return reply

    def _send_text(
        self, method: str, path: str, query: list[tuple[str, str]], headers: dict[str, str] | None = None
    ) -> Reply:
        try:
            return self._server.call(method, path, query, self._text, headers)
        except RefusedError as error:
            raise self._with_paths(error) from None

    def _existing_report(self) -> dict[str, Any]:
        try:
            return dict(self._server.get(self.path))
        except RefusedError as error:
            if error.status == 404:
                return {}
            raise

    def _stage_dataset(self, dataset: str, files: dict[str, Path], options: list[list[str]]) -> list[int]:
        """Send the files that the server lacks, and return the ids of those that it has."""
        path = f"{self._project}/datasets/{dataset}/uploads"
        files = {name: file for name, file in files.items() if is_wanted(name, options)}
        console.progress(f"looking for changes in {dataset}")
        held = {
            (each["name"], each["sha256"]): each["id"]
            for each in self._server.listed(path)
            if each["options"] == options and not each["is_partial"]
        }
        ids = {name: held.get((name, sha256_of(file))) for name, file in files.items()}
        for names in parts_of(
            {name: file.stat().st_size for name, file in files.items() if ids[name] is None}
        ):
            console.progress(f"sending {console.counted(len(names), 'file')} to {dataset}")
            query = [("batch", self._batch), *((name, text) for name, text in options)]
            if len(names) < len(files):
                query.append(("part", "1"))
            form = multipart((name, files[name].read_bytes()) for name in names)
            try:
                reply = self._server.call("POST", path, query, *form).json()
            except RefusedError as error:
                raise self._with_paths(error) from None
            self.skipped += map(self._on_disk, reply["skipped"])
            self.sent += names
        return [each for each in ids.values() if each is not None]

    def _stage_attachments(self, names: list[str]) -> list[str]:
        """Send the attachments that the server lacks, and return the hashes of those that it has."""
        kept = []
        listed = self._server.listed(f"{self.path}/attachments") if names and self.before else []
        held = {each["name"]: each["sha256"] for each in listed}
        for name in names:
            file = self._file.parent / name
            if not file.is_file():
                if name in held:
                    self._warn(file, "there is no such file, so the one attached earlier stays")
            elif not is_inside(file, self._file.parent):
                self._warn(file, "not sent, because it leads out of the report's folder")
            elif held.get(name) == sha256_of(file):
                kept.append(held[name])
            else:
                console.progress(f"sending {name}")
                query = [("batch", self._batch)]
                try:
                    self._server.call("PUT", f"{self.path}/attachments/{name}", query, file.read_bytes())
                except RefusedError as error:
                    raise error.in_file(str(file)) from None
                self.sent.append(name)
        return kept

    def _warn(self, file: Path, message: str) -> None:
        self.warnings.append({"file": str(file), "line": None, "message": message})

    def _with_paths(self, error: RefusedError) -> RefusedError:
        if error.status not in (413, 422):
            return error
        return RefusedError(error.status, str(error), [self._on_disk(each) for each in error.problems])

    def _on_disk(self, problem: dict[str, Any]) -> dict[str, Any]:
        """Give a problem its local path. The server names a file from the report's folder."""
        name = problem.get("file")
        if "files" in problem:
            problem = {**problem, "files": [str(self._file.parent / each) for each in problem["files"]]}
        return {**problem, "file": str(self._file.parent / name if name else self._file)}
