"""The log: one JSON object a line, or text for a terminal, and never a credential."""

import json
import logging
import re
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import UTC, datetime
from types import MappingProxyType
from typing import Any

from benchsite.web.outages import outage_behind

SECRET_PATHS = ("s", "accounts/link", "accounts/invitation", "accounts/reset", "unsubscribe", "inbox/email")

_SLASH = "(?:/|%(?:25)*2F)"  # a path may be quoted inside another's query, as in `?next=`
_PATHS = "|".join(SECRET_PATHS).replace("/", _SLASH)
_SECRETS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"({_SLASH}accounts{_SLASH}(?:reset|invitation){_SLASH})[^\s'\"]+",  # these may have two parts
        rf"({_SLASH}(?:{_PATHS}){_SLASH})[\w:.~=-]+",
        rf"({_SLASH}accounts{_SLASH}oidc\b[^\s?]{{0,200}}?(?:\?|%3F))[^\s'\"]+",
        r"((?:\b|%20)Bearer(?: +|%20))[\w.~+/=-]+",
        r"(bs_)[\w-]{20,}",
        r"(Benchsite[-_]Link['\"]?: *['\"]?)[\w-]+",
        r"(://[^\s/:@]{0,200}:)[^\s/@]+(?=@)",
    )
]
_context: ContextVar[Mapping[str, object]] = ContextVar("log context", default=MappingProxyType({}))


def without_secrets(text: str) -> str:
    for secret in _SECRETS:
        text = secret.sub(r"\1…", text)
    return text


@contextmanager
def logging_with(**fields: object) -> Iterator[None]:
    """Add fields to every line logged inside. One line gets its own by `extra={"fields": {...}}`."""
    token = _context.set({**_context.get(), **fields})
    try:
        yield
    finally:
        _context.reset(token)


def log_uncaught_errors() -> None:
    """Send uncaught errors to the log. Python would print them itself, with their secrets."""

    def log(kind: Any, error: Any, traceback: Any) -> None:
        if kind is not SystemExit:
            logging.getLogger("benchsite").critical("Uncaught error", exc_info=(kind, error, traceback))

    sys.excepthook = log
    threading.excepthook = lambda caught: log(caught.exc_type, caught.exc_value, caught.exc_traceback)
    logging.captureWarnings(True)


class HideSecrets(logging.Filter):
    """Masks credentials in log records. The path of a failed request is logged, and may be one."""

    def filter(self, record: logging.LogRecord) -> bool:
        try:
            message = record.getMessage()
        except (TypeError, ValueError):  # logging would print the arguments as they are
            message = f"{record.msg} {record.args}"
        record.msg, record.args = without_secrets(message), None
        if record.exc_info and (error := record.exc_info[1]):
            # An outage fails every request, and where each one was says nothing.
            text = (
                repr(error) if outage_behind(error) else logging.Formatter().formatException(record.exc_info)
            )
            record.exc_text = without_secrets(text)
        fields = {**_context.get(), **getattr(record, "fields", {})}
        record.fields = {
            name: without_secrets(value) if isinstance(value, str) else value
            for name, value in fields.items()
        }
        return True


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": record.getMessage(),
            **getattr(record, "fields", {}),
        }
        if record.exc_text:
            line["exception"] = record.exc_text
        return json.dumps(line, default=str)


class TextLines(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        fields = "".join(f" {name}={value!r}" for name, value in getattr(record, "fields", {}).items())
        return f"{self.formatTime(record)} {record.levelname} {record.name}: {record.message}{fields}"
