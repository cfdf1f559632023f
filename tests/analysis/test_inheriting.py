import jsonschema
import pytest
import yaml

from reports.analysis.language.document import parse
from reports.analysis.language.schema import block_schema
from reports.analysis.language.spec import BLOCK_KINDS, keys_of
from tests.analysis.reporting import block, mistake, report, values

PARENT = block(
    "where: {host: a, test: x}; derive: {twice: 2 * qps, half: qps / 2}; order: {host: [b, a]}; "
    "metrics: qps; compare: host; summary: [max]; digits: 1; color: none; center: max; facet: test"
)


def using(keys, parent="t", name="child", kind="table"):
    return f"```{kind}\nid: {name}\nuse: {parent}\n{keys}\n```\n"


def removing_all(kind):
    keys = set(keys_of(BLOCK_KINDS[kind])) - {"id", "title", "hidden", "from", "use"}
    return "\n".join(f"{key}: null" for key in sorted(keys))


@pytest.mark.parametrize("kind", ["table", "chart"])
def test_null_removes_any_inherited_key(kind):
    source = PARENT + using(removing_all(kind), kind=kind) + using("", "child", "grandchild", kind)
    blocks = parse(source).blocks
    for name, parent in {"child": "t", "grandchild": "child"}.items():
        assert blocks[name].spec == BLOCK_KINDS[kind](**{"id": name, "use": parent, "from": "d"})


def test_null_removes_one_entry_and_what_is_removed_is_not_merged_again():
    source = PARENT + using("derive: {twice: null}\nwhere: null") + using("where: {test: y}", "child", "last")
    spec = parse(source).blocks["last"].spec
    assert (list(spec.derive), list(spec.where)) == (["half"], ["test"])


@pytest.mark.parametrize(("condition", "kept"), [("null", [3]), ("{}", [1, 2, 3])])
def test_in_where_null_asks_for_no_value(condition, kept):
    source = block("where: {host: a}; rows: [test, host]") + using(f"where: {{host: {condition}}}")
    assert values(report(source, d="test,host,qps\nx,a,1\ny,b,2\nz,,3").tables["child"]) == kept


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("derive: {twcie: null}", "no inherited `derive` entry `twcie`; did you mean `twice`?"),
        ("sumary: null", "did you mean `summary`?"),
        ("hidden:", "`hidden`"),
    ],
)
def test_a_null_that_removes_nothing_known_is_a_mistake(keys, message):
    problem = mistake(using(keys) + PARENT)
    assert (message in problem.message, problem.line) == (True, 4)


def test_the_schema_takes_null_where_a_block_does():
    schema = jsonschema.Draft202012Validator(block_schema())
    for keys in (*map(removing_all, BLOCK_KINDS), "derive: {a: null}\ngroup: {a: null}\ncheck: {a: null}"):
        schema.validate(yaml.safe_load(f"use: t\n{keys}"))
    assert not schema.is_valid({"use": "t", "hidden": None})
