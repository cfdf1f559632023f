from tests.web.cast import DATASET, PROJECT, REPORT, RESULTS, SCAN_RATIO, TEXT, ok, run_jobs


def restore(person, kind, status=200):
    [found] = [
        each for each in ok(person.api("GET", f"{PROJECT}/deleted"))["results"] if each["kind"] == kind
    ]
    return ok(person.api("POST", f"{PROJECT}/deleted", {"kind": kind, "id": found["id"]}), status)


def test_a_renamed_report_keeps_its_threads_and_redirects_those_who_may_see_it(owner, outsider, study):
    owner.comment(anchor=SCAN_RATIO)
    holder = owner.link_holder()
    assert owner.share(slug="final")["url"].endswith("/reports/final")
    assert owner.page("/tables/main?revision=1").url == f"{PROJECT}/reports/final/tables/main?revision=1"
    assert owner.threads()[0]["value_now"] == 0.97
    assert (outsider.page().status_code, holder.page().status_code) == (404, 200)
    assert owner.api("PATCH", f"{PROJECT}/reports/final", {"slug": "runs-overview"}).status_code == 409


def test_a_deleted_report_is_gone_for_everyone_and_comes_back_whole(owner, anonymous, study):
    owner.share(visibility="public")
    owner.comment()
    holder = owner.link_holder()
    ok(owner.api("DELETE", REPORT), 204)
    assert {person.page().status_code for person in (owner, anonymous, holder)} == {404}
    assert "A study" not in ok(anonymous.browser.get("/"))
    owner.upload(RESULTS.replace("97", "102"))
    restore(owner, "report")
    owner.share(restore_sharing=True)
    run_jobs()
    assert (owner.ratios()["scan"], anonymous.ratios()["scan"], len(owner.threads())) == (1.02, 0.97, 1)


def test_a_restored_report_does_not_displace_one_that_took_its_name(owner, study):
    ok(owner.api("DELETE", REPORT), 204)
    ok(owner.api("PUT", REPORT, "# Another"), 201)
    assert restore(owner, "report") == {"slug": "study-2"}
    assert owner.report()["title"] == "Another"


def test_a_dataset_that_a_report_names_is_neither_renamed_nor_deleted(owner, study):
    assert "`study`" in ok(owner.api("DELETE", DATASET), 409)["detail"]
    assert "`study`" in ok(owner.api("PUT", f"{DATASET}/name", {"slug": "other"}), 409)["detail"]


def test_a_deleted_dataset_takes_its_overview_and_both_come_back(owner, study):
    ok(owner.api("DELETE", REPORT), 204)
    ok(owner.api("DELETE", DATASET), 204)
    assert ok(owner.api("GET", f"{PROJECT}/reports"))["results"] == []
    assert "dataset `runs` first" in restore(owner, "report", 409)["detail"]
    restore(owner, "dataset")
    restore(owner, "report")
    assert len(ok(owner.api("GET", f"{PROJECT}/reports"))["results"]) == 2
    owner.upload(status=200)


def test_a_renamed_datasets_overview_follows_it(owner):
    url = owner.upload()["report_url"]
    ok(owner.api("PUT", f"{DATASET}/name", {"slug": "sysbench"}))
    assert (
        owner.upload(RESULTS.replace("97", "102"), dataset=f"{PROJECT}/datasets/sysbench")["report_url"]
        == url
    )
    run_jobs()
    page = ok(owner.browser.get(url))
    assert "Overview of sysbench" in page
    assert "1.02" in page


def test_a_project_is_renamed_deleted_and_restored(owner, outsider, anonymous, study):
    owner.share(visibility="public")
    holder = owner.link_holder()
    ok(owner.api("PATCH", PROJECT, {"slug": "speed"}))
    assert anonymous.page().url == "/projects/speed/reports/study"
    ok(owner.api("DELETE", "/projects/speed"), 204)
    assert {person.page().status_code for person in (owner, anonymous, holder)} == {404}
    assert outsider.send(dataset="/projects/speed/datasets/x").status_code == 404
    ok(owner.api("POST", "/projects/speed/restore"), 204)
    owner.share(restore_sharing=True)
    assert holder.page().status_code == 200


def test_two_editors_cannot_silently_overwrite_each_other(owner, member):
    editor = member("editor")
    version = editor.api("GET", f"{REPORT}/source")["ETag"]
    owner.upload(RESULTS.replace("97", "102"))
    assert editor.api("GET", REPORT)["ETag"] == version
    owner.save(TEXT + "The owner's words.\n")
    refusal = ok(editor.api("PUT", REPORT, TEXT + "Mine.\n", headers={"If-Match": version}), 412)
    assert "by owner in revision 3" in refusal["detail"]
    assert editor.api("PUT", REPORT, "# New", headers={"If-None-Match": "*"}).status_code == 412
    [warning] = ok(editor.api("PUT", REPORT, TEXT + "Mine.\n"))["warnings"]
    assert "by owner in revision 3" in warning["message"]


def test_a_named_person_reads_one_report_at_its_pinned_revision(owner, outsider, study):
    ok(owner.api("PUT", f"{REPORT}/people/outsider", {"role": "view"}))
    owner.upload(RESULTS.replace("97", "102"))
    assert outsider.ratios()["scan"] == 0.97
    assert [each["slug"] for each in ok(outsider.api("GET", f"{PROJECT}/reports"))["results"]] == ["study"]
    ok(owner.api("DELETE", f"{REPORT}/people/outsider"), 204)
    assert outsider.page().status_code == 404


def test_the_preview_is_what_an_outsider_gets(owner, study):
    owner.comment("Between us")
    owner.share(visibility="public")
    owner.upload(RESULTS.replace("97", "102"))
    page = ok(owner.page("/as-outsider"))
    assert "0.97" in page
    assert [text for text in ("1.02", "Between us", "<textarea") if text in page] == []
    assert "results.csv" not in ok(owner.page("/as-outsider/tables/main/cells/0"))
