import pytest

from results.formats.name_patterns import NamePatterns, literal, renamed
from results.formats.problems import InputError


@pytest.mark.parametrize(
    ("patterns", "name", "parts"),
    [
        (
            ["{db}/{version}/T{size}_{n}th.*"],
            "logs/my/8.0.4/T2G_16th.a.txt",
            "db=my version=8.0.4 size=2G n=16",
        ),
        (["{version}.*"], "8.0.45.txt", "version=8.0.45"),
        (["{db}_{test}.txt"], "pg_read_only.txt", "db=pg test=read_only"),
        (["{db+}_{n}.txt"], "my_sql_16.txt", "db=my_sql n=16"),
        (["mrg.{step}"], "res/mrg.l.i0", "step=l.i0"),
        (["t{n}.csv"], "runs/out_t4.csv", "n=4"),
        (["{db}/**/t{n}.csv"], "pg/t4.csv", "db=pg n=4"),
        (["runs/{db}/**/t{n}.csv"], "runs/pg/a/b/t4.csv", "db=pg n=4"),
        (["{db}-{db}.csv"], "pg-16.csv", "db=pg 16"),
        (["a-{n}.csv", "{db}.csv"], "b-1.csv", "db=b-1"),
        (["!rel.*"], "mrg.x", ""),
        (["!rel.*", "{kind}.{step}"], "rel.x", None),
        (["a.csv"], "data.csv", None),
        (["/a.csv"], "x/a.csv", None),
        (["runs/*.csv"], "runs/a/b.csv", None),
    ],
)
def test_a_pattern_takes_parts_of_a_path(patterns, name, parts):
    found = NamePatterns("paths", patterns).parts(name)
    assert (found if found is None else " ".join(map("=".join, found.items()))) == parts


def test_a_pattern_over_values_matches_all_of_one():
    patterns = NamePatterns("split", ["*.{library}Benchmark.{test}"], over_paths=False)
    assert patterns.parts("st.orm.jdbc.JdbcBenchmark.get/1") == {"library": "Jdbc", "test": "get/1"}
    assert patterns.parts("JdbcBenchmark.get") is None


@pytest.mark.parametrize("name", ["a*b?.csv", "{x}[1].csv", "!a]", "é (1)\\.csv"])
def test_a_literal_matches_only_itself(name):
    patterns = NamePatterns("paths", [literal(name)])
    assert (patterns.parts(name), patterns.parts("axbx.csv")) == ({}, None)


@pytest.mark.parametrize("pattern", ["{}.csv", "{a.csv", "a}.csv", "{{a}}"])
def test_a_brace_without_a_name_is_refused(pattern):
    with pytest.raises(InputError, match="a brace without a name"):
        NamePatterns("paths", [pattern])


def test_parts_are_renamed_merged_and_dropped():
    assert renamed(["{a}/{b+}_{c}[{]c}"], {"a": "db", "b": "db", "c": ""}) == ["{db}/{db+}_*[{]c}"]
