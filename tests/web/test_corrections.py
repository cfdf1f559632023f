"""Replacing, relabelling, deleting, restoring and erasing uploads, and a dataset's remembered patterns."""

import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from benchsite.archive.importing import import_archive
from reports import tasks
from reports.models import Revision
from results import snapshots, storage
from results.models import Blob, Dataset, Upload
from tests.web.cast import DATASET, PROJECT, REPORT, RESULTS, TEXT, ok, run_awaited_jobs, run_jobs
from tests.web.test_uploads import current, zipped


def log(scan, load=50):
    return f"test,qps\nscan,{scan}\nload,{load}\n"


def scans(*dimensions):
    frame = storage.load(snapshots.snapshot(Dataset.objects.get())).frame
    if frame.is_empty():
        return []
    return (
        frame.filter(frame["d:test"] == "scan").select(*(f"d:{each}" for each in dimensions), "m:qps").rows()
    )


def at(upload):
    return f"{DATASET}/uploads/{upload['id']}"


def restore(person, upload):
    return ok(person.api("POST", f"{PROJECT}/deleted", {"kind": "upload", "id": upload["id"]}))


def publish(person, text=RESULTS):
    ok(person.send(text, "name=new/own.csv&batch=b"), 201)
    person.save(TEXT, "?batch=b")


def test_a_member_of_a_zip_is_replaced_under_its_name_and_options_and_that_is_undone(owner):
    sent = zipped({"a/r.csv": log(100), "b/r.csv": log(344)})
    wrong = ok(owner.send(sent, "paths={build}/*&label=tier=2G"), 201)["uploads"][1]
    assert ok(owner.api("PUT", f"{at(wrong)}/file", log("abc") + "x,1\ny,2\n"), 422)["errors"][0]["line"] == 2
    right = ok(owner.api("PUT", f"{at(wrong)}/file", log(400)))
    assert [right[key] for key in ("name", "labels", "options")] == [
        wrong[key] for key in ("name", "labels", "options")
    ]
    assert scans("build") == [("a", 100), ("b", 400)]
    ok(owner.api("PUT", f"{at(wrong)}/file", log(1)), 409)
    assert restore(owner, wrong) == restore(owner, wrong) == {"id": wrong["id"], "slug": "b/r.csv"}
    assert scans("build") == [("a", 100), ("b", 344)]


def test_a_nameless_upload_is_replaced_even_by_another_run_and_shown_by_a_short_name(owner):
    wrong = ok(owner.send("date,test,qps\n2026-03-01,scan,1\n", ""), 201)
    file = SimpleUploadedFile("any.csv", b"date,test,qps\n2026-03-02,scan,2\n")
    page = ok(owner.browser.post(f"{at(wrong)}/replace", {"file": file}, follow=True))
    assert (scans(), f"Replaced unnamed-{wrong['name'][:6]}" in page, wrong["name"] in page) == (
        [(2,)],
        True,
        False,
    )
    owner.browser.post(f"{at(wrong)}/restore")
    assert scans() == [(1,)]


def test_restoring_one_night_of_a_rolling_history_keeps_the_later_nights(owner):
    first = ok(owner.send("commit,test,qps\naa,scan,1\nbb,scan,2\n"), 201)
    ok(owner.send("commit,test,qps\nbb,scan,20\ncc,scan,3\n"), 201)
    restore(owner, first)
    assert sorted(scans("commit")) == [("aa", 1), ("bb", 2), ("cc", 3)]


def test_labels_are_set_anew_beat_the_path_and_never_make_two_uploads_one(owner):
    first = ok(owner.send(log(1), "name=x/r.csv&paths={host}/*&label=build=a,tier=1G"), 201)
    second = ok(owner.send(log(2), "name=x/r.csv&paths={host}/*&label=build=b"), 201)
    assert "has these labels" in ok(owner.api("PATCH", at(first), {"labels": {"build": "b"}}), 409)["detail"]
    assert "metric" in ok(owner.api("PATCH", at(first), {"labels": {"qps": "b"}}), 422)["detail"]
    ok(owner.api("PATCH", at(first), {"labels": {"a": "b, c=d"}}), 422)
    assert ok(owner.api("PATCH", at(first), {"labels": {"build": "c"}}))["labels"] == {
        "build": "c",
        "host": "x",
    }
    page = ok(owner.browser.post(f"{at(second)}/relabel", {"labels": "build=8.4.8, host=y"}, follow=True))
    assert (scans("build", "host"), "Replaced and deleted" in page) == (
        [("c", "x", 1), ("8.4.8", "y", 2)],
        False,
    )


