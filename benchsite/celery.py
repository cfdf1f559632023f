"""What `celery -A benchsite` finds: the app, and the signals that set up a worker and its processes."""

from benchsite.jobs.app import app

# isort: split
from typing import Any

from celery import signals

from benchsite.web.logs import log_uncaught_errors

__all__ = ["app"]


def _keep_the_sites_log(**_: Any) -> None:
    """Keep the site's log handlers. Celery installs its own unless something listens for this."""
    log_uncaught_errors()


def _prepare_process(**_: Any) -> None:
    from benchsite.jobs import runners  # its models need Django to have started

    runners.prepare_job_process(*runners.SLOW_AND_SELDOM_USED)
    runners.lower_session()


signals.setup_logging.connect(_keep_the_sites_log)
signals.worker_process_init.connect(_prepare_process)
