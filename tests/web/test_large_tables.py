"""A large table is stored without its repeats, and a job finds them when a cell is opened."""

import pytest

from benchsite.jobs.models import Job
from reports.analysis import pipeline
from reports.models import PreviewResult, StoredTable
from reports.revisions import cache, repeats, stored
from results.models import Upload
from tests.web.cast import DATASET, TEXT, ok, run_awaited_jobs

RUNS = "test,config,run,qps\n" + "".join(
    f"{test},{config},{run},{level + run * (test != 'steady')}\n"
    for test in ("scan", "load", "steady")
    for config, level in (("old", 100), ("new", 130), ("next", 90))
    for run in (1, 2, 3)
)
FINDING = "Finding the repeats"


@pytest.fixture
def large(monkeypatch):
    return lambda: monkeypatch.setattr(pipeline, "MOST_REPEATS_KEPT", 0)


def operands(person, cell=9):
    html = ok(person.page(f"/tables/main/cells/{cell}"))
    return " ".join(html.partition('id="operands"')[2].partition("<form")[0].split())


def test_every_reader_gets_what_a_small_table_gives(owner, anonymous, large):
    def seen():
        asked = [(person, cell) for person in (owner, anonymous) for cell in (0, 9, 14)]
        first = [FINDING in operands(*each) for each in asked]
        jobs = Job.objects.filter(task=repeats.FIND_REPEATS).count()
        run_awaited_jobs()
        views = [ok(owner.page(f"/tables/main/export.csv?{query}")) for query in ("", "main.base=new")]
        return first, jobs, [operands(*each) for each in asked], views

    owner.upload(RUNS, "name=secret-name.csv")
    owner.save()
    owner.share(visibility="public")
    whole = seen()
    large()
    owner.save(TEXT.replace("id: main", "id: main\ntitle: Again"))
    first, jobs, panels, views = seen()
    assert (first, jobs) == ([True] * 6, 1)
    assert whole == ([False] * 6, 0, panels, views)
    assert ["secret-name.csv:2<" in each for each in panels] == [True, True, False, False, False, False]
    assert views[0] != views[1]
    assert "<span>101</span>" in panels[3]


@pytest.mark.parametrize(
    ("text", "runs"),
    [
        (TEXT.replace("base: old", "base: old, as: difference"), RUNS),
        (TEXT, RUNS.replace("load,new,1,131", "load,new,1,0")),
    ],
    ids=["difference", "zero"],
)
def test_repeats_that_the_numbers_need_are_kept(owner, large, text, runs):
    large()
    owner.upload(runs)
    owner.save(text)
    assert FINDING not in operands(owner, 0)


def test_repeats_that_are_no_longer_the_tables_are_not_shown(owner, large):
    large()
    owner.upload(RUNS)
    owner.save()
    row = StoredTable.objects.get(name="main", revision__generated=False)
    row.description = row.description.replace('"scan"', '"other"')
    row.save()
    cache._entries().clear()
    operands(owner)
    run_awaited_jobs()
    unmatched, matched = operands(owner, 0), operands(owner, 3)
    assert "mean of 3" in unmatched
    assert [FINDING in unmatched, "<li>" in unmatched, "<li>" in matched] == [False, False, True]
    assert not stored.decoded(row).cells["repeats"].count()


def test_a_job_keeps_nothing_of_an_upload_that_was_erased_meanwhile(owner, large):
    large()
    owner.upload(RUNS)
    owner.save()
    table = StoredTable.objects.get(name="main", revision__generated=False).pk
    found = repeats.find(table)
    ok(owner.api("DELETE", f"{DATASET}/uploads/{Upload.objects.get().pk}?purge=1"), 204)
    repeats.store(table, found)
    assert found.cells["repeats"].count() == 9
    assert not PreviewResult.objects.exists()
