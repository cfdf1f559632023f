"""The upload page never replaces, averages or adds a side unasked."""

from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from results.models import Dataset, Upload
from tests.web.cast import DATASET, ok, run_jobs
from tests.web.test_corrections import log, scans
from tests.web.test_uploads import OVERVIEW, current, zipped

SYSBENCH = """\
sysbench 1.0.20 (using system LuaJIT 2.1.0-beta3)

Running the test with following options:
Number of threads: 8

SQL statistics:
    transactions:                        {0}0 ({0}.00 per sec.)

General statistics:
    total time:                          10.0000s
"""


def post(person, action, *files, **fields):
    sent = [SimpleUploadedFile("f", data if isinstance(data, bytes) else data.encode()) for _, data in files]
    form = {"project": "perf", "dataset": "runs", "file": sent, "path": [path for path, _ in files]}
    return person.browser.post(
        f"/upload/{action}", form | {key.replace("_", ".", "." not in key): v for key, v in fields.items()}
    )


def preview(person, *files, **fields):
    return " ".join(unescape(ok(post(person, "preview", *files, **fields))).split())


def save(person, *files, **fields):
    """The messages of the next page."""
    ok(post(person, "save", *files, **fields), 204)
    return " ".join(map(str, person.browser.get("/upload").context["messages"]))


def test_a_second_log_of_one_name_becomes_a_named_side_and_its_correction_replaces_it(owner):
    first, second = (("run.log", SYSBENCH.format(tps)) for tps in (200, 344))
    assert "run.log</strong> adds 1 row" in preview(owner, first)
    save(owner, first)
    assert "run.log</strong> is already here" in preview(owner, first)
    assert "run.log would replace" in preview(owner, second)
    assert "Choose what becomes" in ok(post(owner, "save", second))
    sides = {"choice": "sides", "dimension": "version", "side_earlier": "8.0", "side_0": "8.4.8"}
    assert "of its own" in ok(post(owner, "save", second, **sides | {"side_0": "8.0"}))
    assert "1.72" in preview(owner, second, **sides)
    assert "now `run.log (version=8.0)`" in save(owner, second, **sides)
    assert "already here" in save(owner, second, **sides)

    corrected = ("fixed.log", SYSBENCH.format(400))
    assert "has the same keys as" in preview(owner, corrected)
    assert "Choose the upload" in ok(post(owner, "save", corrected, choice="replace"))
    target = {"target.fixed.log": current(owner)[1]["id"]}
    assert "Replaced `run.log (version=8.4.8)`" in save(owner, corrected, choice="replace", **target)
    held = [
        (each["labels"], ok(owner.api("GET", f"{DATASET}/uploads/{each['id']}/file")))
        for each in current(owner)
    ]
    assert held == [({"version": "8.0"}, first[1]), ({"version": "8.4.8"}, corrected[1])]


@pytest.mark.parametrize("in_zips", [False, True])
def test_two_logs_of_one_name_that_are_dropped_together_need_names(owner, in_zips):
    files = [(f"{n}.zip", zipped({"r.csv": log(n)})) if in_zips else ("r.csv", log(n)) for n in (2, 1)]
    page = ok(post(owner, "save", *files))
    assert ("Give each side a name" in page, "with qps 2" in page) == (True, True)
    save(owner, *files, side_0="y", side_1="x", label="tier=2G, host=a")
    assert scans("build", "tier", "host") == [("y", "2G", "a", 2), ("x", "2G", "a", 1)]


def test_a_label_on_the_second_log_offers_to_label_the_first(owner):
    save(owner, ("r.csv", log(1)))
    save(owner, ("r.csv", log(2)), label="kernel=b, tier=2G", choice="sides", side_earlier="a")
    save(owner, ("r.csv", log(3)), label="kernel=c, tier=2G")
    assert scans("kernel", "tier") == [("a", "2G", 1), ("b", "2G", 2), ("c", "2G", 3)]


