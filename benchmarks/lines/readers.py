"""Line 7: 50 people read a public report while a million rows are uploaded and computed."""

from benchmarks import answers, bystander, data
from benchmarks.lines.million_rows import TESTS
from benchmarks.trial import Trial, fresh_seed

READERS = 50
PAUSE = (0.5, 1.0)  # seconds between one reader's requests
P95, ERRORS = "p95 of 50 readers during a job", "errors of 50 readers"


def measure(trial: Trial) -> None:
    site, errors = trial.site, 0
    reader = bystander.ordinary_reader(trial, PAUSE)
    for _ in range(trial.plan.slow_repeats):
        project = site.new_project()
        body = data.csv(data.results(trial.plan.scaled(TESTS), fresh_seed()))
        with bystander.reading([reader] * READERS) as requests:
            site.upload(project, body)
            site.publish(project, data.RATIOS_REPORT, visibility="private")
        site.settle(project)
        readers = len({each.reader for each in requests.during})
        answers.expect(readers == READERS or trial.plan.scale < 1, "not every reader overlapped the job")
        trial.yardstick(P95, bystander.p95(requests.before))
        trial.measured(P95, bystander.p95(requests.during))
        errors += requests.errors
    # A total, since a median would hide one bad repeat.
    trial.measured(ERRORS, errors)
    trial.yardstick(ERRORS, 0)
