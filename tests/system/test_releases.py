"""What each release stored opens whole in this one. tests/releases/write.py says what that is."""

import json
import lzma
import sys
from hashlib import sha256
from pathlib import Path

import pytest
from django.db import connection

from benchsite.archive.importing import import_archive
from results.models import Upload
from results.storage import unpacked
from tests import releases
from tests.releases.answers import ADDRESS, DATASET, REPORT, answer, client_of, serving, without_additions
from tests.running import BENCHSITE, CHECKOUT, clean_environment, run
from tests.web.cast import Person, run_jobs

pytestmark = pytest.mark.system

RELEASES = sorted(path.parent for path in Path(releases.__file__).parent.glob("*/project.zip"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


def kept_in(release, database):
    kept = json.loads(lzma.decompress((release / f"{database}.json.xz").read_bytes()))
    return kept["credentials"], kept["answers"]


def environment_for(database, folder, request):
    if database == "sqlite":
        return clean_environment(folder)
    return clean_environment(folder, DATABASE_URL=request.getfixturevalue("new_database")())


def test_there_is_a_release_to_be_held_to():
    assert RELEASES


@each_release
@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_its_database_opens_whole_and_can_be_worked_in(release, database, tmp_path, request):
    environment = environment_for(database, tmp_path, request)
    credentials, answers = kept_in(release, database)
    (tmp_path / "backup").write_bytes(lzma.decompress((release / f"{database}.backup.xz").read_bytes()))
    run(BENCHSITE, "restore", tmp_path / "backup", env=environment)
    with serving(tmp_path, environment) as site:
        for reader, kept in answers.items():
            with client_of(site, credentials, reader) as client:
                for path, then in kept.items():
                    assert without_additions(answer(site, client, path), then) == then, (reader, path)
        with client_of(site, credentials, "anonymous") as anyone:
            page = anyone.get(f"{site.url}/s/{credentials['link']}").text
            assert all(text in page for text in (">0.80<", "bulk load", "Größere Seiten"))
        with client_of(site, credentials, "owner") as owner:
            found = owner.get("/search", params={"q": REPORT.rpartition("/")[2]}).json()["results"]
            assert REPORT.rpartition("/")[2] in [each["slug"] for each in found]
            more = "test,run,qps,cpu\nscan,1,204,1\n"
            owner.post(f"{DATASET}/uploads?name=next.csv&label=config=next", more).raise_for_status()
            cells = owner.get(f"{REPORT}/tables/main").json()["cells"]
    scans = {
        cell["of"]: cell["value"]
        for cell in cells
        if cell["kind"] == "ratio" and "scan" in cell["dims"].values()
    }
    assert scans == pytest.approx({"new": 92 / 102, "next": 2}, rel=1e-4)


@each_release
def test_its_project_archive_imports(release, db):
    with (release / "project.zip").open("rb") as archive:
        import_archive(archive, None, {})
    owner, (_, answers) = Person("ann"), kept_in(release, "sqlite")
    run_jobs()
    files = {sha256(unpacked(each.original)).hexdigest() for each in Upload.objects.all()}
    for path, then in answers["owner"].items():
        if path.endswith("/file"):  # an import gives uploads new ids
            assert then["sha256"] in files, path
        elif "/tables/" in path or "sha256" in then:
            reply = owner.api("GET", path)
            now = {"status": reply.status_code, "sha256": sha256(body := reply.getvalue()).hexdigest()}
            if "json" in then:
                now["json"] = json.loads(body.replace(b"http://testserver", ADDRESS.encode()))
            assert without_additions(now, then) == then, path


@pytest.mark.usefixtures("db")  # on the kind of database that the other tests have
def test_pins_published_files_and_former_names_are_migrated(tmp_path, request):
    environment = environment_for(connection.vendor, tmp_path, request) | {
        "DJANGO_SETTINGS_MODULE": "benchsite.settings"
    }
    printed = run(sys.executable, "-m", "tests.system.upgrading", env=environment, cwd=CHECKOUT)
    assert json.loads(printed) == {
        "pinned": {"never": None, "closed": 1, "public": 2},
        "files": [["public", "own"]],
        "former names": {"first": "db", "perf": "db", "draft": "closed"},
    }
