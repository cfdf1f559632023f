"""`rediss://`, against a Redis with a certificate of its own making."""

import sys

from tests.programs import require
from tests.running import Process, clean_environment, run
from tests.system.services import free_port

# For each URL: whether the broker answers, and whether rates are counted in Redis.
PROBE = """
import sys
import time
from concurrent.futures import ThreadPoolExecutor
import django
django.setup()
from django.conf import settings
from benchsite.jobs.app import app
from benchsite.jobs.queue import messages_waiting
from benchsite.settings.services import _verifying
from benchsite.web.rates import _Counts
# A process's first requests come at once, and find the library half imported.
list(ThreadPoolExecutor(4).map(lambda n: (time.sleep(n / 200), _Counts(settings.REDIS_URL)), range(4)))
for url in [settings.REDIS_URL, *map(_verifying, sys.argv[1:])]:
    if url != settings.REDIS_URL:
        app.conf.broker_write_url = url
    print(messages_waiting() is not None, _Counts(url).shared.storage.check())
"""


def test_the_certificate_is_checked_unless_the_url_says_not_to(tmp_path):
    certificate, key, port = tmp_path / "redis.crt", tmp_path / "redis.key", free_port()
    names = ["-subj", "/CN=redis", "-addext", "subjectAltName=IP:127.0.0.1"]
    kind = ["-x509", "-nodes", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"]
    run(require("openssl"), "req", *kind, *names, "-keyout", key, "-out", certificate)
    tls = ["--tls-port", str(port), "--tls-cert-file", certificate, "--tls-key-file", key]
    command = [
        require("redis-server"),
        "--bind",
        "127.0.0.1",
        "--port",
        "0",
        *tls,
        "--tls-auth-clients",
        "no",
    ]
    url = f"rediss://127.0.0.1:{port}/0"
    others = {
        f"{url}?ssl_ca_certs={certificate}": True,
        f"{url}?ssl_ca_certs={certificate}&ssl_cert_reqs=CERT_REQUIRED": True,
        f"rediss://localhost:{port}/0?ssl_ca_certs={certificate}": False,
        f"{url}?ssl_cert_reqs=CERT_NONE": True,
    }
    with Process(command, tmp_path / "redis.log", cwd=tmp_path) as redis:
        redis.wait_for_log("Ready to accept connections")
        environment = clean_environment(tmp_path, REDIS_URL=url, DJANGO_SETTINGS_MODULE="benchsite.settings")
        answers = run(sys.executable, "-c", PROBE, *others, env=environment).splitlines()
    assert answers == [f"{works} {works}" for works in (False, *others.values())]
