"""Threads that requests take in turns."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from queue import Empty, SimpleQueue

from django.db import connections

from benchsite.web.shares import Holders, Shares
from benchsite.web.stack import with_a_long_stack
from benchsite.web.waiting import Waiter, waiter

logger = logging.getLogger(__name__)

IDLE_SECONDS = 300  # after which a thread ends, and with it its database connection


@dataclass(eq=False)
class Turn(Waiter):
    threads: "Threads"
    run: Callable[[], None]
    client_has_left: Callable[[], bool]
    holders: Holders

    def has_left(self) -> bool:
        return self.client_has_left()

    @contextmanager
    def resting(self) -> Iterator[None]:
        """Give up its holders' shares while it waits for a job, or they could not read meanwhile."""
        self.threads.recount(self, tuple(each for each in self.holders if each.counts_waiting))
        try:
            yield
        finally:
            self.threads.recount(self, self.holders)


class Threads:
    """Gives each free thread to the request whose holders have the fewest, within their shares.

    The thread that ended last is used first: its database connection is open, and its caches are warm.
    """

    def __init__(self, count: int, weight: float = 1) -> None:
        self._shares, self._lock = Shares(count, weight), threading.Lock()
        self._queued: list[Turn] = []
        self._running: dict[Turn, Holders] = {}
        self._idle: list[SimpleQueue[Turn]] = []

    def add(self, run: Callable[[], None], holders: Holders, has_left: Callable[[], bool]) -> Turn:
        turn = Turn(self, run, has_left, holders)
        with self._lock:
            self._queued.append(turn)
            self._start_allowed()
        return turn

    def are_busy(self) -> bool:
        return bool(self._running)

    def cancel(self, turn: Turn) -> bool:
        """Return whether it had not begun."""
        with self._lock:
            if is_queued := turn in self._queued:
                self._queued.remove(turn)
        return is_queued

    def recount(self, turn: Turn, holders: Holders) -> None:
        with self._lock:
            if turn in self._running:
                self._shares.give_back(self._running[turn])
                self._shares.take(holders)
                self._running[turn] = holders
                self._start_allowed()

    def _start_allowed(self) -> None:
        while allowed := [each for each in self._queued if self._shares.allow(each.holders)]:
            turn = min(allowed, key=lambda each: self._shares.held_by(each.holders))
            if not self._idle:
                inbox: SimpleQueue[Turn] = SimpleQueue()
                work = [self._work, inbox]
                threading.Thread(target=with_a_long_stack, args=work, name="request", daemon=True).start()
                self._idle.append(inbox)
            self._queued.remove(turn)
            self._shares.take(turn.holders)
            self._running[turn] = turn.holders
            self._idle.pop().put(turn)

    def _work(self, inbox: SimpleQueue[Turn]) -> None:
        while turn := self._next(inbox):
            waiter.set(turn)
            try:
                turn.run()
            except BaseException:
                logger.exception("Uncaught error")
            with self._lock:
                self._shares.give_back(self._running.pop(turn))
                self._idle.append(inbox)
                self._start_allowed()
        connections.close_all()

    def _next(self, inbox: SimpleQueue[Turn]) -> Turn | None:
        try:
            return inbox.get(timeout=IDLE_SECONDS)
        except Empty:
            with self._lock:
                if inbox not in self._idle:  # it was chosen just now
                    return inbox.get()
                self._idle.remove(inbox)
                return None
