"""Stated spreads: a cell's `±`, or a column of deviations, and how many runs they are of."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto

import polars as pl

from results.formats.options import ReadOptions
from results.formats.processes import MOST_RUNS
from results.formats.rows import count_column, margin_column, spread_column
from results.formats.sheet import Column, Sheet
from results.formats.tables.columns.numeric_dimensions import distinct_rows
from results.formats.text import word_set
from results.formats.values.name_directions import is_throughput, is_time
from results.formats.values.name_kinds import is_metric_name
from results.formats.values.names import STATISTICS, words
from results.formats.values.numerals import PLUS_MINUS, is_round, parse_numeral
from results.formats.values.stated_directions import stated_better
from results.formats.values.units import conversion_factor, unit_kind


class Meaning(Enum):
    """What a spread is. Of a metric's several, the first is taken."""

    DEVIATION = auto()
    STANDARD_ERROR = auto()
    MARGIN = auto()  # an interval, or a `±` that the file does not explain


_NAMES = {
    Meaning.STANDARD_ERROR: r"(?:std|standard) ?err(?:or)?|sem?",
    Meaning.DEVIATION: r"(?:std?|standard) ?dev(?:iation)?|deviation|std|sd|σ|rsd|cv",
    Meaning.MARGIN: r"(?:9\d (?:% )?)?ci(?: ?9\d(?: %)?)?|moe|margin of error|err|error",
}
_PATTERNS = {meaning: re.compile(rf"\b(?:{names})(?!\S)") for meaning, names in _NAMES.items()}
_MEANS = word_set("mean avg average")
_RUNS = word_set("runs repeats repetitions reps trials replicates seeds forks")
_ITERATIONS = word_set("iterations iters samples loops rounds")
_NUMBER = word_set("n num number of count cnt")
_SHARE, _COUNT, _IS_OF_RUNS = "share", "count", "is_of_runs"


@dataclass
class Spreads:
    """What a sheet states of its metrics' spreads."""

    of: dict[Column, pl.DataFrame] = field(default_factory=dict)  # a row for each of the metric's cells
    columns: dict[Column, Column] = field(default_factory=dict)  # a column of spreads, to its metric

    def gather(self, new: Column, old: list[Column], sources: pl.Series) -> None:
        """Follow the cells of `old`, set end to end, into a new column."""
        if not self.of.keys().isdisjoint(old):
            parts = [self.of.get(each, pl.DataFrame({_SHARE: [None] * len(each.cells)})) for each in old]
            whole = pl.concat(parts, how="diagonal_relaxed")
            self.of[new] = whole.select(pl.all().gather(sources))

    def as_columns(self, metric: Column) -> list[pl.Series]:
        """Return the metric's columns for the rows' frame."""
        if metric not in self.of:
            return []
        share, count, is_of_runs = pl.col(_SHARE), pl.col(_COUNT), pl.col(_IS_OF_RUNS)
        is_counted = share.is_not_null() & (count > 1)
        found = self.of[metric].select(
            share.alias(margin_column(metric.name)),
            pl.when(is_counted & is_of_runs).then(count).alias(count_column(metric.name)),
            pl.when(is_counted & ~is_of_runs).then(share * share).alias(spread_column(metric.name)),
        )
        return [column for column in found if column.count()]


def find_spreads(sheet: Sheet, options: ReadOptions, spreads: Spreads) -> None:
    """Add each metric's spread. The count becomes a note, and a column that is headed `±` goes."""
    metrics = sheet.with_role("metric")
    stated: dict[Column, list[tuple[Meaning, Column | None]]] = {}
    for column in sheet.columns:
        if (meaning := _meaning(column)) and (metric := _metric_of(column, metrics, sheet)):
            stated.setdefault(metric, []).append((meaning, column))
            spreads.columns[column] = metric
    for metric in metrics:
        if metric.texts.str.contains(PLUS_MINUS).any():
            explained = (_explained(text) for text in (metric.header, *sheet.captions))
            own = next(filter(None, explained), Meaning.MARGIN)
            stated.setdefault(metric, []).insert(0, (own, None))
    if not stated:
        return
    mark, counts = options.decimal or _decimal_mark(metrics), _counts(sheet)
    counts = {column: stem for column, stem in counts.items() if column not in stated}
    for metric, found in stated.items():
        meaning, source = min(found, key=lambda pair: pair[0].value)
        count = next((each for stem in (_stem(metric), ()) for each in counts if counts[each] == stem), None)
        if count and not count.is_chosen and not count.is_marked:
            count.role = "note"
        shares = _shares(metric, source, mark)
        is_counted = meaning is not Meaning.MARGIN and _is_mean(metric)
        spreads.of.setdefault(metric, _frame(shares, meaning, count if is_counted else None))
    used = [*spreads.columns, *(each for each in counts if each.role == "note")]
    gone = [each for each in used if _is_signed(each) and not each.is_chosen]
    sheet.spelled_keys.update(key for column in gone for key in column.keys)
    # A column of bare signs stands between the values and their spreads.
    gone += [each for each in sheet.with_role("dimension") if set(each.sample) == {"±"}]
    sheet.columns = [each for each in sheet.columns if each not in gone]


