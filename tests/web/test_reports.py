import csv

import pytest
from django.utils import timezone

from benchsite.jobs.models import Job
from benchsite.locations import bundled
from tests.web.cast import PROJECT, REPORT, RESULTS, TEXT, ok, run_jobs

MELTDOWN = bundled("examples") / "meltdown"


def test_the_meltdown_report_gives_the_published_ratios(owner):
    owner.upload((MELTDOWN / "qps.csv").read_bytes(), "", f"{PROJECT}/datasets/meltdown")
    owner.upload(
        (MELTDOWN / "spectre.csv").read_bytes(), "across=kernel&value=tps", f"{PROJECT}/datasets/spectre"
    )
    report = owner.save((MELTDOWN / "report.md").read_bytes())
    assert (report["status"], report["tables"]) == ("ready", ["pti", "scaling", "spectre"])
    computed = {
        (cell["dims"]["test"], cell["dims"]["threads"], cell["to"]): cell["value"]
        for cell in owner.cells("pti")
        if cell["kind"] == "ratio"
    }
    with (MELTDOWN / "published-ratios.csv").open() as file:
        published = {
            (row["test"], row["threads"], row["to"]): float(row["ratio"]) for row in csv.DictReader(file)
        }
    assert len(published) == len(computed) == 96
    assert [key for key in published if abs(published[key] - computed[key]) > 0.001] == [
        ("test-03", "2", "pti disabled")
    ]
    page = ok(owner.page())
    for text in ("page table isolation", "pti on/off", "5,603", "0.997", "-19.2%", "geomean", "<canvas"):
        assert text in page


def test_the_page_says_it_is_computing_until_the_job_has_run(owner):
    owner.upload()
    created = ok(owner.api("PUT", REPORT, TEXT), 201)
    assert (created["status"], created["visibility"], created["revision"]) == ("computing", "private", 1)
    page = ok(owner.page())
    assert "Some prose." in page
    assert "Computing" in page
    assert owner.page("/article").status_code == 204
    assert owner.api("GET", f"{REPORT}/tables/main?wait=0").status_code == 503
    assert ok(owner.api("GET", f"{REPORT}?wait=0.05"))["status"] == "computing"
    run_jobs()
    assert "0.97" in ok(owner.page("/article"))


def test_old_tables_stay_up_while_new_data_is_computed_but_the_api_never_gives_them(owner, study):
    ok(owner.send(RESULTS.replace("97", "102")), 201)
    page = ok(owner.page())
    assert "Computing with new data" in page
    assert "0.97" in page
    assert owner.api("GET", f"{REPORT}/tables/main?wait=0").status_code == 503


def test_the_same_text_over_the_same_data_makes_no_revision(owner, study):
    assert ok(owner.api("PUT", REPORT, TEXT.replace("\n", "\r\n")))["revision"] == 1
    assert owner.save(TEXT + "\nMore.\n")["revision"] == 2
    assert ok(owner.api("GET", f"{REPORT}/source?revision=1")) == TEXT


@pytest.mark.parametrize(
    ("old", "new", "line", "said"),
    [
        ("along: config", "along: confg", 10, "did you mean `config`"),
        ("compare:", "compar:", 10, "did you mean `compare`"),
        ("from: runs", "from: run", 9, "did you mean `runs`"),
        ("base: old}", "base: old", 10, "YAML"),
        ("Some prose.", "Some\0prose.", 5, "NUL"),
    ],
)
def test_a_mistake_is_422_with_its_line_and_leaves_the_last_revision(owner, study, old, new, line, said):
    [error] = ok(owner.api("PUT", REPORT, TEXT.replace(old, new)), 422)["errors"]
    assert error["line"] == line
    assert said in error["message"]
    assert owner.report() == study


def test_a_block_reads_only_its_own_projects_datasets(owner, outsider, study):
    assert "no dataset `runs`" in ok(outsider.api("PUT", "/projects/mine/reports/r", TEXT), 422)["detail"]
    assert ok(outsider.api("GET", "/projects"))["results"] == []


def test_a_block_that_fails_on_new_data_shows_its_error_in_place(owner, study):
    owner.save(TEXT + "\n```table\nid: plain\nfrom: runs\n```\n")
    owner.upload(RESULTS.replace("old", "older"))
    report = owner.report()
    assert (report["status"], report["errors"][0]["block"], report["errors"][0]["line"]) == (
        "ready",
        "main",
        10,
    )
    page = ok(owner.page())
    assert "did you mean `older`" in page
    assert 'id="block-plain"' in page
    assert ok(owner.api("GET", f"{REPORT}/tables/main"), 422)["errors"][0]["line"] == 10


