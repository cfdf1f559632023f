"""Line 9: lists, search and a discussion, with ten reports and comments and then with thousands."""

import json
import sys
from collections.abc import Callable
from itertools import count

from benchmarks import data
from benchmarks.answers import expect
from benchmarks.crowd import DISCUSSED, MODEL, PROJECT
from benchmarks.setups import USER, RunningSite
from benchmarks.targets import CROWDED_PAGES
from benchmarks.trial import Trial, fresh_seed
from tests.running import CHECKOUT, run

FEW, REPORTS, COMMENTS = 10, 10_000, 1000
COMMENTS_PER_THREAD = 5
VIEWS_PER_REPEAT = 4  # these pages are quick
HOME = f"/projects/{PROJECT}"
REPORT = f"{HOME}/reports/{DISCUSSED}"
PATHS = dict(zip(CROWDED_PAGES, ["/", HOME, "/?q=throughput", "/?q=needle", REPORT, REPORT], strict=True))
PROSE = "The throughput of each config against the baseline, from the nightly runs on the large host.\n\n"
_edits = count()


def measure(trial: Trial) -> None:
    comments = _begin(trial.site)
    _crowd(trial.site, "fill", FEW, FEW)
    _time_pages(trial, comments, trial.yardstick)
    _crowd(trial.site, "fill", trial.plan.scaled(REPORTS, 2 * FEW), trial.plan.scaled(COMMENTS, 2 * FEW))
    _time_pages(trial, comments, trial.measured)


def _begin(site: RunningSite) -> list[str]:
    """Makes the reports and threads that the rest are copied from. The path of a comment in each thread."""

    def post(path: str, **fields: object) -> int:
        reply = site.script.post(path, json=fields)
        expect(reply.status_code == 201, f"a comment gave {reply.status_code}: {reply.text[:500]}")
        return int(reply.json()["id"])

    site.upload(HOME, data.csv(data.results(COMMENTS // FEW, fresh_seed(), configs=("A", "B"))))
    table = data.block("table", data.COMPARED, "where: {threads: 1}", "metrics: [qps]")
    site.publish(HOME, f"# A needle\n\n{PROSE}{table}", DISCUSSED)
    one_row = data.block("table", data.COMPARED, f"where: {{test: {data.name_of_test(0)}}}")
    site.publish(HOME, f"---\ntitle: Nightly\ntags: [nightly, postgres]\n---\n{PROSE * 5}{one_row}", MODEL)
    site.settle(HOME)
    cell = {"block": "main", "dims": {"test": data.name_of_test(0)}, "metric": "qps", "of": "B", "to": "A"}
    comments = []
    for subject in ({"anchor": cell}, {}):
        thread = post(f"{REPORT}/threads", body="Is this **noise**, or did something change?", **subject)
        path = f"{REPORT}/threads/{thread}/comments"
        for number in range(1, COMMENTS_PER_THREAD):
            comments.append(f"{path}/{post(path, body=f'Run {number} gave the same, with `fsync` on.')}")
    return comments[:: COMMENTS_PER_THREAD - 1]


def _time_pages(trial: Trial, comments: list[str], record: Callable[[str, float], None]) -> None:
    site, member = trial.site, trial.site.member()
    for repeat in range(1 + trial.plan.repeats * VIEWS_PER_REPEAT):
        # The discussion changes, so that its next view is a first one.
        edited = f"Edit number {next(_edits)}."
        for comment in comments:
            site.script.patch(comment, json={"body": edited}).raise_for_status()
        for figure, path in PATHS.items():
            seconds, html = site.view(member, path)
            wanted = edited if path == REPORT else "A needle" if "needle" in path else "Nightly report-"
            expect(wanted in html, f"{path} lacks `{wanted}`")
            if repeat:  # the first round warms the process
                record(figure, seconds)
    for figure, queries in zip(
        PATHS, json.loads(_crowd(site, "queries", USER, *PATHS.values())), strict=True
    ):
        record(f"{figure}: queries", queries)


def _crowd(site: RunningSite, *arguments: object) -> str:
    command = [sys.executable, "-m", "benchmarks.crowd", *map(str, arguments)]
    return run(*command, env=site.site.environment, cwd=CHECKOUT)
