"""Work that is put off, or not done twice, never changes an answer."""

from datetime import timedelta
from unittest.mock import patch

import pytest
from django.utils import timezone

from benchsite.jobs.models import Job
from benchsite.jobs.queue import enqueue
from reports.analysis import pipeline
from reports.models import Report, Revision, StoredBlock, StoredTable
from reports.revisions import scheduling
from results import snapshots, storage
from results.models import Blob, Dataset
from tests.web.cast import DATASET, PROJECT, REPORT, RESULTS, TEXT, ok, run_jobs, run_next_job

OVERVIEW = f"{PROJECT}/reports/runs-overview"
COSTS = f"{PROJECT}/datasets/costs"
JOINED = """\
---
params: {factor: 2}
---
Prose.
```table
id: costs
from: costs
where: {year: 2025}
```
```table
id: speeds
from: runs
```
```table
id: worth
from: runs
join: [costs]
derive: {worth: qps / price * factor}
metrics: [worth]
```
"""


def prices(first):
    return f"config,year,price\nold,2025,{first}\nnew,2025,4\nold,2026,10\nnew,2026,20\n"


def test_only_the_blocks_whose_keys_or_data_changed_are_computed_again(owner):
    def after(change):
        with patch.object(pipeline, "tabulate", wraps=pipeline.tabulate) as tabulate:
            change()
        computed = {call.args[0].id for call in tabulate.call_args_list} & {"costs", "speeds", "worth"}
        return computed, owner.cells("worth")[0]["value"]

    def upload_prices(first):
        owner.upload(prices(first), "name=prices.csv&dims=config,year", COSTS)

    owner.upload()
    upload_prices(2)
    reworded = JOINED.replace("Prose", "Other prose")
    assert after(lambda: owner.save(JOINED)) == ({"costs", "speeds", "worth"}, 100)
    with patch.object(storage, "load", side_effect=AssertionError):
        assert after(lambda: owner.save(reworded)) == (set(), 100)
    assert after(lambda: upload_prices(5)) == ({"costs", "worth"}, 40)
    later = JOINED.replace("2025", "2026")
    assert after(lambda: owner.save(later)) == ({"costs", "worth"}, 20)
    assert after(lambda: owner.save(later, "?param=factor=3"))[1] == 30
    with patch("reports.revisions.tables.build_digest", return_value="another build"):
        assert after(lambda: owner.save(f"{later}More.", "?param=factor=3"))[0] == {
            "costs",
            "speeds",
            "worth",
        }


def run_one(task):
    Job.objects.update(due_at=timezone.now() + timedelta(hours=1))
    Job.objects.filter(task=task).update(due_at=timezone.now())
    assert run_next_job()


def queued():
    return set(Job.objects.values_list("task", flat=True))


def test_the_overview_waits_for_the_report_that_was_asked_for(owner):
    ok(owner.send(), 201)
    ok(owner.api("PUT", REPORT, TEXT), 201)
    run_one(scheduling.COMPUTE_WHEN_IDLE)
    assert Job.objects.filter(task=scheduling.COMPUTE_REVISION).count() == 1
    run_one(scheduling.COMPUTE_REVISION)
    assert owner.report()["status"] == "ready"
    run_one(scheduling.COMPUTE_WHEN_IDLE)
    run_one(scheduling.COMPUTE_REVISION)
    assert ok(owner.api("GET", OVERVIEW))["status"] == "ready"


def test_looking_at_the_overview_starts_it_at_once(owner):
    ok(owner.send(), 201)
    assert queued() == {scheduling.COMPUTE_WHEN_IDLE}
    ok(owner.api("GET", OVERVIEW))
    assert queued() == {scheduling.COMPUTE_REVISION}


def test_a_stream_of_uploads_makes_a_revision_only_now_and_then(owner, study):
    owner.share(visibility="public", follow=True)
    ok(owner.send(RESULTS.replace("97", "98")), 201)
    Dataset.objects.update(updated_at=timezone.now() + timedelta(hours=1))
    Job.objects.exclude(subject=Report.objects.get(slug="study").pk).delete()
    run_one(scheduling.FOLLOW_DATA)
    assert queued() == {scheduling.FOLLOW_DATA}
    Revision.objects.update(created_at=timezone.now() - scheduling.LONGEST_WAIT)
    run_one(scheduling.FOLLOW_DATA)
    assert queued() == {scheduling.COMPUTE_REVISION}


def test_a_second_job_leaves_a_finished_revision_as_it_is(owner, study):
    run_jobs()
    before = list(StoredBlock.objects.order_by("pk").values_list("pk", flat=True))
    enqueue(scheduling.COMPUTE_REVISION, Report.objects.get(slug="study").latest_id)
    run_jobs()
    assert list(StoredBlock.objects.order_by("pk").values_list("pk", flat=True)) == before
    assert queued() == set()


def test_uploads_of_mixed_shapes_load_in_the_order_of_their_names(owner):
    files = {
        "10.csv": "test,p99_ms\nj,10\n",
        "2.csv": "p99_ms,test,host\n2,b,x\n3,c,y\n",
        "1.csv": "test,p99_ms\na,1\n",
        "3.csv": "p99_ms,test\n4,d\n",
    }
    for name, text in files.items():
        ok(owner.send(text, f"name={name}"), 201)
    loaded = storage.load(snapshots.snapshot(Dataset.objects.get())).in_order()
    assert loaded.files == ["1.csv", "2.csv", "3.csv", "10.csv"]
    assert loaded.frame.select("upload", "d:test", "d:host", "m:p99_ms").rows() == [
        (0, "a", None, 1),
        (1, "b", "x", 2),
        (1, "c", "y", 3),
        (2, "d", None, 4),
        (3, "j", None, 10),
    ]


@pytest.mark.parametrize("model", [StoredTable, Blob])
def test_what_a_later_release_stored_is_refused_and_not_misread(owner, study, model):
    upload = ok(owner.api("GET", f"{DATASET}/uploads"))["results"][0]["id"]
    path = f"{REPORT}/tables/main" if model is StoredTable else f"{DATASET}/uploads/{upload}/file"
    model.objects.update(format_version=2)
    assert "format 2, which needs a later release" in ok(owner.api("GET", path), 422)["detail"]
