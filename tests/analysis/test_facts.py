"""The `facts` block, the overview's, and ratios between processors."""

import html as html_module
import io
import json

import openpyxl
import pytest

from benchsite.client.gate import judge
from reports.analysis.language.document import parse
from reports.analysis.overview import overview_source
from reports.analysis.table import Table
from reports.render.table.caption import caption
from reports.render.table.cells_json import table_json
from tests.analysis.reporting import block, cells, dataset, everything_rendered, html, mistake, report, table
from tests.client.conftest import cli, write  # noqa: F401
from tests.formats.tool_output import fixture_text

BY_FOLDER = "paths: '{build}/*.csv'; along: build"
FOLDER = {
    "old/r.csv": "test,qps\nscan,100\n",
    "new/r.csv": "test,qps\nscan,50\n",
    "old/my.cnf": "pool = 2G\nsync = 0\nssl = ON\nsame = 1\nserver_uuid = a\nat = 2026-01-05 08:00\n",
    "new/my.cnf": "pool = 2048M\nsync = <b>1\nssl = on\nsame = 1\nserver_uuid = b\n"
    "at = 2026-01-06 08:00\nadded = 5\n",
}


def texts(computed):
    return [(*each["dims"].values(), each["text"]) for each in cells(computed, "value")]


def go(cpu, time):
    return f"cpu: {cpu}\n" + "".join(f"BenchmarkPut-8 100 {time + n} ns/op\n" for n in range(3))


def test_only_what_differs_is_shown():
    facts = table(BY_FOLDER, dataset(FOLDER), "facts")
    assert texts(facts) == [("sync", "old", "0"), ("sync", "new", "<b>1"), ("added", "new", "5")]
    assert caption(facts).startswith(
        "2 facts differ along “build”; 3 are the same. Left out as times, ids or the like: 2."
    )
    assert "&lt;b&gt;1" in html(facts)
    assert texts(Table.from_stored(*facts.stored()).for_readers()) == texts(facts)
    assert "pool" not in everything_rendered(facts) + json.dumps(facts.stored()[0])


@pytest.mark.parametrize(
    ("keys", "names"), [("only: '*UUID'", {"server_uuid"}), ("except: [a*]", {"sync"}), ("only: same", set())]
)
def test_only_and_except(keys, names):
    assert {each[0] for each in texts(table(f"{BY_FOLDER}; {keys}", dataset(FOLDER), "facts"))} == names


def test_side_files_named_after_a_files_columns():
    files = {"qps.csv": "test,config,qps\nscan,x.my5744,9\nscan,x.my8406,7\n"}
    data = dataset(
        files | {f"my.cnf_{version}": f"log = {version[0]}\n" for version in ("5.7.44", "8.4.6", "9.1.0")}
    )
    assert texts(table("along: config", data, "facts")) == [
        ("log", "x.my5744", "5"),
        ("log", "x.my8406", "8"),
    ]
    by_name = table("paths: 'my.cnf_{version}'; along: version; where: {version: {min: 8}}", data, "facts")
    assert texts(by_name) == [("log", "8.4.6", "8"), ("log", "9.1.0", "9")]


def test_which_of_several_lists_counts():
    files = {name: text for name, text in FOLDER.items() if name.endswith(".csv")} | {
        "old/pg.conf": "a = 1\nb = 1\nc = 128MB\nd = on\n",
        "new/pg.conf": "a = 1\nb = 1\nc = 16384 × 8kB\nd = 1\n",
        "new/pg.auto.conf": "a = 2\n",
        "new/tuning.conf": "b = 2\n",
    }
    assert [each[-1] for each in texts(table(BY_FOLDER, dataset(files), "facts"))] == ["1", "2", "1", "1 | 2"]


def test_a_value_that_states_none_of_them_keeps_its_column():
    facts = table(f"{BY_FOLDER}; only: added", dataset(FOLDER), "facts")
    assert (texts(facts), "A dash" in caption(facts)) == ([("added", "old", ""), ("added", "new", "5")], True)


def test_a_long_text_shows_the_words_that_differ():
    flags = ",".join(f"flag{number}=on" for number in range(20))
    data = dataset(
        FOLDER | {"old/my.cnf": f"a = {flags}\n", "new/my.cnf": f"a = {flags.replace('g7=on', 'g7=off')}\n"}
    )
    assert [each[-1] for each in texts(table(BY_FOLDER, data, "facts"))] == ["… flag7=on …", "… flag7=off …"]


