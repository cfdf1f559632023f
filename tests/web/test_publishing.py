"""Batches: data and attachments that appear only with the report's PUT."""

import gzip

import pytest

from reports.models import Revision
from results import batches
from results.formats import reader
from results.models import Batch
from tests.web.cast import DATASET, PROJECT, REPORT, RESULTS, TEXT, ok, run_awaited_jobs

FASTER = RESULTS.replace("97", "150")
SORT = "test,config,qps\nsort,old,10\nsort,new,30\n"
OTHER = f"{PROJECT}/reports/other"


def stage(person, name, text, query="", batch="b"):
    response = person.send(text, f"name={name}&batch={batch}&{query}")
    assert response.status_code in (200, 201), response.content
    return response.json()


def keep(person, *names):
    ids = [upload["id"] for upload in current(person) if upload["name"] in names] if names else []
    ok(person.api("PUT", f"{PROJECT}/batches/b/kept", {"uploads": ids}), 204)


def commit(person, text=TEXT, query="", report=REPORT):
    response = person.api("PUT", f"{report}?batch=b&{query}", text)
    assert response.status_code in (200, 201), response.content
    run_awaited_jobs()
    return response.json()


def current(person):
    return ok(person.api("GET", f"{DATASET}/uploads"))["results"]


def names(person):
    return sorted(upload["name"] for upload in current(person))


def listing(files):
    return TEXT.replace("title: A study", f"title: A study\ndata: {{runs: {{files: {files}}}}}")


@pytest.fixture
def published(owner):
    stage(owner, "a.csv", RESULTS)
    stage(owner, "b.csv", SORT)
    keep(owner)
    commit(owner)


def test_a_batch_is_unseen_until_one_revision_shows_all_of_it(owner, study, anonymous):
    owner.share(visibility="public", follow=True)
    stage(owner, "results.csv", FASTER)
    stage(owner, "b.csv", SORT)
    ok(owner.api("PUT", f"{REPORT}/attachments/my.cnf?batch=b", "threads = 8"), 202)
    run_awaited_jobs()
    assert owner.ratios() == anonymous.ratios() == {"scan": 0.97, "load": 1.2}
    assert ok(owner.api("GET", f"{REPORT}/attachments"))["results"] == []

    commit(owner, TEXT + "\n[config](my.cnf)\n")
    assert anonymous.ratios() == {"scan": 1.5, "load": 1.2, "sort": 3}
    assert ok(anonymous.api("GET", f"{REPORT}/attachments/my.cnf")) == "threads = 8"
    assert owner.report()["revision"] == study["revision"] + 1


def test_a_refused_text_commits_nothing_and_the_batch_waits(owner, study, anonymous):
    stage(owner, "results.csv", FASTER)
    refused = owner.api("PUT", f"{REPORT}?batch=b&visibility=public", TEXT.replace("config", "cnofig"))
    assert ok(refused, 422)["errors"][0]["line"] == 10
    assert owner.ratios()["scan"] == 0.97
    assert anonymous.api("GET", REPORT).status_code == 404
    commit(owner)
    assert owner.ratios()["scan"] == 1.5


def test_a_stale_if_match_commits_nothing(owner, study):
    etag = owner.api("GET", REPORT)["ETag"]
    owner.save(TEXT + "\nAn edit.\n")
    stage(owner, "results.csv", FASTER)
    ok(owner.api("PUT", f"{REPORT}?batch=b", TEXT, headers={"If-Match": etag}), 412)
    assert owner.ratios()["scan"] == 0.97


def test_repeating_the_put_makes_no_revision(owner, published):
    before = Revision.objects.count()
    commit(owner)
    assert Revision.objects.count() == before
    assert names(owner) == ["a.csv", "b.csv"]


def test_a_file_that_is_no_longer_listed_is_retired_and_other_uploads_stay_unread(owner, published):
    owner.upload(SORT.replace("sort", "join"), "name=by-hand.csv")
    keep(owner, "a.csv")
    assert [each["file"] for each in commit(owner)["warnings"]] == ["b.csv"]
    assert (names(owner), set(owner.ratios())) == (["a.csv", "by-hand.csv"], {"scan", "load"})


def other_ratios(person):
    cells = ok(person.api("GET", f"{OTHER}/tables/main"))["cells"]
    return {cell["dims"]["test"]: cell["value"] for cell in cells if cell["kind"] == "ratio"}


