"""Reads a results folder in one call: many files, compressed or in archives."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from operator import attrgetter

from results.formats import failed_runs, reader
from results.formats.archives.unpack import Unpacker
from results.formats.column_hints import ColumnHints
from results.formats.facts.owners import side_files_of
from results.formats.folders.attempts import Attempt, Attempts, Unread, side_file
from results.formats.folders.attempts import ReadFile as ReadFile
from results.formats.folders.copies import copies_among
from results.formats.folders.kinds import Kinds, agrees, names_apart
from results.formats.folders.printed import with_results_of_runs
from results.formats.folders.sets import Sets, Verdict
from results.formats.globs import NONE_CHOSEN
from results.formats.limits import limits
from results.formats.memory_budget import reserve
from results.formats.options import ReadOptions
from results.formats.problems import (
    InputError,
    NoResultsError,
    Problem,
    TooLargeError,
    condensed,
    counted_once,
    no_such,
)
from results.formats.rows import Facts, Rows, dim_column, name_key
from results.formats.sheet import BYTES_PER_CELL
from results.formats.tools._criterion_folder import criterion_side_files
from results.formats.values.names import split_unit

MOST_FILES_REPORTED = 20
FACTS_KEPT = "this holds settings, not results; they are kept as the results' facts"
FACTS_UNUSED = "this holds settings, not results; no results go with its name or folder"
ReadAgain = Callable[[Attempt, ColumnHints, str | None], Rows]  # with these hints, and perhaps this format


@dataclass(frozen=True)
class Bundle:
    files: list[ReadFile]  # in order of name
    skipped: list[Problem]  # `file` is the name, `message` the reason

    def without_copies(self) -> tuple[list[ReadFile], list[Problem]]:
        """Return the files that count, and a warning for each copy, which would double n."""
        contents = (
            (
                file.name,
                (file.data, frozenset((name_key(key), text) for key, text in file.rows.labels.items())),
            )
            for file in self.files
        )
        originals = {name: original for (name, _), original in copies_among(contents).items()}
        kept = [file for file in self.files if file.name not in originals]
        return kept, [counted_once(*pair) for pair in originals.items()]


def read_bundle(files: Iterable[tuple[str, bytes]], options: ReadOptions, hints: ColumnHints) -> Bundle:
    """Read every file. Side files are listed; a fault in one of a set of results refuses them all."""
    unpacked = unpack(files, options)
    if not unpacked.several:
        return read_alone(unpacked, options, hints)
    return settle_in_memory(attempt_all(unpacked, options, hints), options, hints)


def read_alone(unpacked: Unpacker, options: ReadOptions, hints: ColumnHints) -> Bundle:
    [(name, data)] = unpacked.files.items()
    try:
        return Bundle([ReadFile(name, data, reader.read(data, name, options, hints), hints)], [])
    except InputError as error:
        raise error.in_file(name) from error


def unpack(files: Iterable[tuple[str, bytes]], options: ReadOptions, *, several: bool = False) -> Unpacker:
    # One file ahead and no more, so that the limits stop a lazy caller early.
    remaining = iter(files)
    first, second = next(remaining, None), next(remaining, None)
    if first is None:
        raise NoResultsError("there are no files to read")
    unpacker = Unpacker(
        several=several or second is not None, include=options.include, exclude=options.exclude
    )
    unpacker.add(*first)
    if second is not None:
        unpacker.add(*second)
    for name, data in remaining:
        unpacker.add(name, data)
    return unpacker


def attempt_all(unpacked: Unpacker, options: ReadOptions, hints: ColumnHints) -> list[Attempt]:
    attempts, cells = [], 0
    for attempt in Attempts(options, hints).of_all(unpacked):
        attempts.append(attempt)
        if isinstance(attempt, ReadFile):
            check_cells_in_all(cells := cells + cells_of(attempt.rows), limits().archive_bytes)
            reserve(cells * BYTES_PER_CELL)
    return attempts


def cells_of(rows: Rows) -> int:
    return rows.frame.height * (len(rows.dimensions) + len(rows.metrics) + len(rows.notes))


def check_cells_in_all(cells: int, most_bytes: int) -> None:
    """Refuse too many cells: each file may be small and still stand for a huge table."""
    most = limits().file_cells * max(most_bytes // limits().file_bytes, 1)
    if cells > most:
        raise TooLargeError(f"the files are over the limit of {most:,} cells in all")


def settle_in_memory(attempts: Sequence[Attempt], options: ReadOptions, hints: ColumnHints) -> Bundle:
    def again(file: Attempt, hints: ColumnHints, format_name: str | None) -> Rows:
        given = replace(options, format=format_name or options.format)
        return reader.read(file.data, file.name, given, hints, lenient=True)

    bundle = settle(attempts, hints, again)
    check_whole(bundle, options)
    return bundle


def settle(attempts: Sequence[Attempt], hints: ColumnHints, again: ReadAgain) -> Bundle:
    """Decide what takes the whole folder. Of a file's rows, it needs only their `outline`."""

    def reread(file: Attempt, hints: ColumnHints, format_name: str | None = None) -> ReadFile:
        try:
            rows = again(file, hints, format_name)
        except InputError as error:
            raise error.in_file(file.name) from error
        read = (
            file
            if isinstance(file, ReadFile)
            else ReadFile(file.name, file.data, rows, hints, index=file.index)
        )
        return replace(read, rows=rows, hints=hints)

    derived = criterion_side_files([each.name for each in attempts])
    in_order = [
        side_file(each.name, "Criterion's `estimates.json` has its results") if each.name in derived else each
        for each in sorted(with_results_of_runs(attempts), key=attrgetter("name"))
    ]
    kinds, unread = Kinds(hints), [each for each in in_order if isinstance(each, Unread)]
    faults: list[InputError] = []
    for file in (each for each in in_order if isinstance(each, ReadFile)):
        kind = kinds.of(file)
        try:
            is_settled = file.is_stored or not kind.files or agrees(file.rows, kind.hints)
            kind.files.append(file if is_settled else reread(file, kind.hints))
            kind.hints = kind.hints.learn(kind.files[-1].rows)
        except InputError as error:
            faults.append(error)
    bundle, sets, side_files = Bundle([], []), Sets(kinds.all, unread), list[Facts]()
    for each in unread:
        verdict = sets.verdict(each)
        if like := sets.kind_for(each):
            with suppress(InputError):  # its set's roles may be all that it lacked
                like.files.append(reread(each, like.hints))
                continue
        if verdict is Verdict.BROKEN:
            faults.append(
                (TooLargeError if each.is_too_large else InputError)(*each.problems).in_file(each.name)
            )
        elif verdict is Verdict.FAILED_RUN:
            bundle.files.append(reread(each, hints, failed_runs.FORMAT))
        elif each.facts:
            side_files.append(Facts(each.name, each.facts))
        else:
            bundle.skipped.append(each.as_skipped)
    if faults:
        raise type(faults[0])(*(each for fault in faults[:MOST_FILES_REPORTED] for each in fault.problems))
    apart = names_apart(kinds.all, hints)
    for file in (each for kind in kinds.all for each in kind.files):
        known = replace(file.hints, metrics=file.hints.metrics | apart.get(id(file), {}))
        bundle.files.append(reread(file, known) if id(file) in apart and not file.is_stored else file)
    bundle.files.sort(key=attrgetter("name"))
    return _with_facts(bundle, side_files) if side_files else bundle


