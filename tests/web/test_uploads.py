import io
import zipfile
from urllib.parse import urlsplit

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from benchsite.accounts.models import Project
from benchsite.jobs.models import Job
from reports.revisions import inputs
from results.formats import reader
from results.models import Blob, Upload
from tests.corpus import CORPUS, SHARED, needs_corpus
from tests.web.cast import DATASET, REPORT, RESULTS, ok, run_jobs

OVERVIEW = "/projects/perf/reports/runs-overview"
RERUN = RESULTS.replace("97", "102")


def current(person):
    return ok(person.api("GET", f"{DATASET}/uploads"))["results"]


def overview_cells(person, block):
    run_jobs()
    return ok(person.api("GET", f"{OVERVIEW}/tables/{block}"))["cells"]


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def test_one_call_gives_a_private_overview_with_ratios_and_a_chart(owner, outsider):
    reply = owner.upload()
    assert (reply["rows"], reply["dimensions"], reply["warnings"]) == (4, ["test", "config"], [])
    assert reply["metrics"] == [{"name": "qps", "unit": "1/s", "better": "higher"}]
    path = urlsplit(reply["report_url"]).path
    run_jobs()
    page = ok(owner.browser.get(path))
    assert "0.97" in page
    assert "<canvas" in page
    assert [cell["value"] for cell in overview_cells(owner, "qps") if cell["kind"] == "ratio"] == [0.97, 1.2]
    assert outsider.browser.get(path).status_code == 404


def test_a_wide_file_compares_its_columns(owner):
    reply = owner.upload("test,old,new\nscan,100,97\nload,50,60\n")
    assert reply["dimensions"] == ["test", "config"]
    ratios = [cell for cell in overview_cells(owner, "value") if cell["kind"] == "ratio"]
    assert [(cell["of"], cell["to"], cell["value"]) for cell in ratios] == [
        ("new", "old", 0.97),
        ("new", "old", 1.2),
    ]


@pytest.mark.parametrize("content_type", ["text/csv", "application/json", "multipart/form-data", ""])
def test_the_body_is_the_file_whatever_its_type(owner, content_type):
    assert ok(owner.api("POST", f"{DATASET}/uploads", RESULTS, content_type), 201)["rows"] == 4


def test_a_bad_cell_is_refused_with_its_place_and_nothing_is_stored(owner):
    good = "".join(f"t{number},old,{number + 1}\n" for number in range(999))
    response = owner.send(f"test,config,qps\n{good}last,old,abc\n")
    [error] = ok(response, 422)["errors"]
    assert response["Content-Type"] == "application/problem+json"
    assert (error["line"], error["column"]) == (1001, "qps")
    assert "abc" in error["message"]
    assert (Project.objects.count(), Blob.objects.count()) == (0, 0)


@pytest.mark.parametrize(
    ("body", "query", "said"),
    [
        ("", "", "empty"),
        ("test,qps\n", "", "header"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "", "PNG"),
        (RESULTS, "dimz=test", "did you mean `dims`"),
        (RESULTS, "better=qps=more", "higher, lower or none"),
        (RESULTS, "dry_run=perhaps", "dry_run"),
        (RESULTS, f"name={'n' * 1001}", "characters"),
    ],
)
def test_a_refusal_says_why(owner, body, query, said):
    assert said in ok(owner.send(body, query), 422)["detail"]


def test_too_large_a_body_is_413(owner, settings):
    settings.MAX_FILE_BYTES = 20
    assert "limit" in ok(owner.send(), 413)["detail"]


def test_the_same_file_or_a_renamed_copy_is_one_upload_and_no_new_revision(owner, study):
    first = current(owner)
    assert owner.upload(status=200)["id"] == first[0]["id"]
    assert "results.csv" in owner.upload(query="name=copy.csv", status=200)["warnings"][0]["message"]
    assert current(owner) == first
    assert owner.report()["revision"] == 1


def test_the_same_file_again_has_an_earlier_releases_overview_written_anew(owner, monkeypatch):
    def revision():
        run_jobs()
        return ok(owner.api("GET", overview))["revision"]

    overview = urlsplit(owner.upload(RESULTS)["report_url"]).path
    monkeypatch.setattr(inputs, "RELEASE", "99")
    assert revision() == 1
    for _ in range(2):
        ok(owner.send(RESULTS))
        assert revision() == 2


def test_labels_tell_uploads_of_one_name_apart_and_keep_their_order(owner):
    for kernel, qps in (("zeta", 100), ("alpha", 90), ("zeta", 120)):
        owner.upload(f"test,qps\nscan,{qps}\n", f"name=results.csv&label=kernel={kernel}")
    assert len(current(owner)) == 2
    [ratio] = [cell for cell in overview_cells(owner, "qps") if cell["kind"] == "ratio"]
    assert (ratio["of"], ratio["to"], ratio["value"]) == ("alpha", "zeta", 0.75)


