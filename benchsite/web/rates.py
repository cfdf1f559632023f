"""Counts what a client does, and refuses it past a rate such as "10/minute". An empty rate is no limit."""

import hashlib
import ipaddress
import logging
import math
import time
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import TypeVar

from django.conf import settings
from django.http import HttpRequest
from limits import RateLimitItem, parse
from limits.errors import StorageError
from limits.storage import MemoryStorage, RedisStorage
from limits.strategies import FixedWindowRateLimiter

from benchsite.web.errors import RefusedError

Answer = TypeVar("Answer")
REDIS_TIMEOUT_SECONDS = 0.25
REDIS_REST_SECONDS = 10  # after a failure, so that a frozen Redis does not slow every request

log = logging.getLogger(__name__)


def client_address(request: HttpRequest) -> str:
    meta = request.META
    return address_behind_proxies(str(meta.get("REMOTE_ADDR", "")), meta.get("HTTP_X_FORWARDED_FOR", ""))


def address_behind_proxies(peer: str, forwarded_for: str) -> str:
    """Return the caller's address. Only the hops that trusted proxies appended can be believed."""
    forwarded = [hop.strip() for hop in forwarded_for.split(",") if hop.strip()]
    nearest_first = [peer, *reversed(forwarded)]
    return _network_of(nearest_first[min(settings.PROXIES, len(forwarded))]) or _network_of(peer) or peer


def spend(rate: str, *key: object, what: str) -> None:
    """Count one, and refuse it if it is over the rate. `what` is a plural, such as "comments"."""
    if rate:
        _require(FixedWindowRateLimiter.hit, _parsed(rate), _digest(key), what)


def refuse_if_spent(rate: str, *key: object, what: str) -> None:
    """Refuse as `spend` would, but count nothing."""
    if rate:
        _require(FixedWindowRateLimiter.test, _parsed(rate), _digest(key), what)


def forget(rate: str, *key: object) -> None:
    if rate:
        counts = _counts(settings.REDIS_URL)
        counts.local.clear(_parsed(rate), _digest(key))
        counts.ask(lambda limiter: limiter.clear(_parsed(rate), _digest(key)))


def forget_local_counts() -> None:
    _counts.cache_clear()


class _Counts:
    """The counts: in Redis, which web processes share, or in this process without it or while it fails."""

    def __init__(self, redis_url: str) -> None:
        self.local = FixedWindowRateLimiter(MemoryStorage())
        self.shared = None
        self.resting_until = 0.0
        if redis_url:
            import_module("redis")  # limits would not wait for another thread's import of it to end
            storage = RedisStorage(
                redis_url,
                key_prefix="benchsite:rates",
                wrap_exceptions=True,
                socket_timeout=REDIS_TIMEOUT_SECONDS,
                socket_connect_timeout=REDIS_TIMEOUT_SECONDS,
            )
            self.shared = FixedWindowRateLimiter(storage)

    def ask(self, question: Callable[[FixedWindowRateLimiter], Answer]) -> Answer:
        if self.shared and time.monotonic() >= self.resting_until:
            try:
                return question(self.shared)
            except StorageError as error:
                self.resting_until = time.monotonic() + REDIS_REST_SECONDS
                log.warning("Redis does not answer, so this process counts rates: %s", error.storage_error)
        return question(self.local)


_counts = cache(_Counts)
_parsed = cache(parse)


def _require(
    allows: Callable[[FixedWindowRateLimiter, RateLimitItem, str], bool],
    rate: RateLimitItem,
    key: str,
    what: str,
) -> None:
    def seconds_to_wait(limiter: FixedWindowRateLimiter) -> int:
        if allows(limiter, rate, key):
            return 0
        # Redis rounds a key's time to live, perhaps down.
        left = limiter.get_window_stats(rate, key).reset_time - time.time()
        return min(max(math.ceil(left), 0) + 1, rate.get_expiry())

    if wait := _counts(settings.REDIS_URL).ask(seconds_to_wait):
        raise RefusedError(f"Too many {what}. Try again in {_in_words(wait)}.", 429, retry_after=wait)


def _digest(key: tuple[object, ...]) -> str:
    """Hash a key, whose parts come from requests and may be long, or secret."""
    return hashlib.sha256(ascii([str(part) for part in key]).encode()).hexdigest()[:32]


def _network_of(hop: str) -> str:
    """Return an address without its port, or its /64, which one IPv6 customer has."""
    if hop.startswith("["):
        hop = hop[1:].partition("]")[0]
    elif hop.count(":") == 1:
        hop = hop.partition(":")[0]
    try:
        address = ipaddress.ip_address(hop)
    except ValueError:
        return ""
    if isinstance(address, ipaddress.IPv4Address):
        return str(address)
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))


def _in_words(seconds: int) -> str:
    number, unit = (seconds, "second") if seconds < 120 else (math.ceil(seconds / 60), "minute")
    return f"{number} {unit}{'' if number == 1 else 's'}"
