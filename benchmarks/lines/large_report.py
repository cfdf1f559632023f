"""Lines 13 and 14: a report of 40 heavy blocks, shared among workers, and saved six times in a row."""

import time
from itertools import combinations, count, cycle, islice

import polars as pl

from benchmarks import answers, bystander, data, memory
from benchmarks.setups import PATIENCE, RunningSite, visitor
from benchmarks.targets import QUICK_SAVES
from benchmarks.trial import Trial, fresh_seed, say
from tests.running import wait_until

BLOCKS, TESTS = 40, 150_000 // data.ROWS_PER_TEST
THREADS = list(islice(cycle(combinations(data.THREADS, 2)), BLOCKS))  # each block compares half of the rows
SAVES, SECONDS_BETWEEN_SAVES = 6, 0.3
SMALL_REPORTS, SECONDS_BETWEEN_SMALL_REPORTS = 5, 0.2
_edits = count()


def measure_workers(trial: Trial) -> None:
    for cores, record in ((1, trial.yardstick), (2, trial.measured)):
        with trial.site_on_cores(cores) as site:
            project, rows = _project(trial, site)
            site.publish(project, _text(), visibility="private")  # `serve` starts its second process in it
            for _ in range(trial.plan.slow_repeats):
                wait_until(lambda: not site.query("SELECT id FROM jobs_job"), "the jobs to end", PATIENCE)
                pids = [pid for family in site.processes().values() for pid in family]
                used, start = memory.cpu_seconds(pids), time.perf_counter()
                report = site.publish(project, _text(), visibility="private")
                record("40 heavy blocks on two cores", seconds := time.perf_counter() - start)
                spent = sorted(now - used[pid] for pid, now in memory.cpu_seconds(list(used)).items())
                busiest = ", ".join(f"{each:.2f}" for each in spent[:-4:-1])
                say(f"  {seconds:.2f} s on {cores}; CPU seconds: {sum(spent):.2f}, of which {busiest}")
            _check(site, report, rows)


def measure_saves(trial: Trial) -> None:
    site, reader = trial.site, bystander.ordinary_reader(trial)
    project, rows = _project(trial, site)
    other, few_rows = site.new_project(), data.results(2, fresh_seed())
    site.upload(other, data.csv(few_rows))
    site.settle(other)

    def small_reports() -> list[float]:
        times = []
        for _ in range(SMALL_REPORTS):
            start = time.perf_counter()
            small = site.publish(other, data.COMPARISON_REPORT, f"report-{next(_edits)}")
            times.append(time.perf_counter() - start)
            answers.check_row_of_ratios(site.view(visitor(), small)[1], few_rows)
            time.sleep(SECONDS_BETWEEN_SMALL_REPORTS)
        return times

    def save(times: int) -> tuple[float, list[float]]:
        """The seconds that the last save takes, and those of the other project's reports meanwhile."""
        for _ in range(times):
            time.sleep(SECONDS_BETWEEN_SAVES)
            start = time.perf_counter()
            reply = site.script.put(report, data=_text().encode())
            answers.expect(reply.ok, f"a save gave {reply.status_code}")
        others = small_reports()
        site.wait_for(report)
        return time.perf_counter() - start, others

    own, anothers = f"{QUICK_SAVES}: the last one's report", f"{QUICK_SAVES}: another project's report"
    report = site.publish(project, _text(), visibility="private")
    for _ in range(trial.plan.slow_repeats):
        site.settle(project)
        for seconds in small_reports():
            trial.yardstick(anothers, seconds)
        trial.yardstick(own, save(1)[0])
        site.settle(project)
        with bystander.standing_by(trial, reader, QUICK_SAVES):
            last, others = save(SAVES)
        trial.measured(own, last)
        for seconds in others:
            trial.measured(anothers, seconds)
    _check(site, report, rows)


def _project(trial: Trial, site: RunningSite) -> tuple[str, pl.DataFrame]:
    project, rows = site.new_project(), data.results(trial.plan.scaled(TESTS, 10), fresh_seed())
    site.upload(project, data.csv(rows))
    site.settle(project)
    return project, rows


def _text() -> str:
    """Every block is new each time, so that no table is reused."""
    keys = f"title: Edit {next(_edits)}", data.COMPARED, "show: [ratios]", "cols: [metric, config]"
    return "\n".join(
        data.block("table", *keys, f"where: {{threads: {list(threads)}}}", name=f"b{number}")
        for number, threads in enumerate(THREADS)
    )


def _check(site: RunningSite, report: str, rows: pl.DataFrame) -> None:
    for number in (0, 1, BLOCKS - 2, BLOCKS - 1):
        exported = site.script.get(f"{report}/tables/b{number}/export.csv")
        answers.expect(exported.ok, f"an export gave {exported.status_code}")
        answers.check_ratios(exported.content, rows.filter(pl.col("threads").is_in(THREADS[number])))
