"""Benchmark.js: the line that `String(event.target)` gives for each benchmark."""

import re
from collections.abc import Iterator

from results.formats.options import ReadOptions
from results.formats.rows import Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._action_benches import GROUPED, numbered, unit_metric
from results.formats.tools._benchmarks import Result, build_rows, with_interval
from results.formats.tools._logs import searched_text, without_margin
from results.formats.tools._skips import Skips

_SIGNATURE = re.compile(r" (?:x +[0-9,.]+ +\S+|[0-9,.]+ ops/sec) +\S+% \([0-9]+ runs? sampled\)")
_CUT = re.compile(r" x [0-9][0-9,.]*(?: [opsec/]{0,7}| ops/sec .{0,40})?$")
_BARE = re.compile(r" (?=[0-9][0-9,.]{0,30} ops/sec )")  # scripts that align their lines drop the `x`
_NUMBERS = re.compile(
    rf"\s*({GROUPED})\s+(\S+)\s+[^\s0-9]{{0,9}}([0-9]+(?:\.[0-9]+)?)?% \(([0-9]+) runs? sampled\)"
)
# After the name of a benchmark that threw, version 2 prints only the error's own properties: often none.
_THREW = re.compile(r"(\S.*?): (?:\s*$|code: E|(?:name: )?\w{0,40}Error\b)")
_RATE = unit_metric("benchmarkjs", "ops/sec")


def detect(source: Source) -> bool:
    text = searched_text(source)
    if " sampled)" in text and _SIGNATURE.search(text):
        return True
    # Cut short in its first result, `a x 1,234,5` would be read as comma-separated numbers.
    before, _, last = source.head.rpartition("\n")
    return bool(_CUT.search(last)) and " x " not in before and "," not in before


def read(source: Source, options: ReadOptions) -> Rows:
    skips = Skips()
    return build_rows("benchmarkjs", list(numbered(_results(source, skips))), skips, source)


def _results(source: Source, skips: Skips) -> Iterator[Result]:
    for number, line in enumerate(map(without_margin, source.lines), 1):
        name, _, rest = (line if " x " in line else _BARE.sub(" x ", line, 1)).rpartition(" x ")
        numbers = _NUMBERS.match(rest) if name.strip() else None
        if numbers and numbers[4] != "0":
            value = float(numbers[1].replace(",", ""))
            margin = value * float(numbers[3]) / 100 if numbers[3] and numbers[4] != "1" else None
            metric = unit_metric("benchmarkjs", numbers[2])
            yield with_interval(Result(name.strip(), {}, number), metric, value, margin)
        elif failed := (name.strip() if numbers else (threw := _THREW.match(line)) and threw[1]):
            skips.add("a benchmark failed", number)
            yield Result(failed, {_RATE: None}, number, failed="a benchmark failed")
        elif " ops/sec" in line or (name and number == len(source.lines)):
            skips.add("skipped a result that is damaged or cut short", number)


FORMAT = Format("benchmarkjs", detect, read)
