"""Google Benchmark's console table."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from results.formats.source import Source
from results.formats.tools._benchmarks import Values
from results.formats.tools._csv_records import DECIMAL
from results.formats.tools._gbench_runs import Run, counter_metric, time_metric
from results.formats.tools._last_line import MAY_BE_CUT
from results.formats.tools._skips import Skips

# The first versions had the unit in the header.
HEADER = re.compile(r"^Benchmark +Time(?:\((\w+)\))? +CPU(?:\(\w+\))? +Iterations(?!\S)(.*)", re.MULTILINE)

_TIMES = re.compile(rf" ({DECIMAL}) ([num]?s) +({DECIMAL}) ([num]?s) +([0-9]+)(?!\S)")
_BARE_TIMES = re.compile(r" ([0-9]+)() +([0-9]+)() +([0-9]+)(?!\S)")
_NO_TIMES = re.compile(r"_(?:BigO|RMS) | [0-9.]+ % +[0-9.]+ %")
_NOT_RUN = re.compile(r" (ERROR OCCURRED|SKIPPED): '(.*)")
_MACHINE = re.compile(r"Run on \((?P<num_cpus>[0-9]+) X (?P<mhz_per_cpu>[0-9.]+) MHz")
_AMOUNT = re.compile(rf"({DECIMAL}|-?nan|-?inf)([kKMGTPE]i?|[munpfa])?(B?/s|s)?")
_OPEN = re.compile(r"[0-9.][kKMGTPEmunpfa]?i?B?/?[-+e]{0,2}$")  # a counter with more to come, perhaps
_PREFIX_POWERS = {letter: power for power, letter in enumerate("afpnum KMGTPE", -6)} | {"k": 1}


def console_runs(source: Source, skips: Skips) -> Iterator[Run]:
    header: re.Match[str] | None = None
    executable = None
    facts: dict[str, str] = {}
    for number, line in enumerate(source.lines, 1):
        if number == len(source.lines) and (found := _TIMES.search(line)) and _OPEN.search(line, found.end()):
            skips.add(MAY_BE_CUT, number)
            line = line.rpartition(" ")[0]
        if found := HEADER.match(line):
            header = found
        elif line.startswith("Running ") and _is_preamble(source, number):
            header, executable = None, line.removeprefix("Running ")
        elif found := _MACHINE.match(line):
            facts = found.groupdict()
        elif header and line.strip("- ") and (run := _run(line, number, header, skips)):
            run.context, run.facts = {"executable": executable}, facts
            yield run


def _is_preamble(source: Source, number: int) -> bool:
    return any(line.startswith("Run on (") for line in source.lines[number : number + 1])


def _run(line: str, number: int, header: re.Match[str], skips: Skips) -> Run | None:
    if found := _NOT_RUN.search(line):
        if found[1] == "SKIPPED":
            skips.add("a benchmark skipped itself", number)
            return None
        return Run(line[: found.start()].strip(), number, failed=found[2].rstrip("' ") or "an error occurred")
    found = (_BARE_TIMES if header[1] else _TIMES).search(line)
    if _NO_TIMES.search(line):
        return None
    if not found or not line[: found.start()].strip():
        skips.add("skipped a line that is no result", number)
        return None
    values: Values = {
        time_metric("real_time", found[2] or header[1]): float(found[1]),
        time_metric("cpu_time", found[4] or header[1]): float(found[3]),
    }
    words = line[found.end() :].split()
    counters, label = _counters(words, _columns(header[2], line[found.end() :]), number, skips)
    name = line[: found.start()].strip()
    return Run(name, number, values | counters, iterations=found[5], label=label)


def _columns(headings: str, cells: str) -> list[str]:
    """Return the names of the tabular counters. A name may hold spaces, and ends where its cells do."""
    names = [name for name in headings.split() if not name.endswith("...")]
    amounts = list(takewhile(lambda word: _AMOUNT.fullmatch(word[0]), re.finditer(r"\S+", cells)))
    ends = [word.end() for word in amounts]
    if not names or len(ends) >= len(names):
        return names
    word_ends = {word.end() for word in re.finditer(r"\S+", headings)}
    if ends and word_ends.issuperset(ends) and ends[-1] == max(word_ends):
        return [headings[start:end].strip() for start, end in pairwise([0, *ends])]
    return names


def _counters(words: list[str], columns: list[str], number: int, skips: Skips) -> tuple[Values, str | None]:
    """Return the counters after the iteration count, and the label after them."""
    values: Values = {}
    if columns:
        amounts = [found for word in words[: len(columns)] if (found := _AMOUNT.fullmatch(word))]
        if len(amounts) != len(columns):
            skips.add("left out counters that do not line up with the header", number)
            return {}, None
        for name, amount in zip(columns, amounts, strict=True):
            values |= _counter(name, amount)
    label: list[str] = []
    rest = words[len(columns) :]
    for word, following in zip(rest, [*rest[1:], ""], strict=False):
        name, _, text = word.rpartition("=")
        found = _AMOUNT.fullmatch(text)
        if found and name and not columns:  # the label comes last, so words before a counter are its name's
            values |= _counter(" ".join([*label, name]), found)
            label = []
        elif found and not name and found[3] == "B/s":
            values |= _counter("bytes_per_second", found)
        elif found and not name and following == "items/s":  # old versions count these in 1024s too
            values |= _counter("items_per_second", found, binary=True)
        elif word != "items/s":
            label.append(word)
    return values, " ".join(label) or None


def _counter(name: str, amount: re.Match[str], *, binary: bool = False) -> Values:
    prefix = amount[2] or " "
    power = _PREFIX_POWERS[prefix[0]]
    # Bytes have always been counted in 1024s, though only newer versions print the `i`.
    binary = power > 0 and (binary or prefix.endswith("i") or name == "bytes_per_second")
    value = float(amount[1]) * (1024.0 if binary else 1000.0) ** power
    unit = {"/s": "1/s", "B/s": "B/s", "s": "s"}.get(amount[3])
    return {counter_metric(name, unit): float(f"{value:.12g}")}
