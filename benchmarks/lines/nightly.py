"""Line 10: 100 tests a night for 1,000 nights, and a report of the last 30 that is viewed after each."""

import hashlib
import os
import re
import time
from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks import answers, data
from benchmarks.setups import PATIENCE, RunningSite
from benchmarks.trial import Trial, fresh_seed, say

NIGHTS, TESTS, SHOWN = 1000, 100, 30
MOST_MEGABYTES = 200
REPORT = f"```table\nid: main\nfrom: runs\nlast: {SHOWN}\nrows: [test]\ncols: [date]\n```\n"


def measure(trial: Trial) -> None:
    site, project, repeats = trial.site, trial.site.new_project(), trial.plan.repeats
    total = trial.plan.scaled(NIGHTS, least=SHOWN + 2 * repeats)
    random, member = np.random.default_rng(fresh_seed()), site.member()
    levels = random.uniform(100, 1000, TESTS)

    def upload(night: int) -> float:
        """Return the first test's result."""
        rows = pl.DataFrame({"test": map(data.name_of_test, range(TESTS))}).with_columns(
            commit=pl.lit(hashlib.sha1(str(night).encode()).hexdigest()),
            date=pl.lit(date(2024, 1, 1) + timedelta(night)),
            qps=levels * random.normal(1, 0.02, TESTS),
        )
        site.upload(project, rows.write_csv().encode(), "results.csv")
        return float(rows["qps"][0])

    upload(1)
    report = site.publish(project, REPORT, visibility="private")
    site.settle(project)
    for night in range(2, total + 1):
        busy, start = _processor_seconds(site), time.perf_counter()
        first = upload(night)
        site.wait_for(report)
        page = site.view(member, report)[1]
        while site.query("SELECT id FROM jobs_job"):  # such as the one that judges the run
            answers.expect(time.perf_counter() - start < PATIENCE, "a night's jobs do not end")
            time.sleep(0.005)
        seconds = time.perf_counter() - start
        if night in range(SHOWN, SHOWN + repeats) or night > total - repeats:
            (trial.measured if night > total - repeats else trial.yardstick)("1,000th night", seconds)
            used = sum(now - busy.get(pid, 0) for pid, now in _processor_seconds(site).items())
            say(f"  night {night}: {seconds:.3f} s, and {used:.2f} s of processor")
            row = re.search(r"<td data-cell.*?</tr>", page)
            shown = re.findall(r">([^<>]+)</td>", row[0] if row else "")
            answers.expect(len(shown) == SHOWN, f"the page shows {len(shown)} nights")
            answers.check_shown(shown[-1], first)
    trial.measured("database after 1,000 nights", _database_bytes(trial) / 1e6)
    trial.yardstick("database after 1,000 nights", MOST_MEGABYTES)


def _processor_seconds(site: RunningSite) -> dict[int, float]:
    """Return each process's time, which other work on the machine changes less than the clock's."""
    seconds = {}
    for pid in {pid for family in site.processes().values() for pid in family}:
        with suppress(OSError):
            fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
            seconds[pid] = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return seconds


def _database_bytes(trial: Trial) -> int:
    in_sqlite = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    [(size,)] = trial.site.query(
        "SELECT pg_database_size(current_database())" if trial.setup == "production" else in_sqlite
    )
    return int(size)
