"""A real server and a real Chromium. Any console error or CSP violation fails the test."""

import re
from itertools import count

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.programs import find, require
from tests.running import embedded_site, with_quick_commands

expect.set_options(timeout=60_000)
_projects = count()


@pytest.fixture(scope="package")
def chromium():
    executable = find("chromium-headless-shell") or require("chromium")  # the shell takes half the time
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=["--disable-background-networking"])


@pytest.fixture(scope="package")
def site(chromium, tmp_path_factory):
    with embedded_site(tmp_path_factory.mktemp("site")) as running, with_quick_commands(running):
        yield running


@pytest.fixture(scope="package")
def script(site):
    return site.client("writer")


@pytest.fixture(scope="package")
def session(chromium, site):
    context = chromium.new_context()
    site.sign_in(context.new_page(), "writer")
    state = context.storage_state()
    context.close()
    return state


@pytest.fixture
def project():
    return f"/projects/p{next(_projects)}"


@pytest.fixture
def open_page(chromium, site):
    contexts, errors = [], []

    def on_console(message):
        # Chromium logs every refused request, and tests make those on purpose.
        if message.type == "error" and not re.search(r"status of 4\d\d", message.text):
            errors.append(message.text)

    def opened(**options):
        contexts.append(
            chromium.new_context(base_url=site.url, **{"viewport": {"width": 1440, "height": 900}, **options})
        )
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("console", on_console)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on(
            "request",
            lambda request: request.url.startswith((site.url, "data:")) or errors.append(request.url),
        )
        return page

    yield opened
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page(open_page, session):
    return open_page(storage_state=session)


@pytest.fixture
def publish(script, project):
    """Uploads a CSV as the dataset `runs`, saves a report over it, and gives the report's path."""

    def published(rows, text, wait=60):
        script.post(f"{project}/datasets/runs/uploads?name=runs.csv", data=rows.encode()).raise_for_status()
        script.put(f"{project}/reports/study?wait={wait}", data=text.encode()).raise_for_status()
        return f"{project}/reports/study"

    return published
