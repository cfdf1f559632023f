"""The block keys `paths` and `split`, ranked orders, and a table of summaries alone."""

import pytest

from tests.analysis.reporting import block, cells, dataset, everything_rendered, mistake, table, values

RUNS = {
    f"logs/{db}/t{n}.csv": f"test,qps\nx,{qps * n}" for db, qps in (("my", 10), ("pg", 15)) for n in (1, 4)
}
TESTS = "test,ms\np.JdbcBench.get,2\np.JdbcBench.put,4\np.OrmBench.get,3\np.OrmBench.put,8\n"
RIVALS = "test,db,ms\nx,a,4\nx,b,1\nx,c,3\ny,a,40\ny,b,90\ny,c,20\nz,a,1\n"


def test_paths_apply_before_where():
    computed = table("paths: '{db}/t{threads}.*'; where: {threads: 4}; compare: db", dataset(RUNS))
    assert (values(computed), values(computed, "ratio"), computed.warnings) == ([40, 60], [1.5], [])


@pytest.mark.parametrize(("paths", "warnings"), [("'my/t{n}.*'", 1), ("['!pg/*', '{db}/t{n}.*']", 0)])
def test_other_files_are_left_out_and_missed_unless_that_is_said(paths, warnings):
    computed = table(f"paths: {paths}", dataset(RUNS | {"vm.csv": "host,cs\nh,5"}))
    assert (values(computed), len(computed.warnings)) == ([10, 40], warnings)
    assert all("2 files" in each for each in computed.warnings)


def test_a_part_named_run_numbers_repeats_and_a_star_pools_nothing():
    assert [each["n"] for each in cells(table("paths: '{db}/t{run}.*'", dataset(RUNS)), "value")] == [2, 2]
    assert "nothing says that they are repeats" in mistake(block("paths: '{db}/*'"), d=dataset(RUNS)).message


def test_a_column_gives_way_to_a_part_of_its_name():
    [first, *_] = cells(table("paths: '{test}/t{n}.*'", dataset(RUNS)), "value")
    assert first["dims"] == {"csv_test": "x", "test": "my", "n": "1"}


@pytest.mark.parametrize("pattern", ["*.{db}Bench.{test}", "*.{db}Bench.{method}"])
def test_split_takes_the_place_of_the_values(pattern):
    assert values(table(f"split: {{test: '{pattern}'}}; compare: db", TESTS), "ratio") == [1.5, 2]


def test_split_pools_nothing_and_loses_nothing():
    assert values(table("split: {test: '*.{db}Bench.*'}", TESTS)) == [2, 4, 3, 8]
    partly = table("split: {test: '*.Jdbc{kind}.{test}'}", TESTS)
    assert (sorted(values(partly)), "2 values" in partly.warnings[0]) == ([2, 3, 4, 8], True)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("paths: '{db}.json'", "no file's name matches; the first is `results.csv`"),
        ("paths: '{db.csv'", "a brace without a name"),
        ("paths: '{metric}.csv'", "may not be named `metric`"),
        ("split: {tset: '{a}.{b}'}", "did you mean `test`"),
        ("split: {test: '{a}/{b}'}", "no value of `test` matches"),
        ("split: {test: '*.{test}'}", "`p.JdbcBench.get` and `p.OrmBench.get` would become one"),
        ("show: summary", "no summary to show"),
    ],
)
def test_mistakes(keys, message):
    problem = mistake(block(keys), d=TESTS)
    assert (message in problem.message, problem.line) == (True, 4)


@pytest.mark.parametrize(("order", "levels"), [("best", "cba"), ("worst", "abc"), ("highest", "abc")])
def test_a_ranking_goes_by_the_rows_that_all_have(order, levels):
    assert table(f"order: {{db: {order}}}; compare: db", RIVALS).axes["db"].levels == list(levels)


def test_best_needs_a_direction():
    assert "has no direction" in mistake(block("order: {db: best}"), d="db,q\na,1.5\nb,2.5").message


def test_a_table_can_show_only_its_summary():
    computed = table("compare: db; summary: geomean; show: summary", RIVALS).for_readers()
    assert values(computed, "summary") == pytest.approx([0.75, 0.375**0.5])
    assert set(computed.cells["kind"]) == {"summary"}
    assert everything_rendered(computed)
