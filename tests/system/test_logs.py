"""What a line of the log may hold. test_one_site.py reads the logs of real servers."""

import errno
import io
import json
import logging
import re

import pytest

from benchsite.web.logs import HideSecrets, JsonLines, TextLines, logging_with, without_secrets
from tests.web.test_access_matrix import all_routes

SECRET = "5e43272d45deecd755ddc2715bd1c7fafd91fd5e"
HOLDING_A_SECRET = [
    f"GET /s/{SECRET}/threads HTTP/1.1",
    f"/accounts/link/{SECRET}",
    f"/accounts/invitation/{SECRET}",
    f"/accounts/reset/{SECRET}",
    f"/accounts/reset/MQ/cq1x-{SECRET}",
    f"/accounts/oidc/callback?state=abc&code={SECRET}",
    f"/accounts/oidc/?code={SECRET}",
    f"/unsubscribe/{SECRET}",
    f"/inbox/email/{SECRET}",
    f"/accounts/login?next=%2Fs%2F{SECRET}",
    f"?next=%252Faccounts%252Finvitation%252F{SECRET}",
    f"Authorization: Bearer {SECRET}",
    f"no such token bs_{SECRET}",
    f"{{'HTTP_BENCHSITE_LINK': '{SECRET}'}}",
    f"postgres://benchsite:{SECRET}@db/benchsite",
    f"redis://:{SECRET}@redis:6379/0",
]


def logger_writing_to(stream, formatter):
    handler = logging.StreamHandler(stream)
    handler.setFormatter(formatter)
    handler.addFilter(HideSecrets())
    logger = logging.Logger("tested")
    logger.addHandler(handler)
    return logger


@pytest.mark.parametrize("formatter", [JsonLines, TextLines])
def test_a_secret_is_hidden_wherever_in_a_line_it_is(formatter):
    log = io.StringIO()
    logger = logger_writing_to(log, formatter())
    for text in HOLDING_A_SECRET:
        logger.error("Failed: %s", text, extra={"fields": {"path": text}})
        logger.error("A mistake in the call: %d", text)
        try:
            raise RuntimeError("the outer") from ValueError(text)
        except RuntimeError:
            logger.exception("Failed")
    assert log.getvalue().count("ValueError") >= len(HOLDING_A_SECRET)
    assert SECRET not in log.getvalue()


def test_every_route_that_takes_a_credential_is_known_to_the_log():
    credential = re.compile(r"<name:(secret|code|key)>")
    paths = [credential.sub(SECRET, f"/{route}") for route in all_routes() if credential.search(route)]
    assert paths
    assert [path for path in paths if SECRET in without_secrets(path)] == []


@pytest.mark.parametrize(
    "text", ["/projects/perf/reports/study/threads", "http://127.0.0.1:8000/accounts/login", "jobs_job_state"]
)
def test_what_is_no_secret_stays(text):
    assert without_secrets(text) == text


def test_a_line_is_one_object_with_the_fields_of_its_request():
    log = io.StringIO()
    logger = logger_writing_to(log, JsonLines())
    with logging_with(request_id="abc"):
        logger.error("two\nlines", exc_info=OSError(errno.ENOSPC, "No space"))
    logger.error("later")
    first, second = map(json.loads, log.getvalue().splitlines())
    assert (first["level"], first["message"], first["request_id"]) == ("error", "two\nlines", "abc")
    assert first["exception"] == "OSError(28, 'No space')"
    assert "request_id" not in second
