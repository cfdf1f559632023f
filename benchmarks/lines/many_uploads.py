"""Line 6: a report that follows a dataset of 2,000 small uploads."""

import io
import time

import polars as pl

from benchmarks import answers, data, floor
from benchmarks.trial import Trial, floor_process, fresh_seed, say

UPLOADS, TESTS_EACH, EARLY = 2000, 2, 10


def measure(trial: Trial) -> None:
    site, project, repeats = trial.site, trial.site.new_project(), trial.plan.repeats
    early = range(max(1, EARLY - 1 - repeats // 2), EARLY + repeats)[:repeats]
    total = trial.plan.scaled(UPLOADS, least=early.stop + repeats)
    uploads = data.results(total * TESTS_EACH, fresh_seed()).iter_slices(TESTS_EACH * data.ROWS_PER_TEST)
    parts = list(uploads)

    def upload(number: int) -> float:
        return trial.timed_upload(project, parts[number], f"{number:05}.csv")

    def rest() -> None:
        site.wait_for(report)
        site.settle(project)

    upload(0)
    report = site.publish(project, data.RATIOS_REPORT, visibility="private")
    start = time.perf_counter()
    for number in range(1, total - repeats):
        if number in early:
            rest()
            trial.yardstick("2,000th upload", upload(number))
        else:
            upload(number)
    say(f"  {total - repeats} uploads in {time.perf_counter() - start:.0f} s")

    blobs, member = list(map(_parquet, parts)), site.member()
    with floor_process() as process:
        process.submit(floor.seconds_for_parquet, blobs).result()
        for number in range(total - repeats, total):
            rest()
            least = process.submit(floor.seconds_for_parquet, blobs[: number + 1]).result()
            trial.yardstick("2,000th upload to a ready report", least)
            start = time.perf_counter()
            trial.measured("2,000th upload", upload(number))
            revision = site.wait_for(report)
            trial.measured("2,000th upload to a ready report", time.perf_counter() - start)
            newest = f"{report}/tables/main?revision={revision}&main.filter={parts[number]['test'][0]}"
            answers.check_row_of_ratios(site.view(member, newest)[1], parts[number])
    site.settle(project)


def _parquet(rows: pl.DataFrame) -> bytes:
    blob = io.BytesIO()
    rows.write_parquet(blob)
    return blob.getvalue()
