"""Short reports over unedited real files, held to the numbers that their authors printed."""

import re
import statistics

import pytest

from reports.render.table.caption import findings
from reports.render.table.charts import chart_descriptions
from tests.analysis.reporting import block, cell, cells, explained, html, mistake, read, report, values
from tests.corpus import CORPUS, needs_corpus

pytestmark = needs_corpus
STUDIES = CORPUS / "studies"


def study(data, *blocks, folder=STUDIES):
    computed = report(f"---\ndata:\n  {data}\n---\n" + "".join(blocks), folder)
    assert not computed.errors
    return computed.tables


def lines_of(name):
    return [line.split() for line in (STUDIES / name).read_text().splitlines() if line.strip()]


def ratios_by(computed, *names):
    return {tuple((each | each["dims"])[name] for name in names): each for each in cells(computed, "ratio")}


def agreeing(ours, printed):
    """How many printed ratios there are, once each is found equal to the digits shown."""
    for key, text in printed.items():
        if ours[key]["value"] is None:
            assert (text, ours[key]["note"]) in (("1", "both zero"), ("inf", "baseline is zero")), key
        else:
            assert f"{ours[key]['value']:.{len(text.partition('.')[2])}f}" == text, key
    return len(printed)


VERSIONS = "d: {files: versions.abs.tsv, read: {value: qps}}"
GROUPS = """
group:
  kind:
    by: test
    point queries: ["*point*"]
    range queries without aggregation: ["range-*", "scan*"]
    range queries with aggregation: ["read-only*"]
    writes: ["*"]
compare: {along: config}
summary: [min, max, mean, median, geomean]
"""


def test_version_matrix():
    tables = study(VERSIONS, block(GROUPS), "```chart\nid: bars\nuse: t\nx: test\nfacet: kind\n```")
    lines = lines_of("versions.rel.tsv")
    configs = [line[2] for line in lines if line[1] == ":"]
    printed = {
        (line[4], config): text for line in lines[6:] for config, text in zip(configs, line, strict=False)
    }
    assert agreeing(ratios_by(tables["t"], "test", "of"), printed) == 132

    writes = [float(line[3]) for line in lines_of("versions.rel.grouped.txt")[-10:]]
    expected = [f(writes) for f in (min, max, statistics.mean, statistics.median, statistics.geometric_mean)]
    summaries = [
        each for each in cells(tables["t"], "summary", of=configs[3]) if each["dims"]["kind"] == "writes"
    ]
    assert [each["value"] for each in summaries] == pytest.approx(expected, abs=0.006)
    panels = chart_descriptions(tables["bars"])
    assert [len(panel["x"]["labels"]) for panel in panels] == [9, 6, 8, 10]
    assert "points-notcovered-pk_range=100" in panels[0]["x"]["labels"]


def test_efficiency():
    computed = study(
        "d: {files: efficiency.txt}", block("compare: {along: dbms}; rows: [test, dbms]; cols: metric")
    )
    printed, title, metrics, is_relative = {}, None, [], False
    for line in lines_of("efficiency.txt"):
        if len(line) == 1:
            title = line[0]
        elif line[0] == "---":
            is_relative = line[1] == "relative"
        elif line[-1] == "dbms":
            metrics = line[:-1]
        elif is_relative:
            printed |= {(title, line[-1], metric): text for metric, text in zip(metrics, line, strict=False)}
    ours = ratios_by(computed["t"], "test", "of", "metric")
    assert agreeing(ours, printed) == 912
    assert {(each["metric"], each["direction"]) for each in ours.values() if (each["value"] or 0) > 1} == {
        ("o/s", "better"),
        *((name, "worse") for name in ("cpu/o", "cs/o", "wKB/o")),
    }


def test_drill_from_qps_to_cpu_per_operation():
    data = r"""d:
    files: versions.abs.tsv
    read: {value: qps, extract: 'test=(?P<test>.*)_range=(?P<range>\d+)'}
  e:
    files: efficiency.txt
    read: {extract: 'test=met\.(?P<test>.*)\.range(?P<range>\d+)'}"""
    tables = study(
        data,
        block("compare: {along: config}; drill: {block: eff, on: {config: dbms}}"),
        block("compare: {along: dbms}", block_id="eff", source="e"),
    )
    wanted = {"test": "range-covered-pk", "of": "x.my9500_rel_o2nofp.z12a_c32r128.pk1"}
    assert cell(tables["t"], "ratio", **wanted)["value"] == pytest.approx(0.71, abs=0.005)
    why = cell(explained(tables["t"], tables["eff"], **wanted), "ratio", metric="cpu/o")
    assert (why["value"], why["direction"], tables["t"].warnings) == (
        pytest.approx(1.42, abs=0.005),
        "worse",
        [],
    )


