import benchsite.import_path  # noqa: F401 - before any other import

# isort: split
import os
from typing import Any

from celery import Celery, signals

from benchsite.web.logs import log_uncaught_errors

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "benchsite.settings")


class App(Celery):  # type: ignore[misc]
    """A worker's processes unpickle the app. As its class is here, they import `import_path` first."""


app = App("benchsite")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()


def _keep_the_sites_log(**_: Any) -> None:
    """Celery installs handlers of its own unless something listens for this."""
    log_uncaught_errors()


def _prepare_process(**_: Any) -> None:
    from benchsite.jobs import runners  # its models need Django to have started

    runners.prepare_job_process(*runners.SLOW_AND_SELDOM_USED)


signals.setup_logging.connect(_keep_the_sites_log)
signals.worker_process_init.connect(_prepare_process)
