from playwright.sync_api import expect

from benchsite.locations import bundled
from tests.web.cast import RESULTS, TEXT

MELTDOWN = bundled("examples") / "meltdown"
WIDE = "suite,test,config,qps\n" + "".join(
    f"suite {row // 100},a test with a long name {row},build {col},{row * 100 + col + 1}\n"
    for row in range(500)
    for col in range(60)
)
DRAWN = "canvases => canvases.map(canvas => Chart.getChart(canvas)?.data.datasets.map(each => each.label))"


def test_the_meltdown_report_has_its_tables_and_charts(page, script, project):
    script.post(f"{project}/datasets/meltdown/uploads", data=(MELTDOWN / "qps.csv").read_bytes())
    script.post(
        f"{project}/datasets/spectre/uploads?across=kernel&value=tps",
        data=(MELTDOWN / "spectre.csv").read_bytes(),
    )
    page.goto(script.put(f"{project}/reports/r", data=(MELTDOWN / "report.md").read_bytes()).json()["url"])
    first = page.locator("#block-pti table").first
    expect(first.locator("tbody th")).to_have_text(
        ["pti enabled", "pti disabled", "old kernel, no pti", "pti on/off", "pti on / old kernel"]
    )
    expect(first.locator("tbody tr").nth(3).locator("td")).to_have_text(["0.997", "1.008", "1.017"])
    page.locator("#block-spectre").scroll_into_view_if_needed()
    expect(page.locator("#block-spectre .summary td[data-cell]").first).to_be_in_viewport()
    expect(page.locator("canvas[width]")).to_have_count(5)
    assert (
        page.locator("canvas").evaluate_all(DRAWN)
        == [["pti enabled", "pti disabled", "old kernel, no pti"]] * 5
    )


def test_a_computing_page_fills_in_without_a_page_load(page, script, project, publish):
    report = publish(RESULTS, TEXT)
    held = []
    page.route("**/article?*", lambda route: held.append(route))
    # A member's visit is what starts this revision, unless its job has got there first.
    for qps in range(102, 112):
        script.post(f"{project}/datasets/runs/uploads?name=runs.csv", data=RESULTS.replace("97", str(qps)))
        page.goto(report)
        if page.locator(".computing").count():
            break
    expect(page.get_by_role("status")).to_contain_text("Computing")
    page.evaluate("window.sameLoad = true")
    page.unroute("**/article?*")
    expect(page.locator("td", has_text=f"{qps / 100:.2f}")).to_be_visible()
    expect(page.locator(".computing")).to_have_count(0)
    assert page.evaluate("window.sameLoad")


def test_a_table_of_60_by_500_scrolls_with_its_headers_and_labels_in_place(page, publish):
    report = publish(WIDE, "```table\nfrom: runs\nrows: [suite, test]\ncols: [config]\n```")
    for width in (1440, 390):
        scroll_through(page, report, width)


def scroll_through(page, report, width):
    def with_text(text):  # `get_by_text` would read thousands of cells again for each question
        return page.locator(f"xpath=//table//*[text()='{text}']")

    page.set_viewport_size({"width": width, "height": 800})
    page.goto(report)
    frame = page.locator(".frame")
    frame.scroll_into_view_if_needed()
    for share, row in ((0.5, 255), (1, 499)):
        frame.evaluate(
            "(frame, share) => frame.scrollTo(frame.scrollWidth, frame.scrollHeight * share)", share
        )
        label = with_text(f"a test with a long name {row}")
        expect(label).to_be_in_viewport()
        frame.evaluate("frame => frame.scrollLeft = frame.scrollWidth")
        cell = with_text(f"{row * 100 + 60:,}")
        header = with_text("build 59")
        for element in (cell, label, header):
            expect(element).to_be_in_viewport(ratio=0.9)
        box, at_label, at_cell = frame.bounding_box(), label.bounding_box(), cell.bounding_box()
        assert abs(page.locator("thead").bounding_box()["y"] - box["y"]) < 3
        assert at_label["y"] == at_cell["y"]
        assert box["x"] <= at_label["x"] <= at_cell["x"] - at_label["width"] + 1
    heights = page.locator("tbody:not(.unloaded) tr").evaluate_all(
        "rows => rows.map(row => row.offsetHeight)"
    )
    assert set(heights) == {24} or width < 400  # where the labels wrap
    assert page.evaluate("document.documentElement.scrollWidth") <= width


