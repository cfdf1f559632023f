"""Dates as people spell them, to ISO 8601; instants, to UTC."""

import re
from datetime import UTC, datetime, timedelta

import polars as pl
from dateutil import parser

from results.formats.problems import Problem
from results.formats.text import excerpt
from results.formats.values.name_kinds import DATE_WORDS
from results.formats.values.names import words

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?: ?[ap]m)?(?: ?(?:z|utc|gmt)?(?: ?[+-]\d\d(?::?\d\d)?)?)"
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?"
    r"(?:(?P<year_first>(?:19|20)\d\d[-/.]\d\d?[-/.]\d\d?)"
    r"|(?P<first>\d\d?)(?P<mark>[-/.])(?P<second>\d\d?)(?P=mark)(?P<year>(?:19|20)?\d\d)"
    rf"|{_DAY}[ -]{_MONTH},?[ -](?:\d\d)?\d\d|{_MONTH} +{_DAY},? (?:{_CLOCK} )?\d{{4}}(?: [+-]\d{{4}})?)"
    rf"(?:(?:t|,? |_| at ){_CLOCK})?",
    re.IGNORECASE | re.ASCII,
)
_ISO = r"^[0-9]{4}-[0-9]{2}-[0-9]{2}(T[0-9]{2}:[0-9]{2}:[0-9]{2}Z)?$"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


def looks_like_date(cell: str, name: str = "") -> bool:
    found = _DATE.fullmatch(cell) if len(cell) < 60 else None
    if not found or DATE_WORDS.intersection(words(name)):
        return bool(found)
    # Under another name, 10.1.12 and 2023.1.2 are versions.
    if found["year"]:
        return len(found["year"]) == 4 and (
            found["mark"] != "." or len(found["first"] + found["second"]) == 4
        )
    return "." not in (found["year_first"] or "")


def normalise_dates(name: str, cells: pl.Series, lines: pl.Series, warnings: list[Problem]) -> pl.Series:
    """Return the column in ISO form. What is no date, or could be two, keeps its text."""
    first = cells.drop_nulls().head(1).to_list()
    is_named = bool(DATE_WORDS.intersection(words(name)))
    if not first or not (is_named or looks_like_date(first[0], name)) or "version" in words(name):
        return cells
    spellings = cells.filter(~cells.str.contains(_ISO)).unique(maintain_order=True).to_list()

    def warn(message: str, cell: str) -> None:
        warnings.append(Problem(f"{excerpt(cell)} {message}", lines[(cells == cell).arg_max() or 0], name))

    if is_named and spellings and all(map(_from_count, spellings)):
        counts = {cell: _from_count(cell) for cell in spellings}
        warn(f"was read as a count of days or seconds that stands for {counts[spellings[0]]}", spellings[0])
        return cells.replace(counts)
    spellings = [cell for cell in spellings if looks_like_date(cell, name)]
    day_first, unsure = _day_first(spellings)
    if unsure:
        warn("may have the day or the month first, so these dates keep their text; write YYYY-MM-DD", unsure)
        return cells
    moments = {cell: moment for cell in spellings if (moment := _moment(cell, day_first))}
    if zoneless := next(
        (cell for cell, moment in moments.items() if ":" in cell and not moment.tzinfo), None
    ):
        warn("has no time zone, and was taken as UTC", zoneless)
    return (
        cells.replace({cell: _iso(moment, ":" in cell) for cell, moment in moments.items()})
        if moments
        else cells
    )


def _day_first(spellings: list[str]) -> tuple[bool, str | None]:
    """Return whether the day comes first, and a cell that is in doubt if nothing settles that."""
    numeric = [found for cell in spellings if (found := _DATE.fullmatch(cell)) and found["first"]]
    day_first = any(int(found["first"]) > 12 or found["mark"] == "." for found in numeric)
    month_first = any(int(found["second"]) > 12 for found in numeric)
    if day_first != month_first:
        return day_first, None
    return False, next((found[0] for found in numeric if int(found["first"]) != int(found["second"])), None)


def _moment(cell: str, day_first: bool) -> datetime | None:
    try:
        return datetime.fromisoformat(cell)
    except ValueError:
        pass
    # dateutil reads `UTC+02` with the sign reversed, as POSIX does and people do not.
    text = re.sub(r"(?i)(utc|gmt) ?(?=[+-])", "", cell.replace("_", " "))
    try:
        moment = parser.parse(text, dayfirst=day_first and not text[:4].isdigit())
        moment.utcoffset()  # refuses an offset of a day or more
    except (ValueError, OverflowError):
        return None
    return moment


def _from_count(cell: str) -> str | None:
    if re.fullmatch(r"[34][0-9]{4}(\.[0-9]{1,15})?|5[0-4][0-9]{3}(\.[0-9]{1,15})?", cell):
        return _iso(_SPREADSHEET_EPOCH + timedelta(seconds=round(float(cell) * 86400)), float(cell) % 1 > 0)
    if re.fullmatch(r"[12][0-9]{9}(\.[0-9]{1,6})?", cell) and not cell.startswith("20"):
        return _iso(_EPOCH + timedelta(seconds=float(cell)), True)
    if re.fullmatch(r"1[0-9]{12}", cell):
        return _iso(_EPOCH + timedelta(milliseconds=int(cell)), True)
    return None


def _iso(moment: datetime, has_time: bool) -> str:
    if not has_time:
        return moment.date().isoformat()
    text = (moment.astimezone(UTC) if moment.tzinfo else moment).replace(tzinfo=None).isoformat()
    return f"{text.rstrip('0') if moment.microsecond else text}Z"
