"""How much one request may ask for: see docs/limits.md."""

import re

from django.core.exceptions import ImproperlyConfigured

from benchsite.settings.environment import env


def checked_rate(rate: str) -> str:
    """A mistyped rate must stop the site as it starts, not fail the first request that is counted."""
    if rate == "none":
        return ""
    if not re.fullmatch(r"[1-9]\d*/([1-9]\d* ?)?(second|minute|hour|day)s?", rate):
        raise ImproperlyConfigured(f"`{rate}` is not a rate. Write `30/minute`, `5/15 minutes` or `none`.")
    return rate


PROXIES = max(env.int("BENCHSITE_PROXIES", 0), 0)

MAX_FILE_BYTES = env.int("BENCHSITE_MAX_FILE_MB", 256) * 2**20
MAX_FILES = 10_000
MAX_TEXT_BYTES = 2**20  # a report, or any JSON body
DATA_UPLOAD_MAX_MEMORY_SIZE = 8 * 2**20  # form fields, such as a pasted table
DATA_UPLOAD_MAX_NUMBER_FILES = MAX_FILES
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5000

COMMENT_RATE = checked_rate(env.str("BENCHSITE_COMMENT_RATE", "30/minute"))
MAX_COMMENT_CHARACTERS = env.int("BENCHSITE_MAX_COMMENT_CHARACTERS", 20_000)
MAX_REPLY_DEPTH = env.int("BENCHSITE_MAX_REPLY_DEPTH", 20)