@pytest.mark.parametrize("name", ["a.csv", "another.csv"])
def test_two_reports_with_one_dataset_name_keep_their_own_numbers(owner, published, name):
    for scan in (7, 8, 8):
        stage(owner, name, RESULTS.replace("97", str(scan)), "better=qps=lower")
        keep(owner)
        revision = commit(owner, report=OTHER)["revision"]
        assert (owner.ratios()["scan"], other_ratios(owner)) == (0.97, {"scan": scan / 100, "load": 1.2})
    stage(owner, "a.csv", FASTER)
    keep(owner)
    commit(owner)
    assert (owner.ratios()["scan"], other_ratios(owner)["scan"], revision) == (1.5, 0.08, 2)
    assert ok(owner.api("GET", f"{REPORT}/tables/main"))["metrics"][0]["better"] == "higher"


def test_publishing_takes_nothing_from_a_report_that_reads_the_whole_dataset(owner, study):
    stage(owner, "results.csv", FASTER)
    stage(owner, "b.csv", SORT)
    keep(owner)
    commit(owner, report=OTHER)
    stage(owner, "results.csv", FASTER)
    keep(owner)
    commit(owner, report=OTHER)
    assert owner.ratios() == {"scan": 0.97, "load": 1.2, "sort": 3}
    assert other_ratios(owner) == {"scan": 1.5, "load": 1.2}


def test_an_upload_changes_neither_a_reports_files_nor_is_undone_by_them(owner, published, anonymous):
    owner.share(visibility="public")
    by_hand = owner.upload(FASTER, "name=a.csv")
    stage(owner, "a.csv", RESULTS)
    keep(owner, "b.csv")
    assert (commit(owner)["revision"], anonymous.ratios()["scan"], owner.ratios()["scan"]) == (1, 0.97, 0.97)
    assert by_hand["id"] in [upload["id"] for upload in current(owner)]


def test_corrections_and_exclusions_reach_a_reports_files(owner, published):
    ok(owner.api("PATCH", DATASET, {"better": {"qps": "lower"}}))
    [sort] = [upload["id"] for upload in current(owner) if upload["name"] == "b.csv"]
    ok(owner.api("PATCH", f"{DATASET}/uploads/{sort}", {"excluded": True, "reason": "Noisy"}))
    run_awaited_jobs()
    table = ok(owner.api("GET", f"{REPORT}/tables/main"))
    assert (table["metrics"][0]["better"], set(owner.ratios())) == ("lower", {"scan", "load"})


def test_publishing_each_night_keeps_the_earlier_nights_in_the_dataset(owner):
    for night in ("abc123f", "9c04aa8"):
        stage(owner, "results.csv", f"commit,test,config,qps\n{night},scan,old,5\n{night},scan,new,6\n")
        keep(owner)
        commit(owner)
    assert (names(owner), len(owner.cells())) == (["results.csv"] * 2, 3)


def test_outsiders_get_the_files_that_a_batch_sends_and_not_an_earlier_private_one(
    owner, published, anonymous
):
    text = listing('["*.csv"]')
    owner.share(visibility="public")
    owner.share(visibility="private")
    stage(owner, "a.csv", FASTER)
    commit(owner, text)
    stage(owner, "b.csv", SORT.replace("30", "40"))
    commit(owner, text, "visibility=public")
    assert anonymous.ratios() == {"scan": 0.97, "load": 1.2, "sort": 4}
    keep(owner, "a.csv", "b.csv")
    commit(owner, text)
    assert anonymous.ratios()["scan"] == 1.5


def test_retiring_several_files_takes_their_columns_too(owner, published):
    stage(owner, "c.csv", "test,config,host,qps\njoin,old,x,1\n")
    keep(owner, "a.csv", "b.csv")
    commit(owner)
    keep(owner, "a.csv")
    commit(owner)
    assert names(owner) == ["a.csv"]
    assert ok(owner.api("GET", DATASET))["dimensions"] == ["test", "config"]


def test_a_file_stays_while_another_report_lists_it(owner, published):
    keep(owner, "b.csv")
    commit(owner, report=f"{PROJECT}/reports/other")
    keep(owner, "a.csv")
    commit(owner)
    assert names(owner) == ["a.csv", "b.csv"]


