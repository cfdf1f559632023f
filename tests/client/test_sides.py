"""Which values meet in a ratio, and which zeros are no gain."""

import pytest

DESCRIBING = (
    "engine,language,test,qps\nalder,C,get,900\nalder,C,put,400\nbirch,Rust,get,1080\nbirch,Rust,put,360\n"
)
REFERENCE = """command,mean,stddev,median,user,system,min,max,parameter_level
cat big.log,0.21,0.01,0.21,0.01,0.19,0.2,0.23,
zip -3 big.log,1.42,0.02,1.41,1.3,0.1,1.39,1.46,3
zip -7 big.log,2.95,0.03,2.94,2.8,0.1,2.9,3.01,7
"""


@pytest.fixture
def check(cli, write):
    def of(*texts, keys="compare: build", flags=()):
        names = [write(f"{index}.csv", text).name for index, text in enumerate(texts)]
        write("r.md", f"---\ndata: {{d: {{files: {names}}}}}\n---\n```table\nfrom: d\n{keys}\n```\n")
        return cli("check", "r.md", *flags)

    return of


def cells(outcome, metric, kind="ratio"):
    return [cell for cell in outcome.json["tables"][metric]["cells"] if cell["kind"] == kind]


@pytest.mark.parametrize(
    ("metric", "old", "form", "status"),
    [
        ("time_ms", 8.1, "ratio", 2),
        ("time_ms", 8.1, "difference", 2),
        ("latency", 120, "percent", 2),
        ("time_s", 0.01, "ratio", 0),
        ("errors", 120, "ratio", 0),
    ],
)
def test_a_time_of_zero_is_no_gain_unless_rounding_explains_it(check, metric, old, form, status):
    rows = f"test,build,{metric}\nparse,old,{old}\nparse,new,0\nemit,old,11\nemit,new,11\n"
    outcome = check(rows, keys=f"compare: {{along: build, as: {form}}}")
    assert (outcome.status, "a time of 0 is no measurement" in outcome.out) == (status, bool(status))


@pytest.mark.parametrize(
    ("metric", "new", "merge", "words", "direction"),
    [
        ("qps", 110, (77, 0), "1 fell to zero", None),
        ("errors", 90, (0, 77), "1 rose from zero", None),
        ("qps", 90, (77, 0), "1 fell to zero", "worse"),
    ],
)
def test_a_summary_tells_of_the_zeros_that_it_leaves_out(cli, write, metric, new, merge, words, direction):
    write(
        "r.csv",
        f"test,build,{metric}\nscan,old,100\nscan,new,{new}\n"
        + "merge,old,{}\nmerge,new,{}\n".format(*merge),
    )
    assert f"from 1 of 2 rows; {words}" in cli("compare", "r.csv").out
    [summary] = cells(cli("compare", "r.csv", "--json"), metric, "summary")
    assert (summary["direction"], summary["flags"]) == (direction, ["zero"])


def test_a_column_that_describes_the_sides_is_set_aside(cli, write, check):
    outcome = cli("compare", write("r.csv", DESCRIBING), "--along", "engine", "--json")
    assert [cell["value"] for cell in cells(outcome, "qps")] == [1.2, 0.9]
    assert "`language` changes with `engine`" in outcome.json["tables"]["qps"]["warnings"][0]
    assert check(DESCRIBING, keys="compare: engine").status == 1


@pytest.mark.parametrize("name", ["size", "threads"])
def test_the_gate_does_not_set_other_work_aside(check, name):
    assert check(f"build,test,{name},qps\nold,get,100,900\nnew,get,10,950\n").status == 2


def test_a_reference_meets_each_value_of_the_parameter_that_it_lacks(cli, write):
    outcome = cli("compare", write("r.csv", REFERENCE), "--along", "test", "--base", "cat big.log", "--json")
    assert [round(cell["value"], 2) for cell in cells(outcome, "mean")] == [6.76, 14.05]


def test_but_not_where_another_file_has_gained_a_column(check):
    assert check("build,qps\nold,100\n", "build,threads,qps\nnew,2,150\nnew,4,300\n").status == 2
    assert check("build,threads,qps\nold,,100\nnew,2,150\nnew,4,300\n").status == 0


def test_the_gate_names_allow_new_only_where_it_helps(check):
    rows = "test,build,qps\nscan,old,900\nscan,new,905\nmerge,{},77\n"
    assert ["--allow-new" in check(rows.format(side)).out for side in ("new", "old")] == [True, False]
