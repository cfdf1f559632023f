"""Reads one file: tells its format, and applies the options that all formats share."""

from dataclasses import replace

from results.formats import failed_runs, run_files
from results.formats.adjust import apply_roles, describe_metrics, respell
from results.formats.column_hints import ColumnHints
from results.formats.detection import detect_tools, read_first
from results.formats.duplicates import same_key_warnings
from results.formats.facts.secrets import without_secrets
from results.formats.facts.side_files import is_only_settings, machine_in
from results.formats.memory_budget import admit_irregular, reserve
from results.formats.options import ReadOptions
from results.formats.passwords import guard_passwords, masked
from results.formats.problems import InputError, NoResultsError, Problem, no_such
from results.formats.processes import with_nested_repeats
from results.formats.rows import Rows
from results.formats.sheet import check_width
from results.formats.source import Source
from results.formats.tables.table import TABLE_FORMATS, is_binary_table, read_table
from results.formats.text import storable
from results.formats.tools import Format, tool_formats
from results.formats.unit_gaps import named_apart
from results.formats.values.directions import with_shown_directions
from results.formats.values.outcomes import mark_outcomes
from results.formats.values.unusable import drop_unusable

SETTINGS_ALONE = "this holds settings, not results; sent in one call with results, it gives them facts"


def read(
    data: bytes,
    name: str = "",
    options: ReadOptions | None = None,
    hints: ColumnHints | None = None,
    *,
    lenient: bool = False,
) -> Rows:
    """Return the file's rows, or raise an InputError that says why there are none."""
    options = replace(options or ReadOptions(), lenient=lenient)
    reserve(len(data))
    source = Source(storable(name), data, options.encoding, options.skip)
    try:
        rows = _read(source, options, hints or ColumnHints())
    except InputError as error:
        raise type(error)(*map(_fit_to_show, error.problems)) from None
    warnings = list(dict.fromkeys(map(_fit_to_show, rows.warnings)))
    return replace(rows, warnings=warnings, facts=without_secrets(rows.facts | options.fact))


def format_names() -> list[str]:
    """Return what `from` takes."""
    return [*TABLE_FORMATS, *tool_formats()]


def _read(source: Source, options: ReadOptions, hints: ColumnHints) -> Rows:
    if options.format == failed_runs.FORMAT or run_files.failure_of(source.name):
        rows = failed_runs.read_failed_run(source)
        return run_files.with_labels(rows, source.name, hints.for_labels(options))
    if options.format and options.format not in format_names():
        raise InputError(no_such("format", options.format, format_names()))
    is_text = not is_binary_table(source.data)
    if is_text and (not source.text or source.text.isspace()):
        raise NoResultsError(
            "nothing is left of the file after `skip`" if options.skip else "the file is empty"
        )
    settled: set[str] = set()
    log = source.with_plain_spaces() if is_text else source
    if tools := _tools(log, options) if is_text else []:
        if not all(tool.is_regular for tool in tools):
            admit_irregular(log.text)
        rows = read_first(tools, log, options)
    elif is_text and not (options.format or options.line) and is_only_settings(source):
        raise NoResultsError(SETTINGS_ALONE)
    else:
        rows, settled = read_table(source, options, hints)
    rows = run_files.with_labels(rows, source.name, hints.for_labels(options))
    check_width(len(rows.dimensions) + len(rows.metrics) + len(rows.notes))
    rows = respell(apply_roles(rows, options, hints, settled), hints)
    rows = with_nested_repeats(rows, options, hints)
    rows = describe_metrics(named_apart(rows, hints, guess=not tools), options, hints, guess=not tools)
    if not tools:
        rows = mark_outcomes(with_shown_directions(rows, options, hints))
    rows = drop_unusable(rows, is_table=not tools)
    rows = replace(rows, facts=machine_in(source) | rows.facts) if is_text else rows
    rows = guard_passwords(rows, source.text if is_text else "")
    return replace(rows, warnings=[*source.warnings, *rows.warnings, *same_key_warnings(rows)])


def _tools(source: Source, options: ReadOptions) -> list[Format]:
    formats = tool_formats()
    if options.format:
        return [formats[options.format]] if options.format in formats else []
    return [] if options.line else detect_tools(source, formats.values())


def _fit_to_show(problem: Problem) -> Problem:
    column = storable(problem.column) if isinstance(problem.column, str) else problem.column
    return replace(problem, message=masked(storable(problem.message)), column=column)
