"""Sends a large folder in parts, to a batch that the site stores whole or not at all."""

from __future__ import annotations

import argparse
import hashlib
import json
import threading
import time
from collections import deque
from functools import partial
from pathlib import Path
from typing import Callable, Iterable, Iterator

from benchsite.client import console
from benchsite.client.errors import ClientError, CutError, RefusedError, UnreachableError
from benchsite.client.files import multipart, sha256_of
from benchsite.client.server import LONGEST_RETRY_AFTER, Reply, Server, backoff

PART_BYTES, PART_FILES = 16 * 2**20, 500  # more than this goes in several requests
PARTS_AT_ONCE = 2  # so that the site reads on two cores, and reads one part while the next arrives
INCOMPLETE, CONFLICT = 202, 409
MOST_ROUNDS = 3  # that end with every part sent, and files still missing


def parts_of(sizes: dict[str, int], most_bytes: int = PART_BYTES) -> Iterator[list[str]]:
    names: list[str] = []
    total = 0
    for name, size in sizes.items():
        if names and (total + size > most_bytes or len(names) == PART_FILES):
            yield names
            names, total = [], 0
        names.append(name)
        total += size
    if names:
        yield names


def send_together(parts: Iterable[list[str]], send: Callable[[list[str]], None]) -> None:
    """Send several parts at a time. After an error no other is begun, and the first is raised."""
    waiting = deque(parts)
    errors: list[Exception] = []

    def send_in_turn() -> None:
        while not errors:
            try:
                part = waiting.popleft()
            except IndexError:
                return
            try:
                send(part)
            except Exception as error:
                errors.append(error)

    # Daemons, so that Ctrl-C does not wait for them.
    others = [threading.Thread(target=send_in_turn, daemon=True) for _ in range(PARTS_AT_ONCE - 1)]
    for thread in others:
        thread.start()
    send_in_turn()
    for thread in others:
        thread.join()
    if errors:
        raise errors[0]


class Folder:
    def __init__(
        self, server: Server, path: str, files: dict[str, Path], arguments: argparse.Namespace
    ) -> None:
        self._server, self._path, self._files = server, path, files
        self._sizes = {name: file.stat().st_size for name, file in files.items()}
        self._hashes: dict[str, str] = {}
        self._sent: dict[str, float] = {}  # bytes of each part, by its first name
        self._slow: list[list[str]] = []  # parts that the site may still be reading
        self._cuts = 0  # since a part last arrived
        # The same command comes to the same batch, and so goes on where it stopped.
        command = [path, str(Path.cwd()), arguments.paths, arguments.options]
        batch = hashlib.sha256(json.dumps(command).encode()).hexdigest()
        self._query = [*arguments.options, ("batch", f"upload-{batch[:24]}")]

    @property
    def is_large(self) -> bool:
        return len(self._sizes) > PART_FILES or sum(self._sizes.values()) > PART_BYTES

    def upload(self) -> Reply:
        """Send what the site lacks, and return its reply to the whole."""
        reply, rounds = self._begin(), 0
        while reply.status == INCOMPLETE:
            if rounds == MOST_ROUNDS:
                raise ClientError("The files keep changing while they are sent; nothing was stored.")
            asked = reply.json()
            sizes = {name: self._sizes[name] for name in self._known(asked["missing"])}
            total = sum(self._sizes[name] for name in {*self._hashes, *sizes})
            self._sent, self._slow = {"": total - sum(sizes.values())}, []
            try:
                send_together(parts_of(sizes, asked["part_bytes"]), partial(self._send, total=total))
            except CutError as error:
                if self._cuts >= self._server.retries:
                    raise UnreachableError(f"{error}; run the command again to send the rest") from None
                console.note(f"{error}; asking what has arrived")
                time.sleep(backoff(self._cuts))
                self._cuts += 1
                reply = self._awaited(*self._slow) if self._slow else self._commit()
            else:
                reply, rounds = self._commit(), rounds + 1
        return reply

    def await_only(self) -> Reply:
        """Return the reply for files that another request has brought, once the site has read them."""
        reply = self._begin()
        return self._awaited(list(self._files)) if reply.status == INCOMPLETE else reply

    def _begin(self) -> Reply:
        reply = self._commit()  # with sizes alone, so that a folder over the limits is refused at once
        if reply.status != INCOMPLETE:
            return reply
        names = self._known(reply.json()["missing"])
        for done, name in enumerate(names):
            console.progress_bar("looking for changes", done, len(names))
            self._hashes[name] = sha256_of(self._files[name])
        return self._commit()

    def _known(self, names: list[str]) -> list[str]:
        """Return those of our files that the site asks for. It does not choose others."""
        asked = set(names)
        return [name for name in self._files if name in asked]

    def _commit(self) -> Reply:
        files = [
            {"name": name, "size": size, "sha256": self._hashes.get(name, "")}
            for name, size in self._sizes.items()
        ]
        body, query = json.dumps({"files": files}).encode(), [*self._query, ("commit", "1")]
        for attempts_left in range(MOST_ROUNDS, -1, -1):
            console.progress("waiting for the site")
            try:
                reply = self._server.call("POST", self._path, query, body, progress=lambda share: None)
                break
            except RefusedError as error:
                if error.status != CONFLICT or not attempts_left:
                    raise
        return reply

    def _send(self, names: list[str], total: int) -> None:
        files = [(name, self._files[name].read_bytes()) for name in names]
        self._hashes.update((name, hashlib.sha256(data).hexdigest()) for name, data in files)
        size = sum(len(data) for _, data in files)
        query = [*self._query, ("part", "1")]
        if len(files) > 1:
            body, headers = multipart(files)
        else:  # a form would take a file of just the limit over it
            body, headers, query = files[0][1], {}, [*query, ("name", names[0])]

        def progress(share: float) -> None:
            self._sent[names[0]] = share * size
            done = sum(self._sent.copy().values())
            console.progress_bar(f"{done / 2**20:,.0f} of {total / 2**20:,.0f} MB", done, total)

        try:
            self._server.call("POST", self._path, query, body, headers, progress=progress, resends=False)
        except CutError as error:
            self._slow += [names] if error.was_slow else []
            raise
        self._cuts = 0
        progress(1)

    def _awaited(self, *parts: list[str]) -> Reply:
        """Wait for parts that the site may still be reading: sending them again would only slow it."""
        deadline, attempt = time.monotonic() + LONGEST_RETRY_AFTER, 0
        while (reply := self._commit()).status == INCOMPLETE and any(
            map(set(reply.json()["missing"]).issuperset, parts)
        ):
            if time.monotonic() > deadline:
                raise UnreachableError("The site has not finished reading; run the command again later.")
            time.sleep(backoff(attempt := attempt + 1))
        return reply
