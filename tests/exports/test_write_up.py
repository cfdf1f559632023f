"""Footnotes and the byline, in every format."""

import io

import pytest
from markdown_it import MarkdownIt
from openpyxl import load_workbook

from reports.analysis.language.document import parse
from reports.render.prose.attached import mentions
from reports.render.prose.paragraphs import description, find_again, paragraphs
from tests.exports.exporting import FRONT, TABLE, Parsed, edition_in, export, unzipped

NOTES = f"""\
Scans fell,[^why] loads rose[^1] and[^why] nothing[^else]. ![alt[^alt]](data:image/png;base64,AA==)

[^1]: By {{{{ main[test=load, of=new] }}}}.[^deep]

    A <b>second</b> paragraph.
[^why]: javascript:cold
[^why]: A SECRET twin.
[^deep]: Deepest.[^deep]
[^alt]: A SECRET of an image.
[^unused]: A SECRET {{{{ main[test=SECRET] }}}}, [file](SECRET.cnf).[^chained][^unused]

    [^inner]: A SECRET inside.

    A SECRET after it.

    ```table
    from: SECRET
    ```
[^chained]: Another SECRET.

{TABLE}
The end.
"""


@pytest.fixture(scope="module")
def edition(tmp_path_factory):
    front = FRONT.replace("data:", "author: [Ann <a@example.com>, '*Bo*']\ndata:")
    return edition_in(tmp_path_factory.mktemp("notes"), NOTES, front=front)


def as_read(edition, suffix):
    content = export(edition, suffix)
    if suffix == "xlsx":
        return " ".join(line or "" for (line,) in load_workbook(io.BytesIO(content))["Report"].values)
    if suffix.startswith("md"):
        content = MarkdownIt().render(content if suffix == "md" else unzipped(content)["index.md"].decode())
    return content if suffix == "txt" else Parsed(content).text


@pytest.mark.parametrize("suffix", ["html", "blog.html", "md", "md.zip", "txt", "xlsx"])
def test_each_format_has_the_byline_and_the_notes_that_are_cited(edition, suffix):
    text = " ".join(as_read(edition, suffix).split())
    in_order = [
        "By Ann <a@example.com>, *Bo*",
        "Scans fell,[1] loads rose[2] and[1] nothing[^else].",
        "The end.",
        "javascript:cold",
        "By 1.20",
        "A <b>second</b> paragraph.",
        "Deepest.[3]",
    ]
    places = [text.index(each) for each in in_order]
    assert places == sorted(places)
    assert "SECRET" not in text


def test_marks_and_notes_link_to_each_other(edition):
    attributes = Parsed(export(edition, "blog.html")).attributes
    ids = [value for name, value in attributes if name == "id"]
    targets = {value[1:] for name, value in attributes if name == "href"}
    assert sorted(ids) == sorted(targets)
    assert len(ids) == 7  # and the table's


def test_a_note_that_is_not_cited_names_no_number_file_or_dataset():
    document = parse(NOTES)
    assert (document.references, document.datasets) == ({"main[test=load, of=new]": 3}, ["runs"])
    assert mentions(NOTES).names == []


def test_threads_from_when_notes_were_plain_paragraphs_keep_their_places(monkeypatch):
    source = "# One\n\nSlow.[^1]\n\n[^1]: It ran with a cold cache.\n\n# Two\n\n- Fast\n\nThe end.\n"
    now = paragraphs(source, {})
    monkeypatch.setattr("reports.analysis.language.markup.add_footnotes", lambda _: None)
    then = paragraphs(source, {})
    assert (then[0].text, now[0].text) == ("Slow.[^1]", "Slow.")
    assert [find_again(description(each, then), now).number for each in then] == [0, 1, 2, 3]