def test_without_a_complete_list_the_front_matter_says_what_stays(owner, published):
    stage(owner, "c.csv.gz", gzip.compress(SORT.replace("sort", "join").encode()))
    commit(owner, listing('["*.csv", c.csv.gz]'))
    stage(owner, "a.csv", FASTER)
    commit(owner, listing("[a.csv, c.csv.gz]"))
    assert names(owner) == ["a.csv", "c.csv"]


def test_a_renamed_file_takes_its_new_name(owner, published):
    stage(owner, "renamed.csv", SORT)
    keep(owner, "a.csv")
    commit(owner)
    assert names(owner) == ["a.csv", "renamed.csv"]


def test_a_copy_of_someone_elses_upload_settles_at_once(owner, study):
    for _ in range(2):
        stage(owner, "copy.csv", RESULTS)
        keep(owner)
        assert (commit(owner)["revision"], names(owner)) == (study["revision"] + 1, ["results.csv"])


def test_of_two_files_of_one_name_the_last_sent_wins(owner):
    stage(owner, "a.csv", SORT)
    stage(owner, "a.csv", RESULTS, "better=qps=higher")
    stage(owner, "a.csv", FASTER)
    commit(owner)
    assert owner.ratios() == {"scan": 1.5, "load": 1.2}


def test_a_part_of_a_folder_is_read_as_the_whole_would_be(owner, published):
    reply = stage(owner, "README.md", "# Runs\n\nWe ran 3 tests.\n", "part=1")
    assert (reply["rows"], [each["file"] for each in reply["skipped"]]) == (0, ["README.md"])
    assert stage(owner, "a.csv", FASTER, "part=1&better=latency=lower")["rows"] == 4
    ok(owner.send(FASTER, "name=a.csv&part=1"), 422)


def test_keeping_what_was_replaced_or_is_anothers_is_a_conflict(owner, outsider, published):
    keep(owner, "a.csv", "b.csv")
    owner.upload(FASTER, "name=a.csv")
    ok(owner.api("PUT", f"{REPORT}?batch=b", TEXT), 409)
    foreign = outsider.upload(dataset="/projects/theirs/datasets/runs")["id"]
    ok(owner.api("PUT", f"{PROJECT}/batches/b/kept", {"uploads": [foreign]}), 204)
    ok(owner.api("PUT", f"{REPORT}?batch=b", TEXT), 409)


def test_a_file_staged_during_the_commit_is_not_lost(owner, study, monkeypatch):
    drafts_of = batches.drafts_of
    stage(owner, "results.csv", FASTER)
    with monkeypatch.context() as patch:
        patch.setattr(
            batches, "drafts_of", lambda *given: (drafts_of(*given), stage(owner, "b.csv", SORT))[0]
        )
        ok(owner.api("PUT", f"{REPORT}?batch=b", TEXT), 409)
    commit(owner)
    assert owner.ratios() == {"scan": 1.5, "load": 1.2, "sort": 3}


def test_a_staged_file_is_read_again_only_if_a_like_file_gives_it_other_roles(owner, monkeypatch):
    names, read = [], reader.read
    monkeypatch.setattr(
        reader,
        "read",
        lambda data, name, *rest, **more: names.append(name) or read(data, name, *rest, **more),
    )
    stage(owner, "b.csv", SORT)
    stage(owner, "c.csv", SORT.replace("qps", "QpS").replace("sort", "merge"))
    stage(owner, "a.csv", FASTER)
    commit(owner)
    assert names == ["b.csv", "c.csv", "a.csv", "c.csv"]
    assert owner.ratios() == {"scan": 1.5, "load": 1.2, "sort": 3, "merge": 3}


def test_a_batch_is_its_authors_alone(owner, member):
    stage(member("editor"), "results.csv", FASTER)
    commit(owner)
    assert owner.ratios()["scan"] == 0.97
    assert Batch.objects.count() == 1


def test_visibility_changes_with_the_revision(owner, study, anonymous):
    stage(owner, "results.csv", FASTER)
    assert commit(owner, query="visibility=public")["shared_revision"] == study["revision"] + 1
    assert anonymous.ratios()["scan"] == 1.5
    assert commit(owner, TEXT + "\nSecret.\n", "visibility=private")["shared_revision"] is None
    assert anonymous.api("GET", REPORT).status_code == 404
    ok(owner.api("PUT", f"{REPORT}?visibility=everyone", TEXT), 422)


