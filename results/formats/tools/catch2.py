"""Catch2's benchmarks, versions 2 and 3: the console reporter's tables, and the XML reporter's."""

import re
from collections.abc import Iterator
from itertools import takewhile
from xml.etree.ElementTree import Element, ParseError, fromstring

from results.formats.options import ReadOptions
from results.formats.problems import InputError
from results.formats.rows import Rows
from results.formats.source import Source
from results.formats.tools import Format
from results.formats.tools._action_benches import numbered
from results.formats.tools._benchmarks import Result, build_rows, warn_of_failures
from results.formats.tools._catch2_console import SIGNATURES, WRONG, console_results, measured
from results.formats.tools._csv_records import DECIMAL
from results.formats.tools._logs import has_line, searched_text
from results.formats.tools._skips import Skips

_ROOT = re.compile(r"<(Catch2TestRun|Catch)[ >]")


def detect(source: Source) -> bool:
    return bool(_ROOT.search(source.head) and "<TestCase" in searched_text(source)) or has_line(
        source, SIGNATURES
    )


def read(source: Source, options: ReadOptions) -> Rows:
    skips = Skips()
    try:
        found = list(numbered(_xml_results(source) if _ROOT.search(source.head) else console_results(source)))
    except (ParseError, RecursionError) as error:
        raise InputError(f"the XML is broken or cut short: {error}") from None
    return build_rows("catch2", warn_of_failures(found, skips), skips, source)


def _xml_results(source: Source) -> Iterator[Result]:
    """Yield the results of each report. Parsing from its root leaves out any entities declared above it."""
    text, end = source.text, 0
    while root := _ROOT.search(text, end):
        closing = f"</{root[1]}>"
        end = len(text) if (at := text.find(closing, root.start())) < 0 else at + len(closing)
        yield from _elements(fromstring(text[root.start() : end]), [])


def _elements(parent: Element, names: list[str]) -> Iterator[Result]:
    dims = {"case": " / ".join(names) or None}
    for each in parent:
        if each.tag in ("Group", "TestCase", "Section"):
            yield from _elements(each, names if each.tag == "Group" else [*names, each.get("name", "")])
        elif each.tag == "BenchmarkResults":
            means = _numbers(each.find("mean"), "value", "lowerBound", "upperBound")
            deviation = _numbers(each.find("standardDeviation"), "value")
            yield measured(Result(each.get("name"), {}, dims=dims), means, *deviation)
        elif each.tag == "OverallResult" and each.get("success") == "false":
            yield Result(None, {}, dims=dims, failed=WRONG)


def _numbers(element: Element | None, *keys: str) -> list[float]:
    texts = [element.get(key, "") for key in keys if element is not None]
    return [float(text) for text in takewhile(re.compile(DECIMAL).fullmatch, texts)]


FORMAT = Format("catch2", detect, read)
