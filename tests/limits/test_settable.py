"""The limits of the packages that run without Django: exact, and set by the environment."""

import re
import subprocess

import polars as pl
import pytest

from reports.analysis.compute import compute
from reports.analysis.language.document import decode, parse
from reports.analysis.language.markup import markdown
from reports.analysis.stages import fold
from results.formats.column_hints import ColumnHints
from results.formats.combine import combine_files
from results.formats.folders.bundle import read_bundle
from results.formats.limits import limits
from results.formats.options import parse_options
from results.formats.problems import InputError
from tests.formats.test_bundle import zipped
from tests.formats.test_table_dialects import xlsx
from tests.limits.hostile import SMALL, block, wide
from tests.running import BENCHSITE, CHECKOUT, DEADLINE, clean_environment

RUNS = b"test,config,qps,p99\na,old,1,5\na,new,2,\nb,old,3,\nb,new,4,\nb,new,5,\n"  # 5 values
DIAGONAL = b"test,config,qps\na,x,1\nb,y,2\nc,z,3\n"


def read(data, **options):
    return read_bundle([("f", data)], parse_options(options.items()), ColumnHints())


def tables(text, data=RUNS):
    dataset = combine_files([(file.name, file.rows) for file in read(data).files])
    computed = compute(parse(decode(text.encode())), {"runs": dataset})
    if computed.errors:
        raise InputError(*computed.errors.values())
    return computed.tables


# A limit, something that needs exactly so much of it, and how much.
EXACT = [
    ("columns", lambda: read(wide(7, 2)), 7),
    ("file_cells", lambda: read(SMALL + b"a,1\n" * 299), 600),
    ("file_cells", lambda: read(zipped({f"{n}.csv": SMALL for n in range(8)})), 4),
    ("irregular_lines", lambda: read(b"test   qps\n" + b"scan   10\n" * 9), 10),
    ("irregular_lines", lambda: read(b"goos: linux\n" + b"BenchmarkA-4 100 12.5 ns/op\n" * 9), 10),
    ("irregular_lines", lambda: read(b'[{"test": "a", "qps": [1, 2, 3]}]'), 3),
    ("irregular_cells", lambda: read(b"test=a qps=1\ntest=b qps=2\n"), 4),
    ("workbook_cells", lambda: read(xlsx(data=[["test", "qps"], *[["a", 1]] * 99])), 300),
    ("pattern_characters", lambda: read(b"qps 5\n", line=r"(?P<qps>\d+)"), 12),
    ("report_bytes", lambda: tables("x" * 100), 100),
    ("report_bytes", lambda: tables("|a|b|\n|-|-|\n" + "|||\n" * 50), 828),
    ("blocks", lambda: tables(block("") * 3), 3),
    ("yaml_depth", lambda: tables(block("where: {test: [a]}")), 3),
    ("expression_depth", lambda: tables(block("derive: {x: (((qps)))}")), 3),
    ("expression_parts", lambda: tables(block("derive: {x: qps + p99 + 1}")), 5),
    ("facets", lambda: tables(block("facet: config"), DIAGONAL), 3),
    ("table_cells", lambda: tables(block("rows: [test, config, metric]")), 5),
    ("table_cells", lambda: tables(block("metrics: qps\ncompare: config")), 6),
    ("table_cells", lambda: tables(block("metrics: qps\ncompare: {along: config, as: share}")), 8),
    ("table_cells", lambda: tables(block("cols: config"), DIAGONAL), 9),
    ("report_cells", lambda: tables(block("") * 2), 10),
]


@pytest.mark.parametrize(("name", "attempt", "needed"), EXACT, ids=[f"{a}-{c}" for a, _, c in EXACT])
def test_a_limit_is_exact(set_limits, name, attempt, needed):
    set_limits(**{name: needed})
    attempt()
    set_limits(**{name: needed - 1})
    with pytest.raises(InputError, match=r"limit|more than \d+ deep|over \d+ parts"):
        attempt()


