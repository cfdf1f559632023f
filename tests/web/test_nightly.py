"""A long history costs no more each night than a short one, and its tables are those of all its uploads."""

import json
import os
import random
from datetime import date, timedelta
from unittest.mock import patch

import pytest
from django.db import connection
from django.db.models import Sum
from django.db.models.functions import Length
from django.test.utils import CaptureQueriesContext

from benchsite.jobs.models import Job
from reports.analysis import pipeline
from reports.analysis.compute import assemble, compute
from reports.analysis.language.document import parse
from reports.analysis.overview import Overview
from reports.history.scheduling import JUDGE_RUNS
from reports.models import Report, Revision, StoredTable
from reports.revisions.computing import Computation
from reports.revisions.scheduling import COMPUTE_REVISION, COMPUTE_TABLE, FOLLOW_DATA
from reports.revisions.tables import Tables
from results import snapshots, storage, uploads
from results.formats.column_hints import ColumnHints
from results.formats.folders.bundle import read_bundle
from results.formats.options import parse_options
from results.models import Dataset
from tests.web.cast import DATASET, REPORT, ok, run_job, run_jobs, run_next_job, run_queued_jobs, take
from tests.web.test_corrections import at, restore

LAST_THREE = "```table\nid: main\nfrom: runs\nlast: 3\nrows: [test]\ncols: [date, commit]\n```\n"


def day(number):
    return date(2026, 1, 1) + timedelta(number)


def night(number, value=1):
    return f"commit,date,test,qps\nabc{number:04},{day(number)},scan,{100 + number + value / 10}\n"


def store(user, name, text, options=()):
    bundle = read_bundle([(name, text.encode())], parse_options(options), ColumnHints())
    uploads.store(user, "perf", "runs", bundle, options)


def values(person, query=""):
    return [cell["value"] for cell in person.cells(query=query)]


def stored_bytes():
    tables = StoredTable.objects.aggregate(size=Sum(Length("description") + Length("cells")))["size"]
    return tables + len(json.dumps(list(Revision.objects.values_list("inputs", flat=True))))


def database_steps(work):
    """SQLite counts the steps of its queries, which shows a scan that the number of queries hides."""
    if connection.vendor != "sqlite":
        work()
        return 0
    steps = []
    connection.connection.set_progress_handler(lambda: steps.append(1), 10)
    work()
    connection.connection.set_progress_handler(None, 0)
    return len(steps)


@pytest.mark.each_database
@pytest.mark.parametrize("by_labels", [False, True])
def test_a_night_costs_the_same_after_many(owner, by_labels):
    def file(number, value=1):
        labels = [("label", f"commit=abc{number:04}"), ("label", f"date={day(number)}")]
        return (f"test,qps\nscan,{number + value}\n", labels) if by_labels else (night(number, value), [])

    def cost(number):
        def upload_and_rerun():
            for text, labels in (file(number), file(number, 2)):
                ok(owner.send(text, "&".join(["name=results.csv", *map("=".join, labels)])), 201)

        before = stored_bytes()
        with CaptureQueriesContext(connection) as queries:
            steps = database_steps(upload_and_rerun)
            owner.report()
            with patch.object(storage, "_read_alike", wraps=storage._read_alike) as read:
                while run_next_job(JUDGE_RUNS):  # which test_runs.py counts
                    pass
            assert len(values(owner)) == 3
        loaded = sum(len(call.args[2]) for call in read.call_args_list)
        return (len(queries), loaded), steps, stored_bytes() - before

    def nights(numbers):
        for number in numbers:
            store(owner.user, "results.csv", *file(number))
        owner.save(LAST_THREE)
        run_jobs()

    nights(range(4))
    early = cost(4)
    nights(range(5, 24))
    late = cost(24)
    assert late[0] == early[0]
    assert late[1:] == pytest.approx(early[1:], rel=0.02)


def test_the_overview_of_a_long_history_loads_only_the_newest_uploads(owner):
    for number in range(9):
        store(
            owner.user, "results.csv", night(number), [("label", f"branch={'pr' if number > 5 else 'main'}")]
        )
    run_queued_jobs()
    with (
        patch("reports.analysis.selection.RUNS_CHARTED", 4),
        patch.multiple("reports.analysis.overview.recent_runs", RUNS_CHARTED=4, RUNS_LISTED=2),
    ):
        with patch.object(storage, "load", side_effect=AssertionError):
            run_jobs()
        overview = Revision.objects.latest("pk")
        whole = Overview("runs", storage.load(overview.inputs["runs"]))
    assert (overview.status, overview.errors, overview.source) == ("ready", [], whole.source)
    assert "last: 4" in overview.source
    ok(owner.api("PATCH", DATASET, {"main_branch": "pr"}))
    Report.objects.update(stale=True)
    run_jobs()
    assert "on `pr`" in Revision.objects.latest("pk").source


