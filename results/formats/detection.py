"""Which tool wrote a file, and whether another wrote into it too."""

import re
from collections.abc import Iterable
from dataclasses import replace
from textwrap import dedent

from results.formats.memory_budget import admit_irregular
from results.formats.options import ReadOptions
from results.formats.problems import InputError, NoResultsError, Problem
from results.formats.rows import Rows
from results.formats.shapes import Shapes
from results.formats.source import FIRST_LINES, HEAD_CHARACTERS, Source
from results.formats.tables.split.json_records import looks_like_json
from results.formats.tables.split.pipes import page_without_fences
from results.formats.tools import Format
from results.formats.tools._logs import searched_text

TELLING_LINES = 30

_AT_MARGIN = re.compile(r"^[^ \n]", re.MULTILINE)
_OBJECT = re.compile(r'\{\s{0,200}"')


def detect_tools(source: Source, formats: Iterable[Format]) -> list[Format]:
    """Return the formats whose signs are in the file."""
    formats = sorted(formats, key=lambda tool: tool.name == "perf-stat")  # what it runs comes first
    source = _unindented(_start_of_table(source) or source)
    start = _abridged(source)
    tools = [tool for tool in formats if tool.detect(start)]
    # A page of Markdown tables that quotes a tool's output in a code fence is read for its tables.
    if tools and (page := page_without_fences(source.head)):
        outside = source.with_text(page)
        return [tool for tool in tools if tool.detect(outside)]
    has_more = start.text.count("\n") > start.head.count("\n") or not start.text.endswith("\n")
    if len(source.text) > HEAD_CHARACTERS and (has_more or not tools):
        end = _abridged(source.with_text(source.tail))
        late = [tool for tool in formats if tool not in tools and tool.detect(end)]
        tools += late if tools else [tool for tool in late if _reads(tool, source)]
    return tools


def _abridged(source: Source) -> Source:
    """Return a long file without the lines that differ from an earlier one only in their numbers."""
    text = searched_text(source)
    if len(source.first_lines) <= FIRST_LINES or ("{" in text and _OBJECT.search(text)):  # JSON is parsed
        return source
    shapes = source.shapes if text is source.text else Shapes(text)
    abridged = source.with_text(shapes.unlike_lines(len(text)))
    abridged.head, abridged.first_lines = shapes.unlike_lines(len(source.head)), source.first_lines
    return abridged


def _unindented(source: Source) -> Source:
    """Return the file without the spaces that all its lines start with, as in a Markdown code block."""
    return source if _AT_MARGIN.search(source.text) else Source(source.name, dedent(source.text).encode())


def _start_of_table(source: Source) -> Source | None:
    """Return the first lines of a long file that starts and ends as one table. The rest tells no more."""
    lines = source.first_lines[:TELLING_LINES]
    marks = [mark for mark in ",;\t" if _is_in_each(mark, lines)]
    if not marks or source.head.count("\n") < 10 * TELLING_LINES or looks_like_json(source.head):
        return None
    lines = source.head.split("\n")[:-1] + source.tail.split("\n")[:-1]
    if any(_is_in_each(mark, lines) for mark in marks):
        return source.with_text("\n".join([*lines[:TELLING_LINES], ""]))
    return None


def _is_in_each(mark: str, lines: list[str]) -> bool:
    """Return whether all the lines have it equally often."""
    return mark in lines[0] and len({line.count(mark) for line in lines}) == 1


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
