"""Other people, who read an ordinary report while the site is given some work."""

import gzip
import random
import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from multiprocessing import get_context
from multiprocessing.connection import Connection
from urllib.parse import urlsplit

import numpy as np

from benchmarks import answers, memory
from benchmarks.lines.beside_lnt import comparison
from benchmarks.setups import visitor
from benchmarks.targets import bystander_figures
from benchmarks.trial import Trial, say

QUIET_SECONDS = 3
TIMEOUT = 60
PAUSE = (0.1, 0.2)


@dataclass(frozen=True)
class Reader:
    url: str
    wanted: bytes  # in every reply
    pause: tuple[float, float] = PAUSE  # seconds between requests


@dataclass(frozen=True)
class Request:
    reader: int
    start: float
    end: float
    error: str


class Requests:
    """Those made before some work, and those that overlapped it. Both are filled when it has ended."""

    def __init__(self) -> None:
        self.before: list[Request] = []
        self.during: list[Request] = []
        self.errors = 0


def ordinary_reader(trial: Trial, pause: tuple[float, float] = PAUSE) -> Reader:
    """A reader of a new public report, in a project of its own."""
    _, report, rows = comparison(trial)
    _, html = trial.site.view(visitor(), report)
    answers.check_row_of_ratios(html, rows)
    last_cell = html[html.rindex("<td data-cell") : html.rindex("</table>")].encode()
    return Reader(trial.site.site.url + report, last_cell, pause)


@contextmanager
def standing_by(trial: Trial, reader: Reader, work: str) -> Iterator[None]:
    """Records the figures of `targets.bystander_targets`, idle and during the work that is done inside."""
    probe = Reader(f"{trial.site.site.url}/healthz", b"ok")
    page_figure, probe_figure, memory_figure = bystander_figures(work)

    with reading([probe, reader, reader, reader]) as requests:
        idle = trial.site.megabytes()
        with memory.sampling(trial.site.megabytes) as samples:
            yield
    answers.expect(not requests.errors, "other readers' requests failed")
    for figure, is_probe in ((page_figure, False), (probe_figure, True)):
        trial.yardstick(figure, p95([each for each in requests.before if each.reader]))
        trial.measured(figure, p95([each for each in requests.during if (each.reader == 0) == is_probe]))
    trial.yardstick(memory_figure, idle)
    trial.measured(memory_figure, max(samples))


@contextmanager
def reading(readers: Sequence[Reader]) -> Iterator[Requests]:
    """Enters after some quiet seconds. The readers have a process, so that the work cannot hold their GIL."""
    context, requests = get_context("spawn"), Requests()
    here, there = context.Pipe()
    process = context.Process(target=_read_until_told, args=(readers, there), daemon=True)
    process.start()
    try:
        here.recv()
        time.sleep(2 * max(each.pause[1] for each in readers))  # for every reader to connect
        quiet = time.monotonic()
        time.sleep(QUIET_SECONDS)
        start = time.monotonic()
        yield requests
        time.sleep(
            max(start + 2 * PAUSE[1] - time.monotonic(), 0)
        )  # so that even brief work has some requests
        end = time.monotonic()
        here.send(None)
        made: list[Request] = here.recv()
    finally:
        process.kill()
        process.join()
    requests.before = [each for each in made if quiet <= each.start and each.end < start]
    requests.during = [each for each in made if each.start < end and each.end > start]
    say(f"  {len(requests.during)} requests of other readers overlapped {end - start:.1f} s of work")
    for error, times in Counter(each.error for each in made if each.error).items():
        say(f"  {times} failed: {error}")
        requests.errors += times


def p95(requests: list[Request]) -> float:
    answers.expect(requests, "no request was made in time")
    return float(np.percentile([each.end - each.start for each in requests], 95))


def _read_until_told(readers: Sequence[Reader], pipe: Connection) -> None:
    """With http.client, since the time that `requests` itself takes would hide the server's."""
    stop = threading.Event()
    requests: list[Request] = []

    def read(number: int, reader: Reader) -> None:
        address, pauses = urlsplit(reader.url), random.Random(number)
        pause, own = pauses.uniform(0, reader.pause[1]), (f"127.0.1.{number + 1}", 0)
        with closing(HTTPConnection(address.netloc, timeout=TIMEOUT, source_address=own)) as connection:
            while not stop.wait(pause):
                start = time.monotonic()
                error = _fetch(connection, address.path, reader.wanted)
                requests.append(Request(number, start, time.monotonic(), error))
                pause = pauses.uniform(*reader.pause)

    threads = [threading.Thread(target=read, args=each) for each in enumerate(readers)]
    for thread in threads:
        thread.start()
    pipe.send(None)
    pipe.recv()
    stop.set()
    for thread in threads:
        thread.join()
    pipe.send(requests)


def _fetch(connection: HTTPConnection, path: str, wanted: bytes) -> str:
    """What went wrong, if anything."""
    try:
        connection.request("GET", path, headers={"Accept-Encoding": "gzip"})
        reply = connection.getresponse()
        body = reply.read()
        body = gzip.decompress(body) if reply.getheader("Content-Encoding") == "gzip" else body
    except (OSError, EOFError, HTTPException) as error:
        connection.close()
        return repr(error)
    if reply.status != 200:
        return f"status {reply.status}"
    return "" if wanted in body else "the reply lacks its end"
