"""Runs that only the titles over them tell apart."""

import pytest

from tests.formats.tool_output import column, read_text

RUNS = {
    "rps": "Running 9s test @ http://a/\n2 threads and 4 connections\n90 requests in 9s, 1KB read\n"
    "Requests/sec: {}\n",
    "real_time": "Benchmark  Time  CPU  Iterations\nBM_a  {} ns  4 ns  100\n",
    "rate": "sort x {} ops/sec ±1.00% (90 runs sampled)\n",
    "elapsed": " Performance counter stats for 'a':\n\n  {}.0 seconds time elapsed\n",
}


def page(layout, titles, metric="rps"):
    runs = (layout.format(title, RUNS[metric].format(number)) for number, title in enumerate(titles, 1))
    return read_text("# Results of 4 May\n\n" + "\n".join(runs))


@pytest.mark.parametrize("metric", RUNS)
def test_runs_under_other_headings_are_no_repeats(metric):
    rows = page("## {}\n```\n{}```\n", ["nginx", "caddy"], metric)
    assert (column(rows, metric, title="nginx"), column(rows, metric, title="caddy")) == ([1], [2])
    assert len(set(column(rows, "test"))) == 1


@pytest.mark.parametrize(
    "layout",
    [
        "# {}\n{}",
        "{}:\n{}",
        "=== {} ===\n{}",
        "// {}\n{}",
        "{}\n\n```\n{}```\n",
        "<summary><b>{}</b></summary>\n{}",
    ],
)
def test_forms_of_a_title(layout):
    assert column(page(layout, ["v1.2", "v1.3"]), "title") == ["v1.2", "v1.3"]


@pytest.mark.parametrize(
    "titles",
    [("a", "a"), ("Run 1", "Run 2"), ("1", "2"), ("First run", "Second run"), ("10:00:01", "10:00:12")],
)
def test_titles_that_count_repeats_are_no_dimension(titles):
    rows = page("=== {} ===\n{}", titles)
    assert ("title" in rows.dimensions, column(rows, "run")) == (False, ["1", "2"])


def test_repeats_under_each_title():
    rows = page("## {}\n{}", [f"{server}, run {run} of 2" for server in ("nginx", "caddy") for run in (1, 2)])
    assert (column(rows, "rps", title="caddy"), column(rows, "run", title="caddy")) == ([3, 4], ["1", "2"])


def test_what_a_tool_prints_after_its_results_is_no_title_of_the_next():
    assert "title" not in read_text(f"{RUNS['rps'].format(1)}\n** Stats **\n\nErrors:\n" * 2).dimensions