def test_an_upload_revises_only_a_report_that_is_followed(owner, anonymous):
    owner.upload(night(0))
    owner.save(LAST_THREE)
    run_jobs()
    ok(owner.send(night(1)), 201)
    assert not Job.objects.filter(task__in=(FOLLOW_DATA, COMPUTE_REVISION)).exists()
    assert {each["status"] for each in ok(owner.api("GET", "/projects/perf/reports"))["results"]} == {"ready"}
    owner.share(visibility="public", follow=True)
    ok(owner.send(night(2)), 201)
    revisions = Revision.objects.count()
    run_queued_jobs()
    assert (len(values(anonymous)), Revision.objects.count()) == (3, revisions + 1)


def test_a_snapshot_loads_what_it_had_whatever_came_and_went(owner):
    first, second = (ok(owner.send(night(number)), 201) for number in range(2))
    taken = []
    for change in [
        lambda: owner.api("DELETE", at(first)),
        lambda: owner.api("PATCH", at(second), {"excluded": True, "reason": "noisy"}),
        lambda: restore(owner, first),
        lambda: owner.api("PATCH", at(second), {"excluded": False}),
        lambda: owner.send(night(1, 5)),
        lambda: restore(owner, second),
        lambda: None,
    ]:
        dataset = Dataset.objects.get()
        counting = sorted(each.pk for each in dataset.current_uploads.filter(excluded_because=""))
        taken.append((snapshots.snapshot(dataset), counting))
        change()
    assert [len(counting) for _, counting in taken] == [2, 1, 0, 1, 2, 2, 2]
    for one, had in taken:
        assert sorted(storage.load(one).ids) == had
        for other, has in taken:
            assert snapshots.difference(one, other) == ({*has} - {*had}, {*had} - {*has})


def test_revisions_share_a_table_until_an_erasure_takes_it_from_those_that_read_the_upload(owner):
    sent = [ok(owner.send(night(number)), 201) for number in range(1, 5)]
    owner.save(LAST_THREE)
    backfilled = owner.upload(night(0))
    assert (owner.report()["revision"], StoredTable.objects.filter(name="main").count()) == (2, 1)
    ok(owner.api("DELETE", at(backfilled)), 204)
    ok(owner.api("DELETE", at(sent[0])), 204)
    owner.save(LAST_THREE + "\nMore.\n")
    ok(owner.api("DELETE", f"{at(backfilled)}?purge=1"), 204)
    assert values(owner, "revision=1") == [102.1, 103.1, 104.1]
    ok(owner.api("DELETE", f"{at(sent[3])}?purge=1"), 204)
    assert not StoredTable.objects.filter(description__contains="abc0004").exists()
    run_jobs()
    assert values(owner, "revision=1") == values(owner, "revision=2") == [101.1, 102.1, 103.1]


@pytest.mark.parametrize("ends_first", [True, False])
def test_another_worker_takes_some_of_the_missing_tables(owner, ends_first):
    ok(owner.send(), 201)
    blocks = {"a": "", "b": "where: {test: absent}\n", "c": "", "d": "drill: a\n"}
    ok(
        owner.api(
            "PUT",
            REPORT,
            "".join(f"```table\nid: {b}\nfrom: runs\n{more}```\n" for b, more in blocks.items()),
        ),
        201,
    )
    made, held, tabulate = [], [], pipeline.tabulate

    def with_another_worker(spec, data, **options):
        made.append(spec.id)
        if spec.id == "a":
            for job in Job.objects.filter(task=COMPUTE_TABLE):
                if ends_first:
                    run_job(job)
                else:
                    held.append(take(job, "another"))
        return tabulate(spec, data, **options)

    with (
        patch("reports.revisions.computing.ROWS_WORTH_SHARING", 1),
        patch.object(pipeline, "tabulate", with_another_worker),
    ):
        run_job(Job.objects.get(task=COMPUTE_REVISION))
        assert (made, owner.report()["status"]) == (
            (["a", "c", "d"], "ready") if ends_first else (["a"], "computing")
        )
        Job.objects.filter(pk__in=[job.pk for job in held]).update(state=Job.State.QUEUED)
        run_queued_jobs("reports.compute_when_idle")
    report = owner.report()
    assert (sorted(made), report["status"], [each["block"] for each in report["errors"]]) == (
        ["a", "c", "d"],
        "ready",
        ["b"],
    )
    assert (StoredTable.objects.count(), owner.cells("c") == owner.cells("a")) == (3, True)
    assert "drill" in StoredTable.objects.get(name="d").description.replace('"drill": null', "")


