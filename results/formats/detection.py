"""Which tool wrote a file, and whether another wrote into it too."""

import re
from collections.abc import Iterable
from dataclasses import replace
from textwrap import dedent

from results.formats.memory_budget import admit_irregular
from results.formats.options import ReadOptions
from results.formats.problems import InputError, NoResultsError, Problem
from results.formats.rows import Rows
from results.formats.source import HEAD_CHARACTERS, Source
from results.formats.tables.split.json_records import looks_like_json
from results.formats.tables.split.pipes import page_without_fences
from results.formats.tools import Format

TELLING_LINES = 30

_AT_MARGIN = re.compile(r"^[^ \n]", re.MULTILINE)


def detect_tools(source: Source, formats: Iterable[Format]) -> list[Format]:
    """Return the formats whose signs are in the file."""
    formats = sorted(formats, key=lambda tool: tool.name == "perf-stat")  # what it runs comes first
    source = _unindented(_start_of_table(source) or source)
    tools = [tool for tool in formats if tool.detect(source)]
    # A page of Markdown tables that quotes a tool's output in a code fence is read for its tables.
    if tools and (page := page_without_fences(source.head)):
        outside = Source(source.name, page.encode())
        return [tool for tool in tools if tool.detect(outside)]
    if len(source.text) > HEAD_CHARACTERS:
        end = Source(source.name, source.tail.encode())
        late = [tool for tool in formats if tool not in tools and tool.detect(end)]
        tools += late if tools else [tool for tool in late if _reads(tool, source)]
    return tools


def _unindented(source: Source) -> Source:
    """Return the file without the spaces that all its lines start with, as in a Markdown code block."""
    return source if _AT_MARGIN.search(source.text) else Source(source.name, dedent(source.text).encode())


def _start_of_table(source: Source) -> Source | None:
    """Return the first lines of a long file that starts and ends as one table. The rest tells no more."""
    first = source.head.split("\n")[:-1]
    if len(first) < 10 * TELLING_LINES or looks_like_json(source.head):
        return None
    lines = first + source.tail.split("\n")[:-1]
    if any(first[0].count(mark) and len({line.count(mark) for line in lines}) == 1 for mark in ",;\t"):
        return Source(source.name, "\n".join([*first[:TELLING_LINES], ""]).encode())
    return None


def _reads(tool: Format, source: Source) -> bool:
    try:
        admit_irregular(source.text)
        tool.read(source, ReadOptions())
    except InputError:
        return False
    return True


def read_first(tools: list[Format], source: Source, options: ReadOptions) -> Rows:
    """Return the results of the first tool that has any, with a warning for each other that has."""
    source, refusals = _unindented(source), []
    for index, tool in enumerate(tools):
        try:
            rows = tool.read(source, options)
        except NoResultsError as error:
            refusals.append(error)
            continue
        warnings = [
            Problem(
                f"the file was read as {tool.name} output, and its {other.name} output was left out; "
                f"`from={other.name}` reads that instead"
            )
            for other in tools[index + 1 :]
            if _has_results(other, source, options)
        ]
        return replace(rows, warnings=[*warnings, *rows.warnings])
    raise refusals[0]


def _has_results(tool: Format, source: Source, options: ReadOptions) -> bool:
    try:
        tool.read(source, options)
    except InputError as error:
        return not isinstance(error, NoResultsError)
    return True
