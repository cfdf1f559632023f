"""The client against a real server."""

import ast
import gzip
import io
import itertools
import json
import os
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
import requests

from benchsite.client import parts, publish
from benchsite.client.commands import EXPORTS
from tests.running import embedded_site, run
from tests.web import nights
from tests.web.cast import RESULTS

pytestmark = [pytest.mark.system, pytest.mark.xdist_group("client")]

SORT = "test,config,qps\nsort,old,10\nsort,new,30\n"
REPORT = """\
---
title: A study
params: {base: old}
data:
  runs:
    files: ["runs/*"]
    read: {label: {host: a}}
---

[The config](my.cnf)

```table
id: main
from: runs
compare: {along: config, base: $base}
```
"""
_numbers = itertools.count()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with embedded_site(tmp_path_factory.mktemp("site")) as running:
        yield running


@pytest.fixture(scope="module")
def api(site):
    with site.client("alice") as client:
        yield client


@pytest.fixture
def project(cli, site, api, monkeypatch):
    monkeypatch.setenv("BENCHSITE_URL", site.url)
    monkeypatch.setenv("BENCHSITE_TOKEN", api.token)
    return f"p{next(_numbers)}"


@pytest.fixture
def publishing(cli, project, write):
    write("study/report.md", REPORT)
    write("study/my.cnf", "threads = 8\n")
    write("study/runs/a.csv", RESULTS)
    write("study/runs/b.csv", SORT)

    def with_flags(*flags, status=0):
        outcome = cli("publish", "study/report.md", f"{project}/study", "--json", *flags)
        assert outcome.status == status, outcome.err
        return outcome.json

    return with_flags


def ratios(api, project):
    cells = api.get(f"/projects/{project}/reports/study/tables/main").json()["cells"]
    return {cell["dims"]["test"]: cell["value"] for cell in cells if cell["kind"] == "ratio"}


def upload_names(api, project):
    return sorted(
        each["name"] for each in api.get(f"/projects/{project}/datasets/runs/uploads").json()["results"]
    )


def test_upload_sends_a_folder_once_under_its_names(cli, site, api, project, write):
    write('runs/naïve &amp; "odd".csv', RESULTS)
    write("runs/deep/b.csv", SORT)
    write("runs/.git/config", "[core]")
    first = cli("upload", f"{project}/runs", "runs", "--label", "host=a")
    assert (first.status, first.out) == (0, f"{site.url}/projects/{project}/reports/runs-overview\n")
    assert "stored 6 rows" in first.err
    assert upload_names(api, project) == ["runs/deep/b.csv", 'runs/naïve &amp; "odd".csv']
    again = cli("upload", f"{project}/runs", "runs", "--label", "host=a", "--json").json
    assert (again["changed"], again["skipped"]) == (False, [])


def test_upload_reads_standard_input_and_a_dry_run_stores_nothing(cli, api, project, monkeypatch):
    for flags, status in ((["--dry-run"], 404), ([], 200)):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(RESULTS.encode())))
        assert "4 rows" in cli("upload", f"{project}/runs", "-", "--name", "n.csv", *flags).err
        assert api.get(f"/projects/{project}/datasets/runs").status_code == status
    assert upload_names(api, project) == ["n.csv"]


def test_upload_errors_name_the_file_and_line(cli, project, write, monkeypatch):
    write("bad.csv", RESULTS)
    outcome = cli("upload", f"{project}/runs", "bad.csv", "--label", "config=old")
    assert (outcome.status, outcome.err.partition(" ")[0]) == (2, "bad.csv:3:")
    assert cli("upload", f"{project}/runs", "none.csv")[::2] == (2, "none.csv: No such file or directory\n")
    monkeypatch.setenv("BENCHSITE_TOKEN", "bs_not_a_token")
    assert "BENCHSITE_TOKEN" in cli("upload", f"{project}/runs", "bad.csv").err


