"""Signing a request by the Standard Webhooks convention, and posting it.

It opens its own socket, so that the address which was checked is the one that is connected to.
"""

import hmac
import socket
import ssl
import threading
import time
from base64 import b64decode, b64encode
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from secrets import token_bytes
from urllib.parse import urlsplit

from reports.alerts.destinations import PRIVATE, Networks, is_allowed

PREFIX = "whsec_"
TIMEOUT_SECONDS = 10  # for all of an attempt


class NotDeliveredError(OSError):
    """A failed attempt. Its message is logged and shown, so it quotes neither the address nor the reply."""


def new_secret() -> str:
    return PREFIX + b64encode(token_bytes(32)).decode()


def signed_headers(secret: str, message_id: str, timestamp: int, body: bytes) -> dict[str, str]:
    key = b64decode(secret.removeprefix(PREFIX))
    digest = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return {
        "webhook-id": message_id,
        "webhook-timestamp": str(timestamp),
        "webhook-signature": f"v1,{b64encode(digest).decode()}",
    }


def post(url: str, headers: dict[str, str], body: bytes, allowed: Networks) -> int:
    """Post JSON, and return the reply's status. No redirect is followed, and no body is read."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    try:
        status = _post(url, headers, body, allowed, deadline)
    except NotDeliveredError:
        raise
    except socket.gaierror:
        trouble = "the host name was not found"
    except ssl.SSLCertVerificationError:
        trouble = "the certificate is not trusted"
    except (OSError, HTTPException, ValueError):
        trouble = "the connection failed"
    else:
        trouble = ""
    if time.monotonic() >= deadline:  # headers that were cut off look like whole ones
        trouble = f"there was no answer in {TIMEOUT_SECONDS} seconds"
    if trouble:
        raise NotDeliveredError(trouble)
    return status


def _post(url: str, headers: dict[str, str], body: bytes, allowed: Networks, deadline: float) -> int:
    parts = urlsplit(url)
    tls = ssl.create_default_context() if parts.scheme == "https" else None
    connection = HTTPSConnection(parts.netloc, context=tls) if tls else HTTPConnection(parts.netloc)
    connection.sock = _connect(connection.host, connection.port, allowed, deadline)
    with closing(connection), connection.sock.dup() as line:
        # A socket's timeout is for each read, so a reply that trickles would never meet it.
        timer = threading.Timer(deadline - time.monotonic(), _cut, [line])
        timer.start()
        try:
            if tls:
                connection.sock = tls.wrap_socket(connection.sock, server_hostname=connection.host)
            target = (parts.path or "/") + (parts.query and f"?{parts.query}")
            headers = {"Content-Type": "application/json", "User-Agent": "benchsite", **headers}
            connection.request("POST", target, body, headers)
            with connection.getresponse() as reply:
                return reply.status
        finally:
            timer.cancel()
            timer.join()


def _connect(host: str, port: int, allowed: Networks, deadline: float) -> socket.socket:
    found = [str(each[4][0]) for each in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    if not (addresses := [each for each in found if is_allowed(each, allowed)]):
        raise NotDeliveredError(PRIVATE)
    for tried, address in enumerate(addresses):
        if (left := deadline - time.monotonic()) > 0:
            with suppress(OSError):
                connected = socket.create_connection((address, port), left / min(len(addresses) - tried, 3))
                connected.settimeout(TIMEOUT_SECONDS)
                return connected
    raise ConnectionError


def _cut(line: socket.socket) -> None:
    with suppress(OSError):
        line.shutdown(socket.SHUT_RDWR)
