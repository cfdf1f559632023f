"""Line 16: ten times the files of a folder, the runs of a history, and the findings of a project."""

import hashlib
import shutil
import time
from dataclasses import replace
from datetime import date, timedelta
from itertools import product

import numpy as np
import polars as pl

from benchmarks import answers, data, memory
from benchmarks.setups import PATIENCE, RunningSite
from benchmarks.trial import Trial, fresh_seed, say

FILES, RUNS, FINDINGS = 10_000, 600, 500
TESTS, CHANGING = 60, 20  # of a history. Those that change take turns.
STEP = 1.25


def measure(trial: Trial) -> None:
    """Each kind of work has a new site, or it would fit in the memory that earlier work has freed."""
    for what, work, size, least in (
        ("findings", _findings, FINDINGS, 3),
        ("runs", _runs, RUNS, 40),
        ("files", _files, FILES, 50),
    ):
        tenth = trial.plan.scaled(size // 10, least)
        with trial.site_on_cores(0) as site:
            site.new_project()  # which warms it up
            growth = memory.growth_from_now(site.own_processes)
            for count, record in ((tenth, trial.yardstick), (10 * tenth, trial.measured)):
                seconds, megabytes = work(replace(trial, site=site), count), growth()
                record(f"ten times the {what}", seconds)
                record(f"ten times the {what}: the site's memory", megabytes)
                say(f"  {count:,} {what}: {seconds:.2f} s, and {megabytes:.0f} MB over the idle site")


def _files(trial: Trial, count: int) -> float:
    """Each file is one run of one test on one config."""
    site, folder, random = trial.site, trial.plan.scratch / "files", np.random.default_rng(fresh_seed())
    shutil.rmtree(folder, ignore_errors=True)
    runs = []
    for test, config, run in product(range(count // 25), data.CONFIGS, data.RUNS):
        path = folder / f"config={config}" / f"test={data.name_of_test(test)}" / f"run{run}.csv"
        path.parent.mkdir(parents=True, exist_ok=True)
        level = 1100 if config == "A" else 1000  # the overview compares with the best
        qps = (level * np.array(data.THREADS) * random.lognormal(0, data.NOISE, len(data.THREADS))).round(3)
        rows = [(str(threads), value) for threads, value in zip(data.THREADS, qps.tolist(), strict=True)]
        path.write_text("threads,qps\n" + "".join(f"{threads},{value}\n" for threads, value in rows))
        runs += [(config, data.name_of_test(test), *row) for row in rows]
    project = site.new_project()
    start = time.perf_counter()
    site.upload_folder(project, folder)
    site.wait_for(overview := f"{project}/reports/runs-overview")
    seconds = time.perf_counter() - start
    keys = ["config", "test", "threads"]
    means = (
        pl.DataFrame(runs, [*keys, "qps"], orient="row").group_by(keys).agg(pl.col("qps").log().mean().exp())
    )
    sides = means.join(means.filter(config="A"), on=keys[1:]).filter(pl.col("config") != "A")
    ratio = (pl.col("qps") / pl.col("qps_right")).log().mean().exp()
    wanted = sides.group_by("config").agg(wanted=ratio)
    summaries = site.cells(overview, "qps").filter(kind="summary", stat="geomean")
    answers.check_values(wanted, summaries.select("value", config="of"))
    return seconds


def _runs(trial: Trial, count: int) -> float:
    """A history whose last run has lost in its first test."""
    site, project = trial.site, trial.site.new_project()
    body, member = _history(count, {count - 1: 0}), site.member()
    start = time.perf_counter()
    site.upload(project, body)
    _findings_of(site, project)
    path = f"{project}/datasets/runs/runs"
    last = site.script.get(f"{path}/{_commit(count - 1)}").json()
    for page in (path, f"{path}/{last['id']}", project):
        answers.expect(_commit(count - 1)[:7] in site.view(member, page)[1], f"{page} lacks the last run")
    site.wait_for(f"{project}/reports/runs-overview")
    seconds = time.perf_counter() - start
    worse = [each["dims"]["test"] for each in last["results"] if each["verdict"] == "worse"]
    answers.expect(worse == [data.name_of_test(0)], f"the last run is worse in {worse}")
    return seconds


def _findings(trial: Trial, count: int) -> float:
    """A history in which every run brings a lasting loss."""
    site, project = trial.site, trial.site.new_project()
    losses = {CHANGING + number: number % CHANGING for number in range(count)}
    body, member = _history(count + 2 * CHANGING, losses), site.member()
    start = time.perf_counter()
    site.upload(project, body)
    found = _findings_of(site, project)
    site.view(member, f"{project}/findings")
    page = site.view(member, project)[1]
    seconds = time.perf_counter() - start
    answers.expect(
        sorted(found) == sorted(map(_commit, losses)), f"{len(found)} findings, for {count} losses"
    )
    answers.expect(f"{count:,} open findings" in page, "the project's page does not count the findings")
    site.settle(project)
    return seconds


def _commit(run: int) -> str:
    return hashlib.sha1(str(run).encode()).hexdigest()


def _history(runs: int, losses: dict[int, int]) -> bytes:
    """`losses` has the test that gets slower from a run on."""
    steps = np.ones((runs, TESTS))
    steps[list(losses), list(losses.values())] = STEP
    times = steps.cumprod(axis=0) * np.random.default_rng(fresh_seed()).uniform(1, 1.004, steps.shape)
    rows = (
        f"{_commit(run)},{date(2020, 1, 1) + timedelta(run)},{data.name_of_test(test)},{value:.5f}\n"
        for (run, test), value in np.ndenumerate(times)
    )
    return ("commit,date,test,time_ms\n" + "".join(rows)).encode()


def _findings_of(site: RunningSite, project: str) -> list[str]:
    """Wait until every run is judged, and return the findings' commits."""
    page = site.script.get(f"{project}/findings", params={"wait": PATIENCE}, timeout=PATIENCE).json()
    found = page["results"]
    while page["next"]:
        page = site.script.get(page["next"]).json()
        found += page["results"]
    return [each["commit"] for each in found]