def test_a_corrected_file_replaces_the_old_one_which_is_kept(owner, study):
    [old] = current(owner)
    assert owner.upload(RERUN)["replaced"] == [old["id"]]
    assert owner.report()["revision"] == 2
    assert (owner.ratios()["scan"], owner.ratios(query="revision=1")["scan"]) == (1.02, 0.97)
    assert ok(owner.api("GET", f"{DATASET}/uploads/{old['id']}/file")) == RESULTS


def test_two_files_that_swap_contents_are_both_kept(owner):
    owner.upload(zipped({"a.csv": RESULTS, "b.csv": RERUN}), "")
    owner.upload(zipped({"a.csv": RERUN, "b.csv": RESULTS}), "")
    assert sorted(upload["name"] for upload in current(owner)) == ["a.csv", "b.csv"]


def test_changed_options_read_the_same_file_again_and_are_remembered(owner):
    wide = "test,old,new\nscan,100,97\n"
    owner.upload(wide)
    reply = owner.upload(wide, "name=results.csv&across=kernel&value=tps")
    assert (reply["dimensions"], len(reply["replaced"])) == (["test", "kernel"], 1)
    later = owner.upload("test,old,new\nload,5,6\n", "name=more.csv")
    assert (later["dimensions"], later["metrics"][0]["name"]) == (["test", "kernel"], "tps")
    assert ok(owner.api("GET", DATASET))["dimensions"] == ["test", "kernel"]


def test_a_guess_that_is_confirmed_is_remembered_as_a_choice(owner):
    owner.upload("test,date,qps\nscan,2026-01-01,1\nload,2026-01-02,2\n")
    ok(owner.api("PATCH", DATASET, {"notes": ["date"]}))
    later = owner.upload("test,date,qps\nscan,2026-02-01,3\nscan,2026-02-02,4\n", "name=later.csv")
    assert (later["dimensions"], later["notes"]) == (["test"], ["date"])


def test_spellings_and_units_agree_across_uploads(owner):
    owner.upload("test,Latency\nscan,900 ms\n", "label=config=old")
    owner.upload("test,latency \nscan,1.08 s\n", "label=config=new")
    cells = overview_cells(owner, "latency")
    assert [cell["value"] for cell in cells[:3]] == pytest.approx([900, 1080, 1.2])
    detail = ok(owner.send("test,latency\nscan,3 MB\n", "label=config=odd"), 422)["detail"]
    assert "MB" in detail
    assert "ms" in detail
    assert len(current(owner)) == 2


def test_a_change_of_dimensions_names_the_reports_it_affects(owner, study):
    [warning] = owner.upload(RERUN, "name=more.csv&label=host=b")["warnings"]
    assert "`host`" in warning["message"]
    assert "`study`" in warning["message"]


def test_pooling_unnamed_metrics_is_a_warning(owner):
    owner.upload("scan,10\nload,20\n", "label=config=old")
    warnings = owner.upload("scan,11\nload,21\n", "label=config=new")["warnings"]
    assert any("pooled" in warning["message"] for warning in warnings)


def test_a_dry_run_shows_the_rows_and_stores_nothing(owner):
    reply = ok(owner.send(query="dry_run=1"))
    assert reply["rows"][1] == {"dims": {"test": "scan", "config": "new"}, "values": {"qps": 97}, "line": 3}
    assert not Project.objects.exists()


def test_a_dry_run_counts_a_copy_once_as_storing_does(owner):
    folder = zipped({"a.csv": RESULTS, "a (1).csv": RESULTS})
    tried, stored = ok(owner.send(folder, "dry_run=1")), owner.upload(folder)
    assert len(tried["rows"]) == stored["rows"]
    assert tried["warnings"] == stored["warnings"] != []


def test_a_folder_is_one_call_with_dimensions_from_its_paths(owner):
    parts = []
    for path, text in (
        ("old/a.csv", "test,qps\nscan,100\n"),
        ("new/a.csv", "test,qps\nscan,90\n"),
        ("new/x.csv", ""),
    ):
        disposition = f'Content-Disposition: form-data; name="file"; filename="{path}"'
        parts.append(f"--{BOUNDARY}\r\n{disposition}\r\n\r\n{text}\r\n")
    body = "".join(parts) + encode_multipart(BOUNDARY, {"extract": r"path=(?P<config>\w+)/"}).decode()
    reply = ok(owner.api("POST", f"{DATASET}/uploads", body, MULTIPART_CONTENT), 201)
    assert {each["name"]: each["labels"] for each in reply["uploads"]} == {
        "old/a.csv": {"config": "old"},
        "new/a.csv": {"config": "new"},
    }
    assert [each["file"] for each in reply["skipped"]] == ["new/x.csv"]


