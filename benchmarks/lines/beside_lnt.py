"""Lines 3 and 4: an upload of 10,000 values, and the page that compares it with another."""

import polars as pl

from benchmarks import answers, data, lnt
from benchmarks.runs import MEASURED, YARDSTICK, Runs
from benchmarks.setups import visitor
from benchmarks.targets import VIEWS
from benchmarks.trial import Plan, Trial, fresh_seed, say
from tests.system.services import Postgres

TESTS = 167  # with 4 thread counts, 5 runs and 3 metrics, 10,020 values for one config
UPLOAD = "upload of 10,000 values"
PAGES = [f"comparison page, {view}" for view in VIEWS]


def measure(trial: Trial) -> None:
    site, reader = trial.site, visitor()
    for _ in range(trial.plan.repeats):
        seconds, report, rows = comparison(trial)
        trial.measured(UPLOAD, seconds)
        site.view(reader, "/healthz")  # opens the connection, which stays with one web process
        for figure in PAGES:
            seconds, html = site.view(reader, report)
            answers.check_row_of_ratios(html, rows)
            trial.measured(figure, seconds)


def comparison(trial: Trial) -> tuple[float, str, pl.DataFrame]:
    """A new public report over two uploads: the seconds that the second took, its path, and its rows."""
    site, project = trial.site, trial.site.new_project()
    rows = data.results(trial.plan.scaled(TESTS), fresh_seed(), configs=("A", "B"))
    site.upload(project, data.csv(rows.filter(config="A")), "A.csv")
    site.settle(project)
    seconds = trial.timed_upload(project, rows.filter(config="B"), "B.csv")
    report = site.publish(project, data.COMPARISON_REPORT)
    site.settle(project)
    return seconds, report, rows


def measure_peer(plan: Plan, postgres: Postgres, runs: Runs) -> None:
    """Once, as the yardstick of each set-up that was measured."""
    setups = [setup for figure, setup, side in runs.values if (figure, side) == (UPLOAD, MEASURED)]
    if not setups:
        return
    say("LNT, for lines 3 and 4")
    try:
        with lnt.running(postgres, plan.scratch) as peer:
            uploads, pages = _time_peer(plan, peer)
    except lnt.UnavailableError as error:
        say(f"{error}\nLNT could not be installed, so lines 3 and 4 have no ratio.")
        return
    for setup in setups:
        for figure, times in {UPLOAD: uploads, **dict.fromkeys(PAGES, pages)}.items():
            for seconds in times:
                runs.add(figure, setup, YARDSTICK, seconds)


def _time_peer(plan: Plan, peer: lnt.Lnt) -> tuple[list[float], list[float]]:
    configs = data.CONFIGS[: plan.slow_repeats + 1]
    rows = data.results(plan.scaled(TESTS), fresh_seed(), configs=configs)
    _, baseline = peer.submit(rows.filter(config="A"), "A")
    peer.compare(baseline, baseline)  # compiles its templates
    uploads, pages = [], []
    for config in configs[1:]:
        sent = rows.filter(config=config)
        seconds, run = peer.submit(sent, config)
        uploads.append(seconds)
        answers.expect(peer.values_in(run) == sent.height * len(lnt.FIELDS), "LNT did not store every value")
        seconds, html = peer.compare(run, baseline)
        pages.append(seconds)
        answers.expect(sent["test"][-1] in html, "LNT's page lacks the last test")
    return uploads, pages
