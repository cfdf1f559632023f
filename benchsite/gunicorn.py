"""gunicorn's settings: `gunicorn --config python:benchsite.gunicorn`. Flags on the command line win.

Never add `--preload`: a process forked after polars has run hangs.
"""

import benchsite.import_path  # noqa: F401 - before any other import

# isort: split
import signal
from logging.config import dictConfig
from typing import Any

from gunicorn.glogging import Logger
from gunicorn.http import message

from benchsite.settings import operation
from benchsite.web.logs import log_uncaught_errors
from benchsite.web.stopping import stopping


class SiteLogger(Logger):  # type: ignore[misc]
    def setup(self, cfg: Any) -> None:
        super().setup(cfg)
        dictConfig(operation.LOGGING)
        log_uncaught_errors()


wsgi_app = "benchsite.wsgi"
workers = 2
threads = operation.WEB_THREADS
worker_class = "gthread"
timeout = 60  # until a frozen process is replaced; with threads, a request may take any time
# Read options travel in the address. gunicorn lowers any limit to 8,190 bytes; this one is waitress's.
limit_request_line = message.MAX_REQUEST_LINE = 262_144
graceful_timeout = max(round(operation.STOP_SECONDS), 1)
logger_class = SiteLogger
control_socket_disable = True


def post_worker_init(worker: Any) -> None:
    def stop(number: int, frame: Any) -> None:
        stopping.set()
        worker.handle_exit(number, frame)

    signal.signal(signal.SIGTERM, stop)
    signal.siginterrupt(signal.SIGTERM, False)


def worker_exit(server: Any, worker: Any) -> None:
    if stopping.is_set():
        from benchsite.operation import tallies  # its models need Django, which only a worker starts

        tallies.save_pending()
