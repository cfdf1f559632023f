"""`cargo bench`: libtest's lines, which Criterion prints too with `--output-format bencher`."""

import re
from collections.abc import Iterator

from results.formats.options import ReadOptions
from results.formats.rows import Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._action_benches import CARGO_ERROR, GROUPED, numbered, unit_metric
from results.formats.tools._benchmarks import Result, build_rows, warn_of_failures
from results.formats.tools._logs import has_line, without_margin
from results.formats.tools._skips import Skips

_TEST = re.compile(r"test (.+?) \.\.\.(?: |$)")
_NUMBERS = re.compile(rf"bench:\s+({GROUPED}) (\w+/\w+) \(\+/- ({GROUPED})\)(?: = ({GROUPED}) MB/s)?")
_SIGNATURES = {" ... bench:": _TEST, " ... FAILED": _TEST, "/iter (+/- ": _NUMBERS}
_START = re.compile(r"running [0-9]+ tests?$")
_DURATION = unit_metric("cargo", "ns/iter")


def detect(source: Source) -> bool:
    last = source.head.rpartition("\n")[2]
    is_cut = last.startswith("test result: ") and "filtered out" not in last  # its counts are no results
    return is_cut or has_line(source, _SIGNATURES)


def read(source: Source, options: ReadOptions) -> Rows:
    skips, found = Skips(), list(numbered(_results(source)))
    return build_rows("cargo", warn_of_failures(found, skips), skips, source)


def _results(source: Source) -> Iterator[Result]:
    waiting = None  # a name is out, and the benchmark's own output may come before its numbers
    unfinished = None  # libtest has begun, and has not summed up
    has_failed = False  # in this binary
    for number, raw in enumerate(source.lines, 1):
        line = without_margin(raw.strip())
        test, starts = _TEST.match(line), _START.match(line)
        if waiting and (test or starts):
            yield waiting
            waiting, has_failed = None, True
        if test:
            waiting = Result(test[1].strip(), {_DURATION: None}, number, failed="a benchmark has no result")
            line = line[test.end() :]
        if starts:
            yield from [unfinished] if unfinished else []
            unfinished, has_failed = Result(None, {}, number, failed="a binary did not finish"), False
        elif line.startswith("test result: "):
            unfinished = None
        elif waiting and (numbers := _NUMBERS.search(line)):
            yield _measured(waiting, numbers)
            waiting = None
        elif waiting and line.startswith("FAILED"):
            yield Result(waiting.test, waiting.values, waiting.line, failed="a benchmark failed")
            waiting, has_failed = None, True
        elif line.partition(",")[0] in ("ok", "ignored") and (test or unfinished):
            waiting = None
        elif CARGO_ERROR.match(line) and not (waiting or unfinished or has_failed):
            yield Result(None, {}, number, failed="cargo reports an error")
    yield from filter(None, [waiting or unfinished])


def _measured(waiting: Result, numbers: re.Match[str]) -> Result:
    value, margin, speed = (float(text.replace(",", "")) if text else None for text in numbers.group(1, 3, 4))
    metric = unit_metric("cargo", numbers[2])
    values = {metric: value, unit_metric("cargo", "MB/s"): speed}
    return Result(waiting.test, values, waiting.line, margins={metric: margin})


FORMAT = Format("cargo", detect, read)
