"""Nothing that a user writes becomes markup, a formula or an escape code."""

import csv
import io
import json
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from openpyxl import load_workbook

from reports.render.exports.cells import table_csv
from reports.render.exports.exported_report import ExportedReport
from reports.render.exports.markdown import markdown_text
from reports.render.exports.pictures import picture
from tests.exports.exporting import CHART, FRONT, TABLE, Parsed, edition_in, export, unzipped

NAMES = [
    "=1+1",
    "@SUM(A1)",
    "<u>x</u>",
    "</script><u>",
    "a|b*c*",
    "$x^2$",
    "{{ x }}{% y %}",
    "[a](b)",
    "#N/A!",
]
PERMISSIVE = MarkdownIt("commonmark", {"html": True}).enable(["table", "strikethrough"])
PROSE = "<u>raw</u> `{{ y }}|` [a](javascript&amp;colon;x) \x1b[2J\n\n~~~\n{% endraw %}<u>\x1b[2J\n~~~\n"


@pytest.fixture(scope="module")
def edition(tmp_path_factory):
    rows = io.StringIO()
    lines = [[name, config, 5] for name in [*NAMES, "bell"] for config in ("old", "_<u>$new$")]
    csv.writer(rows, quoting=csv.QUOTE_NONNUMERIC).writerows([["test", "config", "qps"], *lines])
    blocks = (TABLE + CHART).replace("from:", 'title: "=<u>t</u>"\nrename: {bell: "bell\\e[2J"}\nfrom:')
    front = FRONT.replace("A study", json.dumps("=</title><u>\x1b[2J"))
    return edition_in(tmp_path_factory.mktemp("report"), PROSE + blocks, rows.getvalue(), front)


@pytest.mark.parametrize("suffix", ["html", "blog.html", "md", "md.zip"])
def test_in_html_and_markdown(edition, suffix):
    text = export(edition, suffix)
    text = unzipped(text)["index.md"].decode() if suffix == "md.zip" else text
    if suffix.startswith("md"):
        assert not re.search(r"\{[{%]|\x1b", text)
        text = PERMISSIVE.render(text)
    parsed = Parsed(text)
    assert not {"u", "em"} & set(parsed.tags)
    assert [name for name in [*NAMES, "<u>raw</u>", "{% endraw %}<u>"] if name not in parsed.text] == []
    assert [
        value for name, value in parsed.attributes if value == "b" or "javascript:" in (value or "")
    ] == []


def test_on_a_terminal(edition):
    text = export(edition, "txt")
    assert "\x1b" not in text
    assert "bell\\x1b[2J" in text


def test_in_xlsx(edition):
    book = load_workbook(io.BytesIO(export(edition, "xlsx")))
    cells = [cell for page in book for row in page for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert set(NAMES) <= {cell.value for cell in cells}


def test_a_name_that_looks_like_an_escape_is_escaped_in_xlsx(tmp_path):
    edition = edition_in(tmp_path, TABLE + "\nOf conv_x1024_x0768_y.\n")
    [*_, last] = load_workbook(io.BytesIO(export(edition, "xlsx")))["Report"].values
    assert last == ("Of conv_x005F_x1024_x005F_x0768_y.",)


def test_in_csv(edition):
    fields = {field for row in csv.reader(io.StringIO(table_csv(edition.blocks[0].table))) for field in row}
    assert {"'=1+1", "'@SUM(A1)"} <= fields
    assert not any(field.startswith(("=", "@")) for field in fields)


def test_in_svg(edition):
    svg = ElementTree.fromstring(picture(edition, "bars", "svg"))
    assert {*NAMES, "_<u>$new$"} <= {each.text for each in svg.iterfind(".//{*}text")}


def prose_only(source):
    return ExportedReport("T", source, {}, {}, lambda _: None, lambda _: None, explains_errors=False)


@settings(max_examples=150, deadline=None)
@given(st.text("ab1 .-+#=:!*_`[]()<>&|\\~{}%$", min_size=1, max_size=12).map(str.strip).filter(bool))
def test_any_text_reads_back_from_markdown(text):
    source = "".join(f"&#{ord(letter)};" for letter in text)
    written = export(prose_only(f"{source}\n\n## {source}\n"), "md") + f"\n| {markdown_text(text)} |\n|-|\n"
    parsed = Parsed(PERMISSIVE.render(written))
    assert parsed.tags == ["h1", "p", "h2", "table", "thead", "tr", "th"]
    assert [line for line in parsed.text.splitlines() if line] == ["T", text, text, text]


def test_prose_keeps_its_structure_in_markdown():
    source = """\
Some *soft* and **strong** ~~old~~ `code`
and [a link](https://example.org/a?b=1&c=2).

3. three
4. four

> quoted
>
> - one
> - two

| a | b |
|:--|--:|
| x\\|y | 2 |

````sh
```
````
"""
    written = export(prose_only(source), "md").removeprefix("# T\n")
    assert PERMISSIVE.render(written) == PERMISSIVE.render(source)
