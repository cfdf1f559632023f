import pytest

from tests.corpus import CORPUS, SHARED, needs_corpus
from tests.formats.reading import table, values

pytestmark = needs_corpus


def stated(name, index):
    """The number that the corpus lists as a file's nth fact."""
    lines = [line.split("\t") for line in (CORPUS / "FACTS.tsv").read_text().splitlines()]
    return [(float(value), unit, better) for file, _, value, unit, better in lines[1:] if file == name][index]


@pytest.mark.parametrize(
    ("name", "index", "metric", "dims"),
    [
        ("long_no_header_languages.csv", 0, "value", {"config": "c", "test": "iteration_pi_sum"}),
        ("wide_no_header_qps.csv", 1, "value", {"test": "point-query_range=100", "config": "col-3"}),
        ("wide_versions_as_columns_already_ratios.csv", 1, "value", {"config": "8.11.4"}),
        ("title_rows_commented_header.tsv", 1, "value", {"thd": "1024", "config": "MariaDB-5.5.30"}),
        ("markdown_missing_cells.md", 1, "value", {"label": "zig*", "config": "matmul"}),
        (
            "markdown_three_tables_thousands.md",
            0,
            "avg ops/sec",
            {"test": "Point Lookups", "name": "scan-del"},
        ),
        (
            "markdown_three_tables_thousands.md",
            1,
            "avg micros/op",
            {"test": "Short Range Scans", "name": "v1"},
        ),
        ("markdown_html_plusminus.md", 1, "energy", {"language": "Rust"}),
        ("transposed_metrics_as_rows.md", 0, "requests/sec", {"test": "Summary"}),
        ("transposed_metrics_as_rows.md", 1, "avg latency", {"test": "Summary"}),
        ("transposed_metrics_as_rows.md", 2, "memory usage", {"test": "Resource Usage"}),
    ],
)
def test_facts(name, index, metric, dims):
    rows = table(CORPUS / "tables" / name)
    value, unit, better = stated(f"tables/{name}", index)
    assert value in values(rows, metric, **dims)
    [found] = [each for each in rows.metrics if each.name == metric]
    if metric != "value" or found.unit:
        assert (found.unit, found.better) == (unit, better)


@pytest.mark.parametrize(
    ("path", "dimensions", "height"),
    [
        ("meltdown/qps.csv", ["test", "threads", "kernel"], 144),
        ("meltdown/spectre.csv", ["bp", "workload", "threads", "config"], 72),
        ("meltdown/as-published.txt", ["title", "test", "concurrency"], 45),
        ("corpus/studies/versions.abs.tsv", ["test", "config"], 165),
        ("corpus/studies/versions.rel.grouped.txt", ["title", "test", "config"], 128),
        ("corpus/studies/efficiency.txt", ["test", "dbms"], 190),
        ("corpus/studies/concurrency.abs.txt", ["title", "test", "config"], 387),
        ("corpus/studies/hammerdb.abs.csv", ["test"], 7),
        ("corpus/studies/ibench.abs.txt", ["tag", "family"], 9),
        ("corpus/studies/history.rel.csv", ["test", "config"], 75),
        ("corpus/studies/recall.txt", ["test"], 171),
    ],
)
def test_studies_read_with_no_options(path, dimensions, height):
    rows = table(SHARED / path)
    assert (rows.dimensions, rows.frame.height) == (dimensions, height)
    assert not any("same dimensions" in warning.message for warning in rows.warnings)
