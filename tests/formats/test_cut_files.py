"""A tool's output that is cut short is an error or a failed run, or has only numbers of the whole file.

`CUT_FILES=30` makes 30 times as many cuts.
"""

import os
import random
import re
from collections import defaultdict
from contextlib import suppress
from math import isclose

import polars as pl
import pytest

from results.formats.problems import InputError
from results.formats.reader import read
from results.formats.rows import FAILED, metric_column
from results.formats.source import Source
from results.formats.tools import tool_formats
from tests.formats.reading import FIXTURES

CUTS = 2 * int(os.environ.get("CUT_FILES", "1"))  # of each file; half of them inside a number
NEVER_READ = {"k6-samples"}  # it is told only to be refused
# Without their last lines, these are the logs of a shorter run.
OF_ANY_LENGTH = ("jmeter-samples.jtl", "ab-2.3-samples", "stats_history", "pgbench-log", "fio-3.33-status")
# Nothing tells the first lines of such a file from a table with no header.
STARTS_LIKE_A_TABLE = re.compile(rb"(?:\[|INFO )?\d(?:.*\n){2}|Label,# Samples,.*\n")


def fixtures_by_format():
    found = defaultdict(list)
    for path in sorted(FIXTURES.parent.glob("*/*")):
        if path.is_file() and path.parent != FIXTURES and path.name != "README.md":
            source = Source(path.name, path.read_bytes())
            for name, each in tool_formats().items():
                found[name] += [path] if each.detect(source) else []
    return found


FILES = fixtures_by_format()


def numbers(data, *, with_failed):
    with suppress(InputError):
        rows = read(data)
        frame = rows.frame if with_failed else rows.frame.filter(pl.col(FAILED).is_null())
        return {value for each in rows.metrics for value in frame[metric_column(each.name)].drop_nulls()}
    return set()


def is_within(found, allowed):
    return all(any(isclose(value, each) for each in allowed) for value in found - allowed)


@pytest.mark.parametrize("name", sorted(tool_formats().keys() - NEVER_READ))
def test_a_cut_never_gives_another_number(name):
    chance = random.Random(name)
    assert FILES[name]
    for path in FILES[name]:
        data = path.read_bytes()
        whole = numbers(data, with_failed=True)
        start = STARTS_LIKE_A_TABLE.match(data)
        ends = range(start.end() if start else 1, len(data))
        in_numbers = [at for at in ends if data[at - 1 : at + 1].isdigit()]
        for end in {*chance.choices(in_numbers, k=CUTS // 2), *chance.choices(ends, k=CUTS // 2)}:
            found = numbers(data[:end], with_failed=False)
            if is_within(found, whole):
                continue
            assert any(part in path.name for part in OF_ANY_LENGTH), (path.name, end, found - whole)
            # Its last line is left out, or else all that is read of it is there.
            shorter = (
                data[: data.rfind(b"\n", 0, end) + 1],
                data[:end] + data[end:].partition(b"\n")[0] + b"\n",
            )
            assert any(is_within(found, numbers(each, with_failed=True)) for each in shorter), (
                path.name,
                end,
            )


@pytest.mark.parametrize(
    "text",
    [
        "sort x 1,234,5",
        "running 0 tests\n\ntest result: ok. 0 passed; 0 failed",
        "====== GET ======\n  10000",
        "SET: rps=0.0",
        "Running 1s test @ http://a/\n  1",
        "| Method | Mean | Error | StdDev | Allocated |\n| A | 1.5 us | 0.1 us | 0.1 us | 1",
        "pgbench (15.18)\nprogress: 1.0 s, 1",
        ",sec/op,CI\nEncode-8,1.7185",
    ],
)
def test_a_file_cut_before_its_first_result_has_no_number(text):
    assert not numbers(text.encode(), with_failed=False)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("Benchmark  Time  CPU  Iterations\nBM_a  5 ns  4 ns  100 flushes=2", {5, 4}),
        ("Benchmark  Time  CPU  Iterations\nBM_a  5 ns  4 ns  100 items_per_second=2k/s", {5, 4, 2000}),
        ("name,iterations,real_time,cpu_time,bytes_per_second,flushes\nBM_a,100,5,4,,2", {5, 4}),
        ("command,mean,stddev,user,system,min,max\na,5,5,5,5,4,2", {5, 4}),
        (
            "Benchmark  Mode  Cnt  Score  Error  Units\nA.a  avgt  4  5 ± 3  ns/op\nA.a:gc  avgt  4  192,6",
            {5, 3},
        ),
    ],
)
def test_a_number_that_the_file_stops_in_is_left_out(text, kept):
    assert numbers(text.encode(), with_failed=False) == kept
