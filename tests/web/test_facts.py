"""Facts on a site: stored once, kept through corrections, and for members unless a block shows them."""

import io
from zipfile import ZipFile

from reports.analysis.local import read_report
from results.models import SideFile, Upload
from tests.analysis.test_facts import FOLDER, texts
from tests.client.conftest import cli, write  # noqa: F401
from tests.formats.test_bundle import zipped
from tests.web.cast import DATASET, REPORT, ok, run_jobs
from tests.web.test_folder_uploads import network  # noqa: F401

BLOCK = "```facts\nid: main\nfrom: runs\npaths: '{build}/*.csv'\nalong: build\n```\n"
SHOWN = ["0", "<b>1", "5"]


def shown(person):
    run_jobs()
    return [cell["text"] for cell in person.cells()]


def test_outsiders_get_only_what_a_block_shows(owner, anonymous):
    query = "name=r.zip&fact=rack=marker&fact=db_password=hunter2"
    reply = owner.upload(zipped(FOLDER | {"sysctl.txt": "vm.marker = 1\nftp_password = hunter2\n"}), query)
    assert reply["uploads"][0]["facts"] == {"rack": "marker", "db_password": "***"}
    assert "hunter2" not in str([*Upload.objects.values(), *SideFile.objects.values()])
    assert SideFile.objects.count() == 3
    assert "vm.marker" in ok(owner.browser.get(f"{DATASET}/uploads/{reply['id']}/facts"))
    owner.save(BLOCK, "?visibility=public")
    assert shown(anonymous) == SHOWN
    page = ok(anonymous.page())
    assert ("&lt;b&gt;1" in page, "marker" in page, "server_uuid" in page) == (True, False, False)
    assert "&lt;b&gt;1" in ok(anonymous.page("/tables/main/cells/1", htmx=True))


def test_facts_follow_the_side_files_and_outlive_corrections(owner, tmp_path):
    owner.upload(zipped(FOLDER), "name=r.zip")
    owner.save(BLOCK)
    owner.upload(zipped(FOLDER), "name=r.zip", status=200)
    owner.upload(FOLDER["new/r.csv"], "name=new/r.csv", status=200)
    ok(owner.api("PATCH", DATASET, {"unit": "qps=1/min"}))
    assert shown(owner) == SHOWN
    ZipFile(io.BytesIO(owner.api("GET", f"{REPORT}/export.zip").content)).extractall(tmp_path)
    assert [each[-1] for each in texts(read_report(tmp_path / "report.md").computed.tables["main"])] == SHOWN

    reply = owner.upload(zipped(FOLDER | {"new/my.cnf": FOLDER["old/my.cnf"] + "x = 7\n"}), "name=r.zip")
    assert (len(reply["replaced"]), shown(owner)) == (1, ["", "7"])
    ok(owner.api("DELETE", f"{DATASET}/uploads/{reply['id']}?purge=1"), 204)
    assert [each.name for each in SideFile.objects.all()] == ["old/my.cnf"]
    owner.upload(zipped({name: text for name, text in FOLDER.items() if name != "old/my.cnf"}), "name=r.zip")
    assert Upload.objects.get(name="old/r.csv", replaced_at=None).side_files == []


def test_the_client_sends_only_the_changed_side_file(owner, network, cli, write, monkeypatch):  # noqa: F811
    monkeypatch.setenv("BENCHSITE_TOKEN", owner._headers["Authorization"].split()[1])
    write("report.md", "---\ndata: {runs: {files: ['f/**']}}\n---\n" + BLOCK)
    for name, text in FOLDER.items():
        write(f"f/{name}", text)
    monkeypatch.setattr(
        "benchsite.client.publish.computed_report", lambda *_, **__: run_jobs() or owner.report()
    )
    for added in ("5", "6"):
        write("f/new/my.cnf", FOLDER["new/my.cnf"].replace("added = 5", f"added = {added}"))
        assert cli("publish", "report.md", "perf/study").status == 0
        assert shown(owner)[-1] == added
        network.parts.clear()
        assert cli("upload", "perf/other", "f").status == 0
    assert not any(b"scan" in part for part in network.parts)
    current = Upload.objects.get(dataset__slug="other", replaced_at=None, name="f/new/r.csv")
    assert SideFile.objects.get(dataset=current.dataset, digest__in=current.side_files).facts["added"] == "6"
