"""Making a request's Participant. A guest has no account, so is known by a key that they hold."""

import secrets

from django.http import HttpRequest

from benchsite.accounts.models import digest_of
from benchsite.web.errors import RefusedError
from benchsite.web.rates import client_address
from reports.access import ReportAccess
from reports.comments.access import Participant

HEADER = "Benchsite-Guest"
SHORTEST_KEY = 20
_IN_SESSION = "guest"


def in_browser(request: HttpRequest, access: ReportAccess, *, posting: bool = False) -> Participant:
    """Return a page's participant. A guest's key is made on `posting`, so reading stores no session."""
    if access.is_preview:
        return Participant(access)
    if posting and not access.visitor.is_authenticated:
        request.session.setdefault(_IN_SESSION, digest_of(secrets.token_hex(20)))
    return Participant(access, request.session.get(_IN_SESSION, ""), client_address(request))


def in_script(request: HttpRequest, access: ReportAccess) -> Participant:
    key = request.headers.get(HEADER, "")
    if 0 < len(key) < SHORTEST_KEY:
        raise RefusedError(f"`{HEADER}`: use a random key of {SHORTEST_KEY} characters or more")
    return Participant(access, digest_of(key) if key else "", client_address(request))
