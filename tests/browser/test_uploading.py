from playwright.sync_api import expect

DROP = """(zone, files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of Object.entries(files)) dataTransfer.items.add(new File([text], name));
  zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def start(page, project):
    page.goto(f"/upload?project={project.rpartition('/')[2]}&dataset=runs")


def test_paste_a_table_fix_a_role_and_save(page, script, project):
    start(page, project)
    page.get_by_label("Paste a table").fill("test  config  qps  cpu\nscan  old  100  40\nscan  new  97  41\n")
    expect(page.locator("#preview h2")).to_contain_text("2 rows")
    page.get_by_label("Role of cpu").select_option("ignore")
    expect(page.locator("#preview .typed th")).to_have_text(["test", "config", "qps (1/s)"])
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#article td", has_text="0.97")).to_be_visible()
    assert [metric["name"] for metric in script.get(f"{project}/datasets/runs").json()["metrics"]] == ["qps"]


def test_the_dataset_is_named_after_what_was_dropped_until_a_name_is_typed(page):
    page.goto("/upload")
    dataset = page.get_by_label("Dataset")
    for dropped, name in (("run 1.tar.gz", "run-1"), ("v8.4/a.csv", "v8.4"), ("boa.csv", "boa")):
        page.locator(".drop").evaluate(DROP, {dropped: ""})
        expect(dataset).to_have_value(name)
    dataset.fill("mine")
    page.locator(".drop").evaluate(DROP, {"other.csv": ""})
    expect(page.locator("#chosen")).to_contain_text("other.csv")
    expect(dataset).to_have_value("mine")


def test_drop_files_and_take_a_dimension_from_their_names(page, project):
    start(page, project)
    bad = {"name": "bad.csv", "mimeType": "text/csv", "buffer": b"test,qps\na,1\nb,2\nc,abc\n"}
    page.locator("#files").set_input_files(bad)
    expect(page.locator("#preview .error")).to_contain_text("bad.csv:4")
    expect(page.get_by_role("button", name="Save")).to_have_count(0)

    page.locator(".drop").evaluate("zone => zone.dataset.mostFiles = 3")
    page.locator(".drop").evaluate(DROP, dict.fromkeys("abcd", "x"))
    expect(page.get_by_role("alert")).to_contain_text("benchsite upload")

    page.locator(".drop").evaluate(
        DROP, {"old.csv": "test,qps\nscan,100\n", "new.csv": "test,qps\nscan,80\n", "x.log": ""}
    )
    expect(page.locator("#preview")).to_contain_text("1 skipped")
    page.locator("#part-1").fill("side")
    expect(page.get_by_label("Role of side")).to_be_visible()
    expect(page.locator("#first-table")).to_contain_text("0.80")
    page.get_by_role("button", name="Save").dblclick()
    expect(page.locator("#article td", has_text="0.80")).to_be_visible()

    page.goto(f"{project}/datasets/runs")
    page.get_by_text("Relabel").last.click()
    page.get_by_label("Labels of new.csv").fill("qps=1")
    page.get_by_role("button", name="Set the labels").click()
    expect(page.locator("form .refusal")).to_contain_text("has a metric of that name")
    expect(page.get_by_label("Labels of new.csv")).to_have_value("qps=1")
