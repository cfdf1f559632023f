"""The steps that every format shares."""

import pytest

from results.formats import passwords, reader
from results.formats.builder import RowsBuilder
from results.formats.column_hints import ColumnHints
from results.formats.pieces import PIECE
from results.formats.rows import Metric
from results.formats.tools import Format
from tests.formats.reading import metrics, refusal, table, tuples, warned

DATA = "test,run,qps,p99\nscan.t8,1,50,2\nscan.t8,2,52,3\n"


@pytest.fixture
def tool(monkeypatch):
    def read_log(source, options):
        builder = RowsBuilder("toy")
        scores = {Metric("score", "ms", "lower"): 2.5, Metric("rows"): 100}
        builder.add({"test": "a", "threads": "8"}, scores, line=1, notes={"host": "db1"})
        return builder.build()

    toy = Format("toy", lambda source: "TOY" in source.head, read_log)
    monkeypatch.setattr(reader, "tool_formats", lambda: {"toy": toy})


def test_labels_and_extraction():
    options = (
        "label=kernel=4.13",
        r"extract=path=(?P<host>\w+)/",
        r"extract=test=(?P<test>\w+)\.t(?P<threads>\d+)",
    )
    rows = table(DATA, *options, name="db1/out.csv")
    assert (rows.dimensions, rows.repeat) == (["test", "run", "kernel", "host", "threads"], "run")
    assert (rows.labels, tuples(rows)[0]) == (
        {"kernel": "4.13", "host": "db1"},
        ("scan", "1", "4.13", "db1", "8", 50, 2),
    )


def test_what_extract_does_not_match_is_kept_and_reported():
    rows = table(DATA, r"extract=test=(?P<test>\d{5})", "extract=path=(?P<host>x)")
    assert (tuples(rows)[0][0], warned(rows, "1 value").line, rows.labels) == ("scan.t8", 2, {})
    assert "host" in warned(rows, "the path").message


def test_a_label_may_agree_with_a_column_but_not_contradict_it():
    assert table(DATA, "label=Test=scan.t8").dimensions == ["test", "run"]
    assert (refusal(DATA, "label=run=1").line, "metric" in refusal(DATA, "label=qps=1").message) == (3, True)


@pytest.mark.parametrize(
    "option",
    ["dims=tset", "ignore=tset", "repeat=tset", "extract=tset=(?P<a>.)", "better=qsp=lower", "unit=qsp=s"],
)
def test_unknown_names_are_errors_unless_lenient(option):
    assert "did you mean" in refusal(DATA, option).message
    assert tuples(table(DATA, option, lenient=True)) == tuples(table(DATA))


def test_an_unknown_format():
    assert "did you mean `csv`" in refusal(DATA, "from=cvs").message


def test_roles_units_and_directions():
    rows = table(DATA, "notes=P99", "repeat=none", "better=qps=none", "unit=qps=frobs")
    assert (rows.notes, rows.repeat, metrics(rows)) == (["p99"], None, [("qps", "frobs", "none")])
    assert "two roles" in refusal(DATA, "dims=qps", "ignore=qps").message


def test_a_unit_option_converts_what_the_file_states():
    rows = table("test,p99 (us)\na,1500\n", "unit=p99=ms")
    assert (tuples(rows), warned(rows, "converted").column) == ([("a", 1.5)], "p99")


def test_a_tools_rows_take_the_same_options(tool):
    rows = table("TOY", "dims=rows,host", "ignore=threads", "better=score=higher", "label=kernel=6.1")
    assert (rows.dimensions, rows.ignored) == (["test", "kernel", "rows", "host"], ["threads"])
    assert (tuples(rows), metrics(rows)) == ([("a", "6.1", "100", "db1", 2.5)], [("score", "ms", "higher")])
    assert tuples(table("TOY", "label=kernel=6.1", hints=ColumnHints().learn(rows))) == tuples(rows)


def test_a_page_that_quotes_a_tool_is_read_for_its_tables(tool):
    assert table("|test|qps|\n|-|-|\n|a|1|\n|b|2|\n\n```\nTOY\n```\n").format == "markdown"
    assert table("# Run\n\n```\nTOY\n```\n").format == "toy"


def test_memory_keeps_spelling_roles_units_and_directions():
    first = table(
        "test,frobs,rKB,junk\na,1.5,2,3\n", "dims=frobs", "ignore=junk", "unit=rkb=KiB", "better=rkb=lower"
    )
    rows = table(
        "Test,FROBS ,RKB,junk\nb,2.5,4,5\n", hints=ColumnHints.from_json(ColumnHints().learn(first).to_json())
    )
    assert (rows.dimensions, metrics(rows)) == (["test", "frobs"], [("rKB", "KiB", "lower")])


def test_memory_loses_to_the_file_and_to_options(tool):
    hints = ColumnHints().learn(table("test,score (req/s)\na,1\n"))
    assert metrics(table("TOY", hints=hints))[0] == ("score", "ms", "lower")
    assert metrics(table("test,score\na,1\n", "better=score=none", hints=hints)) == [("score", None, "none")]


def test_a_remembered_wide_layout_applies_only_to_wide_files():
    hints = ColumnHints().learn(table("test,old,new\na,1,2\n", "across=kernel", "value=tps"))
    assert tuples(table("test,new,newer\na,1,2\n", hints=hints)) == [("a", "new", 1), ("a", "newer", 2)]
    assert tuples(table("test,kernel,tps\na,x,1\n", hints=hints)) == [("a", "x", 1)]
    assert metrics(table("test,p99_ms\na,1\n", hints=hints)) == [("p99_ms", "ms", "lower")]


def test_the_same_key_twice_is_kept_with_both_lines():
    rows = table("test,qps\na,400\nb,1\na,4\n")
    assert (rows.frame.height, warned(rows, "lines 2 and 4").line) == (3, 4)
    assert table(DATA).warnings == []


@pytest.mark.parametrize(
    "command",
    [
        "bench --mysql-password=hunter2",
        "PGPASSWORD=hunter2 psql",
        "mysqlslap -phunter2 -uroot",
        "password        = hunter2",
        "mysql -uroot -phunter2",
        "pg://me:hunter2@db/x",
    ],
)
def test_a_password_is_reported_and_never_repeated(command):
    rows = table(f"$ {command}\n\ntest,qps\n{command},1\n")
    assert warned(rows, "seems to hold a password").line == 1
    assert "hunter2" not in repr((tuples(rows), rows.warnings))
    assert "hunter2" not in refusal(f"test,qps\na,1\nb,{command}\n").message


@pytest.mark.parametrize("before", [1, 5, 12])
def test_a_password_is_found_where_a_long_text_is_cut(before):
    text = "x" * (PIECE - before) + "\npassword=hunter2\n"
    assert passwords.password_line(text) == 2
    assert passwords.password_line("x" * PIECE + "\n" + text) == 3


@pytest.mark.parametrize("end", ["", "\n", "\n\n\n"])
@pytest.mark.parametrize(("name", "label"), [("test", "größe"), ("x^2", "size")])  # `x^` begins zlib too
def test_a_long_file_is_the_same_however_it_begins_and_ends(name, label, end):
    rows = reader.read((f"{name},qps" + "".join(f"\n{label} {n},{n}" for n in range(150)) + end).encode())
    assert rows.frame.select(f"d:{name}", "m:qps", "line").rows() == [
        (f"{label} {n}", n, n + 2) for n in range(150)
    ]
