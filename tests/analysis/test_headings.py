"""A heading says only what tells it from its neighbours."""

import random
import re
from html import unescape

import pytest

from reports.analysis.short_names import shortened
from reports.render.table.html_table import HtmlTable
from reports.render.table.sheets import Sheets
from reports.render.table.text import table_text
from tests.analysis.reporting import csv, html, table

BUILD = "x.my{}_rel_o2nofp.z12a_c8r32.pk1"
VERSIONS = (5651, 5744, 8043, 8406, 9400)
BUILDS = csv(
    "test,config,qps", [(test, BUILD.format(each), each) for test in ("scan", "load") for each in VERSIONS]
)


def header(computed):
    head = re.search("<thead>(.*?)</thead>", html(computed))[1]
    return [
        [unescape(re.sub("<[^>]*>", "", cell)) for cell in re.findall(r"<t[hd]\b.*?</t[hd]>", row)][1:]
        for row in head.split("</tr>")[:-1]
    ]


@pytest.mark.parametrize(
    ("names", "short", "shared"),
    [
        ("pti enabled|pti disabled", "pti enabled|pti disabled", ""),
        ("mysql-8.0.43-linux-x86|mysql-8.0.45-linux-x86", "8.0.43|8.0.45", "mysql-*-linux-x86"),
        ("table=big,sync=on,n=8|table=big,sync=off,n=8", "sync=on|sync=off", "table=big,*,n=8"),
        ("offset_of_the_page_-1|offset_of_the_page_-2", "-1|-2", "offset_of_the_page_*"),
        ("org.foo.run(a=1, b=2)|org.foo.walk(a=2, b=2)", "run(a=1, b=2)|walk(a=2, b=2)", "org.foo.*"),
        ("the_base_configuration|the_base_configuration_2", "configuration|configuration_2", "the_base_*"),
        ("2026-03-01 10:00:00|2026-03-02 10:00:00", "2026-03-01 10:00:00|2026-03-02 10:00:00", ""),
        ("mysql 8.0.45|mariadb 11.4.10-MariaDB-ubu2404", "mysql 8.0.45|mariadb 11.4.10…", ""),
        (
            "my56_rel_o2nofp_lto.z12a|my57_rel_o2nofp_lto.z12b_nosync",
            "my56_rel_o2nofp_lto.z12a|my57…z12b_nosync",
            "",
        ),
        # `pypy` parts two of them, so the third must not seem to lack it.
        ("go|go-pypy|socketify-psycopg-async-pypy", "go|go-pypy|socketify…pypy", ""),
        ("Doris|Elasticsearch (no source, default)", "Doris|Elasticsearch (no source, default)", ""),
        ("/db|/api?query=a-long-string-from-the-client", "/db|/api?query=a-long…", ""),
    ],
)
def test_what_is_left_of_names(names, short, shared):
    found = shortened(names.split("|"), across=True)
    assert ("|".join(found.names), found.shared) == (short, shared)


@pytest.mark.parametrize("across", [True, False])
def test_names_that_differ_still_do_and_the_shared_part_gives_them_back(across):
    draw = random.Random(1)
    pieces = ["mysql", "8.0", "release_build", "a", "1", "_", "-", ".", " ", "(", ")", "/", "…", "é"]
    changed = 0
    for _ in range(400):
        start, end, *middles = ("".join(draw.choices(pieces, k=draw.randint(0, 8))) for _ in range(6))
        names = [name for name in dict.fromkeys(start + middle + end for middle in middles) if name]
        found = shortened(names, across=across)
        assert len(set(filter(None, found.names))) == len(names)
        assert across or [(found.shared or "*").replace("*", each) for each in found.names] == names
        changed += found.names != names
    assert changed > 100


def test_the_shared_part_and_the_baseline_are_said_once():
    computed = table("compare: config", BUILDS)
    names = [f"my{each}" for each in VERSIONS]
    assert header(computed) == [["", "against my5651"], [*names, *names[1:]]]
    assert re.sub("<[^>]*>", "", html(computed)).count("o2nofp") == 1
    assert f'title="{BUILD.format(9400)} / {BUILD.format(5651)}"' in html(computed)
    [sheet] = Sheets(computed).panels
    assert sheet.header_rows() == [["test", *names, *(f"{name} ratio" for name in names[1:])]]
    assert "config is short for x.*_rel_o2nofp.z12a_c8r32.pk1" in table_text(computed)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("compare: {along: config, base: previous}", [["against the previous"], ["b", "c"]]),
        ("compare: {along: config, base: best}", [["against the best"], ["a", "b", "c"]]),
        ("compare: config; where: {config: [a, c]}", [["c / a"]]),
        ("compare: {along: config, pairs: {up: [b, a], on: [c, a]}}", [["up", "on"]]),
    ],
)
def test_each_kind_of_baseline(keys, expected):
    assert header(table(f"{keys}; show: ratios", "test,config,qps\nx,a,1\nx,b,2\nx,c,3\n")) == expected


def test_a_name_that_lost_words_is_given_whole_where_nothing_hovers():
    text = table_text(table("cols: config", "config,qps\nmysql 8,1\nmariadb 11.4.10-MariaDB-ubu2404,2\n"))
    assert "mariadb 11.4.10… is short for mariadb 11.4.10-MariaDB-ubu2404" in text


def test_outsiders_learn_nothing_of_a_former_name_from_the_shared_part():
    renamed = ", ".join(f"{BUILD.format(each)}: the release numbered {each}" for each in VERSIONS)
    page = HtmlTable(table(f"compare: config; rename: {{{renamed}}}", BUILDS).for_readers()).panels()
    assert "the release numbered *" in page
    assert "o2nofp" not in page


def test_an_interval_stands_beside_its_value():
    runs = {"old": (99, 100, 101), "new": (109, 110, 111)}
    rows = [("x", config, run, qps) for config, each in runs.items() for run, qps in enumerate(each)]
    computed = table("compare: config; show: [ratios, intervals]", csv("test,config,run,qps", rows))
    assert '1.10 <small class="interval">[1.08, 1.12]</small>' in html(computed)
    [sheet] = Sheets(computed).panels
    assert sheet.header_rows() == [["test", "new / old", "95% interval"]]
    assert [entry.text for entry in sheet.rows[0].entries] == ["1.10", "[1.08, 1.12]"]