def test_a_list_that_one_side_lacks_is_no_difference():
    dump = "".join(f"setting_{number} = 1\n" for number in range(40))
    assert len(texts(table(BY_FOLDER, dataset(FOLDER | {"new/vars.txt": dump}), "facts"))) == 3


def test_a_fact_that_never_recurs_is_left_out_and_one_that_varies_is_listed():
    files = {}
    for number, (build, governor) in enumerate(zip("aaabbb", "xxxxxy", strict=True)):
        files[f"{build}/run{number}.csv"] = f"test,qps\nscan,{number + 1}\n"
        files[f"{build}/run{number}.facts"] = f"port = {number}\ngovernor = {governor}\n"
    assert texts(table(BY_FOLDER, dataset(files), "facts")) == [
        ("governor", "a", "x"),
        ("governor", "b", "x | y"),
    ]


def test_the_overview_has_facts_only_if_some_differ():
    source = overview_source("d", dataset(FOLDER))
    assert [each[::2] for each in texts(report(source, d=dataset(FOLDER)).tables["what-differed"])] == [
        ("sync", "0"),
        ("sync", "<b>1"),
        ("added", "5"),
    ]
    assert (
        "what-differed"
        not in parse(overview_source("d", dataset(FOLDER | {"new/my.cnf": FOLDER["old/my.cnf"]}))).blocks
    )


def test_use_and_prose():
    text = block("paths: '{build}/*.csv'; compare: build") + "```facts\nuse: t\nalong: build\n```\n"
    assert report(text + "{{ facts-1[fact=added, build=new] }}", d=dataset(FOLDER)).numbers == ["5"]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("along: tset", "`test`"),
        ("only: a", "needs `along`"),
        ("along: test; metrics: qps", "no key `metrics`"),
    ],
)
def test_mistakes(keys, words):
    assert words in mistake(block(keys, "facts"), d=dataset(FOLDER)).message


@pytest.mark.parametrize(
    ("names", "cpus", "keys", "outcome"),
    [
        ("old new", ("Alder 9", "Birch 9"), "compare: file", "incomplete"),
        ("old new", ("Alder(R) 9 CPU @ 2GHz", "Alder 9"), "compare: file", "failed"),
        ("old new", ("Alder 9", "Birch 9"), "paths: '{machine}.txt'; compare: machine", "failed"),
        ("alder birch", ("Alder 9", "Birch 9"), "compare: {along: file, base: alder.txt}", "failed"),
    ],
)
def test_processors(names, cpus, keys, outcome):
    files = {
        f"{name}.txt": go(cpu, time) for name, cpu, time in zip(names.split(), cpus, (100, 150), strict=True)
    }
    ratios = table(keys, dataset(files))
    assert judge([table_json(ratios, for_check=True)], [], 0.05).outcome == outcome
    assert ("Alder 9 and Birch 9" in caption(ratios)) == (outcome == "incomplete")
    assert "Birch 9" not in caption(ratios.for_readers())


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("gbench-1.7.txt", "(2 X", "(64 X"), ("benchmarkdotnet.md", "Example CPU", "Other CPU")],
)
def test_processors_of_other_tools(name, old, new):
    text = fixture_text(name)
    ratios = table("compare: file", dataset({"old": text, "new": text.replace(old, new)}))
    assert len(ratios.cautions) == 1


@pytest.mark.parametrize("differs", [True, False])
def test_every_export(cli, write, tmp_path, differs):  # noqa: F811
    for name, text in FOLDER.items():
        write(name, text)
    keys = BY_FOLDER + "; only: same" * (not differs)
    write("r.md", "---\ndata: {d: {files: ['old/*', 'new/*']}}\n---\n" + block(keys, "facts"))
    for form in ("html", "md", "txt", "json", "xlsx"):
        assert cli("render", "r.md", "--to", form, "-o", f"out.{form}").status == 0
        data = (tmp_path / f"out.{form}").read_bytes()
        text = (
            str([*openpyxl.load_workbook(io.BytesIO(data)).worksheets[-1].values])
            if form == "xlsx"
            else data.decode()
        )
        assert ("b>1" in html_module.unescape(text).replace("\\", "")) == differs
