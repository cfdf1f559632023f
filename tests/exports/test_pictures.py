import io
import re

import pytest
from openpyxl import load_workbook

from benchsite.locations import bundled
from reports.render.exports import pictures
from reports.render.exports.pictures import figure, picture
from reports.render.exports.ticks import tick_text
from reports.render.table.chart_colors import PALETTE
from tests.exports.exporting import CHART, ROWS, edition_in, export

VALUES = "```chart\nid: {}\nfrom: runs\ntype: {}\nx: test\nseries: config\n{}\n```\n"


def drawn(edition, block="bars"):
    return figure(edition.charts[block], edition.color_indexes)


def labelled(axes, label):
    return [artist for artist in axes.get_children() if artist.get_label() == label]


def test_the_palette_is_that_of_the_live_charts():
    scripts = "".join(path.read_text() for path in (bundled("static") / "js").glob("*.js"))
    assert tuple(re.findall(r"#\w{6}", re.search(r"PALETTE = \[.*?\]", scripts, re.DOTALL)[0])) == PALETTE


def test_a_ratio_is_a_bar_from_one_with_its_interval(tmp_path):
    rows = "test,config,run,qps\nscan,old,1,100\nscan,old,2,102\nscan,new,1,110\nscan,new,2,113\n"
    [axes] = drawn(edition_in(tmp_path, CHART, rows)).axes
    [bars], [intervals] = labelled(axes, "bars"), labelled(axes, "intervals")
    assert sorted(set(bars.get_paths()[0].vertices[:, 1])) == pytest.approx([1, 1.10391], abs=1e-5)
    assert list(intervals.get_segments()[0][:, 1]) == pytest.approx([1.02076, 1.19385], abs=1e-5)
    assert [1, 1] in [list(line.get_ydata()) for line in axes.lines]
    assert axes.get_ylim()[1] > 1.19385


def test_a_failed_run_is_crossed(tmp_path):
    [axes] = drawn(edition_in(tmp_path, VALUES.format("bars", "line", "check: {sla: qps > 55}"))).axes
    assert [list(line.get_ydata()) for line in labelled(axes, "failed")] == [[50]]
    assert axes.get_ylim()[0] == 0


def test_a_config_keeps_its_colour_through_the_report(tmp_path):
    text = VALUES.format("both", "line", "") + VALUES.format("one", "line", "where: {config: new}")
    edition = edition_in(tmp_path, text)
    assert [line.get_color() for line in drawn(edition, "both").axes[0].lines] == list(PALETTE[:2])
    assert [line.get_color() for line in drawn(edition, "one").axes[0].lines] == [PALETTE[1]]


def test_long_labels_are_whole_and_on_the_page(tmp_path):
    names = ["x" * 299 + end for end in "ab"]
    page = drawn(edition_in(tmp_path, CHART, ROWS.replace("scan", names[0]).replace("load", names[1])))
    page.draw_without_rendering()
    labels = page.axes[0].get_yticklabels()
    assert [label.get_text().replace("\n", "") for label in labels] == names
    first, second = (label.get_window_extent() for label in labels)
    assert first.x0 >= 0
    assert not first.overlaps(second)


def test_zero_is_not_lost_on_a_log_axis(tmp_path):
    edition = edition_in(tmp_path, VALUES.format("bars", "line", "log: [y]"), ROWS.replace(",50", ",0"))
    assert drawn(edition).axes[0].get_ylim()[0] == 0


def test_a_picture_says_what_it_leaves_out(tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "MOST_BAR_LABELS", 1)
    assert drawn(edition_in(tmp_path, CHART)).get_suptitle() == "Only the first 1 of 2 rows are drawn."


def test_a_chart_with_no_numbers_still_gives_a_picture(tmp_path):
    edition = edition_in(tmp_path, CHART, "test,config,qps\n读取,old,0\n读取,new,0\n")
    assert picture(edition, "bars", "png").startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("value", "display", "text"),
    [
        (1.1, "percent", "+10%"),
        (1, "percent", "0%"),
        (0.25, "share", "25%"),
        (3e6, "value", "3M"),
        (2, "difference", "+2"),
    ],
)
def test_ticks(value, display, text):
    assert tick_text(value, display) == text


def test_what_is_beyond_the_range_gets_an_arrow_and_keeps_its_number(tmp_path):
    [axes, _] = drawn(edition_in(tmp_path, VALUES.format("bars", "bar", "range: [0, 100]"))).axes
    assert axes.get_ylim() == (0, 100)
    assert [list(line.get_ydata()) for line in labelled(axes, "cut")] == [[100], [100]]
    assert {text.get_text() for text in axes.texts} == {"3,000", "2,000", "50", "60"}


def test_a_stack_grows_both_ways(tmp_path):
    rows = "test,config,gain\nscan,a,3\nscan,b,-4\nscan,c,2\n"
    [axes, _] = drawn(edition_in(tmp_path, VALUES.format("bars", "bar", "stack: true"), rows)).axes
    ends = [sorted(set(bars.get_paths()[0].vertices[:, 1])) for bars in labelled(axes, "bars")]
    assert (ends, axes.texts[-1].get_text()) == ([[0, 3], [-4, 0], [3, 5]], "1")


def test_a_line_is_dotted_across_missing_days(tmp_path):
    days = ("01-01", "01-02", "01-03", "05-01")
    rows = "date,qps\n" + "".join(f"2026-{day},{5 + index}\n" for index, day in enumerate(days))
    [axes, _] = drawn(edition_in(tmp_path, "```chart\nid: bars\nfrom: runs\ntype: line\n```", rows)).axes
    assert [list(line.get_ydata()[:2]) for line in labelled(axes, "gaps")] == [[7, 8]]
    assert "2026-03-01" in [label.get_text() for label in axes.get_xticklabels()]


@pytest.mark.parametrize("suffix", ["txt", "md", "xlsx"])
def test_boxes_and_curves_give_their_numbers_where_there_is_no_picture(tmp_path, suffix):
    rows = "config,ms\n" + "".join(f"a,{ms}\n" for ms in (11, 22, 4321, 5000, 6000))
    text = "".join(f"```chart\nfrom: runs\ntype: {kind}\n```\n" for kind in ("box", "cdf"))
    content = export(edition_in(tmp_path, text, rows), suffix)
    if suffix == "xlsx":
        sheets = load_workbook(io.BytesIO(content)).worksheets[1:]
        assert [row[1] for each in sheets for row in each.values if row and "median" in str(row[0])[:6]] == [
            4321
        ] * 2
    else:
        assert len(re.findall(r"^a +(median +)?4,321 ", content, re.MULTILINE)) == 2
