"""Line 7: 50 people read a public report while a million rows are uploaded and computed."""

import gzip
import random
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlsplit

import numpy as np

from benchmarks import answers, data
from benchmarks.lines.beside_lnt import comparison
from benchmarks.lines.million_rows import TESTS
from benchmarks.setups import visitor
from benchmarks.trial import Trial, fresh_seed, say

READERS = 50
PAUSE = (0.5, 1.0)  # seconds between one reader's requests
QUIET_SECONDS = 3
TIMEOUT = 60
P95, ERRORS = "p95 of 50 readers during a job", "errors of 50 readers"


@dataclass(frozen=True)
class Request:
    reader: int
    start: float
    end: float
    error: str


def measure(trial: Trial) -> None:
    site, errors = trial.site, 0
    _, report, rows = comparison(trial)
    _, html = site.view(visitor(), report)
    answers.check_row_of_ratios(html, rows)
    last_row = html[html.rindex("<td data-cell") : html.rindex("</table>")].encode()
    for _ in range(trial.plan.slow_repeats):
        project = site.new_project()
        body = data.csv(data.results(trial.plan.scaled(TESTS), fresh_seed()))
        with _reading(site.site.url + report, last_row) as requests:
            time.sleep(2 * PAUSE[1])  # for every reader to connect
            quiet = time.perf_counter()
            time.sleep(QUIET_SECONDS)
            start = time.perf_counter()
            site.upload(project, body)
            site.publish(project, data.RATIOS_REPORT, visibility="private")
            end = time.perf_counter()
        site.settle(project)
        before = [each for each in requests if quiet <= each.start < start]
        during = [each for each in requests if each.start < end and each.end > start]
        readers = len({each.reader for each in during})
        say(f"  {len(during)} requests by {readers} readers overlapped a job of {end - start:.1f} s")
        answers.expect(readers == READERS or trial.plan.scale < 1, "not every reader overlapped the job")
        trial.yardstick(P95, _p95(before))
        trial.measured(P95, _p95(during))
        for error, times in Counter(each.error for each in requests if each.error).items():
            say(f"  {times} failed: {error}")
            errors += times
    # A total, since a median would hide one bad repeat.
    trial.measured(ERRORS, errors)
    trial.yardstick(ERRORS, 0)


@contextmanager
def _reading(url: str, wanted: bytes) -> Iterator[list[Request]]:
    """With http.client, since the time that `requests` itself takes would hide the server's."""
    address, stop = urlsplit(url), threading.Event()
    requests: list[Request] = []

    def read(reader: int) -> None:
        pauses = random.Random(reader)
        pause = pauses.uniform(0, PAUSE[1])
        with closing(HTTPConnection(address.netloc, timeout=TIMEOUT)) as connection:
            while not stop.wait(pause):
                start = time.perf_counter()
                error = _fetch(connection, address.path, wanted)
                requests.append(Request(reader, start, time.perf_counter(), error))
                pause = pauses.uniform(*PAUSE)

    threads = [threading.Thread(target=read, args=[reader]) for reader in range(READERS)]
    for thread in threads:
        thread.start()
    try:
        yield requests
    finally:
        stop.set()
        for thread in threads:
            thread.join()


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
    return "" if wanted in body else "the page lacks the table's last cell"


def _p95(requests: list[Request]) -> float:
    answers.expect(requests, "no request was made in time")
    return float(np.percentile([each.end - each.start for each in requests], 95))