def test_concurrency_sweep():
    tables = study(
        "d: {files: concurrency.abs.txt, "
        "read: {columns: [1, 2, 3, dbms], across: threads, value: qps, title: test}}",
        block("compare: {along: dbms}; cols: [dbms, threads]"),
        block("compare: {along: threads, base: 1}", block_id="speedup"),
        block("type: line; x: threads; series: dbms; facet: test", "chart", "lines"),
    )
    printed, title = {}, None
    for *texts, name in lines_of("concurrency.rel.txt"):
        title = title if texts else name
        printed |= {(title, name, str(threads)): text for threads, text in enumerate(texts, 1)}
    assert agreeing(ratios_by(tables["t"], "test", "of", "threads"), printed) == 250
    point_query = {"test": "sb.r.qps.point-query.range100.pk1", "dbms": "x.my5649.x6d.pk1"}
    assert values(tables["speedup"], "ratio", **point_query) == pytest.approx([48686 / 24631, 65803 / 24631])
    assert [point["y"] for point in chart_descriptions(tables["lines"])[1]["series"][0]["points"]] == [
        24631,
        48686,
        65803,
    ]


def test_hammerdb():
    computed = study("d: {files: hammerdb.abs.csv, read: {columns: [dbms, nopm]}}", block("compare: dbms"))[
        "t"
    ]
    printed = dict(line[0].split(",") for line in lines_of("hammerdb.rel.csv"))
    assert agreeing(ratios_by(computed, "of"), {(name,): text for name, text in printed.items()}) == 6


@pytest.mark.parametrize(("rate", "flags"), [(100, []), (110, ["sla"])])
def test_steps_with_an_sla(rate, flags):
    keys = (
        'check: {sla: "ips >= 0.95 * rate"}; compare: {along: tag, within: family}; rows: tag; cols: metric'
    )
    computed = study(f"d: {{files: ibench.abs.txt}}\nparams: {{rate: {rate}}}", block(keys))["t"]
    header, *lines = lines_of("ibench.rel.txt")
    printed = {
        (line[-1], metric): text for line in lines for metric, text in zip(header, line[:-1], strict=False)
    }
    ours = ratios_by(computed, "of", "metric")
    assert agreeing(ours, printed) == len(ours) == 120
    assert [each["flags"] for each in ours.values()] == [flags] * 120
    assert html(computed).count("<tr") == 1 + 9 + 6


def test_history():
    keys = "metrics: ops_sec; compare: {along: version}"
    computed = study("d: {files: history.abs.txt}", block(keys))["t"]
    header, *lines = [line[0].rstrip(",").split(",") for line in lines_of("history.rel.csv")]
    assert computed.axes["version"].levels == header[1:]
    ours = ratios_by(computed, "test", "of") | {(line[0], header[1]): {"value": 1} for line in lines}
    printed = {
        (line[0], version): text for line in lines for version, text in zip(header[1:], line[1:], strict=True)
    }
    assert agreeing(ours, printed) == 75
    # The five tests that the author tabulates are flat but for noise.
    assert [each for each in findings(computed) if each.split(",")[0] in {line[0] for line in lines}] == []


def test_repeats():
    keys = "reduce: {over: repeats, stat: [mean, pstdev]}; metrics: [ops_sec.mean, ops_sec.pstdev]"
    computed = study("d: {files: repeats.txt}", block(keys))["t"]
    printed = re.findall(r"mean=(\S+)\s+stddev=(\S+)", (STUDIES / "repeats.txt").read_text())
    assert len(printed) == 7
    assert values(computed) == pytest.approx([float(text) for pair in printed for text in pair], rel=4e-5)