def test_it_warns_when_a_following_report_shows_the_data(owner, study):
    owner.share(visibility="public", follow=True)
    stage(owner, "b.csv", SORT)
    [warning] = commit(owner, report=f"{PROJECT}/reports/other")["warnings"]
    assert warning["message"] == f"non-members now see this data in {REPORT}"


def test_the_manifest_lists_data_and_attachments(owner):
    text = listing('["*.csv"], read: {label: {kernel: 9.10}, dims: [a, b]}')
    text += (
        "\n![](img/plot%201.png) [up](../secret) [out](https://example.org/x)\n\n```diff a.cnf b.cnf\n```\n"
    )
    options = [["label", "kernel=9.10"], ["dims", "a"], ["dims", "b"]]
    assert ok(owner.api("POST", "/manifest", text)) == {
        "data": [{"dataset": "runs", "line": 3, "files": ["*.csv"], "options": options}],
        "attachments": ["img/plot 1.png", "a.cnf", "b.cnf"],
    }


def test_the_manifest_gives_mistakes_by_line(owner):
    [error] = ok(owner.api("POST", "/manifest", listing("[a.csv], read: {batch: x}")), 422)["errors"]
    assert (error["line"], "no read option `batch`" in error["message"]) == (3, True)


def test_a_file_that_the_dataset_already_had_is_not_the_reports_to_replace(owner, study):
    keep(owner, "results.csv")
    commit(owner, report=OTHER)
    stage(owner, "results.csv", FASTER)
    keep(owner)
    commit(owner, report=OTHER)
    assert (owner.ratios()["scan"], other_ratios(owner)["scan"]) == (0.97, 1.5)


def test_a_reports_files_are_read_with_its_own_options_alone(owner):
    sizes = "test,config,size,qps\nscan,old,1,10\nscan,old,2,1000\n"
    owner.upload(sizes.replace("scan", "load"), "name=by-hand.csv&metrics=size,qps&better=qps=lower")
    for options, values in (("ignore=size&better=qps=lower", [100]), ("", [10, 1000])):
        stage(owner, "a.csv", sizes, options)
        keep(owner)
        commit(owner, "```table\nid: main\nfrom: runs\nrepeats: [file_line]\n```\n")
        table = ok(owner.api("GET", f"{REPORT}/tables/main"))
        assert [cell["value"] for cell in table["cells"]] == pytest.approx(values)
    assert table["metrics"][0]["better"] == "higher"


@pytest.mark.parametrize("header", ["latency", "latency (MB)"])
def test_another_reports_units_refuse_nothing(owner, header):
    for report, name, column in ((REPORT, "a.csv", "latency (ms)"), (OTHER, "b.csv", header)):
        stage(owner, name, RESULTS.replace("qps", column))
        keep(owner)
        commit(owner, report=report)
    assert owner.ratios() == other_ratios(owner) == {"scan": 0.97, "load": 1.2}


def test_an_excluded_file_that_is_dropped_and_listed_again_stays_excluded(owner, published):
    [sort] = [upload["id"] for upload in current(owner) if upload["name"] == "b.csv"]
    ok(owner.api("PATCH", f"{DATASET}/uploads/{sort}", {"excluded": True, "reason": "Noisy"}))
    for again in (False, True):
        if again:
            stage(owner, "b.csv", SORT.replace("30", "31"))
        keep(owner, "a.csv")
        commit(owner)
    assert set(owner.ratios()) == {"scan", "load"}


def test_the_units_of_a_plain_upload_refuse_nothing(owner):
    owner.upload(SORT, "name=by-hand.csv&unit=qps=ms")
    stage(owner, "a.csv", RESULTS)
    commit(owner)
    assert owner.ratios() == {"scan": 0.97, "load": 1.2}


def test_another_reports_changed_copy_of_an_excluded_file_is_excluded(owner, published):
    [sort] = [upload["id"] for upload in current(owner) if upload["name"] == "b.csv"]
    ok(owner.api("PATCH", f"{DATASET}/uploads/{sort}", {"excluded": True, "reason": "Noisy"}))
    stage(owner, "b.csv", SORT.replace("30", "31"))
    assert commit(owner, report=OTHER)["excluded"] == [{"name": "b.csv", "reason": "Noisy"}]
