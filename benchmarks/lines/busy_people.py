"""Line 11: others read while a visitor abandons exports, and while an editor types in a heavy report."""

import io
import re
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np
import openpyxl
import requests

from benchmarks import answers, bystander, data, floor
from benchmarks.setups import PATIENCE, visitor
from benchmarks.targets import ABANDONED_EXPORTS, TYPING, VARIED_EXPORTS
from benchmarks.trial import Trial, fresh_seed

MOST_REPEATS = 2  # each takes half a minute
REQUESTS = 30
EXPORTED_TESTS = 300  # 18,000 cells
PREVIEWED_TESTS, TABLES = 900, 10  # 90,000 rows
GIVES_UP_AFTER = 0.1  # seconds
TYPES_EVERY = 0.4  # seconds, the least between the editor's previews


def measure(trial: Trial) -> None:
    reader = bystander.ordinary_reader(trial)
    for _ in range(min(trial.plan.repeats, MOST_REPEATS)):
        _typing(trial, reader)
        _exports(trial, reader, ABANDONED_EXPORTS, [""] * REQUESTS)
    _exports(trial, reader, VARIED_EXPORTS, ["", *(f"main.filter={number}" for number in range(1, REQUESTS))])


def _exports(trial: Trial, reader: bystander.Reader, work: str, queries: list[str]) -> None:
    site, project = trial.site, trial.site.new_project()
    site.upload(project, data.csv(rows := data.results(trial.plan.scaled(EXPORTED_TESTS), fresh_seed())))
    url = f"{site.site.url}{site.publish(project, data.COMPARISON_REPORT)}/export.xlsx"
    site.settle(project)
    [(last,)] = site.query("SELECT coalesce(max(id), 0) FROM reports_export")
    with bystander.standing_by(trial, reader, work):
        for query in queries:
            _abandon(partial(visitor().get, url, params=query), GIVES_UP_AFTER)
        while (reply := visitor().get(url, timeout=PATIENCE)).status_code == 503:
            time.sleep(int(reply.headers["Retry-After"]))
    made = site.query(f"SELECT id FROM reports_export WHERE id > {last}")
    answers.expect(reply.ok and len(made) <= len(set(queries)), f"{len(made)} exports, then {reply}")
    sheet = openpyxl.load_workbook(io.BytesIO(reply.content), read_only=True).worksheets[-1]
    numbers = [
        row[-1] for row in sheet.iter_rows(values_only=True) if row and str(row[0]).startswith("test-")
    ]
    wanted = floor.ratios(rows).filter(config=data.CONFIGS[-1]).sort(floor.ROW)[floor.METRICS[-1]]
    answers.expect(len(numbers) == len(wanted) and np.allclose(numbers, wanted), "the sheet has other ratios")


def _typing(trial: Trial, reader: bystander.Reader) -> None:
    """Each preview changes a table, so that there is always something to compute."""
    site, project = trial.site, trial.site.new_project()
    site.upload(project, data.csv(rows := data.results(trial.plan.scaled(PREVIEWED_TESTS), fresh_seed())))
    site.settle(project)
    editor, titles = site.member(), [f"Table {number}" for number in range(TABLES)]

    def preview(timeout: float = PATIENCE) -> str:
        keys = data.COMPARED, "cols: [metric, config]"
        blocks = (data.block("table", f"title: {each}", *keys, name=f"t{i}") for i, each in enumerate(titles))
        form = {"source": "\n".join(blocks), "wait": "1", "csrfmiddlewaretoken": editor.cookies["csrftoken"]}
        reply = editor.post(f"{site.site.url}{project}/preview", form, timeout=timeout)
        answers.expect(reply.ok, f"a preview gave {reply.status_code}")
        return reply.text

    with bystander.standing_by(trial, reader, TYPING):
        for number in range(REQUESTS):
            titles[number % TABLES] += "x"
            _abandon(preview, TYPES_EVERY)
        while "data-computing" in (html := preview()):
            time.sleep(0.25)
    figures = re.findall(r"<figure.*?</figure>", html, re.DOTALL)
    answers.expect(len(figures) == TABLES, f"the preview has {len(figures)} tables")
    for title, figure in zip(titles, figures, strict=True):
        answers.expect(title in figure, "the preview is of an earlier text")
        answers.check_row_of_ratios(figure, rows)


def _abandon(request: Callable[..., object], seconds: float) -> None:
    """Makes a request, and goes on after so many seconds, with a reply or without."""
    end = time.monotonic() + seconds
    with suppress(requests.Timeout, requests.ConnectionError):
        request(timeout=seconds)
    time.sleep(max(end - time.monotonic(), 0))