def test_a_regular_csv_is_not_held_to_the_limits_of_other_text(set_limits):
    set_limits(irregular_lines=10, irregular_cells=10)
    assert read(SMALL + b"a,1\n" * 299).files[0].rows.frame.height == 300


def test_too_large_a_table_is_refused_before_it_is_built(set_limits, monkeypatch):
    set_limits(table_cells=4)
    monkeypatch.setattr(fold, "_fold_metric", lambda *_: pytest.fail("a metric was folded"))
    with pytest.raises(InputError, match="5 cells or more, over the limit of 4; narrow it"):
        tables(block(""))


def test_a_million_rows_of_three_metrics_may_be_compared():
    row = pl.int_range(1_000_000)
    frame = pl.select(
        test=pl.format("t{}", row // 25),
        config=pl.format("c{}", row % 5),
        **dict.fromkeys(("qps", "tps", "p99"), row % 7 + 1),
    )
    [table] = tables(block("compare: config"), frame.write_csv().encode()).values()
    assert dict(table.cells["kind"].value_counts().rows()) == {"value": 600_000, "ratio": 480_000}


def test_700_charts_and_700_facets_are_allowed():
    charts = (
        "```chart\nid: first\nfrom: runs\nx: config\nfacet: test\n```\n" + "```chart\nuse: first\n```\n" * 699
    )
    assert len(parse(decode(charts.encode())).blocks) == 700
    data = "test,config,qps\n" + "".join(f"t{number},old,1\n" for number in range(700))
    table = tables(charts.partition("```\n```")[0] + "```", data.encode())["first"]
    assert len(table.axes[table.layout.facet[0]].levels) == 700


def test_short_rows_under_a_wide_header_do_not_multiply_a_comment():
    text = ("|a" * 256 + "\n" + "|-" * 256 + "\n" + "a\n" * 256 + "\n") * 12
    assert len(markdown().parse(text)) < 4 * len(text)
    assert markdown().render("|a|b|\n|-|-|\n|1|\n").count("<td>") == 2


def test_references_in_one_paragraph_keep_their_lines():
    text = "one {{ a }} {{\n}} [{{ b }}](x)\n\n{{ c }}\n`{{ d }}`\n*{{ e }}* {{" + "f" * 2001 + "}}"
    assert parse(text).references == {"a": 1, "b": 2, "c": 4, "e": 6}


def test_each_documented_variable_sets_its_own_limit_and_has_its_default(monkeypatch):
    source = (CHECKOUT / "results/formats/limits.py").read_text()
    manual = dict(re.findall(r"^\| `(\w+)` \| `(\d+)`", (CHECKOUT / "docs/settings.md").read_text(), re.M))
    defaults, changed = vars(limits.__wrapped__()), set()
    for variable in re.findall(r"BENCHSITE_\w+", source):
        monkeypatch.setenv(variable, manual[variable])
        assert vars(limits.__wrapped__()) == defaults
        monkeypatch.setenv(variable, "7")
        changed |= {name for name, value in vars(limits.__wrapped__()).items() if value != defaults[name]}
        monkeypatch.setenv(variable, "")
    assert changed == defaults.keys()


@pytest.mark.parametrize("text", ["0", "-1", "1e6", "101", "²"])
def test_a_wrong_value_names_its_variable(monkeypatch, text):
    monkeypatch.setenv("BENCHSITE_MAX_YAML_DEPTH", text)
    with pytest.raises(InputError, match="BENCHSITE_MAX_YAML_DEPTH must be a whole number, from 1 to 100"):
        limits.__wrapped__()


def test_a_command_without_a_server_takes_its_limits_from_the_environment(tmp_path):
    environment = clean_environment(tmp_path, BENCHSITE_MAX_COLUMNS="3")
    done = subprocess.run(
        [BENCHSITE, "read", "-"],
        input=RUNS,
        env=environment,
        capture_output=True,
        timeout=DEADLINE,
        check=False,
    )
    assert (done.returncode, b"4 columns, over the limit of 3" in done.stderr) == (2, True)
