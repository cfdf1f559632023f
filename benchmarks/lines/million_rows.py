"""Lines 1 and 2: from the start of an upload to a ready table of ratios."""

import os
import time

from benchmarks import answers, data, floor, memory
from benchmarks.trial import Trial, floor_process, fresh_seed, say

TESTS = 1_000_000 // data.ROWS_PER_TEST


def measure(trial: Trial) -> None:
    site, tests, path = trial.site, trial.plan.scaled(TESTS, 10), trial.plan.scratch / "runs.csv"
    made = []
    with floor_process() as process:
        data.results(tests, fresh_seed()).write_csv(path)
        process.submit(floor.seconds_for_csv, path).result()
        for _ in range(trial.plan.repeats):
            trial.yardstick(
                "ten times the rows", _job(trial, data.csv(data.results(tests // 10, fresh_seed())))[0]
            )
            rows = data.results(tests, fresh_seed())
            rows.write_csv(path)
            trial.yardstick("1 million rows to ratios", process.submit(floor.seconds_for_csv, path).result())
            seconds, report = _job(trial, path.read_bytes())
            trial.measured("1 million rows to ratios", seconds)
            trial.measured("ten times the rows", seconds)
            made.append((report, rows.tail(data.ROWS_PER_TEST)))
        # Before the answers are fetched, which is other work.
        _record_memory(trial, process.submit(os.getpid).result())
    member = site.member()
    for report, last_test in made:
        _, html = site.view(member, f"{report}/tables/main?main.filter={last_test['test'][0]}")
        answers.check_row_of_ratios(html, last_test)
    exported = site.script.get(f"{report}/tables/main/export.csv")
    answers.expect(
        exported.ok,
        f"the export gave {exported.status_code}: {exported.text[:500] if not exported.ok else ''}",
    )
    answers.check_ratios(exported.content, rows)


def _job(trial: Trial, body: bytes) -> tuple[float, str]:
    site = trial.site
    project, start = site.new_project(), time.perf_counter()
    site.upload(project, body)
    uploaded = time.perf_counter()
    report = site.publish(project, data.RATIOS_REPORT, visibility="private")
    ready = time.perf_counter()
    site.settle(project)
    say(f"  {len(body) / 1e6:.1f} MB: upload {uploaded - start:.2f} s, report {ready - uploaded:.2f} s")
    return ready - start, report


def _record_memory(trial: Trial, floor_pid: int) -> None:
    if (least := memory.peak_megabytes([floor_pid])) is None:
        say("  Memory is measured only on Linux.")
        return
    peaks = {name: memory.peak_megabytes(pids) or 0 for name, pids in trial.site.processes().items()}
    say(f"  peak MB: floor {least:.0f}, " + ", ".join(f"{name} {peak:.0f}" for name, peak in peaks.items()))
    trial.yardstick("largest process", least)
    trial.measured("largest process", max(peaks.values()))
