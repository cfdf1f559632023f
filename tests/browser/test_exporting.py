"""The HTML file with no server behind it, and the page on paper."""

import re
import subprocess
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from reports.render.exports.exported_report import Comment, Thread
from tests.exports.exporting import CHART, ROWS, TABLE, edition_in, export
from tests.programs import require

WIDE = "```table\nid: wide\nfrom: runs\nrows: [test]\ncols: [config]\n```\n"
IMAGE = '<svg xmlns="http://www.w3.org/2000/svg" width="40" height="9"/>'


def wide_rows(tests, configs):
    lines = (f"t{i},c{j},{7_000_000 + i * 1000 + j}\n" for i in range(tests) for j in range(configs))
    return "test,config,qps\n" + "".join(lines)


@pytest.fixture
def open_file(chromium, tmp_path):
    """Any request or console error fails the test."""
    path, faults, contexts = tmp_path / "report.html", [], []

    def opened(edition, **options):
        path.write_text(export(edition, "html"), encoding="utf-8")
        contexts.append(chromium.new_context(**options))
        page = contexts[-1].new_page()
        page.on(
            "request", lambda each: each.url.startswith((path.as_uri(), "data:")) or faults.append(each.url)
        )
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(path.as_uri())
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == []


def printed_numbers(page):
    text = subprocess.run([require("pdftotext"), "-", "-"], input=page.pdf(), capture_output=True, check=True)
    return set(re.findall(r"7,\d{3},\d{3}", text.stdout.decode()))


@pytest.mark.parametrize("scripts", [True, False])
def test_the_html_file_shows_everything_and_asks_for_nothing(open_file, tmp_path, scripts):
    (tmp_path / "plot.svg").write_text(IMAGE)
    text = f"![plot](plot.svg) ![far](https://example.invalid/x.png)\n\n{TABLE}{CHART}"
    page = open_file(edition_in(tmp_path, text, ROWS), java_script_enabled=scripts)
    expect(page.locator("#block-main td.better2")).to_have_text("1.20")
    expect(page.locator("img.attached")).to_have_js_property("naturalWidth", 40)
    expect(page.locator("canvas")).to_be_visible(visible=scripts)
    expect(page.locator("img.still")).to_be_visible(visible=not scripts)
    if scripts:
        expect(page.get_by_role("button", name="new / old")).to_be_visible()
        drawn = page.locator("canvas").evaluate("c => Chart.getChart(c).data.datasets[0].data.map(p => p.y)")
        assert drawn == [2000 / 3000, 1.2]
    else:
        assert page.locator("img.still").bounding_box()["height"] > 100


def test_the_html_file_holds_its_headers_in_place(open_file, tmp_path):
    page = open_file(edition_in(tmp_path, WIDE, wide_rows(80, 40)))
    page.get_by_text("7,079,039").scroll_into_view_if_needed()
    for heading in ("c39", "t79"):
        expect(page.get_by_text(heading, exact=True)).to_be_in_viewport()
    expect(page.get_by_text("7,000,000")).not_to_be_in_viewport()


def test_the_html_file_s_threads_cover_neither_each_other_nor_the_report(open_file, tmp_path):
    thread = Thread("The report", [], "", None, None, [Comment("ann", "today", "Noise?", 0)])
    page = open_file(replace(edition_in(tmp_path, TABLE, ROWS), threads=[thread, thread]))
    for media, width in (("screen", 1280), ("screen", 390), ("print", 700)):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 300})
        article, first, second = (each.bounding_box() for each in page.locator("article, .thread").all())
        assert second["y"] >= first["y"] + first["height"]
        assert first["x"] >= article["x"] + article["width"] or first["y"] >= article["y"] + article["height"]


def test_with_no_script_a_wide_table_still_fits_the_paper(open_file, tmp_path):
    page = open_file(edition_in(tmp_path, WIDE, wide_rows(3, 40)), java_script_enabled=False)
    assert len(printed_numbers(page)) == 3 * 40


def test_printing_gets_every_row_and_column(page, publish):
    page.goto(publish(wide_rows(300, 30), WIDE))
    expect(page.locator("tbody.unloaded")).not_to_have_count(0)
    assert len(printed_numbers(page)) == 300 * 30
    expect(page.locator("table.grid")).to_have_count(1)
