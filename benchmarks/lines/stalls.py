"""Line 12: another reader, while 24 people fetch a large table slowly, and during a flood of uploads."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

from benchmarks import answers, bystander, data
from benchmarks.setups import PATIENCE
from benchmarks.trial import Trial, fresh_seed, say
from tests.running import Client, wait_until

SLOW_READERS, BYTES_A_SECOND, SLOW_SECONDS = 24, 50_000, 5
TABLE_TESTS = 1_500  # for about 26 MB of JSON
UPLOADS, UPLOAD_TESTS = 16, 5_000  # each of half a million rows


def measure(trial: Trial) -> None:
    reader = bystander.ordinary_reader(trial)
    _slow_readers(trial, reader)
    _flood(trial, reader)


def _slow_readers(trial: Trial, reader: bystander.Reader) -> None:
    site, project, tests = trial.site, trial.site.new_project(), trial.plan.scaled(TABLE_TESTS)
    site.upload(project, data.csv(data.results(tests, fresh_seed())))
    path = f"/api/v1{site.publish(project, data.RATIOS_REPORT)}/tables/main"
    site.settle(project)
    begun, hurry = list[int](), threading.Event()

    def fetch(_: int) -> bytes:
        with closing(HTTPConnection(urlsplit(site.site.url).netloc, timeout=PATIENCE)) as connection:
            connection.request("GET", path)
            reply, pieces = connection.getresponse(), []
            begun.append(reply.status)
            while not hurry.wait(0.2):
                pieces.append(reply.read(BYTES_A_SECOND // 5))
            return b"".join([*pieces, reply.read()])

    with ThreadPoolExecutor(SLOW_READERS) as pool:
        try:
            with bystander.standing_by(trial, reader, "24 slow readers"):
                bodies = pool.map(fetch, range(SLOW_READERS))
                wait_until(lambda: len(begun) == SLOW_READERS, "every reply to begin")
                hurry.wait(SLOW_SECONDS)
        finally:
            hurry.set()
        [body, *others] = set(bodies)
    say(f"  each read {len(body) / 1e6:.1f} MB")
    answers.expect(set(begun) == {200} and not others, "the slow readers did not all get the same table")
    ratios = sum(cell["kind"] == "ratio" for cell in json.loads(body)["cells"])
    wanted = tests * len(data.THREADS) * (len(data.CONFIGS) - 1) * len(data.TYPICAL)
    answers.expect(ratios == wanted, f"the table has {ratios} ratios of {wanted}")


def _flood(trial: Trial, reader: bystander.Reader) -> None:
    site, tests = trial.site, trial.plan.scaled(UPLOAD_TESTS)
    bodies = {site.new_project(): data.csv(data.results(tests, fresh_seed())) for _ in range(UPLOADS)}

    def upload(project: str) -> int:
        with Client(site.site.url, site.script.token) as script:
            path = f"{project}/datasets/runs/uploads?name=runs.csv"
            return int(script.post(path, data=bodies[project], timeout=PATIENCE).json().get("rows", 0))

    with (
        bystander.standing_by(trial, reader, "16 large uploads at once"),
        ThreadPoolExecutor(UPLOADS) as pool,
    ):
        stored = set(pool.map(upload, bodies))
    answers.expect(stored == {tests * data.ROWS_PER_TEST}, f"the uploads stored {stored} rows")
