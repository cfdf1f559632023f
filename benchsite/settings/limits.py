"""How much one request may ask for."""

import re

from django.core.exceptions import ImproperlyConfigured

from benchsite.settings.environment import text
from results.formats.limits import MIB, limits, whole_number
from results.formats.problems import InputError


def rate_from(name: str, default: str) -> str:
    """Read a rate. A mistyped one must stop the site as it starts, not fail the first counted request."""
    if (rate := text(name, default)) == "none":
        return ""
    if not re.fullmatch(r"[1-9]\d*/([1-9]\d* ?)?(second|minute|hour|day)s?", rate):
        raise ImproperlyConfigured(f"{name} is not a rate. Write `30/minute`, `5/15 minutes` or `none`.")
    return rate


try:
    _shared = limits()  # with the packages that run without Django
    PROXIES = whole_number("BENCHSITE_PROXIES", 0, least=0)
    MAX_ATTACHMENT_BYTES = whole_number("BENCHSITE_MAX_ATTACHMENT_MB", 32) * MIB
    HUGE_UPLOADS_AT_ONCE = whole_number("BENCHSITE_HUGE_UPLOADS_AT_ONCE", 1, most=100)
    UPLOAD_WAIT_SECONDS = whole_number("BENCHSITE_UPLOAD_WAIT_SECONDS", 30, least=0)
    MAX_COMMENT_CHARACTERS = whole_number("BENCHSITE_MAX_COMMENT_CHARACTERS", 20_000)
    CACHE_BYTES = whole_number("BENCHSITE_CACHE_MB", 512, least=0) * MIB  # of each web process
    MAX_REPLY_DEPTH = whole_number("BENCHSITE_MAX_REPLY_DEPTH", 20, least=0)
except InputError as error:
    raise ImproperlyConfigured(str(error)) from None

MAX_FILE_BYTES = _shared.file_bytes
MAX_FILES = _shared.files
MAX_TEXT_BYTES = max(_shared.report_bytes, MIB)  # any body but a file
DATA_UPLOAD_MAX_MEMORY_SIZE = 8 * MAX_TEXT_BYTES  # form fields, such as a pasted table
DATA_UPLOAD_MAX_NUMBER_FILES = MAX_FILES
DATA_UPLOAD_MAX_NUMBER_FIELDS = MAX_FILES + 5 * _shared.columns + 1000  # the upload page has some for each
FILE_UPLOAD_HANDLERS = ["benchsite.web.spooling.OneSpool"]

COMMENT_RATE = rate_from("BENCHSITE_COMMENT_RATE", "30/minute")
ANONYMOUS_RATES = {
    "exports": rate_from("BENCHSITE_EXPORT_RATE", "120/minute"),
    "pictures": rate_from("BENCHSITE_PICTURE_RATE", "600/minute"),
    "searches": rate_from("BENCHSITE_SEARCH_RATE", "300/minute"),
    "previews": rate_from("BENCHSITE_PREVIEW_RATE", "300/minute"),
}
LARGE_VIEW_RATE = rate_from("BENCHSITE_LARGE_VIEW_RATE", "60/minute")
