"""Reads a results folder in one call: many files, compressed or in archives."""

from collections.abc import Iterable
from dataclasses import dataclass

from results.formats import reader
from results.formats.archives.unpack import Unpacker
from results.formats.column_hints import ColumnHints
from results.formats.folders.non_results import (
    reason_not_to_read,
    reason_to_skip_table,
    reason_to_skip_unreadable,
)
from results.formats.globs import UNMATCHED
from results.formats.labels import PATH
from results.formats.limits import limits
from results.formats.memory_budget import reserve
from results.formats.options import ReadOptions
from results.formats.patterns import Pattern
from results.formats.problems import InputError, NoResultsError, Problem, TooLargeError, no_such
from results.formats.rows import Rows, dim_column, name_key
from results.formats.sheet import BYTES_PER_CELL
from results.formats.source import Source
from results.formats.values.names import split_unit

MOST_FILES_REPORTED = 20


@dataclass(frozen=True)
class ReadFile:
    name: str
    data: bytes  # decompressed
    rows: Rows
    hints: ColumnHints  # those that it was read with


@dataclass(frozen=True)
class Bundle:
    files: list[ReadFile]  # in order of name
    skipped: list[Problem]  # `file` is the name, `message` the reason


def read_bundle(
    files: Iterable[tuple[str, bytes]],
    options: ReadOptions,
    hints: ColumnHints,
    *,
    part: bool = False,  # the folder has other files, which may hold the results and the named columns
) -> Bundle:
    """Read every file. Those without results are listed; a fault in any other refuses them all."""
    unpacked = _unpack(files, part)
    if not unpacked.several:
        [(name, data)] = unpacked.files.items()
        try:
            return Bundle([ReadFile(name, data, reader.read(data, name, options, hints), hints)], [])
        except InputError as error:
            raise error.in_file(name) from error
    bundle = _read_each(unpacked.files, options, hints)
    skipped = sorted(unpacked.skipped + bundle.skipped, key=lambda problem: problem.file or "")
    if part:
        return Bundle(bundle.files, skipped)
    if not bundle.files:
        summary = f"none of the {len(skipped)} files holds results" if skipped else "the archive is empty"
        raise NoResultsError(summary, *skipped[:MOST_FILES_REPORTED])
    _check_named_columns(bundle.files, options)
    return Bundle(bundle.files, skipped)


def _unpack(files: Iterable[tuple[str, bytes]], part: bool) -> Unpacker:
    # One file ahead and no more, so that the limits stop a lazy caller early.
    remaining = iter(files)
    first, second = next(remaining, None), next(remaining, None)
    if first is None:
        raise NoResultsError("there are no files to read")
    unpacker = Unpacker(several=part or second is not None)
    unpacker.add(*first)
    if second is not None:
        unpacker.add(*second)
    for name, data in remaining:
        unpacker.add(name, data)
    return unpacker


def _read_each(files: dict[str, bytes], options: ReadOptions, hints: ColumnHints) -> Bundle:
    patterns = {
        text: Pattern("extract", text) for source, text in options.extract if name_key(source) == PATH
    }
    bundle = Bundle([], [])
    faults: list[list[Problem]] = []
    cells = 0
    for name, data in sorted(files.items()):
        if unmatched := [text for text, pattern in patterns.items() if pattern.search(name) is None]:
            bundle.skipped.append(Problem(f"{UNMATCHED} `{unmatched[0]}`", file=name))
            continue
        try:
            rows = _read_among_others(name, data, options, hints)
        except NoResultsError as error:
            bundle.skipped.append(Problem("; ".join(each.message for each in error.problems), file=name))
        except TooLargeError as error:
            raise error.in_file(name) from error
        except InputError as error:
            faults.append(error.in_file(name).problems)
            if len(faults) == MOST_FILES_REPORTED:
                break
        else:
            bundle.files.append(ReadFile(name, data, rows, hints))
            cells += rows.frame.height * (len(rows.dimensions) + len(rows.metrics) + len(rows.notes))
            _check_cells_in_all(cells)
            hints = hints.learn(rows)
    if faults:
        raise InputError(*(problem for problems in faults for problem in problems))
    return bundle


def _check_cells_in_all(cells: int) -> None:
    """Refuse too many cells: each file may be small and still stand for a huge table."""
    most = limits().file_cells * max(limits().archive_bytes // limits().file_bytes, 1)
    if cells > most:
        raise TooLargeError(f"the files are over the limit of {most:,} cells in all")
    reserve(cells * BYTES_PER_CELL)


def _read_among_others(name: str, data: bytes, options: ReadOptions, hints: ColumnHints) -> Rows:
    if reason := reason_not_to_read(name):
        raise NoResultsError(reason)
    source = Source(name, data, options.encoding, options.skip)
    try:
        rows = reader.read(data, name, options, hints, lenient=True)
    except InputError as error:
        if type(error) is InputError and (reason := reason_to_skip_unreadable(source, options)):
            raise NoResultsError(reason) from error
        raise
    if reason := reason_to_skip_table(source, rows):
        raise NoResultsError(reason)
    return rows


def _check_named_columns(files: list[ReadFile], options: ReadOptions) -> None:
    """Refuse an option that names a column which every file lacks."""
    metrics = {name_key(metric.name): metric.name for file in files for metric in file.rows.metrics}
    columns = metrics | {
        name_key(name): name
        for file in files
        for name in (*file.rows.dimensions, *file.rows.notes, *file.rows.ignored)
    }
    # An option may give a column's header as it was written: with its unit, or as a value of `across`.
    headers = columns.keys() | {
        name_key(header)
        for file in files
        if file.rows.across
        for header in file.rows.frame[dim_column(file.rows.across)].drop_nulls().unique()
    }
    unknown = [
        ("column", name, columns)
        for name in (*options.dims, *options.metrics, *options.notes, *options.ignore)
        if headers.isdisjoint((name_key(name), name_key(split_unit(name)[0])))
    ]
    ignored = {name_key(name) for file in files for name in file.rows.ignored}
    named_metrics = [name for name in (*options.better, *options.unit) if name_key(name) not in ignored]
    unknown += [("metric", name, metrics) for name in named_metrics if name_key(name) not in metrics]
    if unknown:
        raise InputError(*(no_such(kind, name, known.values()) for kind, name, known in unknown))