UNREADABLE = """() => {
  const isWhole = (element) => {
    const range = new Range();
    range.selectNodeContents(element);
    const { left, right, top, bottom } = range.getBoundingClientRect();
    const [holder, y] = [element.closest("th, td"), (top + bottom) / 2];
    return [left + 1, right - 1].every((x) => holder.contains(document.elementFromPoint(x, y)));
  };
  const unreadable = [];
  for (const cell of document.querySelectorAll("td[data-cell]")) {
    const { left, right } = cell.getBoundingClientRect();
    const over = [...cell.closest("table").querySelectorAll("thead th:not(.label)")].filter((heading) => {
      const box = heading.getBoundingClientRect();
      return box.left <= left + 1 && box.right >= right - 1;
    });
    const label = cell.parentElement.querySelector(".label:not(:has(+ .label))");
    const parts = [cell, label, ...over.map((heading) => heading.firstElementChild)];
    const isSeen = ["start", "end"].some((inline) => {
      cell.scrollIntoView({ block: "center", inline });
      return parts.every(isWhole);
    });
    if (!over.length || !isSeen) unreadable.push(parts.map((part) => part.textContent));
  }
  return unreadable;
}"""


def test_long_names_fit_a_desktop_and_every_cell_has_its_names_on_a_phone(open_page, session, publish):
    build = "x.my{}_rel_o2nofp.z12a_c8r32.pk1"
    rows = "suite,test,config,qps\n" + "".join(
        f"{suite},{test},{build.format(version)},{version * 3}\n"
        for suite in ("cached_by_innodb", "io_bound_on_nvme")
        for test in ("points-notcovered-si_range=100", "read-only-distinct_range=1000")
        for version in (5651, 5744, 8043, 8406, 9400)
    )
    text = "```table\nfrom: runs\ncompare: config\nrows: [suite, test]\n```\n"
    text += "```table\nuse: table-1\nrows: [suite]\ncols: [test, config]\n```"
    page = open_page(storage_state=session, has_touch=True)
    page.goto(publish(rows, text))
    assert page.locator(".grid").first.bounding_box()["width"] < 1200
    page.set_viewport_size({"width": 390, "height": 800})
    expect(page.locator(".frame.narrow")).to_have_count(2)
    expect(page.locator("td[data-cell]").first).to_be_in_viewport(ratio=1)
    label = page.locator("tbody .label:visible").nth(1)
    outer = label.evaluate("label => getComputedStyle(label, '::before').content")
    assert "cached_by_innodb" in outer.replace("\u200b", "")
    assert page.evaluate(UNREADABLE) == []
    heading = page.locator("th.leaf", has_text="my5744").first
    heading.locator("a").first.tap()
    assert build.format(5744) in heading.evaluate("heading => getComputedStyle(heading, '::after').content")
    assert "base" not in page.url


def test_cells_open_by_keyboard(page, publish):
    page.goto(publish(RESULTS, TEXT))
    page.locator(".frame").focus()
    for key in ("Enter", "ArrowDown", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".cell-panel")).to_contain_text("1.20")
    expect(page.locator(".cell-panel")).to_contain_text("runs.csv:5")
    page.keyboard.press("Escape")
    expect(page.locator(".cell-panel")).to_have_count(0)


def test_a_cell_shows_the_rows_that_explain_it(page, publish):
    rows = "test,config,qps,cpu\nscan,old,100,50\nscan,new,80,60\nload,old,10,1\nload,new,10,1\n"
    why = "```table\nid: why\nuse: main\nderive: {cpu/op: cpu / qps}\nmetrics: [cpu/op]\n```"
    page.goto(publish(rows, TEXT.replace("id: main", "id: main\nmetrics: [qps]\ndrill: why") + why))
    page.locator("#block-main td", has_text="0.80").click()
    expect(page.locator(".drill td[data-cell]")).to_have_text(["0.50", "0.75", "1.50"])


def test_tables_read_without_javascript(open_page, session, publish):
    page = open_page(storage_state=session, java_script_enabled=False)
    page.goto(publish(RESULTS, TEXT))
    expect(page.locator("td", has_text="0.97")).to_be_visible()


def test_the_api_reference_lists_the_routes(open_page):
    page = open_page()
    page.goto("/api/docs")
    expect(
        page.get_by_text("/api/v1/projects/{project}/datasets/{dataset}/uploads", exact=True).first
    ).to_be_visible()