def test_an_erasure_during_a_shared_job_leaves_no_table_of_it_and_no_revision_waiting(owner):
    secret = ok(owner.send(night(1)), 201)
    ok(owner.send(night(0)), 201)
    ok(owner.api("PUT", REPORT, LAST_THREE + LAST_THREE.replace("main", "other")), 201)
    tabulate, held = pipeline.tabulate, []

    def erasing(spec, data, **options):
        if not held:
            held.append(ok(owner.api("DELETE", f"{at(secret)}?purge=1"), 204))
            # The next job ends with one table left to another worker, who ends before this job does.
            revision = Revision.objects.get(generated=False)
            with patch.object(Computation, "share", return_value=False):
                waiting = Job.objects.get(task=COMPUTE_REVISION, subject=revision.pk, state=Job.State.QUEUED)
                run_job(waiting)
        return tabulate(spec, data, **options)

    with (
        patch("reports.revisions.computing.ROWS_WORTH_SHARING", 1),
        patch.object(pipeline, "tabulate", erasing),
    ):
        run_job(Job.objects.get(task=COMPUTE_REVISION))
    assert not StoredTable.objects.exists()
    run_queued_jobs()
    assert [each.status for each in Revision.objects.filter(generated=False)] == ["ready"]
    assert values(owner, "revision=1") == [100.1]


def test_an_old_commit_is_the_newest_for_a_test_that_only_its_rerun_has(owner):
    for number, row in enumerate(["abc0001,load,1", "abc0002,scan,2", "abc0001,scan,3"]):
        store(owner.user, f"{number}.csv", f"commit,test,qps\n{row}\n")
    owner.save("```table\nid: main\nfrom: runs\nwhere: {test: scan}\nlast: 1\n```\n")
    assert values(owner) == [3]


def random_history(user, chance):
    has_dates, name = chance.random() < 0.6, chance.choice(["results.csv", "out_{}.csv", "{}/r.csv"])
    has_samples, undated = chance.random() < 0.2, chance.randrange(28)
    for number in range(14):
        lines = []
        for _ in range(chance.choice([1, 1, 1, 2])):
            run = chance.choice([number] * 4 + [chance.randrange(number + 1)])  # rerun or backfilled
            when = day(run // 2) if has_dates and run != undated else ""
            run = f"abc{run:04},{when},{['main', 'main', f'pr-{run}'][run % 3]}"
            run += f",{chance.choice('xxy')}"
            tests = [test for test in ("scan", "load") if chance.random() < 0.9] + ["sort"] * (number < 3)
            lines += [f"{run},{test},{chance.randrange(90, 110)}" for test in tests or ["scan"]]
        text = "\n".join(["commit,date,branch,testbed,test,qps", *dict.fromkeys(lines), ""])
        if has_samples and number % 5 == 0:
            text = "commit,time,qps\n" + "".join(f"abc{number:04},{second},{second}\n" for second in range(9))
        store(user, name.format(number), text, [("label", f"version=1.{number // 2 + 6}")])


def random_block(chance):
    conditions = [
        "branch: main", "branch: {not: pr-*}", "branch: [main, pr-2]", "branch: mian", "branch: {not: pr-1}",
        "testbed: y", "date: {min: 2026-01-04}", "commit: {max: abc0006}", "commit: [abc0009, abc0012]",
        "test: scan", "test: scan", "test: sort", "test: {not: sort}", "test: {not: srot}",
        "version: {min: '1.9'}",
    ]  # fmt: skip
    where = {each.partition(":")[0]: each for each in chance.sample(conditions, chance.choice([0, 1, 1, 2]))}
    last = chance.choice(
        ["null", "1", "2", "4", *(f"{{over: {name}, n: 2}}" for name in ("commit", "version"))]
    )
    layout = chance.choice(["", "rows: [file]", "repeats: [commit, date, branch, testbed, version]"])
    return f"```table\nfrom: runs\nwhere: {{{', '.join(where.values())}}}\nlast: {last}\n{layout}\n```\n"


@pytest.mark.parametrize("seed", range(int(os.environ.get("SELECTION_SEEDS", 2))))
def test_a_block_that_loads_only_its_uploads_has_the_table_of_them_all(owner, seed):
    chance = random.Random(seed)
    random_history(owner.user, chance)
    document = parse("".join(random_block(chance) for _ in range(20)))
    taken = snapshots.snapshot(Dataset.objects.get())
    tables, selected = Tables(document, {"runs": taken}), []

    def table_of(name):
        table, fingerprint = tables.make(name)
        selected.append(fingerprint != tables._fingerprint(name, selecting=False))
        return table

    some, everything = assemble(document, table_of), compute(document, {"runs": storage.load(taken)})
    assert some.errors == everything.errors
    for name, table in everything.tables.items():
        assert some.tables[name].stored()[0] == table.stored()[0], document.blocks[name].yaml.data
        assert some.tables[name].cells.equals(table.cells), document.blocks[name].yaml.data
    assert any(selected)
