"""Exports over HTTP: who gets what, and that a zip rebuilds the report."""

import json
import re
from base64 import b64decode
from html import unescape

import pytest

from benchsite.cli import main
from reports.analysis.upload_list import ListedUpload
from reports.render.exports.formats import MEDIA_TYPES
from results.formats.problems import InputError
from tests.exports.exporting import CHART, unzipped
from tests.web.cast import DATASET, REPORT, RESULTS, SCAN_RATIO, TEXT, Person, ok, run_jobs

SECRETIVE = """\
---
title: A study
params: {unused: MARKparam}
# MARKfront
---

[//]: # (MARKdefinition)

{{ main[test="MARKtest"] }} [config](shown.cnf)

```diff old.cnf new.cnf
```

```table
id: main
from: runs
# MARKyaml
where: {test: {not: MARKtest}}
rows: [test]
compare: {along: config, base: old}
rename: {MARKbuild: candidate}
show: [ratios]
summary: [geomean]
drill: hidden
```

```chart
id: bars
use: main
type: bar
x: test
```

```table
id: hidden
from: runs
title: MARKhidden
hidden: true
```

```table
id: broken
from: runs
compare: {along: config, base: MARKerror}
```
"""
SECRET = re.compile(r"MARK[a-z]+|\b(?:73,?1[29]9|64,?4[29]3)\b")


def downloaded(person, suffix):
    response = person.api("GET", f"{REPORT}/{suffix}")
    assert response.status_code == 200, response.content
    return response.content


def all_inside(content):
    """With whatever is zipped or embedded unpacked."""
    if content.startswith(b"PK"):
        return "\n".join(name + all_inside(data) for name, data in unzipped(content).items())
    embedded = re.compile(r";base64,([\w+/=]+)")
    return embedded.sub(lambda match: all_inside(b64decode(match[1])), content.decode(errors="replace"))


@pytest.mark.parametrize("way", ["public", "link"])
def test_a_non_member_gets_only_what_is_displayed(owner, way):
    rows = "test,config,host,comment,qps\nscan,old,MARKhost,MARKnote,73129\n"
    rows += "scan,MARKbuild,MARKhost,,64423\nMARKtest,old,MARKhost,,5\n"
    owner.upload(rows, "name=MARKfile.csv")
    odd = owner.upload(rows.replace("73129", "73199"), "name=MARKexcluded.csv")["uploads"][0]["id"]
    ok(owner.api("PATCH", f"{DATASET}/uploads/{odd}", {"excluded": True, "reason": "MARKreason"}))
    owner.save("# MARKearlier\n")
    files = {
        "shown.cnf": "for all",
        "old.cnf": "MARKsame\na",
        "new.cnf": "MARKsame\nb",
        "x.cnf": "MARKunlinked",
    }
    for name, text in files.items():
        ok(owner.api("PUT", f"{REPORT}/attachments/{name}", text), 201)
    owner.save(SECRETIVE)
    owner.comment("MARKthread")
    if way == "public":
        owner.share(visibility="public")
    reader = Person() if way == "public" else owner.link_holder()
    run_jobs()
    owner.comment("For readers", anchor=SCAN_RATIO | {"of": "MARKbuild"}, audience="readers")
    owner.upload(rows.replace("64423", "64493") + "MARKlater,old,MARKhost,,1\n", "name=MARKfile.csv")

    def fetched(path):
        return reader.page(f"/{path}") if way == "link" else reader.api("GET", f"{REPORT}/{path}")

    paths = [f"export.{suffix}?threads=1" for suffix in MEDIA_TYPES]
    paths += ["tables/main/export.csv", "tables/bars/export.json", "charts/bars.svg"]
    given = {path: all_inside(fetched(path).content) for path in paths}
    assert {path: found for path, text in given.items() if (found := SECRET.findall(text))} == {}
    assert [path for path, text in given.items() if "candidate" not in text] == []
    assert all(words in given[paths[0]] for words in ("For readers", "for all", "1 upload is excluded"))
    for path in ("export.zip", "export.txt?revision=1", "tables/hidden/export.csv", "charts/hidden.png"):
        assert fetched(path).status_code == 404, path
    failed = fetched("tables/broken/export.csv")
    assert (failed.status_code, SECRET.findall(failed.content.decode())) == (422, [])
    # The markers can be found where they may be.
    own = all_inside(downloaded(owner, "export.html?threads=1") + downloaded(owner, "export.json"))
    assert {"MARKthread", "MARKhidden", "MARKreason", "MARKerror", "64493"} <= set(SECRET.findall(own))


