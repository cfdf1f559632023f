"""What holds for every database and load tool: detection, pasting, and damaged logs."""

import random
import time

import pytest

from results.formats.options import ReadOptions
from results.formats.problems import InputError
from results.formats.reader import read
from results.formats.source import Source
from results.formats.tools import tool_formats
from tests.corpus import CORPUS, needs_corpus
from tests.formats.facts import FIXTURES, fixture, read_fixture, read_text, warned

FORMATS = [
    "benchmarksql", "db_bench", "fio", "hammerdb", "iibench", "linkbench", "pgbench-log", "pgbench",
    "redis-benchmark", "rocksdb-report-tsv", "sysbench", "wrk", "ycsb",
]  # fmt: skip
NAMES = sorted(path.name for path in FIXTURES.glob("[a-z]*"))
LOGS = [name for name in NAMES if not name.startswith(("pgbench-log", "rocksdb")) and ".json" not in name]


def format_of(name):
    return next(each for each in FORMATS if name.startswith(each if "pgbench" in each else each[:3]))


def detected(data, among=FORMATS):
    source = Source("file", data)
    return [name for name in among if tool_formats()[name].detect(source)]


def read_as(name, text):
    """The rows, or None for a refusal, which must name a line."""
    try:
        return tool_formats()[format_of(name)].read(Source(name, text.encode()), ReadOptions())
    except InputError as error:
        refusal = error
    assert refusal.problems[0].line
    return None


@pytest.mark.parametrize("name", NAMES)
def test_one_format_claims_each_fixture(name):
    assert detected(fixture(name).encode(), tool_formats()) == [format_of(name)]


@needs_corpus
def test_no_other_file_of_the_corpus_is_claimed():
    for path in filter(lambda path: path.is_file(), CORPUS.rglob("*")):
        folder = "rocksdb-report-tsv" if path.name in ("repeats.txt", "history.abs.txt") else path.parent.name
        if path.name == "transposed_metrics_as_rows.md":  # tables, and a quotation of wrk's output
            assert read(path.read_bytes()).format not in FORMATS
        else:
            assert detected(path.read_bytes()) == ([folder] if folder in FORMATS else []), path


@pytest.mark.parametrize(
    "table",
    [
        '"test","rps"\n"SET","10.50"\n',
        '"GET","10.50"\n"POST","11.50"\n',
        "# sysbench 1.0.20 (using LuaJIT)\nthreads,tps\n1,50\n",
        "ops_sec\ttest\n100\tfillseq\n",
        "test,ops/sec,micros/op\nfillseq,100,2\n",
        "tool,note\nwrk,2 threads and 4 connections\npgbench,tps = 5 (without initial connection time)\n",
        '{"fio version": "3.1", "iops": 5}\n',
        "Requests/sec: 100\n",
        "1 1 500 0 1700000000 12\n1 2 510 0 1700000060 14\n",
        "1700000000 8 500 40 12 90\n1700000001 8 510 41 14 95\n",
    ],
)
def test_tables_that_mention_a_tool_are_not_claimed(table):
    assert detected(table.encode()) == []


def test_a_result_after_megabytes_of_noise_is_found():
    text = "a line of set-up\n" * 80_000 + fixture("wrk-4.1.txt")
    assert detected(text.encode()) == ["wrk"]


@pytest.mark.parametrize("name", LOGS)
def test_a_pasted_log_reads_the_same(name):
    original = read_fixture(name).frame.drop("line")
    for margin in ["    ", "\xa0\xa0", "> ", "2024-03-01T10:00:00.1234567Z ", "bench-1  | "]:
        pasted = "".join(f"{margin}{line}\r\n" for line in fixture(name).splitlines())
        rows = read_text(f"me@box:~$ ./run.sh\n{pasted}me@box:~$ \n")
        assert rows.frame.drop("line").equals(original), margin


@pytest.mark.parametrize("name", NAMES)
def test_a_damaged_log_gives_rows_or_an_error_with_a_line(name):
    chance = random.Random(name)
    pieces = ["", "\n", "\t", ",", ".", "-", "nan", "1e999", "9" * 400, "\0", '"', "[", "null", "²", "٣", " "]
    for _ in range(20):
        lines = fixture(name).split("\n")
        for _ in range(chance.randint(1, 6)):
            index = chance.randrange(len(lines))
            line, at = lines[index], chance.randint(0, len(lines[index]))
            damaged = line[:at] + chance.choice(pieces) + line[at + chance.randint(0, 5) :]
            lines[index] = chance.choice([damaged, damaged, chance.choice(lines), ""])
        rows = read_as(name, "\n".join(lines))
        assert rows is None or rows.frame.height


@pytest.mark.parametrize("name", FORMATS)
def test_very_long_lines_take_linear_time(name):
    starts = [
        "",
        "[ 1s ] ",
        "Running 1s test @ ",
        '"',
        "1 sec: 1 operations; ",
        "a : 1 micros/op ",
        "ops_sec mb_sec ",
    ]
    text = "\n".join(
        start + filler * 10_000 for start in starts for filler in ("1", "a ", "[", "(overall: ", '","')
    )
    started = time.process_time()
    detected(text.encode(), [name])
    read_as(name, text)
    assert time.process_time() - started < 2


@pytest.mark.parametrize(
    "text",
    [
        "SET: 100.00 requests per second\nGET: 20",
        "fillseq : 2.000 micros/op 10 ops/sec;\nreadseq : 1.0",
        "[OVERALL], Throughput(ops/sec), 10.5\n[READ], Average",
        "[OVERALL], RunTime(ms), 5\n[OVERALL], Throughput(ops/sec), 10",
    ],
)
def test_a_cut_last_result_is_reported(text):
    assert warned(read_text(text), "cut short")


@pytest.mark.parametrize(
    ("text", "metric", "value"),
    [
        ("[ 1s ] thds: 1 eps: 5.00 lat (ms,95%): 12.34", "latency_p95", 12.34),
        ("[ 1s ] thds: 1 eps: 5.00 lat (ms,95%): 12.3", "latency_p95", None),
        ("[ 1s ] thds: 1 eps: 5.00 lat (ms,95%): 12.3", "eps", 5),
        ("REQUEST PHASE COMPLETED. 9000 requests done in 60 seconds. Requests/second = 149", "rps", 149),
        ("REQUEST PHASE COMPLETED. 9000 requests done in 60 seconds. Requests/second = 14", "rps", None),
    ],
)
def test_a_last_number_is_kept_only_if_it_shows_itself_whole(text, metric, value):
    assert read_text(text).frame.to_dicts()[0].get(f"m:{metric}") == value


def test_a_name_that_the_file_stops_in_is_not_kept():
    text = "progress: 1.0 s, 9.0 tps\nscaling factor: 10\nnumber of clients: 1"
    assert read_text(text).dimensions == ["scale", "time"]
