import pytest

from reports.analysis.language.document import decode, parse
from reports.analysis.local import data_files
from results.formats.problems import InputError
from tests.analysis.reporting import block, mistake, report, values

DATA = "test,threads,config,qps,rate\nscan,1,old,10,1\nscan,1,new,12,1\nscan,2,old,20,1\nscan,2,new,22,1"

TABLE_MISTAKES = [
    ("wher: {}", "no key `wher`; did you mean `where`?"),
    ("where: {thread: 1}", "no dimension `thread`; did you mean `threads`?"),
    ("where: {qps: 1}", "`qps` is a metric, and a dimension is expected"),
    ("where: {test: scna}", "no row is left: no `test` value `scna`; did you mean `scan`?"),
    ("where: {threads: {mni: 1}}", "did you mean `min`?"),
    ("where: {threads: {min: many}}", "`many` cannot be compared with `1`"),
    ("where: [a]", "expected keys and values"),
    ("where: {test: *an}", "put a pattern that starts with * in quotes"),
    ("where: {test: [a}", "not valid YAML"),
    ("from: e", "`from` is given twice"),
    ("use: tt", "no block `tt`; did you mean `t`?"),
    ("use: t", "`t` ends up using itself"),
    ("group: {kind: {by: tset, a: b}}", "did you mean `test`?"),
    ("group: {kind: {a: b}}", "`group.kind` needs `by`"),
    ("group: {test: {by: test, a: b}}", "there is already a dimension `test`"),
    ("group: {kind: {by: test}}", "a group needs patterns"),
    ("reduce: {over: thread, stat: mean}", "did you mean `threads`?"),
    ("reduce: {over: threads, stat: medain}", "did you mean `median`?"),
    ("reduce: {over: threads}", "`reduce` needs `stat`"),
    ("join: tt", "no block `tt`; did you mean `t`?"),
    ("join: t", "`t` ends up joining itself"),
    ("derive: {a: qsp * 2}", "did you mean `qps`?"),
    ("derive: {a: qps *}", "ends where a name or a number is expected"),
    ("derive: {a: qps 2}", "expected an operator before `2`"),
    ("derive: {a: (qps}", "a `)` is missing"),
    ("derive: {a: sqr(qps)}", "did you mean `sqrt`?"),
    ("derive: {a: qps * test}", "`test` has the value `scan`, which is not a number"),
    ("derive: {a: qps > 1}", "belongs under `check`"),
    ("derive: {a: \"len('x')\"}", "no function `len`"),
    ("check: {a: qps}", "expected a condition"),
    ("check: {a: 1 < qps < 2}", "join conditions with `and`"),
    ("metrics: [qsp]", "no metric `qsp`; did you mean `qps`?"),
    ("order: {config: natrual}", "did you mean `natural`?"),
    ("order: {config: size}", "has no order by size"),
    ("order: {confg: natural}", "did you mean `config`?"),
    ("center: medain", "did you mean `median`?"),
    ("compare: {along: confg}", "did you mean `config`?"),
    ("compare: {base: old}", "`compare` needs `along`"),
    ("compare: {along: config, base: odl}", "did you mean `old`?"),
    ("compare: {along: config, pairs: {a: [new, odl]}}", "did you mean `old`?"),
    ("compare: {along: config, pairs: {a: [new]}}", "at least 2"),
    ("compare: {along: config, base: old, pairs: {a: [new, old]}}", "not both"),
    ("compare: {along: config, within: config}", "cannot be compared within itself"),
    ("compare: {along: config, within: file}", "`file` must also be placed"),
    ("compare: {along: config, as: percnt}", "did you mean `percent`?"),
    ("compare: {along: config, as: share, base: old}", "a share has no `base`"),
    ("stats: {alpha: 2}", "less than 1"),
    ("changes: file", "`file` must be placed"),
    ("summary: [geomaen]", "did you mean `geomean`?"),
    ("show: [ratio]", "did you mean `ratios`?"),
    ("show: [ratios]", "no ratios to show without `compare`"),
    ("rows: [test, test]", "`test` is placed twice"),
    ("cols: [thread]", "did you mean `threads`?"),
    ("facet: [thread]", "did you mean `threads`?"),
    ("rename: {old: new}", "two values of `config` would have the same name"),
    ("rename: {confg: {a: b}}", "did you mean `config`?"),
    ("digits: two", "expected a whole number, not `two`"),
    ("color: shad", "did you mean `shade`?"),
    ("drill: tt", "did you mean `t`?"),
    ("drill: {block: t, on: {confg: config}}", "did you mean `config`?"),
    ("hidden: maybe", "expected true or false"),
]
CHART_MISTAKES = [
    ("type: lien", "did you mean `line`?"),
    ("type: scatter", "needs one metric for `x` and another for `y`"),
    ("x: thread", "did you mean `threads`?"),
    ("y: qsp", "did you mean `qps`?"),
    ("series: confg", "did you mean `config`?"),
    ("log: z", "expected one of `x`, `y`"),
    ("pareto: true", "needs `type: scatter`"),
    ("rows: [test]", "no key `rows`"),
]


@pytest.mark.parametrize(
    ("kind", "keys", "message"),
    [*(("table", *each) for each in TABLE_MISTAKES), *(("chart", *each) for each in CHART_MISTAKES)],
)
def test_a_mistake_gets_its_line_and_a_way_out(kind, keys, message):
    problem = mistake("---\ntitle: T\n---\nProse.\n\n" + block(keys, kind), d=DATA)
    assert message in problem.message
    assert problem.line == 9


def test_the_line_is_that_of_the_innermost_key():
    assert mistake("```table\nfrom: d\ncompare:\n  along: config\n  base: odl\n```", d=DATA).line == 5


@pytest.mark.parametrize(
    ("source", "line", "message"),
    [
        ("```table\nfrom: dd\n```", 2, "no dataset `dd`; did you mean `d`?"),
        ("```table\ntitle: x\n```", 1, "needs `from`"),
        (block("") + block(""), 7, "two blocks have the id `t`"),
        ("---\ntitel: x\n---\n", 2, "did you mean `title`?"),
        ("---\nparams: {size: 1}\n---\n" + block("title: ${szie}"), 7, "did you mean `size`?"),
        (block("rows: [test]; cols: [config]"), 1, "rows of one cell differ in `threads`"),
    ],
)
def test_mistakes_of_a_whole_block_or_report(source, line, message):
    problem = mistake(source, d=DATA)
    assert (problem.line, message in problem.message) == (line, True)


def test_an_unknown_param_is_refused():
    with pytest.raises(InputError, match="did you mean `size`"):
        parse("---\nparams: {size: 1}\n---\n", {"szie": "2"})


@pytest.mark.parametrize("data", [b"", b"\xff", b"a\0"])
def test_what_is_not_text_is_refused(data):
    with pytest.raises(InputError, match="the report"):
        decode(data)


@pytest.mark.parametrize("pattern", ["nothing.csv", "/results.csv", "''"])
def test_files_that_cannot_be_found(pattern, tmp_path):
    with pytest.raises(InputError, match=r"`data\.d`"):
        list(data_files(parse(f"---\ndata: {{d: {{files: {pattern}}}}}\n---\n"), tmp_path))


def test_a_failing_block_leaves_the_others():
    source = block("where: {test: gone}", block_id="bad") + block("metrics: qps") + "{{ bad }}"
    computed = report(source, d=DATA)
    assert (list(computed.errors), computed.errors["bad"].line) == (["bad"], 4)
    assert values(computed.tables["t"]) == [10, 12, 20, 22]
    assert computed.numbers == ["the block `bad` failed"]
