"""A reader's own view of a table."""

import csv
import io
import re
from html import unescape
from urllib.parse import urlencode

import pytest
from openpyxl import load_workbook

from tests.web.cast import REPORT, TEXT, ok

RUNS = {
    ("scan", "old"): [100, 102, 98, 101, 99],
    ("scan", "new"): [110, 113, 108, 111, 109],
    ("scan", "next"): [101, 99, 100, 103, 98],
    ("load", "old"): [50, 51, 49, 50, 50],
    ("load", "new"): [50, 51, 49, 50, 51],
    ("load", "next"): [50, 51, 50, 49, 49],
}
LINKED = r'data-linked-cell="(\d+)'
SUMMARISED = TEXT.replace("id: main", "id: main\nsummary: [geomean]\ndigits: 3")


@pytest.fixture
def report(owner):
    lines = [
        f"{test},{config},{run},{qps}\n"
        for (test, config), each in RUNS.items()
        for run, qps in enumerate(each)
    ]
    owner.upload("test,config,run,qps\n" + "".join(lines) + "unshown,old,0,7777\n")
    owner.save(SUMMARISED.replace("from: runs", "from: runs\nwhere: {test: [scan, load]}"))
    owner.share(visibility="public")


def figure(person, **view):
    return ok(
        person.page(
            "/tables/main/figure?" + urlencode({f"main.{name}": value for name, value in view.items()})
        )
    )


def grid(html):
    rows = [row for row in re.findall(r"<tr\b.*?</tr>", html) if "span against" not in row]
    return [
        [unescape(re.sub("<[^>]*>", "", cell)) for cell in re.findall(r"<t[hd]\b.*?</t[hd]>", row)]
        for row in rows
    ]


def test_another_baseline_gives_what_a_report_against_it_would(owner, anonymous, report):
    viewed = figure(anonymous, base="new")
    assert grid(viewed)[0][-2:] == ["old", "next"]
    assert viewed.count(">against new<") == 1
    assert owner.report()["revision"] == 1
    owner.save(
        SUMMARISED.replace("base: old", "base: new").replace(
            "from: runs", "from: runs\nwhere: {test: [scan, load]}"
        )
    )
    written = figure(anonymous)
    assert grid(viewed) == grid(written)
    assert re.findall(r'class="(?:tally">.*?<|worse\d|unsure)', viewed) == re.findall(
        r'class="(?:tally">.*?<|worse\d|unsure)', written
    )
    assert "2 worse" in viewed


def test_a_cell_of_another_baseline_has_its_panel_but_takes_no_comment(owner, report):
    cell = re.search(r'data-cell="(\d+)" class="worse', figure(owner, base="new"))[1]
    panel = ok(owner.page(f"/tables/main/cells/{cell}?main.base=new"))
    assert "old / new" in panel
    assert "95% interval" in panel
    assert "<textarea" not in panel


def test_where_values_are_hidden_another_baseline_comes_from_the_ratios_alone(owner, anonymous, report):
    owner.save(SUMMARISED.replace("from: runs", "from: runs\nshow: [ratios]\nwhere: {test: scan}"))
    assert grid(figure(anonymous, base="new")) == grid(figure(owner, base="new"))
    html = figure(anonymous, base="new", show="values")
    cell = re.search(r'data-cell="(\d+)', html)[1]
    panel = ok(anonymous.page(f"/tables/main/cells/{cell}?main.base=new"))
    assert "Not tested" in panel
    assert [text for text in ("110.2", "99.99", 'class="operand"') if text in html + panel] == []


@pytest.mark.parametrize(
    ("view", "expected"),
    [
        (
            {"show": "values"},
            [["old", "new", "next"], ["99.99", "110.2", "100.2"], ["50.00", "50.19", "49.79"]],
        ),
        (
            {"show": "percent", "filter": "SC"},
            [["new", "next"], ["+10.2%", "+0.2%"], ["+5.2%", "-0.1%"]],
        ),
        (
            {"show": "ratios", "changed": "1"},
            [["new", "next"], ["1.102", "1.002"], ["1.052", "0.999"]],
        ),
        (
            {"show": "ratios", "transpose": "1"},
            [["scan", "load", "geomean"], ["1.102", "1.004", "1.052"], ["1.002", "0.996", "0.999"]],
        ),
    ],
)
def test_show_filter_and_transpose(anonymous, report, view, expected):
    assert [row[1:] for row in grid(figure(anonymous, **view))] == expected


def test_sorting_keeps_each_row_whole_and_the_summary_last(anonymous, report):
    header, scan, load, geomean = grid(figure(anonymous))
    assert grid(figure(anonymous, sort="new / old")) == [header, load, scan, geomean]
    assert grid(figure(anonymous, sort="new / old", descending="1")) == [header, scan, load, geomean]


