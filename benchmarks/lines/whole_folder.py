"""Line 15: a study's whole folder, from `benchsite upload` to a ready overview."""

import shutil
import subprocess
import time

import polars as pl

from benchmarks import answers, memory, study
from benchmarks.setups import RunningSite
from benchmarks.trial import Trial, fresh_seed, say

FIGURE = "253 MB folder to a ready overview"
BASELINE = "5.7.44"


def measure(trial: Trial) -> None:
    site, folder = trial.site, trial.plan.scratch / "study"
    shutil.rmtree(folder, ignore_errors=True)
    runs = study.write(folder, trial.plan.scaled(study.SECONDS, least=10), fresh_seed())
    for _ in range(trial.plan.slow_repeats):
        project, start = site.new_project(), time.perf_counter()
        subprocess.run(["tar", "czf", "study.tar.gz", "study"], cwd=folder.parent, check=True)
        packed = time.perf_counter()
        site.upload_folder(project, folder)
        uploaded = time.perf_counter()
        site.wait_for(overview := f"{project}/reports/runs-overview")
        ready = time.perf_counter()
        trial.yardstick(FIGURE, packed - start)
        trial.measured(FIGURE, ready - packed)
        say(f"  upload {uploaded - packed:.1f} s, overview {ready - uploaded:.1f} s")
    peaks = (f"{name} {memory.peak_megabytes(pids) or 0:.0f}" for name, pids in site.processes().items())
    say(f"  peak MB: {', '.join(peaks)}")
    _check(site, overview, runs)


def _check(site: RunningSite, overview: str, runs: pl.DataFrame) -> None:
    """Every run's `tps`, and each server's context switches against the first's, over all runs' samples."""
    keys = ["version", "tier", "threads"]
    values = site.cells(overview, "tps").filter(kind="value").select(*keys, "value")
    answers.check_values(runs.select(*keys, wanted="tps"), values)
    source = site.script.get(f"{overview}/source").text
    vmstat = source.partition("## vmstat over time")[2].partition("id: ")[2].split()[0]
    summaries = site.cells(overview, vmstat).filter(kind="summary", metric="cs").select("value", version="of")
    ratios = runs.join(runs.filter(version=BASELINE), on=keys[1:]).filter(pl.col("version") != BASELINE)
    wanted = ratios.group_by("version").agg(wanted=(pl.col("cs") / pl.col("cs_right")).log().mean().exp())
    answers.check_values(wanted, summaries)
    answers.expect("## What else differed" in source, "the overview lacks the settings that differ")
