"""Caches, conditional requests, compression and late loading: faster, and never more revealing."""

import gzip
import json
import re
from contextvars import copy_context
from html import unescape
from unittest.mock import patch

import pytest

from benchsite.web.costly import CostlyRequest, foreground_method
from reports.models import Revision, StoredTable
from reports.pages.figure import CELLS_OF_A_LARGE_TABLE
from reports.revisions import cache, stored
from tests.web.cast import REPORT, RESULTS, TEXT, ok

FIGURE = "/tables/main/figure"
RATIOS_ONLY = TEXT.replace("from: runs", "from: runs\nshow: [ratios]\nrename: {test: {scan: sweep}}")


def holding(response):
    return {"If-None-Match": response["ETag"]}


def test_a_table_is_decoded_once_for_all_its_readers(owner, anonymous, study):
    owner.share(visibility="public")
    cache._entries().clear()
    with patch.object(stored, "decoded", wraps=stored.decoded) as decode:
        for person in (owner, anonymous):
            for suffix in ("", FIGURE, "/tables/main/cells/4", "?main.filter=scan"):
                ok(person.page(suffix))
    assert decode.call_count == 1


def test_what_a_member_has_just_read_is_not_what_an_outsider_gets(owner, anonymous):
    owner.upload(RESULTS.replace("100", "8765"))
    owner.save(RATIOS_ONLY)
    owner.share(visibility="public")
    for suffix in ("?main.show=values", f"{FIGURE}?main.show=values", "/tables/main/rows?main.show=values"):
        assert "8,765" in ok(owner.page(suffix))
        assert "8,765" not in ok(anonymous.page(suffix))
        assert "8,765" in ok(owner.page(suffix))


def test_one_link_is_never_shown_to_the_holder_of_another(owner, study):
    first, second = owner.link_holder(), owner.link_holder()
    for suffix in ("", FIGURE):
        assert first.link in ok(first.page(suffix))
        assert first.link not in ok(second.page(suffix))


def test_an_etag_holds_until_the_table_changes(owner, study):
    first = owner.api("GET", f"{REPORT}/tables/main")
    again = owner.api("GET", f"{REPORT}/tables/main?wait=5", headers=holding(first))
    assert (again.status_code, again.content) == (304, b"")
    owner.upload(RESULTS.replace("97", "90"))
    ok(owner.api("GET", f"{REPORT}/tables/main", headers=holding(first)))


def test_no_cache_outlives_a_change_of_visibility_or_a_revoked_link(owner, anonymous, study):
    link = owner.new_link()
    owner.share(visibility="public")
    paths = [REPORT + FIGURE, f"/s/{link['url'].rpartition('/')[2]}{FIGURE}"]
    held = [anonymous.browser.get(path) for path in paths]

    def statuses():
        replies = [
            anonymous.browser.get(path, headers=holding(old)) for path, old in zip(paths, held, strict=True)
        ]
        return [reply.status_code for reply in replies]

    assert [reply["Cache-Control"] for reply in held] == ["private, no-cache", "private, no-store"]
    assert owner.page(FIGURE)["Cache-Control"] == "private, no-store"
    assert statuses() == [304, 304]
    owner.share(visibility="private")
    assert statuses() == [404, 304]
    ok(owner.api("DELETE", f"{REPORT}/links/{link['id']}"), 204)
    assert statuses() == [404, 404]


def test_the_cache_keeps_to_its_size(study, settings):
    revision, made = Revision.objects.filter(status="ready").first(), []
    settings.CACHE_BYTES = 250_000
    cache._entries.cache_clear()
    for name in ("a", "b", "a", "huge", "huge", "c", "a", "b"):
        size = 10**6 if name == "huge" else 100_000
        cache.get_or_compute(revision, name, lambda name=name: made.append(name), lambda _, size=size: size)
    cache._entries.cache_clear()
    assert made == ["a", "b", "huge", "huge", "c", "b"]


@pytest.mark.parametrize(
    ("headers", "is_compressed"),
    [
        ({"Accept-Encoding": "br, gzip"}, True),
        ({"Accept-Encoding": "gzip", "Sec-Fetch-Site": "same-origin"}, True),
        ({"Accept-Encoding": "gzip", "Sec-Fetch-Site": "cross-site"}, False),
        ({"Accept-Encoding": "gzip;q=0, br"}, False),
        ({}, False),
    ],
)
def test_text_is_compressed_unless_another_site_asks(owner, study, headers, is_compressed):
    for path in (REPORT + FIGURE, "/static/vendor/htmx.min.js"):
        plain, reply = owner.browser.get(path).getvalue(), owner.browser.get(path, headers=headers)
        assert reply.has_header("Content-Encoding") == is_compressed
        assert (gzip.decompress(reply.getvalue()) if is_compressed else reply.getvalue()) == plain