def test_publish_sends_only_what_changed(api, project, publishing, write):
    first = publishing()
    assert (first["sent"], first["revision"]) == (["runs/a.csv", "runs/b.csv", "my.cnf"], 1)
    again = publishing()
    assert (again["sent"], again["changed"], again["revision"]) == ([], False, 1)

    write("study/runs/a.csv", RESULTS.replace("97", "150"))
    Path("study/runs/b.csv").unlink()
    third = publishing()
    assert (third["sent"], third["changed"], third["revision"]) == (["runs/a.csv"], True, 2)
    assert ratios(api, project) == {"scan": 1.5, "load": 1.2}

    write("study/report.md", REPORT.replace("host: a", "host: b"))
    assert publishing("--param", "base=new")["sent"] == ["runs/a.csv"]
    assert upload_names(api, project) == ["runs/a.csv"]
    assert ratios(api, project)["scan"] == pytest.approx(1 / 1.5)


def test_strays_copies_and_compressed_files_change_nothing_twice(
    api, project, publishing, write, monkeypatch
):
    monkeypatch.setattr(parts, "PART_FILES", 1)
    write("study/runs/README.md", "# Runs\n\nWe ran 3 tests.\n")
    write("study/runs/copy.csv", SORT)
    write("study/runs/c.csv.gz", gzip.compress(SORT.replace("sort", "join").encode()))
    assert [each["file"] for each in publishing()["skipped"]] == ["study/runs/README.md"]
    assert publishing()["changed"] is False
    assert upload_names(api, project) == ["runs/a.csv", "runs/b.csv", "runs/c.csv"]


def test_a_failed_publish_neither_shares_nor_changes_anything(cli, site, api, project, publishing, write):
    publishing()
    write("study/runs/a.csv", RESULTS.replace("97", "150"))
    write("study/report.md", REPORT.replace("along: config", "along: cnofig"))
    outcome = cli("publish", "study/report.md", f"{project}/study", "--visibility", "public")
    assert (outcome.status, outcome.out, outcome.err.partition(" ")[0]) == (2, "", "study/report.md:15:")
    assert ratios(api, project)["scan"] == 0.97
    assert api.get(f"/projects/{project}/reports/study").json()["visibility"] == "private"

    write("study/report.md", REPORT)
    assert publishing("--visibility", "public")["shared_revision"] == 2


def test_a_block_that_fails_is_saved_and_reported(publishing):
    [error] = publishing("--param", "base=none", status=2)["errors"]
    assert (error["file"], error["line"]) == ("study/report.md", 15)


def test_if_match_protects_an_edit_made_on_the_site(api, project, publishing):
    etag = publishing()["etag"]
    api.put(f"/projects/{project}/reports/study", data=REPORT + "\nEdited.\n").raise_for_status()
    assert "has been changed" in publishing("--if-match", etag, status=2)["errors"][0]["message"]


def test_only_data_may_leave_the_folder(api, project, publishing, write):
    Path("study/link.txt").symlink_to(write("secret.txt", "private"))
    write("shared/c.csv", SORT.replace("sort", "join"))
    text = REPORT.replace('"runs/*"', '"runs/*", ../shared/c.csv')
    write("study/report.md", text + "\n[a](../secret.txt) [b](link.txt)\n")
    assert sorted(publishing()["sent"]) == ["../shared/c.csv", "my.cnf", "runs/a.csv", "runs/b.csv"]
    assert publishing()["sent"] == []


def test_a_former_name_publishes_to_the_renamed_report(api, project, publishing):
    publishing()
    api.patch(f"/projects/{project}/reports/study", json={"slug": "renamed"}).raise_for_status()
    again = publishing()
    assert (again["slug"], again["sent"], again["changed"]) == ("renamed", [], False)


def test_publish_starts_again_when_an_unchanged_file_is_replaced_meanwhile(
    api, project, publishing, monkeypatch
):
    publishing()
    commit, rivals = publish._Publication.commit, [RESULTS.replace("97", "150")]

    def after_a_rival(publication):
        while rivals:
            api.post(f"/projects/{project}/datasets/runs/uploads?name=runs/a.csv&label=host=a", rivals.pop())
        return commit(publication)

    monkeypatch.setattr(publish._Publication, "commit", after_a_rival)
    assert publishing()["sent"] == ["runs/a.csv"]
    assert ratios(api, project)["scan"] == 0.97


