"""The log, metrics, and the times that jobs and stopping take."""

import sys
from contextlib import suppress

from django.core.exceptions import ImproperlyConfigured

from benchsite.settings.environment import env, one_of, text


def _seconds(name: str, default: str) -> float:
    with suppress(ValueError):
        if 0 < (seconds := float(text(name, default))) <= 1_000_000:
            return seconds
    raise ImproperlyConfigured(f"{name} is not a number of seconds above 0 and up to a million.")


JOB_LEASE_SECONDS = _seconds("BENCHSITE_JOB_LEASE_SECONDS", "20")
JOB_SWEEP_SECONDS = _seconds("BENCHSITE_JOB_SWEEP_SECONDS", "2")
JOB_LIMIT_SECONDS = _seconds("BENCHSITE_JOB_LIMIT_SECONDS", "900")
JOB_NICE = int(one_of("BENCHSITE_JOB_NICE", *map(str, range(20)), default="10"))
STOP_SECONDS = _seconds("BENCHSITE_STOP_SECONDS", "25")
WEB_THREADS = 24  # of a process; 16 may be waiting for reports, and each may hold a database connection
METRICS_TOKEN = env.str("BENCHSITE_METRICS_TOKEN", "")

# A line for each request would push the greeting of `serve` off a terminal.
_usual_format, _usual_level = ("text", "warning") if sys.stderr and sys.stderr.isatty() else ("json", "info")
_format = one_of("BENCHSITE_LOG_FORMAT", "json", "text", default=_usual_format)
_level = one_of("BENCHSITE_LOG_LEVEL", "info", "warning", "error", default=_usual_level).upper()

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"secrets": {"()": "benchsite.web.logs.HideSecrets"}},
    "formatters": {
        "json": {"()": "benchsite.web.logs.JsonLines"},
        "text": {"()": "benchsite.web.logs.TextLines"},
    },
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "formatter": _format,
            "filters": ["secrets"],
            "level": _level,
        }
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "benchsite": {"level": _level},
        "celery.apps.worker": {"level": _level},
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        # Naming them takes away gunicorn's own handlers, which hide nothing.
        "gunicorn.access": {"handlers": [], "propagate": True},
        "gunicorn.error": {"handlers": [], "propagate": True},
        "multiprocessing": {"handlers": ["stderr"], "propagate": False},  # Celery's pool never propagates
        "waitress.queue": {"level": "ERROR"},
    },
}
