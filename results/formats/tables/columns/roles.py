"""Tells dimensions, metrics and notes apart: from the options, the hints, the names and the cells."""

import re
from dataclasses import replace

import polars as pl

from results.formats.adjust import chosen_roles
from results.formats.column_hints import ColumnHints, Role
from results.formats.options import ReadOptions
from results.formats.processes import numbers_iterations, numbers_runs
from results.formats.rows import name_key
from results.formats.sheet import LABEL, Column, Sheet
from results.formats.tables.columns.known_headers import known_metrics
from results.formats.tables.columns.likeness import are_config_names, are_work_names, move_together
from results.formats.tables.columns.marks import give_marks_roles, mark_of
from results.formats.tables.columns.numeric_dimensions import (
    distinct_rows,
    find_crossed_settings,
    find_settings,
    is_axis,
)
from results.formats.tables.columns.stated_once import find_stated_settings
from results.formats.tables.split.headers import VERSION
from results.formats.text import word_set
from results.formats.values.name_directions import guess_better, is_time
from results.formats.values.name_kinds import Kind
from results.formats.values.names import PARAMETERS, is_comparison, words
from results.formats.values.numerals import is_number, is_round, parse_clock_duration, parse_numeral
from results.formats.values.outcomes import is_failure_cell, is_outcome
from results.formats.values.stated_directions import direction_in_cell
from results.formats.values.warmups import is_warmup_flag

_MESSAGES = word_set("error errors failed failures result")
_NUMBERED_LABELS = word_set("version ver kernel id year port seed build step epoch")
_SETTING_WORDS = word_set("all auto default unlimited off disabled")  # among the numbers of a setting
_REPEAT_NUMBER = r"(?i)(?:run|rep|repeat|trial)[-_=]?[0-9]+"
_DURATIONS = word_set("duration elapsed runtime walltime real")


def name_unnamed(sheet: Sheet, options: ReadOptions) -> None:
    taken = {name_key(name) for name in (options.across or "", *options.label)}
    labels = [name for name in (LABEL, "config") if name not in taken]
    texts = [set(each.sample) for each in sheet.columns if not each.is_named and not _is_numeric(each)]
    if len(texts) > 1 and _likeness_to_configs(texts[0]) > _likeness_to_configs(texts[1]):
        labels.reverse()
    numeric = 0
    for column in sheet.columns:
        if not column.is_named:
            is_numeric = _is_numeric(column)
            numeric += is_numeric
            names = [f"col-{numeric}"] if is_numeric else [*labels, "label"]
            column.header = column.name = sheet.free_name(*names)


def _likeness_to_configs(labels: set[str]) -> int:
    return are_config_names(labels) * (len(max(labels, key=len)) > 1) - are_work_names(labels)


def give_roles(options: ReadOptions, hints: ColumnHints, columns: list[Column]) -> None:
    """Give the roles that the options or the hints state."""
    chosen = chosen_roles(options)
    for column in columns:
        key = column.keys[0]
        asked = next((chosen[key] for key in column.keys if key in chosen), None)
        column.role = asked or (not column.is_marked and hints.role(key)) or column.role
        column.is_chosen = bool(asked) or (key in hints.columns and not hints.columns[key].is_guess)


def guess_roles(sheet: Sheet, options: ReadOptions, hints: ColumnHints) -> None:
    for column in [column for column in sheet.with_role(None) if _belies_its_name(sheet, column)]:
        column.kind = Kind.UNKNOWN
    known = known_metrics(sheet)
    for column in sheet.with_role(None):
        if column.name in known:
            column.role = "metric"
        elif seconds := _restated(sheet, column):
            column.role, seconds.role, seconds.unit = "note", seconds.role or "metric", "s"
    guessed = sheet.with_role(None)
    marks = {
        column: mark
        for column in guessed
        if not _numbers_processes(sheet, column) and (mark := mark_of(sheet, column))
    }
    names_metrics = any(column.kind in (Kind.MEASURE, Kind.EITHER) for column in sheet.columns)
    for column in sheet.with_role(None):
        if column not in marks:
            column.role = _evident_role(sheet, column, names_metrics)
    undecided = [column for column in sheet.with_role(None) if column not in marks]
    stated = [column for column in undecided if column.written_in is not None]
    for find, columns in (
        (find_stated_settings, stated),
        (find_settings, [c for c in undecided if c not in stated]),
    ):
        settings = find(sheet, columns) if columns and not options.dims else []
        for column in columns:
            column.role = "dimension" if column in settings else "metric"
    if not options.dims and not marks and is_axis(sheet, sheet.columns[0]) and sheet.columns[0] in guessed:
        sheet.columns[0].role = "dimension"
    give_marks_roles(sheet, marks, hints)
    for column in [] if options.dims else find_crossed_settings(sheet, guessed):
        column.role = "dimension"
    if sheet.columns[0] in guessed and _names_source_files(sheet, sheet.columns[0]):
        sheet.columns[0].role = "note"