def test_a_deletion_reaches_outsiders_only_when_published_and_history_says_who_did_what(
    owner, member, anonymous
):
    editor = member("editor")
    more = editor.upload("test,config,qps\nsort,old,1\nsort,new,2\n", "name=more.csv")
    owner.share(visibility="public")
    for _ in range(2):
        ok(owner.api("DELETE", at(more)), 204)
    run_awaited_jobs()
    assert ("sort" in owner.ratios(), "sort" in anonymous.ratios()) == (False, True)
    [deleted] = ok(owner.api("GET", f"{PROJECT}/deleted"))["results"]
    assert (deleted["kind"], deleted["id"], deleted["slug"]) == ("upload", more["id"], "more.csv")
    ok(editor.browser.post(f"{PROJECT}/deleted", deleted), 302)
    run_awaited_jobs()
    assert ok(owner.api("GET", f"{PROJECT}/deleted"))["results"] == []
    ok(editor.api("PUT", f"{at(more)}/file", "test,config,qps\nsort,old,1\nsort,new,3\n"))
    ok(owner.send(zipped({f"{n}.csv": f"test,config,qps\nt{n},old,1\n" for n in range(5)}), ""), 201)
    assert [each["uploads"] for each in owner.page("/history").context["revisions"]] == [
        ["editor replaced more.csv", "owner added 0.csv, 1.csv, 2.csv and 2 more"],
        ["editor restored more.csv"],
        ["owner deleted more.csv"],
        ["editor added more.csv"],
        ["owner added results.csv"],
    ]


def test_an_erased_upload_leaves_nothing_in_any_revision_export_or_archive(owner, study, anonymous):
    first = owner.upload("test,config,qps\nsecret,old,1\nsecret,new,2\n", "name=more.csv")
    again = ok(owner.api("PATCH", at(first), {"labels": {"host": "secret"}}))
    again = ok(owner.api("PATCH", at(again), {"labels": {}}))
    run_jobs()
    owner.share(visibility="public")
    owner.upload("test,config,qps\nunreleased,old,1\nunreleased,new,2\n", "name=later.csv")
    tag = anonymous.api("GET", f"{REPORT}/tables/main")["ETag"]
    assert "secret" in ok(anonymous.page())
    computed_before = Revision.objects.filter(report__slug="study").latest("number")
    ok(owner.api("DELETE", f"{at(again)}?purge=1"), 204)
    assert not tasks._finish(computed_before, [])
    run_jobs()

    assert (Upload.objects.count(), Blob.objects.count()) == (2, 4)
    ok(owner.api("GET", f"{at(first)}/file"), 404)
    ok(anonymous.api("GET", f"{REPORT}/tables/main", headers={"If-None-Match": tag}))
    assert set(anonymous.ratios()) == {"scan", "load"}
    page = ok(anonymous.page())
    assert ("secret" in page, "An upload was erased" in page) == (False, True)
    assert owner.api("GET", f"{REPORT}/export.zip?revision=2").status_code == 200
    assert "erased upload" in ok(owner.api("GET", f"{PROJECT}/access-log"))["results"][-1]["text"]
    archive = io.BytesIO(owner.api("GET", f"{PROJECT}/archive.zip").getvalue())
    with zipfile.ZipFile(archive) as files:
        assert [name for name in files.namelist() if b"secret" in files.read(name)] == []
    import_archive(archive, "copy", {"owner": "owner"})


