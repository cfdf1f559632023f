"""The baseline of a block that names none."""

import pytest

FAST, SLOW, OTHER = (f"test,qps\nscan,{qps}\n" for qps in (100, 50, 51))
BY_FOLDER = ", read: {extract: ['path=^(?P<build>[^/]+)/']}"


@pytest.fixture
def check(cli, write):
    def of(files, listed, keys="compare: file", read=""):
        for name, text in files.items():
            write(name, text)
        write(
            "report.md", f"---\ndata: {{d: {{files: {listed}{read}}}}}\n---\n```table\nfrom: d\n{keys}\n```\n"
        )
        return cli("check", "report.md", "--json")

    return of


@pytest.mark.parametrize(
    ("fast", "slow", "listed"),
    [
        ("old.csv", "new.csv", "[old.csv, new.csv]"),
        ("stock.csv", "patched.csv", "[./stock.csv, patched.csv]"),
        ("v2.csv", "v1.csv", "[v2.csv, v1.csv]"),
        ("old.csv", "new.csv", "'*.csv'"),
        ("Before.csv", "After.csv", "'*.csv'"),
        ("new-order/qpsOld.csv", "new-order/qpsNew.csv", "'**/*.csv'"),
        ("baseline.csv", "a.csv", "'*.csv'"),
        ("main.csv", "feature.csv", "'*.csv'"),
        ("pg9.csv", "pg10.csv", "'*.csv'"),
        ("2026-01-31-b.csv", "2026-02-01-a.csv", "'*.csv'"),
    ],
)
def test_it_follows_the_list_of_files_or_their_names(check, fast, slow, listed):
    outcome = check({fast: FAST, slow: SLOW}, listed)
    [cell] = outcome.json["regressions"]
    assert (outcome.status, cell["to"], cell["value"]) == (1, fast, 0.5)


@pytest.mark.parametrize(
    ("fast", "slow", "listed", "status"),
    [
        ("stock", "patched", "[stock/*, patched/*]", 1),
        ("before", "after", "'*/r.csv'", 1),
        ("5.7", "8.0", "[8.0/*, 5.7/*]", 1),
        ("stock", "patched", "'*/r.csv'", 2),
    ],
)
@pytest.mark.parametrize("source", ["path", "column"])
def test_so_does_a_dimension_that_goes_with_the_files(check, fast, slow, listed, status, source):
    files = {f"{fast}/r.csv": FAST, f"{slow}/r.csv": SLOW}
    if source == "column":
        files = {f"{name}/r.csv": f"build,qps\n{name},{qps}\n" for name, qps in ((fast, 100), (slow, 50))}
    assert check(files, listed, "compare: build", BY_FOLDER if source == "path" else "").status == status


@pytest.mark.parametrize(
    ("fast", "slow", "status"), [("old", "new", 1), ("old", "x", 2), ("HBase", "x", 0), ("b", "a", 0)]
)
def test_in_one_file_the_first_row_is_the_baseline_unless_it_is_new_and_another_old(
    check, fast, slow, status
):
    files = {"r.csv": f"build,qps\n{slow},50\n{fast},100\n"}
    assert check(files, "r.csv", "compare: build").status == status


@pytest.mark.parametrize(
    ("names", "listed", "keys"),
    [
        (["stock.csv", "patched.csv"], "'*.csv'", "compare: file"),
        (["stock.csv", "patched.csv"], "'*.csv'", "compare: {along: file, base: first}"),
        (["9c04aa8.csv", "41de5b0.csv"], "'*.csv'", "compare: file"),
        (["old.csv", "new.csv"], "[new.csv, old.csv]", "compare: file"),
        (["old.csv", "b.csv", "a.csv"], "'*.csv'", "compare: {along: file, base: previous}"),
    ],
)
def test_a_baseline_by_chance_is_2_and_names_base(check, names, listed, keys):
    files = dict(zip(names, [FAST, SLOW, OTHER], strict=False))
    outcome = check(files, listed, keys)
    assert (outcome.status, "`base`" in outcome.json["errors"][0]["message"]) == (2, True)
    assert check(files, listed, f"compare: {{along: file, base: {names[0]}}}").status == 1
    assert check(files, listed, f"{keys}\norder: {{file: [{', '.join(names)}]}}").status == 1


@pytest.mark.parametrize(
    ("fast", "slow", "listed", "status"),
    [("old", "new", "'*/*'", 1), ("stock", "patched", "[stock/*, patched/*]", 1), ("b", "a", "'*/*'", 2)],
)
def test_groups_of_repeats_are_ordered_as_files_are(check, fast, slow, listed, status):
    files = {
        f"{name}/run{run}.csv": f"test,qps\nscan,{qps + run}\n"
        for name, qps in ((fast, 100), (slow, 50))
        for run in (1, 2, 3)
    }
    assert check(files, listed, "compare: file_group").status == status


def test_a_listed_file_that_gives_no_rows_is_2(check):
    outcome = check(
        {"old.csv": FAST, "a.csv": FAST.replace("100", "101"), "b.csv": ""}, "[old.csv, a.csv, b.csv]"
    )
    assert (outcome.status, "`b.csv`" in outcome.json["errors"][0]["message"]) == (2, True)


@pytest.mark.parametrize("base", ["first", "previous"])
def test_the_order_of_a_files_rows_stands(check, base):
    files = {"r.csv": "build,qps\nold,100\nnew,100\nnext,50\n"}
    outcome = check(files, "r.csv", f"compare: {{along: build, base: {base}}}")
    [cell] = outcome.json["regressions"]
    assert (outcome.status, cell["of"], cell["to"]) == (1, "next", "old" if base == "first" else "new")


def test_a_product_named_base_is_no_baseline(check):
    assert check({"a.csv": FAST, "OceanBase.csv": SLOW}, "[a.csv, OceanBase.csv]").status == 1