def _names_source_files(sheet: Sheet, column: Column) -> bool:
    """Return whether it is an export's `file`, which beside the other dimensions tells only repeats apart."""
    if column.header != "file" or column.role != "dimension" or column.cells.n_unique() < 2:
        return False
    keys = [each for each in sheet.with_role("dimension", "repeat") if each is not column]
    unnumbered = replace(column, cells=column.cells.str.replace_all(_REPEAT_NUMBER, ""))
    has_labels = any(not each.numbers and each.cells.n_unique() > 1 for each in keys)
    keys += [replace(each, cells=each.cells.is_null()) for each in sheet.with_role("metric")]  # side files
    return has_labels and distinct_rows(keys) == distinct_rows([*keys, unnumbered])


def _restated(sheet: Sheet, column: Column) -> Column | None:
    """Return the column of seconds that this one gives again as `0:01:05`."""
    if not column.sample or not all(":" in cell for cell in column.sample):
        return None
    clocks = [parse_clock_duration(cell) or parse_numeral(cell) for cell in column.sample]
    for other in sheet.with_role(None, "metric") if all(clocks) else ():
        pairs = zip(clocks, map(parse_numeral, other.sample), strict=False)
        is_free = (
            other is not column
            and other.unit in (None, "s")
            and (other.kind is Kind.UNKNOWN or is_time(other.name, other.unit))
        )
        if (
            is_free
            and other.sample
            and all(a and b and abs(a.likeliest - b.likeliest) <= 1 for a, b in pairs)
        ):
            return other
    return None


def _belies_its_name(sheet: Sheet, column: Column) -> bool:
    """Return whether a label's name heads measurements, as `system` does beside `user`."""
    if column.kind not in (Kind.LABEL, Kind.COUNT) or not column.numbers == len(column.sample) > 0:
        return False
    if column.name == "build" and any(re.fullmatch(r"\d+\.\d{9,}", cell) for cell in column.sample):
        return True  # how long it took
    if column is sheet.columns[0] or column.name in _NUMBERED_LABELS or any(map(is_round, column.sample)):
        return False
    if column.kind is Kind.LABEL and all(re.fullmatch(r"\d+[.,]0*[1-9]\d{3,}", c) for c in column.sample):
        return True
    is_fractional = any(re.search(r"[.,]\d*[1-9]", cell) for cell in column.sample)
    if is_fractional and "version" not in words(column.name) and guess_better(column.name, None) != "none":
        return True  # `auc_test`, `time_host`
    if column.kind is Kind.LABEL and words(column.name)[-2:][0] in ("avg", "mean", "total", "max"):
        return True  # `avg_workload`
    if column.name == "system" and sheet.find("user"):
        return True
    if any(other.kind is Kind.MEASURE for other in sheet.columns) or column.cells.is_duplicated().any():
        return False
    index = sheet.columns.index(column)
    beside = [other for other in sheet.columns[max(index - 1, 1) : index + 2] if other is not column]
    return any(other.numbers and move_together([column, other]) for other in beside)


def _is_numeric(column: Column) -> bool:
    others = [cell for cell in column.sample if not is_number(cell)]
    if others and all(map(VERSION.fullmatch, others)):
        return False
    is_whole = all(cell.isdigit() for cell in column.sample if cell not in others)
    if others and is_whole and _SETTING_WORDS.issuperset(map(str.lower, others)):
        return False
    unexplained = [cell for cell in others if not _is_failure(cell)]
    return column.numbers >= max(len(unexplained), 1) or not column.sample


def _is_failure(cell: str) -> bool:
    return is_failure_cell(cell) or cell.lower() in ("skipped", "tbd")


def _evident_role(sheet: Sheet, column: Column, names_metrics: bool) -> Role | None:
    """Return the role, or None for a column of numbers that might be a setting."""
    if column.kind is Kind.NOTE or is_outcome(column.name, column.sample):
        return "note"
    if _is_row_number(sheet, column):
        return "ignore"
    if column.kind is Kind.LABEL or _numbers_processes(sheet, column) or _describes_rows(column):
        return "dimension"
    if _holds_model_sizes(sheet, column):
        return "dimension"
    if is_comparison(column.header) and column.numbers < len(column.sample) and _is_in_words(column):
        return "note"
    if column.kind in (Kind.COUNT, Kind.REPEAT):
        fractions = sum(bool(re.search(r"[.,]\d*[1-9]", cell)) for cell in column.sample)
        is_version = names_metrics and "build" in words(column.name)
        is_measured = _is_numeric(column) and fractions * 2 > len(column.sample) and not is_version
        return None if is_measured else "dimension"
    if column.kind is Kind.MEASURE:
        return "metric" if column.numbers or not column.sample else _role_of_text_named_as_metric(column)
    if _holds_durations(column):
        return "metric"
    if column.kind is Kind.UNKNOWN and not column.sample:
        return "ignore" if names_metrics and not column.cells.count() else "metric"
    if _is_numeric(column):
        return None
    return "metric" if _is_spoiled_metric(sheet, column) else "dimension"


