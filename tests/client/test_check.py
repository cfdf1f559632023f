"""The gate, over local files."""

from pathlib import Path

import pytest
from markdown_it import MarkdownIt

COMPARED = "compare: {along: config, base: old}"


@pytest.fixture
def check(cli, write):
    def of(old, new, *flags, better="higher", blocks=(COMPARED,), more="", test="scan"):
        rows = [
            f"{test},{config},{run},{value}\n"
            for config, values in (("old", old), ("new", new))
            for run, value in enumerate(values, 1)
        ]
        write("runs.csv", "test,config,run,score\n" + "".join(rows) + more)
        read = f"{{dims: [test, config], repeat: run, better: {{score: {better}}}}}"
        fences = [f"```table\nid: t{place}\nfrom: runs\n{keys}\n```\n" for place, keys in enumerate(blocks)]
        write("report.md", f"---\ndata: {{runs: {{files: runs.csv, read: {read}}}}}\n---\n" + "".join(fences))
        return cli("check", "report.md", *flags)

    return of


@pytest.mark.parametrize(
    ("old", "new", "better", "status"),
    [
        ([100], [94], "higher", 1),
        ([100], [95], "higher", 0),
        ([100], [100], "higher", 0),
        ([100], [200], "higher", 0),
        ([100], [106], "lower", 1),
        ([100], [105], "lower", 0),
        ([100], [50], "lower", 0),
        ([100, 101, 99], [90, 91, 89], "higher", 1),
        ([100, 140, 70], [90, 120, 60], "higher", 0),
        ([100, 100], [90, 90], "higher", 1),
        ([100, 101], [0, 0], "higher", 1),
        ([0], [3], "lower", 1),
        ([0], [3], "higher", 0),
        ([0], [0], "lower", 0),
        ([100], [-1], "higher", 2),
        ([100], [50], "none", 2),
        ([100], [], "higher", 2),
        ([], [100], "higher", 2),
    ],
)
def test_the_exit_status(check, old, new, better, status):
    outcome = check(old, new, better=better)
    assert outcome.status == status, outcome


def test_it_lists_the_cells(check):
    assert check([100], [90]).out.splitlines() == [
        "regression: t0: test=scan, score, new / old: -10.00% (single-run)",
        "failed: 1 of 1 ratio worse by over 5%",
    ]
    assert check([100, 140, 70], [90, 120, 60]).out.startswith("may be noise: t0: test=scan")


def test_a_small_real_change_fails_a_small_threshold(check):
    steady = [1000, 1001, 999, 1000], [985, 986, 984, 985]
    assert [check(*steady, "--max-regression", limit).status for limit in ("1%", "2%", "0.01")] == [1, 0, 2]


def test_a_missing_cell_among_good_ones_is_2(check):
    outcome = check([100], [100], more="load,old,1,5\n")
    assert (outcome.status, "missing: t0: test=load" in outcome.out) == (2, True)


def test_a_good_table_does_not_cover_for_a_blind_one(check):
    for blind in (f"{COMPARED}\nwhere: {{config: old}}", COMPARED.replace("old", "gone")):
        assert check([100], [100], blocks=[COMPARED, blind]).status == 2
        assert check([100], [100], "--table", "t0", blocks=[COMPARED, blind]).status == 0


@pytest.mark.parametrize("keys", ["", COMPARED, f"{COMPARED}\nshow: [ratios]"])
def test_a_failed_condition_is_1(check, keys):
    outcome = check([100], [200], blocks=[f"check: {{sla: score < 150}}\n{keys}"])
    assert (outcome.status, len(outcome.out.splitlines()), "failed check: t0" in outcome.out) == (1, 2, True)


def test_a_missing_report_or_data_file_is_2(check, cli):
    check([100], [100], "--summary", "summary.md")
    Path("runs.csv").unlink()
    for name in ("report.md", "none.md"):
        assert cli("check", name, "--summary", "summary.md").status == 2
    assert "incomplete" in Path("summary.md").read_text()


def test_the_summary_keeps_names_as_text(check):
    check([100], [90], "--summary", "summary.md", test="<b>a|b</b> `x` [y](z) @all")
    html = MarkdownIt("commonmark").enable("table").render(Path("summary.md").read_text())
    assert "<td><code>test=&lt;b&gt;a|b&lt;/b&gt; `x` [y](z) @all, score, new / old</code></td>" in html
    assert "<h3>Benchmarks failed" in html
