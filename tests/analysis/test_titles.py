import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from reports.analysis.language.document import parse
from reports.analysis.language.markup import split_front_matter
from reports.analysis.language.titles import with_title, written_title
from results.formats.problems import InputError

TYPED = [
    "Run #2",
    "#1 again",
    "MySQL 8.4: faster",
    "Results:",
    "[draft] x",
    "[draft]",
    "{a: b}",
    "50% faster",
    "% of peak",
    '"Fast" path',
    '"Fast" or "slow"',
    "'Tis fast",
    "*nix & `fsync`",
    "&more",
    "!important",
    "- and +",
    ">5",
    "@scale",
    "null",
    "C:\\data",
]
AS_YAML = {
    '"Run #2"': "Run #2",
    "'It''s: so'  # a comment": "It's: so",
    '"a\\u00e9\nb"': "aé b",
    ">-\n  Two\n  lines": "Two lines",
    "Two\n  lines": "Two lines",
    "\n  Below": "Below",
    "C# run #2: so  # ask first": "C# run #2: so",
    "One\n  # a comment": "One",
}


@pytest.mark.parametrize(("written", "title"), [*zip(TYPED, TYPED, strict=True), *AS_YAML.items()])
def test_a_title_reads_as_typed_unless_it_is_quoted(written, title):
    document = parse(
        f"---\nparams:\n  title: x # y\ntitle: {written}\ntags: ['a', \"b\"]\n---\n"
        f"```table\nid: title\ntitle: {written}\nfrom: d # a comment\n```"
    )
    spec = document.blocks["title"].spec
    assert (document.title, spec.title) == (title, title)
    assert (document.params, document.front.tags, spec.dataset) == ({"title": "x"}, ["a", "b"], "d")


def test_a_title_takes_no_other_key_with_it():
    assert parse("```table\n  title: a: b\n  from: d\n  hidden: true\n```").blocks["table-1"].hidden
    assert parse("```table\n{from: d,\ntitle: T, hidden: true}\n```").blocks["table-1"].hidden
    for keys, line in {
        "title: T\n  hidden: true": 4,
        "title: a: b\nrows: [": 4,
        "title: a\ntitle: b": 4,
    }.items():
        with pytest.raises(InputError) as raised:
            parse(f"```table\nfrom: d\n{keys}\n```")
        assert raised.value.problems[0].line == line


PLACES = {
    "---\n# so\ntitle: Old #1\ntags:  [a]\n---\n# Kept": "---\n# so\ntitle: New\ntags:  [a]\n---\n# Kept",
    "---\ntitle: Old #1 # why\n---\n": "---\ntitle: New # why\n---\n",
    "---\r\ntitle: Old\r\n---\r\nx": "---\r\ntitle: New\r\n---\r\nx",
    '---\n"title": "Old" # why\n---\n': '---\n"title": "New" # why\n---\n',
    "---\ntitle: >\n  Old\n\ntags: a\n---\n": '---\ntitle: "New"\n\ntags: a\n---\n',
    "---\n{tags: a, title: Old}\n---\n": '---\n{tags: a, title: "New"}\n---\n',
    "---\n{tags: a}\n---\n": '---\n{title: "New", tags: a}\n---\n',
    "---\n  tags: a\n---\n## Part": "---\n  title: New\n  tags: a\n---\n## Part",
    "---\n---\nx": "---\ntitle: New\n---\nx",
    "---\ntags: a\n---\n\n# *Old*\nx\n": "---\ntags: a\n---\n\n# New\nx\n",
    "Old\n===\n\nx": "# New\n\nx",
    "x\n\n# Later": "---\ntitle: New\n---\n\nx\n\n# Later",
}


@pytest.mark.parametrize(("before", "after"), PLACES.items())
def test_a_title_is_set_where_it_is_written(before, after):
    assert with_title(before, "New") == after
    assert with_title(before, written_title(before)) == before


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.sampled_from(list(PLACES)),
    st.sampled_from(TYPED) | st.text("a1é😀 #:'\"\\*_`[]()<>&;!~-|,", min_size=1),
)
def test_a_title_that_was_set_is_read_back(source, title):
    source, title = with_title(source, f"{title} "), " ".join(title.split())
    if title:
        assert parse(source).title == title
        assert (yaml.safe_load(split_front_matter(source)[0]) or {}).get("title", title) == title


@pytest.mark.parametrize("title", ["title: Old\n---", "---\n# Old"])
def test_params_in_a_title_stay_params(title):
    source = with_title(f"---\nparams: {{new_one: b}}\n{title}\n", "{{ new_one }} and $new_one")
    assert (written_title(source), parse(source).title) == ("{{ new_one }} and $new_one", "b and b")