def _holds_model_sizes(sheet: Sheet, column: Column) -> bool:
    """Return whether it holds `7B` and `350M`, in which `B` is billions and not bytes."""
    parts = set(words(column.name))
    is_of_models = "size" in parts and any("model" in words(each.name) for each in sheet.columns)
    if not (is_of_models or parts & PARAMETERS) or not any(cell[-1] in "Bb" for cell in column.sample):
        return False
    return all(re.fullmatch(r"(?:\d{1,2}x)?[\d.]{1,6} ?[MBTmb]", cell) for cell in column.sample)


def _holds_durations(column: Column) -> bool:
    """Return whether it holds times such as `0:01:05`. Under `time`, those that only rise are a clock's."""
    cells, parts = column.sample, words(column.name)
    if not all(map(parse_clock_duration, cells)):
        return False
    is_short = any(re.fullmatch(r"0:\d\d:[\d.]+|\d+:\d\d\.\d+", cell) for cell in cells)
    is_timed = is_short and is_time(column.name, None) and (len(cells) < 5 or cells != sorted(cells))
    return is_timed or not _DURATIONS.isdisjoint(parts)


def _describes_rows(column: Column) -> bool:
    """Return whether it flags warm-ups, states directions, or is a setting that is `none` throughout."""
    if not column.sample:
        return column.kind is Kind.UNKNOWN and column.cells[:1].to_list() == ["none"]
    if is_warmup_flag(column.name):
        return {"0", "1"}.issuperset(column.sample)
    return all(direction_in_cell(column.header, cell) for cell in column.sample)


def _is_in_words(column: Column) -> bool:
    """Return whether it holds changes such as `1.10x faster` or `+5% ✅`."""
    return sum(bool(re.search(r"\d ?[%x×]", cell)) for cell in column.sample) * 2 > len(column.sample)


def _numbers_processes(sheet: Sheet, column: Column) -> bool:
    """Return whether it is `fork` or `pid`, beside `iteration`."""
    is_whole = numbers_runs(column.name) and all(cell.isdecimal() for cell in column.sample)
    return is_whole and any(numbers_iterations(other.name) for other in sheet.columns)


def _role_of_text_named_as_metric(column: Column) -> Role:
    if column.name in _MESSAGES:
        return "note"
    is_plain = len(words(column.name)) == 1 and guess_better(column.name, None) != "none"
    return "metric" if is_plain or column.unit else "dimension"


def _is_spoiled_metric(sheet: Sheet, column: Column) -> bool:
    """Return whether text stands where a metric would: better an error than a silent dimension."""
    if any(map(VERSION.fullmatch, column.sample)):
        return False
    has_failed = all(map(_is_failure, column.sample)) and not column.cells.null_count()  # no ticks
    if (column.numbers or has_failed) and column.kind is Kind.EITHER:
        return True
    if column.written_in is not None or sheet.has_fields:
        return False
    index = sheet.columns.index(column)
    before = sheet.columns[index - 1]
    if (
        index < 2
        or before.role in ("dimension", "repeat")
        or not _is_numeric(before)
        or sheet.columns[0].numbers
    ):
        return False
    has_fraction = any(re.fullmatch(r"\d+[.,]\d+", cell) for cell in column.sample)
    return has_fraction or (before.kind is Kind.UNKNOWN and has_failed)


def _is_row_number(sheet: Sheet, column: Column) -> bool:
    is_unnamed = bool(sheet.header_line) and not column.is_named
    if column is not sheet.columns[0] or not (is_unnamed or column.name in ("#", "index")):
        return False
    numbers = column.cells.cast(pl.Int64, strict=False)
    if numbers.null_count() or len(sheet.columns) < 2:
        return False
    has_labels = not all(map(_is_numeric, sheet.columns[1:]))
    if numbers[0] in (0, 1) and (numbers.diff().drop_nulls() == 1).all():
        return has_labels or (numbers[0] == 0 and column.name != "index")
    # pandas keeps the numbers of the rows that were filtered or sorted.
    is_index = is_unnamed and not numbers.is_duplicated().any()
    return is_index and not _is_numeric(sheet.columns[1])