def test_a_report_keeps_its_own_files_until_they_are_erased_and_then_reads_no_others(owner):
    publish(owner)
    ok(owner.api("PATCH", DATASET, {"paths": "{side}/*"}))
    ok(owner.send("test,config,qps\nunshared,old,1\nunshared,new,2\n"), 201)
    ok(owner.api("DELETE", at(current(owner)[0])), 204)
    run_awaited_jobs()
    assert (owner.report()["revision"], owner.cells()[0]["dims"]) == (1, {"test": "scan", "config": "old"})
    publish(owner, RESULTS.replace("97", "42"))
    assert (owner.ratios(), len(current(owner))) == ({"scan": 0.42, "load": 1.2}, 1)
    ok(owner.api("DELETE", f"{DATASET}/uploads/{Upload.objects.latest('pk').pk}?purge=1"), 204)
    run_awaited_jobs()
    assert "unshared" not in ok(owner.page())
    archive = io.BytesIO(owner.api("GET", f"{PROJECT}/archive.zip").getvalue())
    copy = import_archive(archive, "copy", {"owner": "owner"}).project.datasets.get()
    assert copy.former_uploads.exclude(deleted_at=None).get().changes.get().kind == "deleted"


def test_a_dataset_remembers_its_patterns_and_skips_no_file_for_them(owner):
    files = {"a/1.csv": log(1), "a/2.csv": log(2), "b/1.csv": log(3), "odd.csv": log(4)}
    ok(owner.send(zipped(files), "paths={old}.csv"), 201)
    assert "brace" in ok(owner.api("PATCH", DATASET, {"paths": "{"}), 422)["detail"]
    dataset = ok(owner.api("PATCH", DATASET, {"paths": ["{build}/{run}.csv"]}))
    assert (dataset["dimensions"], dataset["repeats"]) == (["test", "build", "run"], ["run"])
    assert [each["name"] for each in current(owner) if each["warnings"]] == ["odd.csv"]
    ok(owner.api("PATCH", DATASET, {"paths": [], "extract": {"path": r"^(?P<build>\w)/"}}))
    later = ok(owner.send(zipped({"c/1.csv": log(5), "odder.csv": log(6)}), ""), 201)
    assert (later["skipped"], later["warnings"][0]["file"]) == ([], "odder.csv")
    assert scans("build") == [("a", 1), ("a", 2), ("b", 3), ("c", 5), (None, 4), (None, 6)]
    ok(owner.send(log(5), "name=d/1.csv"), 201)
    assert ok(owner.api("PATCH", DATASET, {"extract": []}))["dimensions"] == ["test"]
    assert len(scans()) == 7


def test_other_labels_leave_a_file_its_columns_whatever_the_dataset_has_learnt_since(owner):
    first = ok(owner.send("test,qps,p99\nscan,1,2\n", "name=a.csv"), 201)
    ok(owner.send("test,qps,p99\nload,3,4\n", "name=b.csv&ignore=p99"), 201)
    again = ok(owner.api("PATCH", at(first), {"labels": {"host": "x"}}))
    assert [each["name"] for each in Upload.objects.get(pk=again["id"]).shape["metrics"]] == ["qps", "p99"]


def test_the_page_of_a_dataset_filters_its_uploads(owner):
    ok(owner.send(zipped({"a/x.csv": log(1), "b/x.csv": log(2)}), "label=tier=2G"), 201)
    listed = [owner.browser.get(DATASET, {"q": words}).context["uploads"] for words in ("B/ 2g", "12G")]
    assert [[each.name for each in page] for page in listed] == [["b/x.csv"], []]


@pytest.mark.parametrize(
    ("page", "status"), [(f"{DATASET}?q=x", 302), ("//elsewhere.example", 409), ("", 409)]
)
def test_a_refusal_goes_back_to_the_page_of_its_form(owner, page, status):
    for name in ("runs", "taken"):
        ok(owner.send(dataset=f"{PROJECT}/datasets/{name}"), 201)
    response = owner.browser.post(f"{DATASET}/manage", {"slug": "taken", "form_page": page})
    assert (response.status_code, response.get("Location", page)) == (status, page)
    assert b"already a dataset" in (owner.browser.get(page) if status == 302 else response).content
