"""Counting, in memory and in a real Redis."""

import signal

import pytest
from django.core.exceptions import ImproperlyConfigured

from benchsite.settings.limits import rate_from
from benchsite.web import rates
from benchsite.web.errors import RefusedError
from tests.programs import require
from tests.system.services import Redis

RATE = "3/hour"


def allowed(times, *key, rate=RATE):
    count = 0
    for _ in range(times):
        try:
            rates.spend(rate, *key, what="tries")
            count += 1
        except RefusedError:
            pass
    return count


@pytest.fixture
def redis(settings, tmp_path):
    with Redis(require("redis-server"), tmp_path) as server:
        settings.REDIS_URL = server.url
        yield server


@pytest.mark.parametrize("in_redis", [False, True])
def test_a_key_is_refused_past_its_rate_and_told_when_to_return(request, in_redis):
    if in_redis:
        request.getfixturevalue("redis")
    for _ in range(5):
        rates.refuse_if_spent(RATE, "a", what="tries")
    assert (allowed(5, "a"), allowed(5, "a", 1), allowed(5, "a", rate="")) == (3, 3, 5)
    with pytest.raises(RefusedError, match=r"Too many tries. Try again in \d+ minutes") as refusal:
        rates.refuse_if_spent(RATE, "a", what="tries")
    assert refusal.value.status == 429
    assert 0 < refusal.value.retry_after <= 3600
    rates.forget(RATE, "a")
    assert allowed(5, "a") == 3


def test_processes_share_their_counts_through_redis(redis):
    assert allowed(2, "a") == 2
    rates.forget_local_counts()  # as another process would be
    assert allowed(2, "a") == 1


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP])
def test_without_redis_a_process_counts_by_itself_and_leaves_redis_alone(redis, caplog, fault):
    assert allowed(1, "a") == 1
    redis.server.popen.send_signal(fault)
    assert allowed(20, "b") == 3
    assert caplog.text.count("Redis does not answer") == 1


@pytest.mark.parametrize(
    ("proxies", "forwarded", "address"),
    [
        (0, "192.0.2.1", "127.0.0.1"),
        (1, "192.0.2.66, 192.0.2.1", "192.0.2.1"),
        (2, "192.0.2.66, 192.0.2.1:4711, 192.0.2.2", "192.0.2.1"),
        (2, "192.0.2.1", "192.0.2.1"),
        (1, "[2001:db8::1:2]:80", "2001:db8::/64"),
        (1, "::ffff:192.0.2.1", "192.0.2.1"),
        (1, "unknown", "127.0.0.1"),
    ],
)
def test_only_trusted_proxies_say_who_is_calling(rf, settings, proxies, forwarded, address):
    settings.PROXIES = proxies
    assert rates.client_address(rf.get("/", headers={"X-Forwarded-For": forwarded})) == address


@pytest.mark.parametrize("rate", ["30", "0/minute", "5/fortnight"])
def test_a_mistyped_rate_stops_the_site(monkeypatch, rate):
    monkeypatch.setenv("BENCHSITE_COMMENT_RATE", rate)
    with pytest.raises(ImproperlyConfigured, match="BENCHSITE_COMMENT_RATE is not a rate"):
        rate_from("BENCHSITE_COMMENT_RATE", "none")