def test_check_judges_the_site_as_it_does_the_files(cli, project, publishing, monkeypatch):
    publishing("--visibility", "public")
    assert cli("check", f"{project}/study").status == 0
    remote, local = (
        cli("check", target, "--max-regression", "2%", "--json")
        for target in (f"{project}/study", "study/report.md")
    )
    assert (remote.status, local.status) == (1, 1)
    assert remote.json["regressions"] == local.json["regressions"]
    assert cli("check", f"{project}/study", "--table", "none").status == 2
    assert cli("check", f"{project}/none").status == 2

    monkeypatch.delenv("BENCHSITE_TOKEN")
    assert cli("check", f"{project}/study").status == 2


def test_the_site_takes_its_baseline_and_directions_from_the_report(cli, api, project, write):
    def status(files, keys="compare: file", read="{better: {score: none}}", kind="table"):
        data = f"{{d: {{files: {files}, read: {read}}}}}"
        write("r.md", f"---\ndata: {data}\n---\n```{kind}\nid: t\nfrom: d\n{keys}\n```\n")
        assert cli("publish", "r.md", f"{project}/r", "--visibility", "public").status == 0
        rendered = cli("render", "r.md", "--to", "json").json["tables"]["t"]
        assert api.get(f"/projects/{project}/reports/r/tables/t").json()["cells"] == rendered["cells"]
        remote, local = (cli("check", target) for target in (f"{project}/r", "r.md"))
        assert (remote.status, remote.out) == (local.status, local.out)
        return remote.status

    write("stock.csv", "test,qps,score\nscan,100,1\nload,10,1\n")
    write("patched.csv", "test,qps,score\nscan,50,9\nload,10,1\n")
    assert status("[patched.csv, stock.csv]", read="{}") == 2
    assert [status(each) for each in ("[patched.csv, stock.csv]", "'*.csv'")] == [0, 2]
    assert status("[stock.csv, patched.csv]") == 1
    assert status("stock.csv", "check: {sla: qps > 5}") == 0
    summary = "compare: file\ny: qps\nx: file\nsummary: geomean"
    assert status("[stock.csv, patched.csv]", summary, kind="chart") == 1
    with requests.Session() as anonymous:
        anonymous.trust_env = False
        behind = anonymous.get(
            f"{os.environ['BENCHSITE_URL']}/api/v1/projects/{project}/reports/r/tables/t?check=1"
        )
    assert (behind.json()["cells"], "scan" in behind.text) == ([], False)

    uploads = f"/projects/{project}/datasets/d/uploads"
    [patched] = [each["id"] for each in api.get(uploads).json()["results"] if each["name"] == "patched.csv"]
    api.patch(f"{uploads}/{patched}", json={"excluded": True, "reason": "busy host"}).raise_for_status()
    outcome = cli("check", f"{project}/r")
    assert (outcome.status, "patched.csv: excluded: busy host" in outcome.err) == (2, True)


def test_check_does_not_pass_a_failed_block(cli, project, publishing):
    publishing("--param", "base=none", status=2)
    outcome = cli("check", f"{project}/study")
    assert (outcome.status, "no `config` value `none`" in outcome.err) == (2, True)


def test_export_downloads_each_kind(cli, project, publishing):
    publishing()
    for kind in EXPORTS:
        outcome = cli("export", f"{project}/study", "-o", f"out.{kind}", "--json")
        assert (outcome.status, outcome.json.get("to")) == (0, kind), outcome.err
        assert zipfile.is_zipfile(f"out.{kind}") == kind.endswith(("zip", "xlsx"))
    assert "main" in cli("export", f"{project}/study", "--to", "json").json["tables"]
    assert (cli("export", f"{project}/none", "-o", "none.html").status, Path("none.html").exists()) == (
        2,
        False,
    )


def oldest_python():
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    return next(pyenv.glob("versions/3.8.*/bin/python"), None) or shutil.which("python3.8")