def test_one_bad_file_keeps_a_whole_archive_out(owner):
    [error] = ok(owner.send(zipped({"a.csv": RESULTS, "b.csv": RESULTS + "x,old,abc\n"}), ""), 422)["errors"]
    assert (error["file"], error["line"]) == ("b.csv", 6)
    assert not Upload.objects.exists()


def test_roles_and_directions_are_corrected_without_uploading_again(owner):
    owner.upload("test,config,weight,score\nscan,old,3.5,10\nscan,new,3.5,12\n", "metrics=weight,score")
    changes = {"dims": ["weight"], "better": {"score": "lower"}, "unit": "score=ms"}
    dataset = ok(owner.api("PATCH", DATASET, changes))
    assert dataset["dimensions"] == ["test", "config", "weight"]
    assert dataset["metrics"] == [{"name": "score", "unit": "ms", "better": "lower"}]
    run_jobs()
    assert [c["direction"] for c in overview_cells(owner, "score") if c["kind"] == "ratio"] == ["worse"]
    assert ok(owner.api("PATCH", DATASET, {"better": {"score": "none"}}))["metrics"][0]["better"] == "none"
    assert (
        "did you mean `score`"
        in ok(owner.api("PATCH", DATASET, {"better": {"scor": "lower"}}), 422)["detail"]
    )
    assert "label" in ok(owner.api("PATCH", DATASET, {"label": {"a": "b"}}), 422)["detail"]


def test_an_excluded_upload_is_left_out_with_its_reason_and_can_come_back(owner, anonymous):
    ids = [
        owner.upload(f"test,config,qps\nscan,old,{qps}\n", f"name=out_{count}.csv")["id"]
        for count, qps in ((2, 50), (3, 51), (1, 5))
    ]
    owner.save()
    path = f"{DATASET}/uploads/{ids[2]}"
    assert "reason" in ok(owner.api("PATCH", path, {"excluded": True}), 422)["detail"]
    ok(owner.api("PATCH", path, {"excluded": True, "reason": "a backup was running"}))
    owner.share(visibility="public")
    assert owner.cells()[0]["n"] == 2
    assert "a backup was running" in ok(owner.page())
    assert "1 upload is excluded" in ok(anonymous.page())
    assert "backup" not in ok(anonymous.page())
    owner.upload("test,config,qps\nscan,old,5\n", "name=out_1.csv", status=200)
    assert owner.cells()[0]["n"] == 2
    ok(owner.api("PATCH", path, {"excluded": False}))
    run_jobs()
    assert owner.cells()[0]["n"] == 3


def test_a_burst_of_uploads_makes_one_revision(owner, study):
    for number in range(10):
        ok(owner.send(f"test,config,qps\nt{number},old,1\nt{number},new,2\n", f"name={number}.csv"), 201)
    run_jobs()
    assert (ok(owner.api("GET", REPORT))["revision"], len(owner.ratios())) == (2, 12)


def test_lists_are_paged(owner, monkeypatch):
    monkeypatch.setattr("benchsite.web.api.PAGE_SIZE", 2)
    owner.upload(zipped({f"{number}.csv": f"test,qps\nt{number},1\n" for number in range(3)}), "")
    first = ok(owner.api("GET", f"{DATASET}/uploads"))
    second = ok(owner.api("GET", first["next"].partition("/api/v1")[2]))
    assert [each["name"] for each in first["results"] + second["results"]] == ["0.csv", "1.csv", "2.csv"]
    assert second["next"] is None


def test_the_browser_previews_and_saves_with_corrected_roles(owner):
    def form():
        return {"project": "perf", "dataset": "runs", "file": SimpleUploadedFile("r.csv", RESULTS.encode())}

    assert "4 rows" in ok(owner.browser.post("/upload/preview", form()))
    assert not Project.objects.exists()
    response = owner.browser.post("/upload/save", form() | {"better:qps": "lower"})
    assert response["HX-Redirect"] == OVERVIEW
    assert ok(owner.api("GET", DATASET))["metrics"][0]["better"] == "lower"


@needs_corpus
def test_a_real_file_of_every_format_uploads_as_it_is(owner):
    files = [path for path in CORPUS.glob("*/**/*") if path.is_file()]
    files += [path for path in (SHARED / "meltdown").iterdir() if path.suffix != ".md"]
    assert len(files) > 80
    read = {path: reader.read(path.read_bytes(), path.name) for path in sorted(files)}
    by_shape = {rows.format: path for path, rows in read.items()}
    for number, path in enumerate(by_shape.values()):
        response = owner.send(path.read_bytes(), f"name={path.name}", f"/projects/perf/datasets/d{number}")
        assert response.status_code == 201, (path, response.content)
        if number % 4:  # test_overview.py has the overview of each
            Job.objects.all().delete()
            continue
        run_jobs()
        report = ok(owner.api("GET", f"/projects/perf/reports/d{number}-overview"))
        assert (report["status"], report["errors"]) == ("ready", []), path
