from xml.etree import ElementTree

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from reports.search import views
from reports.search.indexing import index_missing
from reports.search.models import SearchEntry
from tests.web.cast import PROJECT, REPORT, RESULTS, TEXT, ok

pytestmark = pytest.mark.each_database

ATOM = {"": "http://www.w3.org/2005/Atom"}
RICH = """\
---
title: Größe of the cache
author: Ann Example
tags: [MySQL, io bound]
params: {unused: frontsecret}
---

Scans are **slow**er by {{ main[test=scan, of=new] }}:
see [the notes](https://example.com/linksecret "tipsecret"),
![altsecret](plotsecret.png) and {{ main[test=referencesecret] }}. 100% of `a_b`.[^1]

[^1]: Run twice.
[^2]: A notesecret.

[unused]: https://example.com/definitionsecret

```table
id: main
title: Reads & <writes>
from: runs
where: {test: {not: yamlsecret}}
compare: {along: config, base: old}
```

```chart
title: hiddensecret
use: main
hidden: true
```

```diff oldsecret.cnf newsecret.cnf
```
"""


def found(person, query):
    """The API and the home page must agree."""
    slugs = [each["slug"] for each in ok(person.api("GET", f"/search?{query}"))["results"]]
    hits = person.browser.get(f"/?{query}").context["hits"]
    assert sorted(hit.access.report.slug for hit in hits) == sorted(slugs)
    return slugs


def entries(person, path):
    return ElementTree.fromstring(ok(person.browser.get(path))).findall("entry", ATOM)


@pytest.fixture
def public(owner, study):
    owner.save(RICH)
    owner.share(visibility="public")


def test_search_matches_every_word_in_title_tags_and_prose_whatever_its_case(public, anonymous):
    for words in (
        "GRÖSSE",
        "mysql+slower",
        '"the+notes"',
        "0.97",
        "100%25",
        "a_b",
        "ann",
        "twice",
        '"%26+<writes>"',
        "study",
    ):
        assert found(anonymous, f"q={words}") == ["study"], words
    for words in ("slower+absent", '"notes+the"', "s_ans", "s%25r"):
        assert found(anonymous, f"q={words}") == [], words


def test_search_matches_nothing_that_the_page_does_not_display(public, anonymous):
    assert found(anonymous, "q=secret") == []


def test_outsiders_search_the_pinned_revision_and_members_the_newest(public, owner, outsider):
    owner.upload(RESULTS.replace("97", "42"))
    assert (found(owner, "q=0.42"), found(outsider, "q=0.42")) == (["study"], [])
    assert (found(owner, "q=0.97"), found(outsider, "q=0.97")) == ([], ["study"])
    assert "0.42" not in ok(outsider.browser.get(PROJECT))


def test_outsiders_find_the_present_name_and_a_missing_entry_is_written_again(public, owner, outsider):
    owner.upload(RESULTS.replace("97", "42"))
    assert found(owner, "q=0.42") == ["study"]
    ok(owner.api("PATCH", REPORT, {"slug": "renamed"}))
    assert (found(outsider, "q=renamed+writes"), found(outsider, "q=study")) == (["renamed"], [])
    entries = SearchEntry.objects.order_by("pk")
    before = list(entries.values())
    entries.delete()
    index_missing()
    assert list(entries.values()) == before


def test_private_reports_and_their_tags_are_found_by_members_only(owner, outsider, study):
    owner.save(RICH)
    assert (found(owner, "tag=mysql"), found(owner, "tag=io"), found(owner, "q=study")) == (
        ["study"],
        [],
        ["study"],
    )
    assert owner.browser.get("/").context["tags"] == [("io bound", 1), ("MySQL", 1)]
    assert found(outsider, "tag=mysql") == found(outsider, "q=cache") == []
    assert outsider.browser.get("/").context["tags"] == []


def test_an_excerpt_shows_the_match_and_a_search_can_keep_to_a_project(owner, study):
    owner.save("# Long\n\n" + "filler " * 100 + "needle " + "filler " * 100)
    [hit] = ok(owner.api("GET", "/search?q=needle&project=perf"))["results"]
    assert "filler needle filler" in hit["excerpt"]
    assert len(hit["excerpt"]) < 210
    assert ok(owner.api("GET", "/search?q=needle&project=other"))["results"] == []


def test_the_next_page_keeps_the_search(owner, study, monkeypatch):
    monkeypatch.setattr(views, "REPORTS_PER_PAGE", 1)
    assert 'href="?q=s&amp;page=2"' in ok(owner.browser.get("/?q=s"))


def test_lists_take_as_many_queries_for_many_reports_as_for_one(public, owner, outsider):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            for person in (owner, outsider):
                for path in ("/?q=cache", PROJECT, "/feed.atom", "/api/v1/search?q=cache"):
                    ok(person.browser.get(path))
        return len(captured)

    few = queries()
    for number in range(3):
        ok(owner.api("PUT", f"{REPORT}{number}", "# Cache"), 201)
        ok(owner.api("PATCH", f"{REPORT}{number}", {"visibility": "public"}))
    assert queries() == few


def test_feeds_hold_the_pinned_revisions_of_public_reports_even_for_members(public, owner):
    owner.upload(RESULTS.replace("97", "42"))
    for path in ("/feed.atom", f"{PROJECT}/feed.atom"):
        [entry] = entries(owner, path)
        assert entry.find("title", ATOM).text == "Größe of the cache"
        assert "slower by 0.97" in entry.find("summary", ATOM).text
    owner.share(visibility="internal")
    assert entries(owner, "/feed.atom") == []


def test_a_control_character_in_one_report_does_not_break_the_feed(public, owner, anonymous):
    owner.save('---\ntitle: "a\\x01b"\ntags: ["c\\x02"]\n---\n\nd\x03 <b>\n')
    [entry] = entries(anonymous, "/feed.atom")
    assert (entry.find("title", ATOM).text, entry.find("summary", ATOM).text) == ("ab", "d &lt;b&gt;")


def test_only_a_public_report_has_a_link_preview_and_it_is_of_the_pinned_revision(public, owner):
    owner.upload(RESULTS.replace("97", "42"))
    head = ok(owner.page()).partition("</head>")[0]
    assert 'og:description" content="Scans are slower by 0.97' in head
    assert "og:image" not in head
    assert "og:" not in ok(owner.link_holder().page())
    owner.share(visibility="internal")
    assert "og:" not in ok(owner.page())


def test_a_link_previews_image_is_the_first_chart_that_is_displayed(public, owner, anonymous):
    owner.save(
        TEXT + "```chart\nid: unseen\nuse: main\nhidden: true\n```\n```chart\nid: bars\nuse: main\n```\n"
    )
    assert f'og:image" content="http://testserver{REPORT}/charts/bars.png"' in ok(anonymous.page())
    assert anonymous.page("/charts/bars.png")["Content-Type"] == "image/png"


def test_only_those_who_may_restore_see_what_is_deleted(owner, member):
    viewer = member("viewer")
    ok(owner.api("DELETE", REPORT), 204)
    assert "Restore the report study" in ok(owner.browser.get(PROJECT))
    assert "Restore" not in ok(viewer.browser.get(PROJECT))
    ok(owner.api("DELETE", PROJECT), 204)
    assert "Restore perf" in ok(owner.browser.get("/"))
    assert "Restore" not in ok(viewer.browser.get("/"))
