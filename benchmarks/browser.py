"""Times pages in Chromium, by the page's own clock."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, sync_playwright

from benchmarks.answers import expect
from benchmarks.setups import program
from benchmarks.targets import VIEWS

WATCHER = Path(__file__).with_name("watcher.js").read_text(encoding="utf-8")


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        options = ["--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=program("chromium"), args=options)
        browser.new_page().set_content("<p>The first page after a start loads the fonts.</p>")
        yield browser


def views(browser: Browser, url: str, awaited: str) -> Iterator[tuple[str, float, Any]]:
    """Each view by a new visitor: its name, the seconds until `awaited` is painted, and what that gave.

    `awaited` calls a function of watcher.js.
    """
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    context.add_init_script(f"{WATCHER}\nwindow.watched = whenPainted(() => {awaited});")
    errors: list[Exception] = []
    for view in VIEWS:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.wait_for_timeout(200)  # for its process to start
        reply = page.goto(url, wait_until="commit", timeout=0)
        expect(reply and reply.status < 400, f"{url} gave {reply and reply.status}")
        seconds, found = page.evaluate("window.watched")
        page.close()
        expect(not errors, f"{url} raised {errors}")
        yield view, seconds, found
    context.close()
