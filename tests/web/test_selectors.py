"""`controls`: selectors that narrow a whole report."""

import re
from html import unescape
from unittest.mock import patch

import pytest

from tests.web.cast import REPORT, ok
from tests.web.test_views import grid, link_in

ROWS = "customer,config,qps\n" + "".join(
    f"{customer},{config},{qps * scale}\n"
    for customer, scale in (("acme", 1), ("bolt", 2), ("covert", 3))
    for config, qps in (("old", 100), ("new", 100 + 10 * scale))
)
TEXT = """\
---
controls: [customer, config]
---
```table
id: main
from: runs
where: {customer: [acme, bolt]}
rename: {customer: site, acme: A, bolt: B}
compare: {along: config, base: old}
summary: [max]
```
```table
id: unshown
hidden: true
from: runs
```
```table
id: second
use: main
```
```chart
id: bars
use: main
x: customer
```
"""


@pytest.fixture
def report(owner):
    owner.upload(ROWS)
    owner.save(TEXT)
    owner.share(visibility="public")


def test_selectors_narrow_every_block_and_export_though_the_baseline_is_left_out(anonymous, report):
    with patch.multiple("reports.pages.first_screen", MOST_SENT_WHOLE=1, LEAST_CHARACTERS=0):
        page = ok(anonymous.page("?only.site=A&only.config=new"))
    assert grid(page)[1:3] == [["A", "110", "1.10"], ["max of all", "", "1.20"]]
    assert "Only site A; only config new. Verdicts and summaries are those of all the rows." in page
    chart = ok(anonymous.browser.get(unescape(re.search(r'data-load="([^"]+)', page)[1])))
    assert re.findall(r'"y": ([\d.]+)', chart) == ["1.1"]
    text = ok(anonymous.browser.get(link_in(page, "Plain text")))
    assert "only site A; only config new" in text
    assert "240" not in text
    assert "only site A" in ok(anonymous.browser.get(link_in(chart, "SVG")))
    assert (
        len(ok(anonymous.api("GET", f"{REPORT}/tables/main/export.json?only.site=A&only.site=B"))["cells"])
        == 7
    )


def test_a_block_with_nothing_left_says_so(anonymous, report):
    assert "Nothing is left in this view" in ok(anonymous.page("?only.config=old"))
    assert "Nothing is left of bars" in ok(anonymous.page("/export.md?only.config=old"))
    assert "Nothing is left of bars" in ok(anonymous.page("/charts/bars.svg?only.config=old"), 422)


def test_an_outsider_can_pick_only_what_is_displayed_and_a_guess_tells_nothing(owner, anonymous, report):
    cell_link = link_in(ok(owner.page("/tables/main/cells/0")), "Link")
    assert "data-linked-cell" in ok(anonymous.browser.get(cell_link))
    page = ok(anonymous.page())
    assert re.findall(r'name="only\.(\w+)" value="(\w+)"', page) == [
        *(("site", "A"), ("site", "B"), ("config", "old"), ("config", "new"))
    ]
    for text in (page, cell_link, ok(anonymous.page("/export.html"))):
        assert not re.search(r"\b(customer|acme|covert|unshown)\b", text)

    def answer(query, word):
        article = ok(anonymous.page("?" + query.format(word))).partition("<main")[2].partition("</main>")[0]
        assert "There is no" in article
        return article.replace(word, "WORD")

    for query, words in {
        "only.site={}": ("acme", "covert"),
        "only.{}=A": ("customer",),
        "{}.filter=a": ("unshown",),
    }.items():
        assert len({answer(query, word) for word in (*words, "nonsense")}) == 1


def test_only_new_picks_of_known_values_count_against_the_rate(anonymous, report, settings):
    settings.LARGE_VIEW_RATE = "1/hour"
    with patch("reports.pages.figure.CELLS_OF_A_LARGE_TABLE", 1):
        for query in ("only.site=A&only.site=B", "only.site=B&only.site=A&only.site=x", "only.x=y"):
            ok(anonymous.page(f"/tables/main/figure?{query}"))
        ok(anonymous.page("/tables/main/figure?only.site=A"), 429)
