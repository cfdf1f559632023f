"""The threads that run mail's and webhooks' jobs, so that a server which does not answer holds no process."""

import threading
import time
from collections.abc import Callable
from uuid import uuid4

from django.db import connection

from benchsite.jobs import claims, leases
from benchsite.jobs.models import Job
from benchsite.jobs.turns import Turns

USUAL_THREADS = 4


class Senders:
    def __init__(self, on_end: Callable[[], None]) -> None:
        self._on_end = on_end
        self._turns = Turns(claims.SENDING)
        self._threads: list[threading.Thread] = []

    def start_due(self) -> None:
        self._threads = [each for each in self._threads if each.is_alive()]
        while self._turns.in_order(USUAL_THREADS) and (
            job := self._turns.take(USUAL_THREADS, leases.holder_for(str(uuid4())))
        ):
            self._threads.append(threading.Thread(target=self._send, args=[job], name="send", daemon=True))
            self._threads[-1].start()

    def join(self, deadline: float) -> None:
        for each in self._threads:
            each.join(max(deadline - time.monotonic(), 0))

    def _send(self, job: Job) -> None:
        try:
            claims.run(job)
        finally:
            connection.close()
            self._on_end()