def test_a_job_that_always_crashes_ends_as_a_visible_failure_and_can_be_retried(owner, monkeypatch):
    owner.upload()
    with monkeypatch.context() as patch:
        patch.setattr("reports.revisions.computing.assemble", lambda *_: 1 / 0)
        ok(owner.api("PUT", REPORT, TEXT), 201)
        for _ in range(4):
            run_jobs()
            Job.objects.update(due_at=timezone.now())
    assert owner.report()["status"] == "failed"
    assert "could not be computed" in ok(owner.page())
    assert owner.save()["status"] == "ready"


def test_params_make_one_text_serve_several_experiments(owner, study):
    text = TEXT.replace("title: A study", "title: Against $base\nparams: {base: old}").replace(
        "base: old}\n`", "base: $base}\n`"
    )
    assert owner.save(text, "?param=base=new")["title"] == "Against new"
    assert owner.ratios()["load"] == 50 / 60
    owner.upload(RESULTS.replace("60", "100"))
    assert owner.ratios()["load"] == 0.5
    assert "no param `bass`" in ok(owner.api("PUT", f"{REPORT}?param=bass=new", text), 422)["detail"]


def test_numbers_in_prose_follow_the_data(owner, study):
    owner.save(
        TEXT + '\nScan is at {{ main[test="scan", of=new] }}; {{ main[test="gone", of=new] }} is not.\n'
    )
    assert '">0.97</a>' in ok(owner.page())
    owner.upload(RESULTS.replace("97", "102"))
    page = ok(owner.page())
    assert '">1.02</a>' in page
    assert "no `test` value `gone`" in page


def test_users_text_stays_text(owner):
    owner.upload(RESULTS.replace("scan", "<b>x</b></script>"))
    text = "# <i>t</i>\n\n<script>1</script> [a](javascript:1) ![p](http://example.com/p.png)\n"
    owner.save(text + "```table\nid: main\nfrom: runs\n```\n```chart\nfrom: runs\n```\n")
    owner.comment("<img src=x onerror=1> **bold**")
    page = ok(owner.page()) + ok(owner.page("/tables/main/cells/0"))
    for markup in ("<b>x", "<i>t", "<script>1", 'href="javascript', "<img src=x", '<img src="http'):
        assert markup not in page
    assert "&lt;b&gt;x&lt;/b&gt;" in page
    assert "<strong>bold</strong>" in page


def test_an_overview_takes_no_written_reports_name_and_can_be_rewritten(owner):
    ok(owner.api("PUT", f"{PROJECT}/reports/runs-overview", "# Mine"), 201)
    assert owner.upload()["report_url"].endswith("/runs-overview-2")
    path = f"{PROJECT}/reports/runs-overview-2"
    run_jobs()
    ok(owner.api("PUT", path, ok(owner.api("GET", f"{path}/source")) + "\nMy words.\n"))
    owner.upload(RESULTS.replace("97", "102"))
    page = ok(owner.browser.get(path))
    assert "My words." in page
    assert "1.02" in page


def test_outsiders_do_not_get_the_names_of_the_files_that_an_overview_left_out(owner, anonymous):
    owner.upload()
    owner.upload("host,watts\n" + "".join(f"h{n},{n}.5\n" for n in range(1001)), "name=secret.csv")
    path = f"{PROJECT}/reports/runs-overview"
    run_jobs()
    ok(owner.api("PATCH", path, {"visibility": "public"}))
    run_jobs()
    for page in (path, f"{path}/export.html"):
        assert "secret.csv" in ok(owner.browser.get(page))
        shown = ok(anonymous.browser.get(page))
        assert ("secret.csv" in shown, "Members see here" in shown) == (False, True)


def test_a_large_table_is_sent_a_window_at_a_time_and_whole_on_its_own_page(owner):
    owner.upload(
        "test,config,qps\n"
        + "".join(f"t{row},c{col},{row * 100 + col + 1}\n" for row in range(500) for col in range(60))
    )
    owner.save("```table\nid: main\nfrom: runs\nrows: [test]\ncols: [config]\n```\n")
    assert ok(owner.page()).count("<td data-cell") < 10_000
    assert "25,001" in ok(owner.page("/tables/main/rows?start=250"))
    assert ok(owner.page("/tables/main")).count("<td data-cell") == 30_000
    assert owner.page("/tables/main/rows?start=500").status_code == 404
