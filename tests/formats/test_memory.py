"""What a dataset remembers, and when that gives way."""

from results.formats.column_hints import ColumnHints
from tests.formats.reading import table, tuples, warned

BESIDE = "test,commit,qps\na,abc1234,5\nb,def5678,6\n"
ALONE = "test,commit,qps\na,abc1234,5\na,def5678,6\n"
BLOCKS = "cached\nthreads,qps\n1,5\n\ncold\nthreads,qps\n1,2\n"


def learned(*files):
    hints = ColumnHints()
    for text, *options in files:
        hints = ColumnHints.from_json(hints.learn(table(text, *options, hints=hints)).to_json())
    return hints


def test_a_guessed_note_gives_way_where_it_tells_rows_apart():
    hints = learned([BESIDE])
    assert table(ALONE, hints=hints).dimensions == ["test", "commit"]
    assert table("test,commit,qps\na,abc1234,5\n", hints=hints).notes == ["commit"]


def test_a_chosen_note_stays_one_through_later_uploads():
    assert table(ALONE, hints=learned([BESIDE, "notes=commit"], [BESIDE])).notes == ["commit"]


def test_a_tools_guessed_note_gives_way():
    first, second = "commit: aaa\nBenchmarkScan-8 10 5 ns/op\n", "commit: bbb\nBenchmarkScan-8 10 9 ns/op\n"
    assert table(first).notes.count("commit") == 1
    assert "commit" in table(first + second, hints=learned([first])).dimensions
    assert "commit" in table(first + second, hints=learned([first, "notes=commit"])).notes


def test_only_a_column_that_was_chosen_is_ignored_again():
    empty, full = "test,qps,spills\na,5,\n", "test,qps,spills\na,5,7\n"
    assert tuples(table(full, hints=learned([full, "ignore=spills"]))) == [("a", 5)]
    assert tuples(table(full, hints=learned([empty]))) == [("a", 5, 7)]
    assert tuples(table("a,5,6\n", hints=learned([",test,qps\n0,a,5\n1,b,6\n"]))) == [
        ("a", "col-1", 5),
        ("a", "col-2", 6),
    ]


def test_titles_go_where_they_went_before():
    hints = learned([BLOCKS, "title=cache"])
    rows = table(BLOCKS.replace("cold", "warm"), hints=hints)
    assert (rows.dimensions, rows.warnings) == (["cache", "threads"], [])
    assert tuples(table("cold\nthreads,qps\n1,2\n", hints=hints)) == [("cold", "1", 2)]
    assert table("Results for March\nthreads,qps\n1,2\n", hints=hints).dimensions == ["threads"]
    assert warned(table(BLOCKS, "label=cache=on", hints=hints), "titles went into `test`")


def test_spaces_and_underscores_are_one_spelling():
    rows = table("Test,P99 Ms\na,5\n", hints=learned(["test,p99_ms\na,4\n"]))
    assert [metric.name for metric in rows.metrics] == ["p99_ms"]
    assert table("test,P99 Ms\na,5\n", "better=p99_ms=none").metrics[0].better == "none"