def test_a_correction_after_a_zip_finds_the_member_that_it_is_most_like(owner):
    save(owner, ("logs.zip", zipped({"a/r.csv": log(100, 7), "b/r.csv": log(344, 8)})))
    assert "replaces b/r.csv (2 rows) with 2 rows" in preview(owner, pasted=log(400, 8), choice="replace")
    save(owner, pasted=log(400, 8), choice="replace")
    assert (scans(), [each["name"] for each in current(owner)]) == ([(100,), (400,)], ["a/r.csv", "b/r.csv"])


def test_pastes_have_short_names_and_a_choice_from_an_older_tab_is_asked_again(owner):
    save(owner, pasted=log(1))
    seen = post(owner, "preview", pasted=log(2)).context["form"].seen
    save(owner, pasted=log(3), choice="replace", seen=seen)
    assert "Choose what becomes" in ok(post(owner, "save", pasted=log(2), choice="replace", seen=seen))
    save(owner, pasted=log(2), choice="add")
    assert (scans(), [each["name"] for each in current(owner)]) == ([(3,), (2,)], ["pasted-1", "pasted-2"])


def test_edited_paths_are_previewed_then_remembered_and_reach_the_files_that_are_there(owner):
    save(owner, ("s/my/1/x/r.csv", log(9)))
    folder = [("s/my/1/x/r.csv", log(10)), ("s/pg/2/x/r.csv", log(15)), ("odd.csv", "name,size\nk,1\n")]
    form = {"patterns": "s/{a}/{b}/{c}/*", "part_a": "db", "part_b": "db", "part_c": "c", "drop_c": "on"}
    page = preview(owner, *folder, choice="replace", **form)
    assert ("my, pg" in page, "1.50" in page, Upload.objects.count()) == (True, True, 1)
    assert 'name="patterns"' in preview(owner, *folder, patterns="{")
    save(owner, *folder, choice="replace", **form)
    assert Dataset.objects.get().memory["patterns"] == {"paths": ["s/{db}/{db}/*/*"]}
    assert (scans("db"), len(current(owner))) == ([("my 1", 10), ("pg 2", 15)], 3)

    assert "my 1, pg 2" in ok(owner.browser.get(f"{DATASET}/paths"))
    renaming = {"found": "s/{db}/{db}/*/*", "patterns": "s/{db}/{db}/*/*", "part.db": "server", "apply": ""}
    owner.browser.post(f"{DATASET}/paths", renaming)
    assert scans("server") == [("my 1", 10), ("pg 2", 15)]


def test_a_guess_is_not_stored_and_a_dropped_part_that_told_files_apart_makes_them_repeats(owner):
    runs = {"my/east": 10, "my/west": 40, "pg/east": 20, "pg/west": 80}
    folder = ("f.zip", zipped({f"{path}/r.csv": log(qps) for path, qps in runs.items()}))
    paths = post(owner, "preview", folder).context["paths"]
    first, second = paths["rows"]
    assert (first.values, second.values) == (["my", "pg"], ["east", "west"])
    form = dict.fromkeys(("found", "patterns"), "\n".join(paths["form"].found))
    form |= {f"part.{each.name}": each.name for each in paths["rows"]}
    save(owner, folder, **form)
    assert (Dataset.objects.get().memory["patterns"], current(owner)[0]["options"]) == ({}, [])
    run_jobs()
    assert 'href="../datasets/runs#paths"' in ok(owner.browser.get(OVERVIEW))

    owner.browser.post(f"{DATASET}/paths", form | {f"drop.{second.name}": "on", "apply": ""})
    dataset = ok(owner.api("GET", DATASET))
    assert (dataset["dimensions"], dataset["repeats"]) == (["test", first.name, "run"], ["run"])


def test_the_page_offers_the_project_of_one_s_last_upload(owner):
    for project in ("perf", "other"):
        save(owner, ("run.log", SYSBENCH.format(200)), project=project)
        assert f'maxlength="80" value="{project}"' in ok(owner.browser.get("/upload"))
