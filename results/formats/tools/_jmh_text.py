"""The table that ends a JMH run, by itself or in the whole log."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from math import isfinite
from statistics import fmean

from results.formats.processes import spread
from results.formats.source import Source
from results.formats.tools._jmh_scores import MODES, Fork, Score
from results.formats.tools._skips import Skips

_SBT_PREFIX = "[info] "
HEADER = re.compile(
    r"^(?:\[info\])?[ \t]{0,40}Benchmark(?: +\([^\s()]+\))* +Mode +(?:Cnt|Samples) +(?:Score|Mean) ",
    re.MULTILINE,
)
_WORD = re.compile(r"\S+")
_DECIMAL = r"-?[0-9]+(?:[.,][0-9]+)?|NaN"
# The plus-minus and almost-equal signs seldom survive a console's encoding.
_FIGURES = re.compile(rf"(?:([0-9]+) )?({_DECIMAL})(?: (?:[^\s0-9]{{1,4}} ?)?({_DECIMAL}))? ([^\s0-9]\S*)")
_APPROXIMATE = re.compile(r"(?:([0-9]+) )?[^\s0-9]{1,4} (0|10\S+) (\S+)")
_ITERATION = re.compile(r"Iteration +[0-9]+: ([0-9]{1,20}[.,][0-9]{3}) ")
_DIGIT = 0.001  # the last that JMH prints
_LEAST_PRECISE = 0.1  # smaller iterations are rounded by more than their noise
_THREADS = re.compile(r"# Threads: ([0-9]+) ")
# Named as the JSON's are.
_FACTS = re.compile(
    r"# JMH (?:version: )?(?P<jmh>[0-9]\S*)|# VM options: (?P<jvm_args>[^<].*)"
    r"|# VM version: JDK (?P<jdk>[^,]+), (?:(?P<vm>[^,]+), |VM )(?P<vm_version>.+)"
)


def text_scores(source: Source, skips: Skips) -> Iterator[Score]:
    header = None
    threads = None
    facts: dict[str, str] = {}
    # By class and method: the log has the whole name and the threads, which the table leaves out.
    announced: dict[str, set[tuple[str, str | None]]] = defaultdict(set)
    logged = _logged_forks(source)
    for number, line in enumerate(source.lines, 1):
        line = line.removeprefix(_SBT_PREFIX).rstrip()
        if HEADER.match(line):
            header = line
        elif line.startswith("# "):
            if header:
                header, announced = None, defaultdict(set)
            if found := _THREADS.match(line):
                threads = found[1]
            elif found := _FACTS.match(line):
                facts = facts | {name: text for name, text in found.groupdict().items() if text}
            elif line.startswith("# Benchmark: "):
                name = line.split()[-1]
                announced[_short(name)].add((name, threads))
        elif line == "<failure>" or line.startswith("<forked VM failed"):
            skips.add("a benchmark failed; it is missing from the table, or has fewer samples", number)
        elif header and line and not line.startswith("Benchmark result is saved"):
            if score := _score(line, number, header, skips):
                name, colon, label = score.name.partition(":")
                if len(known := announced[_short(name)]) == 1:
                    [(name, score.threads)] = known
                score.name = name + colon + label
                score.forks, score.facts = _forks_of(score, logged), facts
                yield score
            elif not MODES.keys().isdisjoint(line.split()) or number == len(source.lines):
                skips.add("skipped a line that does not fit the table's header", number)


def _logged_forks(source: Source) -> dict[tuple[str, str, int], list[Fork]]:
    """Return the whole log's forks, by the name, count and score that their row of the table will have."""
    benchmarks: list[tuple[str, list[list[float]]]] = []
    fork: list[float] = []
    for line in source.lines:
        line = line.removeprefix(_SBT_PREFIX)
        if line.startswith("# Benchmark: "):
            benchmarks.append((_short(line.split()[-1]), []))
        elif line.startswith(("# Fork: ", "# Warmup Fork: ")):
            fork = []
            if benchmarks and line.startswith("# Fork: "):
                benchmarks[-1][1].append(fork)
        elif found := _ITERATION.match(line):
            fork.append(float(found[1].replace(",", ".")))
    logged = {}
    for name, forks in benchmarks:
        values = [value for fork in forks for value in fork]
        if values and min(values) >= _LEAST_PRECISE:
            key = name, str(len(values)), round(fmean(values) / _DIGIT)
            logged[key] = [Fork(fmean(fork), spread(fork)) for fork in forks if fork]
    return logged


def _forks_of(score: Score, logged: dict[tuple[str, str, int], list[Fork]]) -> list[Fork]:
    """Find a score's forks. It and the iterations are rounded apart, so last digits may differ."""
    if not score.value or not isfinite(digits := score.value / _DIGIT):
        return []
    keys = [(_short(score.name), score.samples or "", round(digits) + off) for off in (0, -1, 1)]
    return next((logged[key] for key in keys if key in logged), [])


def _short(name: str) -> str:
    return ".".join(name.split(".")[-2:])


def _score(line: str, number: int, header: str, skips: Skips) -> Score | None:
    words = list(_WORD.finditer(line))
    mode = next((word for word in reversed(words[1:]) if word[0] in MODES), None)
    if mode is None or (params := _params(line[: mode.start()], mode.end(), header)) is None:
        return None
    figures = " ".join(line[mode.end() :].split())
    if found := _APPROXIMATE.fullmatch(figures):
        samples, size, unit = found.groups()
        if size != "0":
            skips.add("a score is printed only as a power of ten; taken as missing", number)
        value, error = 0.0 if size == "0" else None, None
    elif found := _FIGURES.fullmatch(figures):
        samples, unit = found[1], found[4]
        value, error = _number(found[2]), _number(found[3])
    else:
        return None
    if ":" in words[0][0] or unit.endswith("/op") or _is_rate(unit):
        return Score(words[0][0], mode[0], value, unit, error, number, samples=samples, params=params)
    return None


def _is_rate(unit: str) -> bool:
    return unit in {f"ops/{time}" for time in ("ns", "us", "ms", "s", "sec", "min", "hr", "day")}


def _params(start: str, mode_end: int, header: str) -> dict[str, str | None] | None:
    """Return the parameters between the name and the mode.

    A value may hold spaces, and ends with its heading.
    """
    headings = [word for word in _WORD.finditer(header) if word[0].startswith("(")]
    name, *values = start.split()
    if headings and header[:mode_end].endswith(" Mode"):
        edges = [start.index(name) + len(name), *(heading.end() for heading in headings)]
        values = [start[left:right].strip() for left, right in pairwise(edges)]
    if len(values) != len(headings):
        return None
    return {
        heading[0][1:-1]: None if value in ("N/A", "") else value
        for heading, value in zip(headings, values, strict=True)
    }


def _number(text: str | None) -> float | None:
    """Read a number. JMH follows the locale's decimal mark, and never groups thousands."""
    return None if text in (None, "NaN") else float(str(text).replace(",", "."))
