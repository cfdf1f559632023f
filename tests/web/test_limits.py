"""Limits that need the site's database. tests/limits has the others."""

import zipfile
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from benchsite.accounts.models import Project
from benchsite.archive.reading import ArchiveError
from results import admission
from results.models import Upload
from tests.formats.test_table_dialects import xlsx
from tests.limits.hostile import parquet_of_zeros
from tests.web.cast import DATASET, PROJECT, REPORT, RESULTS, TEXT, ok
from tests.web.test_project_archive import exported, imported, members_of, zipped

pytestmark = pytest.mark.each_database

COSTLY = {
    "exports": [f"{REPORT}/export.txt", f"/api/v1{REPORT}/tables/main/export.csv", "/api/v1/openapi.json"],
    "pictures": [f"{REPORT}/charts/none.svg", f"/api/v1{REPORT}/charts/none.png"],
    "searches": ["/?q=study", f"{PROJECT}?q=study", "/api/v1/search"],
    "previews": [f"{REPORT}/threads/preview"],
}
READING = [
    *("/", PROJECT, "/static/icon.svg", f"/api/v1{REPORT}", f"/api/v1{REPORT}/tables/main"),
    *(REPORT + suffix for suffix in ("", "/article", "/threads", "/attachments/export.txt")),
    *(f"{REPORT}/tables/main{suffix}" for suffix in ("", "/figure", "/rows", "/cells/0")),
]


def test_costly_requests_are_limited_for_strangers_and_reading_never_is(owner, anonymous, study, settings):
    ok(owner.api("PUT", f"{REPORT}/attachments/export.txt", "x"), 201)
    owner.save(TEXT + "[x](export.txt)")
    owner.share(visibility="public")
    settings.ANONYMOUS_RATES = dict.fromkeys(settings.ANONYMOUS_RATES, "1/hour")
    assert COSTLY.keys() == settings.ANONYMOUS_RATES.keys()
    get = anonymous.browser.get
    for kind, paths in COSTLY.items():
        assert get(paths[0]).status_code != 429
        for refusal in map(get, paths):
            assert f"Too many {kind}" in refusal.content.decode()
            assert (refusal.status_code, int(refusal["Retry-After"]) > 0) == (429, True)
        assert get(paths[0], REMOTE_ADDR="192.0.2.1").status_code != 429
        assert owner.browser.get(paths[0]).status_code != 429
    assert {path: get(path).status_code for path in READING * 2} == dict.fromkeys(READING, 200)
    ok(owner.api("GET", f"{REPORT}/export.txt"))
    wrong = {"Authorization": "Bearer wrong"}
    assert [get(path, headers=wrong).status_code for path in COSTLY["exports"]] == [429, 401, 401]


def test_every_way_to_read_a_file_waits_for_room(owner, study, settings, monkeypatch):
    ok(owner.send(query="name=later.csv&batch=b"))
    settings.UPLOAD_WAIT_SECONDS = 0
    monkeypatch.setattr(admission, "_take_slots", lambda count: None)
    monkeypatch.setattr(admission, "FREE_BYTES", 20)
    form = {"project": "perf", "dataset": "runs"}
    replies = [
        owner.send(RESULTS + "sort,old,1\n"),
        owner.api("PATCH", DATASET, {"better": {"qps": "lower"}}),
        owner.api("PUT", f"{REPORT}?batch=b", TEXT),
        owner.api("PUT", f"{REPORT}/attachments/a.txt", RESULTS),
        *(
            owner.browser.post(path, form | {"file": SimpleUploadedFile("a.csv", RESULTS.encode())})
            for path in ("/upload/preview", "/upload/save")
        ),
    ]
    workbook = xlsx(data=[["test", "qps"], ["a", 1]])
    monkeypatch.setattr(admission, "FREE_BYTES", len(workbook))
    replies.append(owner.send(workbook))
    assert [(each.status_code, each.get("Retry-After")) for each in replies] == [(503, "10")] * 7
    assert Upload.objects.count() == 1


def test_an_attachment_and_a_dry_run_are_bounded(owner, study, settings, set_limits):
    settings.MAX_ATTACHMENT_BYTES = 10
    ok(owner.api("PUT", f"{REPORT}/attachments/a.txt", "x" * 10), 201)
    assert "10 bytes" in ok(owner.api("PUT", f"{REPORT}/attachments/a.txt", "x" * 11), 413)["detail"]
    set_limits(irregular_lines=150)
    assert "every row" in ok(owner.send(RESULTS + "a,old,1\n" * 200, "dry_run=1"), 413)["detail"]


def test_a_nul_in_a_field_that_goes_straight_to_the_database_is_no_server_error(owner, study):
    reply = owner.page("/edit/files", {"remove": "a\0b"})
    assert reply.status_code == (422 if connection.vendor == "postgresql" else 200)


def test_an_archive_of_a_project_cannot_unpack_without_bound(owner, study, set_limits):
    members = members_of(exported(owner))
    parquets = [name for name in members if name.endswith(".parquet")]
    link = zipfile.ZipInfo("link")
    link.external_attr = 0o120777 << 16

    def with_entries(entries, method=zipfile.ZIP_DEFLATED):
        buffer = BytesIO(zipped(members))
        with zipfile.ZipFile(buffer, "a", method) as archive:
            for name, data in entries.items():
                archive.writestr(name, data, method)
        return buffer.getvalue()

    set_limits(file_bytes=2**20, archive_bytes=2**21, file_cells=1000, table_cells=1000)
    bombs = [
        zipped(members | {name: parquet_of_zeros(5000)}, checksums=True)
        for name in (min(parquets), max(parquets))
    ]
    for words, data in [
        *(("not a plain file", with_entries({name: "x"})) for name in ("../x", "/x", link)),
        ("other than deflate", with_entries({"x": "x"}, zipfile.ZIP_BZIP2)),
        ("limit of 1 MB", with_entries({"x": bytes(2**20 + 1)})),
        ("100 times its size", with_entries({str(number): bytes(2**20) for number in range(12)})),
        *(("5,000 cells", bomb) for bomb in bombs),
    ]:
        with pytest.raises(ArchiveError, match=words):
            imported(data)
    assert Project.objects.count() == 1
    assert imported(zipped(members)).project.slug == "copy"
