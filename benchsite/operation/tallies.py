"""Histograms kept in the database, so that any web process can report those of the whole site."""

import json
import logging
import threading
import time
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.db import Error, connection, transaction

from benchsite.operation.models import Tally

logger = logging.getLogger(__name__)

SAVE_EVERY_SECONDS = 10
NO_BOUND = "+Inf"

Bucket = tuple[str, tuple[str, ...], str]  # metric, labels, bound


@dataclass(frozen=True)
class Histogram:
    name: str
    meaning: str
    labels: tuple[str, ...]
    bounds: tuple[str, ...]

    def bucket(self, seconds: float, *labels: str) -> Bucket:
        return self.name, labels, next((each for each in self.bounds if seconds <= float(each)), NO_BOUND)


REQUESTS = Histogram(
    "benchsite_http_request_duration_seconds",
    "Time until a reply begins",
    ("route", "method", "status"),
    ("0.01", "0.025", "0.05", "0.1", "0.25", "0.5", "1.0", "2.5", "10.0", "60.0"),
)
JOBS = Histogram(
    "benchsite_job_duration_seconds",
    "Time of each attempt that finished or raised an error",
    ("task", "outcome"),
    ("0.05", "0.1", "0.25", "0.5", "1.0", "2.5", "5.0", "15.0", "60.0", "300.0", "900.0"),
)

_TABLE = Tally._meta.db_table
_ADD = f"""
    INSERT INTO {_TABLE} (metric, labels, bound, count, seconds) VALUES (%s, %s, %s, %s, %s)
    ON CONFLICT (metric, labels, bound)
    DO UPDATE SET count = {_TABLE}.count + excluded.count, seconds = {_TABLE}.seconds + excluded.seconds
"""

_lock = threading.Lock()
_pending: dict[Bucket, tuple[int, float]] = defaultdict(lambda: (0, 0.0))


def count_attempt(task: str, outcome: str, seconds: float, **_: Any) -> None:
    _save({JOBS.bucket(seconds, task, outcome): (1, seconds)})


def count_request(route: str, method: str, status: int, seconds: float) -> None:
    """Count a request in memory, until it is saved with the others."""
    _hold(REQUESTS.bucket(seconds, route, method, str(status)), 1, seconds)


def save_pending() -> None:
    with _lock:
        batch = dict(_pending)
        _pending.clear()
    if not batch:
        return
    try:
        with transaction.atomic():
            _save(batch)
    except Error as error:
        logger.warning("Request counts will be saved later: %r", error)
        for bucket, sums in batch.items():
            _hold(bucket, *sums)


def keep_saving() -> None:
    def loop() -> None:
        while True:
            time.sleep(SAVE_EVERY_SECONDS)
            save_pending()
            connection.close()

    threading.Thread(target=loop, name="tallies", daemon=True).start()


def _hold(bucket: Bucket, count: int, seconds: float) -> None:
    with _lock:
        before = _pending[bucket]
        _pending[bucket] = (before[0] + count, before[1] + seconds)


def _save(batch: dict[Bucket, tuple[int, float]]) -> None:
    # In one order, so that two processes cannot deadlock.
    rows = [
        (metric, json.dumps(labels), bound, *sums) for (metric, labels, bound), sums in sorted(batch.items())
    ]
    with connection.cursor() as cursor:
        cursor.executemany(_ADD, rows)