def test_no_view_reaches_a_row_that_the_report_leaves_out(anonymous, report):
    assert "No row is left" in figure(anonymous, filter="unshown")
    assert "7,777" not in figure(anonymous, base="unshown", show="values", transpose="1", sort="x")


def test_the_view_is_in_the_pages_address(anonymous, report):
    assert "old / next" in ok(anonymous.page("?main.base=next"))
    assert "old / next" not in ok(anonymous.page())


def test_a_link_to_a_cell_finds_it_after_a_rerun(owner, report):
    link = unescape(re.search(r'href="([^"]*cell=[^"#]*)', ok(owner.page("/tables/main/cells/0")))[1])
    owner.upload("test,config,qps\nload,old,1\nload,new,2\nscan,new,3\nscan,old,4\n")
    page = ok(owner.page(link.removeprefix(REPORT)))
    cell = re.search(LINKED, page)[1]
    assert f'data-cell="{cell}">4<' in page


@pytest.mark.parametrize(
    "address",
    ["", "[]", '{"block": 1}', '{"block": "main", "dims": 3}', '{"block": "main", "stat": {}}', "[" * 5000],
)
def test_a_broken_link_to_a_cell_still_shows_the_report(anonymous, report, address):
    page = ok(anonymous.page("?" + urlencode({"cell": address})))
    assert "data-linked-cell" not in page
    assert ("this link leads to is not here" in page) == bool(address)


def link_in(html, text):
    return unescape(re.search(rf'href="([^"]*)"[^>]*>{text}</a>', html)[1])


def test_a_link_made_on_an_old_revision_leads_there_or_says_that_it_cannot(owner, anonymous, report):
    owner.upload("test,config,qps\nload,old,1\nload,new,2\nscan,new,3\nscan,old,4\n")
    ok(owner.api("POST", f"{REPORT}/publish"))
    assert "revision" not in link_in(ok(owner.page()), "Link")
    assert "revision=1" in link_in(ok(owner.page("?revision=1")), "Link")
    link = link_in(ok(owner.page("/tables/main/cells/0?revision=1&main.filter=s&zoom=a")), "Link")
    assert "main.filter=s" in link
    assert "zoom=a" in link
    page = ok(owner.browser.get(link))
    assert f'data-cell="{re.search(LINKED, page)[1]}">99.99<' in page
    page = ok(anonymous.browser.get(link), 404)
    assert "not shared with you. This is revision 2" in page
    assert "99.99" not in page


def test_a_link_to_what_has_gone_says_so_and_no_control_shows_it(anonymous, report):
    page = ok(anonymous.page("?main.base=<x>&main.sort=y&gone.filter=z&only.test=scan"))
    for sentence in ("baseline “&lt;x&gt;”", "column “y”", "table or chart “gone”", "selector “test”"):
        assert f"There is no {sentence}" in page
    assert 'data-view=""' in page


def test_every_export_follows_the_view_and_says_so(anonymous, report):
    view = "?main.base=new&main.show=percent&main.sort=old / new&main.descending=1"
    said = "A reader’s view: against new; as percent; sorted by old / new, descending"
    page = ok(anonymous.page(view))
    for name in ("One HTML file", "HTML to paste into a blog", "Markdown", "Plain text"):
        text = ok(anonymous.browser.get(link_in(page, name)))
        assert said in text
        assert text.index("-0.4%") < text.index("-9.3%")
    sheet = load_workbook(io.BytesIO(anonymous.browser.get(link_in(page, "Spreadsheet")).content))["main"]
    assert said in sheet["A1"].value
    assert [row[0] for row in sheet.values if row and row[0] in ("scan", "load")] == ["load", "scan"]
    rows = list(csv.DictReader(ok(anonymous.browser.get(link_in(page, "CSV"))).splitlines()))
    assert {(row["to"], row["view"]) for row in rows} == {("new", said)}
    given = ok(anonymous.api("GET", f"{REPORT}/export.json?main.base=new&main.transpose=1"))["tables"]["main"]
    assert "against new" in given["title"]
    assert {(cell["to"], cell["stat"]) for cell in given["cells"] if cell["kind"] == "summary"} == {
        ("new", "geomean")
    }
    assert "view" not in ok(anonymous.page("/export.txt"))


def test_a_drill_down_explains_the_ratio_on_screen_from_what_the_reader_is_shown(owner, anonymous, report):
    cost = "```table\nid: cost\nuse: main\ndrill: null\nshow: [ratios]\nrename: {config: {new: b}}\n```\n"
    owner.save(TEXT.replace("id: main", "id: main\ndrill: cost\nwhere: {test: scan}") + cost)
    cell = re.search(r'data-cell="(\d+)" class="worse', figure(owner, base="new"))[1]
    for reader, is_tested in ((owner, True), (anonymous, False)):
        drill = ok(reader.page(f"/tables/main/cells/{cell}?main.base=new")).partition('class="drill"')[2]
        assert grid(drill)[-1] == ["qps", "0.91"]
        assert ('class="worse' in drill) == is_tested
