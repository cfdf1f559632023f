import base64
import gzip
import re

import pytest

from tests.web.cast import REPORT, TEXT, ok, run_jobs

PNG = b"\x89PNG\r\n\x1a\n"
SVG = '<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>'


def attach(person, name, data, status=201):
    reply = ok(person.api("PUT", f"{REPORT}/attachments/{name}", data), status)
    run_jobs()
    return reply


def test_readers_get_the_files_of_the_pinned_revision_and_no_others(owner, study, anonymous):
    attach(owner, "plots/a b.png", PNG + b"first")
    attach(owner, "notes.txt", "never mentioned")
    owner.save(TEXT + "![A plot](plots/a%20b.png)\n")
    owner.share(visibility="public")
    assert f'src="{REPORT}/attachments/plots/a%20b.png?revision=2"' in ok(anonymous.page())
    attach(owner, "plots/a b.png", PNG + b"first", status=200)
    attach(owner, "plots/a b.png", PNG + b"second")
    assert owner.page("/attachments/plots/a b.png").content.endswith(b"second")
    assert anonymous.page("/attachments/plots/a b.png").content.endswith(b"first")
    assert anonymous.page("/attachments/plots/a b.png?revision=3").status_code == 404
    assert anonymous.page("/attachments/notes.txt").status_code == 404
    assert ok(owner.page("/attachments/notes.txt")) == "never mentioned"


def test_a_diff_shows_readers_only_the_lines_that_differ(owner, study, anonymous):
    attach(owner, "old.cnf", "password = hunter2\npool = <1G>\n")
    attach(owner, "new.cnf", "password = hunter2\npool = 8G\n")
    owner.save(TEXT + "```diff old.cnf new.cnf\n```\n")
    owner.share(visibility="public")
    page = ok(anonymous.page())
    assert "-pool = &lt;1G&gt;" in page
    assert "+pool = 8G" in page
    assert "hunter2" not in page
    assert anonymous.page("/attachments/old.cnf").status_code == 404


def test_outsiders_get_no_password_by_any_way(owner, study, anonymous):
    attach(owner, "old.cnf", "[client]\npassword = hunter1\n")
    attach(owner, "my.cnf", "[client]\npassword = hunter2\n")
    attach(owner, "my.cnf.gz", gzip.compress(b"password = hunter2\n"))
    owner.save(TEXT + "[it](my.cnf) [packed](my.cnf.gz)\n\n```diff old.cnf my.cnf\n```\n")
    owner.share(visibility="public")
    masked = "[client]\npassword = ***\n"
    assert "hunter2" in ok(owner.page("/attachments/my.cnf"))
    assert ok(owner.page("/as-outsider/attachments/my.cnf")) == masked
    assert ok(anonymous.api("GET", f"{REPORT}/attachments/my.cnf")) == masked
    assert ok(anonymous.api("GET", "/search?q=hunter2"))["results"] == []
    for reader in (anonymous, owner.link_holder()):
        assert ok(reader.page("/attachments/my.cnf?revision=2")) == masked
        assert "holds a password" in ok(reader.page("/attachments/my.cnf.gz"), 403)
        for suffix in ("", "/export.html", "/export.md", "/export.txt"):
            text = ok(reader.page(suffix))
            assert ("hunter" in text, "+password = ***" in text) == (False, True)
    for reader in (anonymous, owner):
        [embedded] = re.findall(r'href="data:(?!image)[^,]*,([^"]*)"', ok(reader.page("/export.html")))
        assert base64.b64decode(embedded).decode() == masked


@pytest.mark.parametrize(
    ("data", "media_type"),
    [
        (SVG, "image/svg+xml"),
        ("<html><script>1</script>", "text/plain; charset=utf-8"),
        (b"\xff\0", "application/octet-stream"),
    ],
)
def test_no_attachment_is_served_as_part_of_the_site(owner, study, data, media_type):
    attach(owner, "file.html", data)
    for query in ("", "?interactive"):
        response = owner.page(f"/attachments/file.html{query}")
        policy = response["Content-Security-Policy"]
        assert (response["Content-Type"], response["X-Content-Type-Options"]) == (media_type, "nosniff")
        assert policy.startswith("sandbox")
        assert "allow-same-origin" not in policy
        assert ("allow-scripts" in policy) == bool(query and data == SVG)


def test_a_missing_attachment_is_a_warning_and_shows_in_place(owner, study):
    reply = ok(owner.api("PUT", REPORT, TEXT + "![](plot.png)\n"))
    assert [warning["message"] for warning in reply["warnings"]] == ["`plot.png` is not attached"]
    assert "plot.png is not attached" in ok(owner.page())


def test_a_removed_attachment_stays_in_earlier_revisions(owner, study):
    attach(owner, "a.txt", "kept")
    owner.save(TEXT + "[file](a.txt)\n")
    ok(owner.api("DELETE", f"{REPORT}/attachments/a.txt"), 204)
    assert ok(owner.api("GET", f"{REPORT}/attachments"))["results"] == []
    assert ok(owner.page("/attachments/a.txt?revision=2")) == "kept"


@pytest.mark.parametrize(("name", "data"), [("a/../../b", "x"), ("a", ""), ("n" * 301, "x")])
def test_a_bad_attachment_is_refused(owner, study, name, data):
    assert attach(owner, name, data, status=422)["errors"]
