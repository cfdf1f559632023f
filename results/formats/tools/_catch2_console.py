"""Catch2's console tables: for each benchmark, a line of counts, one of means and one of deviations."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise, takewhile

from results.formats.source import Source
from results.formats.tools._action_benches import unit_metric
from results.formats.tools._benchmarks import Result, with_interval
from results.formats.tools._logs import clean, without_margin

DURATION = unit_metric("catch2", "ns")
WRONG = "a test case failed"
NANOSECONDS = {"ns": 1.0, "us": 1e3, "ms": 1e6, "s": 1e9, "m": 6e10}
NAME_WIDTH = 35  # a longer name is wrapped

_HEADER = re.compile(r"-?benchmark name samples iterations (estimated|est run time|mean)$")
SIGNATURES = {"benchmark name": _HEADER}
_TIME = r"([0-9]{1,20}(?:\.[0-9]{1,20})?(?:e[-+][0-9]{1,2})?) (ns|us|ms|s|m)"
_COUNTS = re.compile(rf"(?:^| )[0-9]{{1,9}} [0-9]{{1,12}} {_TIME}(?!\S)")
_TIMES = re.compile(rf"(?:^| ){_TIME} {_TIME} {_TIME}$")
_RULE = re.compile(r"([-=.~])\1{29,}")
_FAILURE = re.compile(r"Benchmark failed \(")
_MESSAGE = re.compile(r"[0-9)]: (?:FAILED|PASSED|SKIPPED|warning)")
_Line = tuple[int, str]


def console_results(source: Source) -> Iterator[Result]:
    """Yield the results. A test case's names stand between rules of dashes, and so does a table's header."""
    case = header = None
    for rule, lines, next_rule in _parts(source):
        named = Result(None, {}, dims={"case": case})
        headers = [found[1] for _, text in lines if (found := _HEADER.match(text))]
        if header:
            rows = takewhile(lambda line: not (_HEADER.match(line[1]) or _MESSAGE.search(line[1])), lines)
            yield from _table(source, rows, named, has_analysis=header != "mean")
        elif rule == next_rule == "-" and lines and not headers:
            case = " / ".join(text for _, text in lines)
        for number in [number for number, text in lines if text.endswith(": FAILED:")][:1]:
            yield replace(named, line=number, failed=WRONG)
        header = headers[-1] if headers else None


def _parts(source: Source) -> Iterator[tuple[str, list[_Line], str]]:
    """Yield the lines between each two rules, with the rules' characters."""
    rule, lines = "", list[_Line]()
    for number, text in enumerate(map(clean, source.lines), 1):
        if _RULE.fullmatch(text):
            yield rule, lines, text[0]
            rule, lines = text[0], []
        elif text:
            is_cut = number == len(source.lines) and text.endswith(" m")  # or else minutes
            lines.append((number, text.removesuffix(" m") if is_cut else text))
    yield rule, lines, ""


def _table(source: Source, lines: Iterable[_Line], named: Result, *, has_analysis: bool) -> Iterator[Result]:
    name: list[str] = []  # the first cells of the lines since the last result
    begun: Result | None = None  # its counts are out
    means: list[float] = []
    for number, text in lines:
        if begun and (times := _TIMES.search(text)):
            if times.start() and len(source.lines[number - 1].rstrip()) == len(
                source.lines[number - 2].rstrip()
            ):
                begun = replace(begun, test=f"{begun.test} {text[: times.start()]}")  # in the name's column
            if means:
                yield measured(begun, means, _nanoseconds(times)[0])
            begun, means, name = (None, [], []) if means else (begun, _nanoseconds(times), [])
        elif found := _COUNTS.search(text) or _FAILURE.search(text):
            if begun:
                yield measured(begun, means)
            test = _joined([*name, own] if (own := text[: found.start()].strip()) else _wrapped(name))
            begun, means, name = replace(named, test=test, line=number), [], []
            if found.re is _FAILURE or not has_analysis:
                yield measured(begun, _nanoseconds(found))
                begun = None
        elif not begun or means:  # otherwise it is what the benchmark prints
            name.append(without_margin(source.lines[number - 1]).strip().partition("  ")[0] or text)
    if begun:
        yield measured(begun, means)


def measured(named: Result, means: list[float], deviation: float | None = None) -> Result:
    """Add a mean, which its bounds may follow. They give its spread: one slow sample sways the deviation."""
    if not means:
        return replace(named, values={DURATION: None}, failed="a benchmark failed")
    result = with_interval(
        named, DURATION, means[0], (means[-1] - means[1]) / 2 if deviation and means[1:] else None
    )
    return replace(result, margins={DURATION: deviation or None})  # it is 0 with no analysis


def _nanoseconds(found: re.Match[str]) -> list[float]:
    return [float(f"{float(size) * NANOSECONDS[unit]:.12g}") for size, unit in re.findall(_TIME, found[0])]


def _wrapped(lines: list[str]) -> list[str]:
    """Return a name's lines, without what the benchmark printed after it. Each but the last was full."""
    are_full = (
        len(f"{text} {later.split()[0]}") > NAME_WIDTH >= len(later) for text, later in pairwise(lines)
    )
    return lines[: len(list(takewhile(bool, are_full))) + 1]


def _joined(lines: list[str]) -> str | None:
    """Join a wrapped name. It is broken at a space, at punctuation, or else anywhere with a hyphen."""
    pieces = [
        text[:-1]
        if len(text) == NAME_WIDTH and text.endswith("-")
        else text
        if text[-1] in "/-.:="
        else f"{text} "
        for text in lines[:-1]
    ]
    return "".join([*pieces, *lines[-1:]]) or None