def test_the_zipapp_runs_on_python_3_8_with_nothing_installed(site, project, publishing, write):
    with requests.Session() as anonymous:
        anonymous.trust_env = False
        zipapp = write("benchsite.pyz", anonymous.get(f"{site.url}/benchsite.pyz").content)
    with zipfile.ZipFile(zipapp) as archive:
        for name in archive.namelist():
            ast.parse(archive.read(name), name, feature_version=(3, 8))

    def client(*arguments):
        return json.loads(run(oldest_python() or sys.executable, "-I", "-S", zipapp, *arguments, "--json"))

    assert client("upload", f"{project}/other", "study/runs")["rows"] == 6
    assert client("publish", "study/report.md", f"{project}/study")["status"] == "ready"
    assert client("check", f"{project}/study", "--summary", "summary.md")["judged"] == 3
    assert client("export", f"{project}/study", "-o", "out.json")["bytes"] == Path("out.json").stat().st_size


def test_each_command_works_with_the_narrowest_token(cli, api, project, write, monkeypatch):
    def with_scope(scope, *command):
        token = api.post("/tokens", json={"scope": scope, "project": project}).json()["token"]
        monkeypatch.setenv("BENCHSITE_TOKEN", token)
        return cli(*command)

    api.put(f"/projects/{project}/reports/first", data=b"A start").raise_for_status()
    write("my.cnf", "threads = 8")
    upload = ("upload", f"{project}/more", write("runs/a.csv", RESULTS))
    publishing = ("publish", write("report.md", REPORT), f"{project}/study")
    assert [with_scope(scope, *upload).status for scope in ("read", "upload")] == [2, 0]
    assert "takes the scope `publish`" in with_scope("upload", *publishing).err
    assert [with_scope("publish", *publishing).status for _ in ("new", "again")] == [0, 0]
    assert with_scope("read", "check", f"{project}/study", "--max-regression", "50%").status == 0
    assert with_scope("read", "export", f"{project}/study", "--to", "txt").status == 0


def test_publishing_a_run_that_left_no_results_is_2(cli, project, write):
    write("runs/r1.csv", RESULTS)
    publishing = ("publish", write("report.md", REPORT), f"{project}/study")
    assert cli(*publishing).status == 0
    write("runs/r2.csv", "")
    outcome = cli(*publishing)
    assert (outcome.status, "runs/r2.csv: counted as a failed run" in outcome.err) == (2, True)


def test_one_line_gates_a_pull_request_with_an_upload_token(cli, site, api, project, write, monkeypatch):
    def gate(*flags, **factors):
        lines = [f"{test},{value}\n" for test, value in nights.values(30, **factors).items()]
        results = write("results.csv", "test,time_ns\n" + "".join(lines))
        return cli("upload", f"{project}/nightly", results, "--check", "--summary", "summary.md", *flags)

    first = gate("--commit", "0123456", "--date", "2020-01-01 12:00:00 +0200")
    assert first.status == 0, first.err
    assert (
        "0123456 (2020-01-01T10:00:00Z): not judged, as the history of its 4 series is too short" in first.out
    )
    token = api.post("/tokens", json={"scope": "upload", "project": project}).json()["token"]
    monkeypatch.setenv("BENCHSITE_TOKEN", token)
    cli("upload", f"{project}/nightly", write("history.csv", nights.HEADER + nights.rows(range(20))))
    for name, value in {"GITLAB_CI": "true", "CI_MERGE_REQUEST_IID": "7", "CI_COMMIT_SHA": "12e4567"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    pull_request = ("--git", "--date", nights.date(30))

    slow = gate(*pull_request, scan=1.5)
    assert (slow.status, "worse: test=scan, time_ns: +" in slow.out) == (1, True), slow
    assert f"{site.url}/projects/{project}/datasets/nightly/runs/" in Path("summary.md").read_text()
    again = gate(*pull_request, "--json", scan=1.5)
    assert (again.status, again.json["changed"], again.json["outcome"]) == (1, False, "failed")
    [judged] = again.json["runs"]
    assert (judged["commit"], judged["branch"], judged["main_line"]) == ("12e4567", "mr-7", False)
    assert gate(*pull_request, "--commit", "mended").status == 0
    assert gate(*pull_request, "--commit", "crashed", "--from", "failed").status == 2
    assert "left no results" in Path("summary.md").read_text()
    assert gate().status == 2  # in no run
