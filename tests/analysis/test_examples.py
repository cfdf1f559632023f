"""The examples, and the blocks in the reference, compute cleanly over the examples' data."""

import re
import runpy

import jsonschema
import pytest
import yaml

from reports.analysis.language.document import parse
from reports.analysis.language.schema import block_schema
from reports.analysis.language.spec import BLOCK_KINDS, FrontMatter, keys_of
from tests.analysis.reporting import EXAMPLES, ROOT, datasets_of, everything_rendered, report

REPORTS = sorted(EXAMPLES.glob("*/report.md"))
REFERENCE = "".join((ROOT / "docs" / name).read_text() for name in ("report-language.md", "charts.md"))
DOCUMENTED = re.findall(r"^````markdown\n(.*?)^````$", REFERENCE, re.DOTALL | re.MULTILINE)
SCHEMA = jsonschema.Draft202012Validator(block_schema())


@pytest.fixture(scope="module")
def datasets():
    each = [datasets_of(parse(path.read_text()), path.parent) for path in REPORTS]
    together = {name: data for own in each for name, data in own.items()}
    assert len(together) == sum(map(len, each)), "the demo puts them in one project"
    return together


def assert_clean(source, computed):
    assert computed.tables
    assert not computed.errors
    assert [each.error for each in computed.references.values() if each.error] == []
    for table in computed.tables.values():
        assert table.warnings == []
        everything_rendered(table.for_readers(), most_cells=1)
    for text in re.findall(r"^```(?:table|chart)\n(.*?)^```$", source, re.DOTALL | re.MULTILINE):
        # A reader of YAML 1.1 takes the key `on` for true.
        SCHEMA.validate(yaml.safe_load(text.replace(" on:", ' "on":')))


@pytest.mark.parametrize("path", REPORTS, ids=lambda path: path.parent.name)
def test_examples(path, datasets):
    source = path.read_text()
    assert_clean(source, report(source, **datasets))
    assert ("The data is generated" in source) == (path.parent / "generated.csv").exists()


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*/generated.csv")), ids=lambda path: path.parent.name)
def test_generated_data_is_the_generators(path):
    generator = runpy.run_path(EXAMPLES / "generate.py")
    assert path.read_text() == generator["text_of"](generator[path.parent.name])


@pytest.mark.parametrize("source", DOCUMENTED, ids=range(len(DOCUMENTED)))
def test_the_reference(source, datasets):
    assert_clean(source, report(source, EXAMPLES, **datasets))


def test_the_reference_names_every_key():
    keys = {key for model in (*BLOCK_KINDS.values(), FrontMatter) for key in keys_of(model)}
    assert {key for key in keys if f"`{key}`" not in REFERENCE} == set()
    assert len(DOCUMENTED) >= 8


@pytest.mark.parametrize(
    "keys", [{"form": "d"}, {"center": "mode"}, {"compare": {"base": "A"}}, {"rows": "a", "series": "b"}]
)
def test_the_schema_refuses_mistakes(keys):
    assert not SCHEMA.is_valid(keys)
