"""The log, metrics, and the times that jobs and stopping take: see docs/operation.md."""

import sys

from django.core.exceptions import ImproperlyConfigured

from benchsite.settings.environment import env


def _one_of(text: str, *choices: str) -> str:
    if text.lower() not in choices:
        raise ImproperlyConfigured(f"`{text}` is not one of {', '.join(choices)}.")
    return text.lower()


def _seconds(text: str) -> float:
    if not 0 < float(text) <= 1_000_000:
        raise ImproperlyConfigured(f"`{text}` is not a number of seconds above 0 and up to a million.")
    return float(text)


JOB_LEASE_SECONDS = _seconds(env.str("BENCHSITE_JOB_LEASE_SECONDS", "") or "20")
JOB_SWEEP_SECONDS = _seconds(env.str("BENCHSITE_JOB_SWEEP_SECONDS", "") or "2")
JOB_LIMIT_SECONDS = _seconds(env.str("BENCHSITE_JOB_LIMIT_SECONDS", "") or "900")
JOB_NICE = min(max(int(env.str("BENCHSITE_JOB_NICE", "") or "10"), 0), 19)
STOP_SECONDS = _seconds(env.str("BENCHSITE_STOP_SECONDS", "") or "25")
WEB_THREADS = 24  # of a process; 16 may be waiting for reports, and each may hold a database connection
METRICS_TOKEN = env.str("BENCHSITE_METRICS_TOKEN", "")

# A line for each request would push the greeting of `serve` off a terminal.
_usual_format, _usual_level = ("text", "warning") if sys.stderr and sys.stderr.isatty() else ("json", "info")
_format = _one_of(env.str("BENCHSITE_LOG_FORMAT", "") or _usual_format, "json", "text")
_level = _one_of(env.str("BENCHSITE_LOG_LEVEL", "") or _usual_level, "info", "warning", "error").upper()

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