def _frame(shares: pl.Series, meaning: Meaning, count: Column | None) -> pl.DataFrame:
    number = pl.lit(count.cells if count else None).cast(pl.Float64, strict=False)
    parts = set(words(count.name)) if count else set()
    is_of_runs = pl.lit(_ITERATIONS.isdisjoint(parts)) & ((number <= MOST_RUNS) | bool(_RUNS & parts))
    share = pl.col(_SHARE).abs() * (number.sqrt().fill_null(1) if meaning is Meaning.STANDARD_ERROR else 1)
    return shares.to_frame(_SHARE).with_columns(
        pl.when(share.is_finite()).then(share).alias(_SHARE),
        number.alias(_COUNT),
        is_of_runs.alias(_IS_OF_RUNS),
    )


def _is_signed(column: Column) -> bool:
    """Return whether its header or its cells say `±`, as in `qps ±`, but not in `qps (mean ± sd)`."""
    if column.sample and all(re.match(PLUS_MINUS, cell) for cell in column.sample):
        return set(column.sample) != {"±"}
    is_headed_so = bool(re.search(PLUS_MINUS, column.header)) and column.numbers == len(column.sample)
    return is_headed_so and not column.cells.str.contains(PLUS_MINUS).any()


def _named(text: str) -> Meaning | None:
    spaced = " ".join(words(text))
    return next((meaning for meaning, pattern in _PATTERNS.items() if pattern.search(spaced)), None)


def _explained(text: str) -> Meaning | None:
    """Return what a header or a title such as `mean ± sd` says that the `±` is. `± 2 sd` is a margin."""
    after = words("".join(re.split(PLUS_MINUS, text[:500])[1:2]))[:3]
    return None if not after or (after[0][0].isdigit() and after[0] != "1") else _named(" ".join(after))


def _meaning(column: Column) -> Meaning | None:
    if column.role != "metric" and (column.is_chosen or column.is_marked or not _is_signed(column)):
        return None
    if not column.sample or stated_better(column.header):
        return None
    named = _named(column.name) if column.is_named else None
    if _is_signed(column):
        return named or Meaning.MARGIN
    return None if not named or column.cells.str.contains(PLUS_MINUS).any() else named


def _stem(column: Column, *, with_unit: bool = False) -> tuple[str, ...]:
    """Return what a name has in common with those of its mean, its spread and its count."""
    spaced = " ".join(words(column.name)) if column.is_named else ""
    for pattern in _PATTERNS.values():
        spaced = pattern.sub("", spaced)
    parts = [word for word in spaced.split() if word not in _MEANS and word != "/"]
    units = set() if with_unit else {word for word in parts if unit_kind(word) in ("time", "size", "percent")}
    return tuple(word for word in parts if word not in units - STATISTICS)  # `min` is the minimum


def _is_mean(metric: Column) -> bool:
    return not any(word in STATISTICS - _MEANS or re.fullmatch(r"p\d+", word) for word in _stem(metric))