def test_threads_are_left_out_unless_asked_for_and_approved(owner, study, anonymous):
    owner.share(visibility="public", comments="guests")
    owner.comment("<u>Said</u> aloud")
    anonymous.comment("Unapproved", name="Guest")
    assert b"aloud" not in downloaded(owner, "export.html")
    html = downloaded(owner, "export.html?threads=1")
    assert (b"&lt;u&gt;Said&lt;/u&gt; aloud" in html, b"Unapproved" in html) == (True, False)


def test_an_export_waits_for_new_data_and_a_member_can_ask_for_the_old(owner, study):
    ok(owner.send(RESULTS.replace("97", "88")), 201)
    waiting = owner.api("GET", f"{REPORT}/export.txt?wait=0")
    assert (waiting.status_code, "Retry-After" in waiting) == (503, True)
    assert owner.page("/tables/main/export.csv?wait=0").status_code == 503
    assert b"0.97" in downloaded(owner, "export.txt?revision=1")
    run_jobs()
    assert b"0.88" in downloaded(owner, "export.txt")


def test_every_link_on_the_page_downloads_also_where_ids_hold_dots(owner, study):
    owner.save(TEXT.replace("main", "a.csv") + CHART.replace("bars", "b.svg"))
    links = re.findall(rf'href="{REPORT}([^"]*(?:/export\.|/charts/)[^"]*)"', ok(owner.page()))
    replies = {link: owner.page(unescape(link)) for link in links}
    assert [reply.status_code for reply in replies.values()] == [200] * 15
    assert all(reply["Content-Security-Policy"].startswith("sandbox;") for reply in replies.values())
    assert replies["/charts/b.svg.png"].content.startswith(b"\x89PNG")
    assert json.loads(downloaded(owner, "tables/a.csv/export.json"))["cells"] == owner.cells("a.csv")
    for missing in ("export.pdf", "charts/a.csv.svg", "charts/b.svg.gif", "tables/none/export.csv"):
        assert owner.page(f"/{missing}").status_code == 404


@pytest.fixture
def rebuilds(owner, tmp_path):
    """Checks that the zip gives the site's own exports, and gives its list of uploads."""

    def check(suffixes=("json",)):
        content = downloaded(owner, "export.zip")
        (tmp_path / "study.zip").write_bytes(content)
        for suffix in suffixes:
            assert main(["render", str(tmp_path / "study.zip"), "-o", str(tmp_path / f"out.{suffix}")]) == 0
            assert (tmp_path / f"out.{suffix}").read_bytes() == downloaded(owner, f"export.{suffix}"), suffix
        return json.loads(unzipped(content)["report.uploads.json"])["datasets"]["runs"]["uploads"]

    return check


def test_a_zip_of_data_sent_by_curl_rebuilds_every_format(owner, rebuilds):
    owner.upload("test,lat (ms)\nscan,900\n", "name=r.csv&label=config=z")
    owner.upload("test,lat (s)\nscan,1.08\n", "name=r.csv&label=config=a")
    owner.upload("test,lat (ms)\nscan,450\n", "label=config=unnamed")
    odd = owner.upload("test,lat (ms)\nscan,1\n", "name=odd.csv&label=config=a")["uploads"][0]["id"]
    ok(owner.api("PATCH", f"{DATASET}/uploads/{odd}", {"excluded": True, "reason": "a cold cache"}))
    text = "---\nparams: {who: a}\n---\n{{ who }} [notes](r.csv)\n" + CHART.replace(", base: old", "")
    owner.save(text, "?param=who=b")
    ok(owner.api("PUT", f"{REPORT}/attachments/r.csv", "an attachment"), 201)
    run_jobs()
    uploads = rebuilds([suffix for suffix in MEDIA_TYPES if suffix != "xlsx"])
    assert [upload["labels"]["config"] for upload in uploads] == ["unnamed", "z", "a"]
    assert not any("rows" in upload for upload in uploads)


def test_a_zip_keeps_what_the_dataset_remembered_from_a_replaced_upload(owner, rebuilds):
    rows = "test,config,score,cost\nscan,old,8,100\nscan,new,8,{}\n"
    owner.upload(rows.format(90), "name=r.csv&dims=test,config,score&better=cost=higher&unit=cost=ms")
    owner.upload(rows.format(80), "name=r.csv")
    owner.save()
    [upload] = rebuilds()
    assert ("memory" in upload, "rows" in upload) == (True, False)


def test_a_zip_holds_the_rows_of_a_file_that_no_longer_reads_as_it_did(owner, study, rebuilds, monkeypatch):
    def refuse(*_):
        raise InputError("not in this version")

    monkeypatch.setattr(ListedUpload, "read", refuse)
    assert [upload["rows"] for upload in rebuilds()] == ["results.csv.parquet"]
