"""gunicorn's settings: `gunicorn --config python:benchsite.gunicorn`. Flags on the command line win.

Never add `--preload`: a process forked after polars has run hangs.
"""

import benchsite.import_path  # noqa: F401 - before any other import

# isort: split
import os
from functools import partial
from logging.config import dictConfig
from typing import Any

from gunicorn.glogging import Logger
from gunicorn.workers import base

from benchsite.settings import operation
from benchsite.web.logs import log_uncaught_errors


class SiteLogger(Logger):  # type: ignore[misc]
    def setup(self, cfg: Any) -> None:
        super().setup(cfg)
        dictConfig(operation.LOGGING)
        log_uncaught_errors()


class Worker(base.Worker):  # type: ignore[misc]
    """Runs the server of `benchsite serve`. gunicorn's own workers give a thread to each slow client."""

    def run(self) -> None:
        from benchsite.cli.children import start_background_process
        from benchsite.cli.server.loop import WebServer  # it needs Django, which only a worker starts

        listeners = [each.sock for each in self.sockets]
        WebServer(listeners, partial(start_background_process, None), self.cfg.threads).run(self._is_wanted)

    def _is_wanted(self) -> bool:
        self.notify()
        return bool(self.alive and self.ppid == os.getppid())


wsgi_app = "benchsite.wsgi"
workers = 2
threads = operation.WEB_THREADS
worker_class = Worker
timeout = 60  # until a frozen process is replaced; a request may take any time
graceful_timeout = max(round(operation.STOP_SECONDS), 1)
logger_class = SiteLogger
control_socket_disable = True


def on_starting(server: Any) -> None:
    if server.cfg.is_ssl:
        raise RuntimeError("benchsite does not speak TLS. Put a proxy in front: see docs/deployment.md.")