def test_time_series():
    tables = study(
        "d: {files: stalls.iostat.txt}",
        block("reduce: {over: time, stat: [median, min]}; metrics: [r/s.median, r/s.min]"),
        block("type: line; x: time; y: r/s", "chart", "line"),
    )
    assert values(tables["t"]) == [92068, 3565]
    [panel] = chart_descriptions(tables["line"])
    assert min(point["y"] for point in panel["series"][0]["points"]) == 3565


def test_the_average_since_boot_is_read_only_when_asked_for():
    data = read([("iostat.txt", (STUDIES / "stalls.iostat.txt").read_bytes())], [])
    assert "holds only per-interval samples" in mistake(block(""), d=data).message
    assert values(report(block("where: {period: since boot}; metrics: r/s"), d=data).tables["t"]) == [67975]


def test_trade_off():
    data = r"d: {files: recall.txt, read: {line: '(?P<index>\S+\(.*\)) +(?P<recall>\S+) +(?P<qps>\S+)'}}"
    computed = study(data, block("type: scatter; x: recall; y: qps; log: y; pareto: true", "chart"))["t"]
    [panel] = chart_descriptions(computed)
    points = panel["series"][0]["points"]
    assert (len(points), sum("pareto" in point for point in points), panel["y"]["log"]) == (171, 44, True)


def test_benchstat():
    keys = "center: median; compare: {along: file, base: old.txt, as: percent}; summary: geomean; digits: 2"
    source = "---\ndata: {d: {files: [old.txt, new.txt]}}\n---\n" + block(keys)
    computed = report(source + "{{ t[format=json, of=new.txt] }} {{ t[stat=geomean] }}", CORPUS / "go-bench")
    assert computed.numbers == ["-17.20%", "-8.94%"]
    assert [each["verdict"] for each in cells(computed.tables["t"], "ratio")] == ["changed", "inconclusive"]


SYSBENCH = "sysbench/v1.0_pkb_oltp_interval.txt"
VMSTAT, IOSTAT = "vmstat/during_sysbench.txt", "iostat/intervals_during_sysbench.txt"
MEAN = "reduce: {over: time, stat: mean}"
PER_QUERY = (
    'derive: {cs/q: cs / qps, w/q: "`w/s` / qps", cpu/q: "`%user` / qps"}; metrics: [qps, cs/q, w/q, cpu/q]'
)


def column(name, is_sample, place):
    lines = [line.replace(",", ".").split() for line in (CORPUS / name).read_text().splitlines()]
    return [float(line[place]) for line in lines if line and is_sample(line)][1:]


@pytest.mark.parametrize(
    ("data", "monitors", "joined"),
    [
        (
            f"d: {{files: {SYSBENCH}}}\n  vm: {{files: {VMSTAT}}}\n  io: {{files: {IOSTAT}}}",
            block(MEAN, block_id="vm", source="vm") + block(MEAN, block_id="io", source="io"),
            "[vm, io]",
        ),
        (
            f"d: {{files: [{SYSBENCH}, {VMSTAT}, {IOSTAT}]}}",
            block(f"{MEAN}; metrics: cs", block_id="vm")
            + block(f"{MEAN}; metrics: [w/s, '%user']", block_id="io"),
            "[vm, io]",
        ),
        (
            f"d: {{files: [{SYSBENCH}, {VMSTAT}, {IOSTAT}]}}",
            block(f"{MEAN}; metrics: [cs, w/s, '%user']", block_id="machine"),
            "machine",
        ),
    ],
    ids=["separate datasets", "one dataset", "one dataset and one block"],
)
def test_monitors_divided_by_throughput(data, monitors, joined):
    computed = study(data, monitors, block(f"join: {joined}; {PER_QUERY}"), folder=CORPUS)["t"]
    qps = float(re.search(r"queries: +\d+ +\((\S+)", (CORPUS / SYSBENCH).read_text())[1])
    samples = [
        column(VMSTAT, lambda line: line[0].isdigit(), 11),
        column(IOSTAT, lambda line: line[0] == "sda", 4),
        column(IOSTAT, lambda line: line[0][0].isdigit() and len(line) == 6, 0),
    ]
    assert values(computed) == pytest.approx([qps, *(statistics.mean(each) / qps for each in samples)])
    assert ([metric.better for metric in computed.metrics[1:]], computed.warnings) == (["lower"] * 3, [])
