"""`go test -bench`, plain or with -json."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from results.formats.json_text import storable_json
from results.formats.options import ReadOptions
from results.formats.problems import InputError, Problem
from results.formats.rows import Better, Metric, Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._benchmarks import Result, build_rows
from results.formats.tools._csv_records import DECIMAL
from results.formats.tools._skips import Skips
from results.formats.values.name_directions import guess_better
from results.formats.values.units import canonical_unit

STANDARD = {
    "ns/op": Metric("ns/op", "ns", "lower"),
    "MB/s": Metric("MB/s", "MB/s", "higher"),
    "B/op": Metric("B/op", "B", "lower"),
    "allocs/op": Metric("allocs/op", None, "lower"),
}
MOST_CONFIG_KEYS = 50  # a benchmark's own output can look like any number of them

_RESULT = re.compile(r"^[ \t]*Benchmark\S*[ \t]+[0-9]+[ \t]+[0-9.]+ ns/op(?!\S)", re.MULTILINE)
_PREAMBLE = re.compile(r"^goos: \w+\ngoarch: \w+$", re.MULTILINE)
_EVENT = re.compile(r'^\{(?:"Time":"[^"\n]*",)?"Action":"[a-z-]+","(?:Package|ImportPath)":', re.MULTILINE)
_NAME = re.compile(r"Benchmark(?![a-z])\S*")
_CONFIG = re.compile(r"([a-z][^\sA-Z:]*):(?:[ \t]+(.*))?")
_TRAILER = re.compile(r"(ok|FAIL)\s+(\S+)\s+(?:[0-9.]+s|\(cached\)|(\[\w+ failed\]))")
_FAILED_PACKAGE = re.compile(r"^FAIL\t\S+(?:\t[0-9.]+s| \[\w+ failed\])$", re.MULTILINE)
_FAILURE = re.compile(r"--- FAIL: (Benchmark\S*)")
_CRASH = re.compile(r"exit status [0-9]+$|signal: |FAIL\b")
_BAD_END = re.compile(r"FAIL$|exit status [0-9]+$|(?:signal|panic|fatal error): ")
_VALUE = re.compile(rf"{DECIMAL}|NaN|[-+]Inf")
_PROCS = re.compile(r"(.+)-([1-9][0-9]{0,3})")


@dataclass
class _Line:
    name: str  # empty for a package's own failure
    number: int
    config: dict[str, str]
    process: int
    iterations: str | None = None
    values: dict[str, float] = field(default_factory=dict)  # by unit
    failed: bool = False


def detect(source: Source) -> bool:
    head = source.head
    if _EVENT.search(head):
        return '"Output":"Benchmark' in head or '"Action":"fail"' in head
    if "FAIL\t" in head and _FAILED_PACKAGE.search(head):
        return True  # or the seconds that it took would be read as a result
    if "Benchmark" not in head:
        return False
    return bool(_RESULT.search(head) or ("\nBenchmark" in head and _PREAMBLE.search(head)))


def read(source: Source, options: ReadOptions) -> Rows:
    parser = _Parser()
    for number, line in _json_output(source) if _EVENT.search(source.head) else enumerate(source.lines, 1):
        parser.feed(line.strip(), number, may_be_cut=number == len(source.lines))
    parser.end()
    by_package = defaultdict(list)
    for each in parser.lines:
        by_package[each.config.get("pkg")].append(each)
    results = [result for lines in by_package.values() for result in _results(lines, parser.directions)]
    return build_rows("go", results, parser.skips, source)


def _json_output(source: Source) -> Iterator[tuple[int, str]]:
    """Yield the lines that the events hold, a package at a time. One may span several events."""
    lines: dict[str, list[tuple[int, str]]] = defaultdict(list)
    unfinished: dict[str, str] = defaultdict(str)
    for number, line in enumerate(source.lines, 1):
        if not line.startswith("{"):
            if line.startswith("FAIL"):  # before Go 1.24, a failed build is no event
                lines[line].append((number, line))
            continue
        try:
            event = json.loads(storable_json(line))
        except (ValueError, RecursionError) as error:
            raise InputError(Problem("the JSON is broken or cut short", number)) from error
        package, output = str(event.get("Package")), event.get("Output")
        if isinstance(output, str):
            *whole, unfinished[package] = (unfinished[package] + output).split("\n")
            lines[package].extend((number, text) for text in whole)
    for package_lines in lines.values():
        yield from package_lines


class _Parser:
    def __init__(self) -> None:
        self.lines: list[_Line] = []
        self.directions: dict[str, Better] = {}
        self.skips = Skips()
        self._config: dict[str, str] = {}
        self._package_start = 0
        self._process = 0  # a test binary starts by printing `goos:`, and ends with `PASS`
        self._waiting: _Line | None = None  # its name is out, but its own output came before its numbers
        self._bad_end: int | None = None  # the line of a failure that no package has been named for yet

    def feed(self, line: str, number: int, *, may_be_cut: bool) -> None:
        words = line.split()
        if not words:
            return
        self._process += words[0] == "goos:" or line == "PASS"
        if line == "PASS" or _BAD_END.match(line):
            self._bad_end = None if line == "PASS" else number
        if trailer := _TRAILER.match(line):
            self._end_package(trailer[2], number, failed=trailer[1] == "FAIL", ran=not trailer[3])
        elif failure := _FAILURE.search(line):
            self.lines.append(_Line(failure[1], number, self._config, self._process, failed=True))
            self.skips.add("a benchmark failed", number)
            self._waiting = None
        elif self._waiting and _CRASH.match(line):
            self._fail_waiting()
        elif "--- SKIP: " in line:
            self._waiting = None
        elif _NAME.fullmatch(words[0]):
            if len(words) > 1:  # -v announces each name on a line of its own
                self._give_up_waiting()
                self._waiting = _Line(words[0], number, self._config, self._process)
                self._take_numbers(words[1:], may_be_cut)
        elif self._waiting and words[0] not in ("goos:", "goarch:", "pkg:", "cpu:"):
            if any("/" in word for word in words[2:3]):
                self._take_numbers(words, may_be_cut)
        elif "ns/op" in words[2:]:
            self.skips.add("skipped a result that does not start with a benchmark's name", number)
        elif words[0] == "Unit" and len(words) > 2:
            if "better=higher" in words or "better=lower" in words:
                self.directions[words[1]] = "higher" if "better=higher" in words else "lower"
        elif (config := _CONFIG.fullmatch(line)) and not config[1].endswith(".go") and config[1] != "panic":
            self._give_up_waiting()
            if len(self._config) < MOST_CONFIG_KEYS or config[1] in (*self._config, "pkg"):
                self._config = self._config | {config[1]: config[2] or ""}

    def end(self) -> None:
        """Finish the file. A test binary that was run by itself names no package when it fails."""
        if self._bad_end:
            self._fail_waiting()
            if not any(each.failed for each in self.lines):
                self._fail_package(self._config, self._bad_end)
        self._give_up_waiting()

    def _end_package(self, name: str, number: int, *, failed: bool, ran: bool) -> None:
        if failed:
            self._fail_waiting()
        self._give_up_waiting()
        own = self.lines[self._package_start :] if ran else []
        for each in own:  # old versions name a package only after its results
            each.config = {"pkg": name} | each.config
        self._config = {key: text for key, text in self._config.items() if key != "pkg"}
        if failed and not any(each.failed and each.config["pkg"] == name for each in own):
            self._fail_package(self._config | {"pkg": name}, number)
        self._package_start, self._bad_end = len(self.lines), None
        self._process += 1

    def _fail_package(self, config: dict[str, str], number: int) -> None:
        self.lines.append(_Line("", number, config, self._process, failed=True))
        self.skips.add("a package failed", number)

    def _fail_waiting(self) -> None:
        if self._waiting:
            self.lines.append(replace(self._waiting, failed=True))
            self.skips.add("a benchmark failed", self._waiting.number)
        self._waiting = None

    def _take_numbers(self, words: list[str], may_be_cut: bool) -> None:
        values, units = words[1::2], words[2::2]
        if not (self._waiting and units and words[0].isdecimal() and len(values) == len(units)):
            return
        if not all(map(_VALUE.fullmatch, values)) or any(map(_VALUE.fullmatch, units)):
            return
        if may_be_cut and any(unit != units[-1] and unit.startswith(units[-1]) for unit in STANDARD):
            return
        self._waiting.iterations = words[0]
        self._waiting.values = dict(zip(units, map(float, values), strict=True))
        self.lines.append(self._waiting)
        self._waiting = None

    def _give_up_waiting(self) -> None:
        if self._waiting:
            self.skips.add("a benchmark's name has no result after it", self._waiting.number)
        self._waiting = None


def _results(lines: list[_Line], directions: dict[str, Better]) -> Iterator[Result]:
    names = {line.name for line in lines if not line.failed}
    ran_on_one = any(not found or found[1] in names for found in map(_PROCS.fullmatch, names))
    for line in lines:
        name, procs = line.name, None if line.failed else "1"
        # One processor gets no suffix, and then the end of `Read/size-64` is part of the name.
        found = _PROCS.fullmatch(name)
        if found and (not ran_on_one or "/" not in name or found[1] in names):
            name, procs = found[1], found[2]
        test, params = split_name(name)
        yield Result(
            test or None,
            {unit_metric(unit, directions): value for unit, value in line.values.items()},
            line.number,
            full_name=line.name or None,
            dims={"pkg": line.config.get("pkg"), "procs": procs},
            params=params,
            notes={"iterations": line.iterations},
            context={key: text or None for key, text in line.config.items() if key != "pkg"},
            failed=f"the {'benchmark' if test else 'package'} failed" if line.failed else None,
            process=line.process,
        )


def split_name(name: str) -> tuple[str, dict[str, str]]:
    """Split `BenchmarkEncode/format=json/warm` into `Encode/warm` and its parameters."""
    kept, params = [], {}
    for part in name.removeprefix("Benchmark").split("/"):
        key, _, value = part.partition("=")
        if key.isidentifier() and value and "=" not in value and key not in params:
            params[key] = value
        else:
            kept.append(part)
    return "/".join(kept).removeprefix("_") or name, params


def unit_metric(name: str, directions: dict[str, Better]) -> Metric:
    """Return the metric that a unit names. `p99-ns` and `L1-B/op` end in the unit proper."""
    if name in STANDARD and name not in directions:
        return STANDARD[name]
    proper = name.rpartition("-")[2]
    unit = canonical_unit(proper.removesuffix("/op")) or canonical_unit(proper)
    if unit is None and proper.endswith(("/s", "/sec")):
        unit = "1/s"
    return Metric(name, unit, directions.get(name) or guess_better(name, unit))


FORMAT = Format("go", detect, read)