def _with_facts(bundle: Bundle, side_files: list[Facts]) -> Bundle:
    owned = side_files_of([file.name for file in bundle.files], side_files)
    files = [
        replace(file, rows=replace(file.rows, side_files=own, has_come_with_side_files=True))
        for file, own in zip(bundle.files, owned, strict=True)
    ]
    used = {side for own in owned for side in own}
    # A file that is named for its facts was never meant as results.
    listed = [
        side for side in side_files if side not in used or not side.file.endswith(("facts.txt", ".facts"))
    ]
    skipped = [Problem(FACTS_KEPT if side in used else FACTS_UNUSED, file=side.file) for side in listed]
    return Bundle(files, sorted([*bundle.skipped, *skipped], key=attrgetter("file")))


def check_whole(bundle: Bundle, options: ReadOptions) -> None:
    """Refuse a folder with no results, and an option that none of its files has a use for."""
    if bundle.files:
        _check_named_columns(bundle.files, options)
    elif bundle.skipped:
        faulty_first = sorted(condensed(bundle.skipped), key=lambda each: each.line is None)
        summary = f"none of the {len(bundle.skipped)} files holds results"
        raise NoResultsError(summary, *faulty_first[:MOST_FILES_REPORTED])
    else:
        is_filtered = options.include or options.exclude
        raise NoResultsError(NONE_CHOSEN if is_filtered else "the archive is empty")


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
