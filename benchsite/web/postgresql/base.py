"""Django's PostgreSQL backend, made to give up on a frozen server.

A time limit would also cut a long query, or a wait for a lock. So a connection that has been silent for a
second asks whether the server still takes new ones. If not, every use fails at once until it does.
"""

import select
import threading
import time
from collections.abc import Generator
from typing import Any

import psycopg
from django.db.backends.postgresql import base

SILENT_SECONDS = 1
FROZEN = "The server does not answer new connections."


class _Server:
    """What this process knows of the server."""

    def __init__(self) -> None:
        self.is_frozen = False
        self._asking, self._asked_at = threading.Lock(), 0.0

    def ask(self, parameters: dict[str, Any], *, is_frozen: bool = False) -> None:
        """Have a thread find out, and keep asking while it is frozen. One may be at it, or just have been."""
        if time.monotonic() > self._asked_at + SILENT_SECONDS and self._asking.acquire(blocking=False):
            self.is_frozen = is_frozen
            threading.Thread(target=self._ask, args=[parameters], name="database", daemon=True).start()

    def _ask(self, parameters: dict[str, Any]) -> None:
        try:
            while _times_out(parameters):
                self.is_frozen = True
        finally:
            self.is_frozen, self._asked_at = False, time.monotonic()
            self._asking.release()


_server = _Server()


def _times_out(parameters: dict[str, Any]) -> bool:
    try:
        psycopg.connect(**parameters).close()
    except psycopg.Error as error:  # a refusal, such as "too many clients", is an answer
        return isinstance(error, psycopg.errors.ConnectionTimeout)
    return False


class _Connection(psycopg.Connection[Any]):
    parameters: dict[str, Any]

    def wait(self, gen: Any, *arguments: Any, **options: Any) -> Any:
        return super().wait(self._watched(gen), *arguments, **options)

    def _watched(self, steps: Generator[Any, Any, Any]) -> Generator[Any, Any, Any]:
        """Pass on psycopg's steps. It resumes them ten times a second, with 0 if nothing has come."""
        heard_at = time.monotonic()
        try:
            awaited = next(steps)
            while True:
                if ready := (yield awaited):
                    heard_at = time.monotonic()
                elif _server.is_frozen:
                    self.pgconn.finish()
                    raise psycopg.OperationalError(FROZEN)
                elif time.monotonic() > heard_at + SILENT_SECONDS:
                    _server.ask(self.parameters)
                awaited = steps.send(ready)
        except StopIteration as end:
            return end.value


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        if _server.is_frozen:
            raise psycopg.OperationalError(FROZEN)
        try:
            connection = super().get_new_connection(conn_params)
        except psycopg.errors.ConnectionTimeout:
            _server.ask(conn_params, is_frozen=True)
            raise
        connection.__class__, connection.parameters = _Connection, conn_params
        return connection

    def is_usable(self) -> bool:
        """Ask the server only if it has written to an idle connection, as it does when it hangs up."""
        if self.connection is None or self.connection.closed:
            return False
        news = select.poll()
        news.register(self.connection.fileno(), select.POLLIN)
        return not (self.errors_occurred or news.poll(0)) or super().is_usable()