def _metric_of(column: Column, metrics: list[Column], sheet: Sheet) -> Column | None:
    """Return the metric of that name, or for a bare `stddev` the nearest mean."""
    values = [each for each in metrics if each is not column and not _meaning(each)]
    means = [each for each in values if _MEANS.intersection(words(each.name))]
    index, parts = sheet.columns.index(column), words(column.name)
    before = [each for each in sheet.columns[:index] if each in values and _is_mean(each)]
    if _is_signed(column):
        name = re.sub(PLUS_MINUS, "±", column.name).rpartition("±")[0]
        if name and (named := sheet.find(name)) in metrics:
            return named
    elif len(parts[0]) <= 3 and _named(parts[0]) and not _named(" ".join(parts[1:]).replace("dev", "sd")):
        values = means  # `std_sort_ms` is not the spread of `sort_ms`
    elif parts[-1] in ("err", "error"):  # `top1_err` is a rate of errors
        values = [
            each
            for each in values
            if each in means or is_time(each.name, each.unit) or is_throughput(each.name, each.unit)
        ]
    for with_unit in (True, False):
        stem = _stem(column, with_unit=with_unit)
        alike = [each for each in [*means, *values] if _stem(each, with_unit=with_unit) == stem]
        if alike := [
            each
            for each in alike
            if each in values and (stem or (each in means and parts[:1] not in (("err",), ("error",))))
        ]:
            return min(alike, key=lambda each: abs(sheet.columns.index(each) - index + 0.5))
    if _stem(column) or not before:
        return None
    if _is_signed(column):
        return before[-1]
    # `std` may be a library, and `error` that of an approximation.
    if parts[0] in ("err", "error"):
        is_next = sheet.columns[index - 1] is before[-1] and column.unit != "%"
        return before[-1] if is_next and (before[-1] in means or before[-1].name == "score") else None
    return before[-1] if is_metric_name(before[-1].header) or len(parts[0]) > 3 else None


def _counts(sheet: Sheet) -> dict[Column, tuple[str, ...]]:
    """Return the columns that count what a mean is of, with their stems. `n` may also be a problem's size."""
    found = {}
    for index, column in enumerate(sheet.columns):
        parts, cells = set(words(column.name)), column.sample
        is_whole = bool(cells) and all(re.fullmatch(r"[0-9]{1,12}(?:\.0+)?", cell) for cell in cells)
        if not is_whole or column.role in ("ignore", "repeat") or not column.is_named:
            continue
        is_plain = bool(parts & (_RUNS | _ITERATIONS))
        if not (is_plain or parts & {"n", "count", "cnt"}):
            continue
        if column.role == "dimension":
            keys = [each for each in sheet.with_role("dimension", "repeat") if each is not column]
            if column.is_chosen or distinct_rows(keys) < distinct_rows([*keys, column]):
                continue
        is_late = any(each.role == "metric" for each in sheet.columns[:index])
        is_large = max(map(float, cells)) > MOST_RUNS and all(map(is_round, cells))
        if is_plain or is_late or not is_large:
            found[column] = tuple(word for word in _stem(column) if word not in _NUMBER | _RUNS | _ITERATIONS)
    return dict(sorted(found.items(), key=lambda pair: _RUNS.isdisjoint(words(pair[0].name))))


def _decimal_mark(metrics: list[Column]) -> str:
    numerals = (parse_numeral(cell) for column in metrics for cell in column.sample if "," in cell)
    return "," if any(each and "." not in each.readings for each in numerals) else "."


def _shares(metric: Column, column: Column | None, mark: str) -> pl.Series:
    """Return each spread as a share of its value."""
    if column is None:
        return _written_shares(metric.cells, metric.unit, mark)
    values, margins = metric.cells, column.cells.str.replace(f"^(?:{PLUS_MINUS}) ?", "")
    is_percent = column.unit == "%" and not re.search(r"9\d ?%", column.header)
    unit = metric.unit if column.unit == "%" and not is_percent else column.unit or metric.unit
    numbers, bases = (each.cast(pl.Float64, strict=False) for each in (margins, values))
    if {"cv", "rsd"} & set(words(column.name)) and not any("%" in cell for cell in column.sample):
        return numbers / 100 if is_percent else numbers.clear(len(numbers))  # a share, or a percentage?
    if mark == "." and numbers.count() == margins.count() and bases.count() == values.count():
        if is_percent and metric.unit != "%":
            return numbers / 100
        return numbers / bases * (conversion_factor(unit or "", metric.unit or unit or "") or float("nan"))
    values = values.str.replace(rf" ?\(?(?:{PLUS_MINUS}).*", "")
    if unit_kind(unit):
        margins = margins.str.replace("([0-9])$", f"${{1}} {unit}")
    return _written_shares(values + " ± " + margins, metric.unit, mark)


def _written_shares(cells: pl.Series, unit: str | None, mark: str) -> pl.Series:
    value, margin = cells.str.splitn(" ± ", 2).struct.unnest().cast(pl.Float64, strict=False)
    if mark == "." and margin.count() == value.count() == cells.count():
        return margin / value
    numerals = {cell: parse_numeral(cell) for cell in cells.drop_nulls().unique()}
    shares = {cell: each.share(mark, unit) for cell, each in numerals.items() if each}
    return cells.replace_strict(shares, default=None, return_dtype=pl.Float64).cast(pl.Float64)