@pytest.mark.parametrize("encoding", ["gzip", "identity"])
def test_a_static_file_is_sent_only_once(anonymous, encoding):
    def reply(tag):
        headers = {"Accept-Encoding": encoding, "If-None-Match": tag}
        return anonymous.browser.get("/static/vendor/htmx.min.js", headers=headers)

    first = reply('W/"older"')
    again = reply(first["ETag"])
    assert (len(first.getvalue()) > 0, again.status_code, again["ETag"]) == (True, 304, first["ETag"])


def test_a_large_table_is_streamed_as_the_same_json(owner, study):
    whole = ok(owner.api("GET", f"{REPORT}/tables/main"))
    with patch("reports.api.CELLS_PER_PIECE", 4), patch("reports.render.table.cells_json.CELLS_PER_PIECE", 4):
        reply = owner.api("GET", f"{REPORT}/tables/main", headers={"Accept-Encoding": "gzip"})
        assert reply.streaming
        assert json.loads(gzip.decompress(reply.getvalue())) == whole
        with patch("reports.render.table.cells_json._CellWriter", None):  # it is written only once
            assert json.loads(owner.api("GET", f"{REPORT}/tables/main").getvalue()) == whole


def test_the_kept_json_of_a_member_is_not_an_outsiders(owner, anonymous):
    owner.upload()
    owner.save(RATIOS_ONLY)
    owner.share(visibility="public")
    with patch("reports.api.CELLS_PER_PIECE", 1):
        texts = [person.api("GET", f"{REPORT}/tables/main").getvalue() for person in (owner, anonymous)]
    assert [b"scan" in text for text in texts] == [True, False]


def test_the_page_of_a_large_table_leads_to_every_row_a_window_at_a_time(owner):
    owner.upload("test,qps\n" + "".join(f"t{number},{number + 1}\n" for number in range(50)))
    owner.save("```table\nid: main\nfrom: runs\nrows: [test]\n```\n")
    with (
        patch("reports.pages.figure.CELLS_OF_A_LARGE_TABLE", 49),
        patch("reports.render.table.html_table.CELLS_PER_WINDOW", 20),
    ):
        first = ok(owner.page("/tables/main?main.sort=value&main.descending=1"))
        links = re.findall(r'<a href="([^"]+)">Rows', first)
        pages = [first, *(ok(owner.browser.get(unescape(link))) for link in links)]
    values = [[int(text) for text in re.findall(r'data-cell="\d+">(\d+)<', page)] for page in pages]
    assert [each[10:-10] for each in values] == [[], *([*range(top, top - 10, -1)] for top in (40, 30, 20))]
    assert all(f'id="{link.partition("#")[2]}"' in page for link, page in zip(links, pages[1:], strict=True))
    assert values[0] == [*range(50, 40, -1), *range(10, 0, -1)]


def test_a_long_report_is_sent_a_screen_at_a_time_and_its_views_at_once(owner, anonymous, study):
    blocks = "".join(f"```table\nid: t{number}\nuse: main\n```\n" for number in range(6))
    owner.save(TEXT + blocks)
    owner.share(visibility="public")
    with patch.multiple("reports.pages.first_screen", MOST_SENT_WHOLE=3, LEAST_CHARACTERS=0):
        page = ok(anonymous.page("?t4.filter=scan"))
    late = dict(re.findall(r'data-block="(\w+)" data-view="" data-load="([^"]+)"', page))
    assert list(late) == ["t1", "t2", "t3", "t5"]
    assert ">0.97<" in ok(anonymous.browser.get(unescape(late["t5"])))


@pytest.mark.parametrize("suffix", ["?main.filter=a", "/tables/main/cells/4", "/diff?old=1&new=1"])
def test_many_cells_go_to_the_background_however_few_bytes_they_are_stored_in(owner, study, suffix):
    StoredTable.objects.update(cell_count=2 * CELLS_OF_A_LARGE_TABLE)
    cache.clear()
    (in_a_web_thread := copy_context()).run(foreground_method.set, "GET")
    with pytest.raises(CostlyRequest):
        in_a_web_thread.run(owner.page, suffix)


def test_only_new_views_of_a_large_table_count_against_its_rate(owner, anonymous, study, settings):
    owner.share(visibility="public")
    settings.LARGE_VIEW_RATE = "1/hour"
    with patch("reports.pages.figure.CELLS_OF_A_LARGE_TABLE", 1):
        for suffix in ("", "?main.filter=a", f"{FIGURE}?main.filter=a", FIGURE):
            ok(anonymous.page(suffix))
        assert "new views" in ok(anonymous.page("?main.filter=b"), 429)
        ok(owner.page("?main.filter=b"))
