"""Values that mark a moment or a thing, and measure nothing: instants, and ids."""

import re
from collections.abc import Sequence
from itertools import pairwise

from results.formats.text import word_set
from results.formats.values.name_kinds import DATE_WORDS, Kind, name_kind
from results.formats.values.names import words
from results.formats.values.units import canonical_unit

_ENDS = word_set("start started begin began end ended stop stopped finish finished completed submitted")
_CLOCK_WORDS = DATE_WORDS | word_set("time t at utc epoch unix unixtime now")
_INSTANT = re.compile(r"(?=.*(?:19|20)\d\d)(?=.*\d:\d\d)[\w ,:./+-]{12,40}")
_TIME_OF_DAY = re.compile(r"[0-2]?\d:\d\d:\d\d(?:[.,]\d+)?(?: ?[AP]M)?")
# From 2011 to 2033, in s, ms, us or ns.
_EPOCH = re.compile(r"1[3-9][0-9]{8}((?:[0-9]{3}){0,3})(?:\.[0-9]+)?")
_EPOCH_UNITS = ("s", "ms", "us", "ns")

_RUN_ID = re.compile(r"(?:.* )?(?:p?pid|tid|uuid|guid|(?:job|process|session|trace) ?id)")
_OTHER_ID = re.compile(r"(?:.* )?(?:[oxug]id|txid|lsn|(?:\w*rel|\w*sys|dat|db|user|query) ?id)")
_UUID = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_LSN_OR_HASH = re.compile(r"[0-9A-F]{1,8}/[0-9A-F]{6,8}|-?[0-9]{18,20}(?<!000)")


def names_start_or_end(name: str) -> bool:
    """Return whether it is like `start_time`, `finished_at` or `backend_start`."""
    subject = [word for word in _without_unit(name) if word in _ENDS or word not in _CLOCK_WORDS]
    return bool(subject) and subject[-1] in _ENDS and "to" not in subject


def names_timestamp(name: str) -> bool:
    """Return whether it is like `timeStamp` or `ts_ns`, which are no metrics whatever they count from."""
    parts = _without_unit(name)
    return parts == ["ts"] or parts[-1:] in (["timestamp"], ["stamp"])


def names_clock(name: str) -> bool:
    """Return whether it says only when a row was measured, as `time` and `run_date` do."""
    parts = _without_unit(name)
    is_dated = bool(parts) and (parts[-1] in DATE_WORDS or _CLOCK_WORDS.issuperset(parts))
    return is_dated and not names_start_or_end(name)


def are_instants(name: str, cells: Sequence[str]) -> bool:
    """Return whether each is a date with a time, or the time of day of a start or an end."""
    may_lack_date = names_start_or_end(name)
    return bool(cells) and all(
        _INSTANT.fullmatch(cell) or (may_lack_date and _TIME_OF_DAY.fullmatch(cell)) for cell in cells
    )


def are_epochs(name: str, unit: str | None, cells: Sequence[str], *, is_likely: bool = False) -> bool:
    """Return whether they count from 1970. A size, or a time in ns, may have as many digits."""
    found = [match for cell in cells if (match := _EPOCH.fullmatch(cell))]
    scales = {_EPOCH_UNITS[len(match[1]) // 3] for match in found}
    if len(found) < len(cells) or len(scales) != 1 or unit not in (None, *scales):
        return False
    parts = _without_unit(name)
    if names_start_or_end(name) or {*parts[-1:]} & (_CLOCK_WORDS - {"time", "t"} | {"reset"}):
        return True
    is_time = parts[-1:] in (["time"], ["t"])
    if not (is_time or name_kind(name) is Kind.UNKNOWN):
        return False
    numbers = [float(cell) for cell in cells]
    is_close = len(numbers) > 1 and max(numbers) < min(numbers) * 1.001  # within three weeks
    if is_time and (unit or scales != {"s"} or is_likely or (names_clock(name) and is_close)):
        return True
    is_rising = len(set(numbers)) > 2 and all(a <= b for a, b in pairwise(numbers))
    return scales <= {"us", "ns"} or (is_close and is_rising)


def are_run_ids(name: str, cells: Sequence[str]) -> bool:
    """Return whether a system gave them to a run: pids, job ids, UUIDs. `job_id` 1, 2, 3 was chosen."""
    spaced = " ".join(words(name))
    if not _RUN_ID.fullmatch(spaced):
        return name_kind(name) is Kind.UNKNOWN and _all(_UUID, cells)
    is_given = all(_UUID.fullmatch(cell) or re.match("[0-9]{4}", cell) for cell in cells)
    return is_given or not spaced.endswith(" id")


def are_other_ids(name: str, cells: Sequence[str]) -> bool:
    """Return whether they are like oids, hashes or places in a database's log."""
    is_named_so = bool(_OTHER_ID.fullmatch(" ".join(words(name))))
    return name_kind(name) is Kind.UNKNOWN and (is_named_so or _all(_LSN_OR_HASH, cells))


def are_of_one_day(cells: Sequence[str]) -> bool:
    """Return whether ISO instants, epochs or times of day lie within about a day."""
    days = {cell[:5] if _EPOCH.fullmatch(cell) else cell[:10] for cell in cells if len(cell) > 9}
    return len(days) <= 2


def _all(pattern: re.Pattern[str], cells: Sequence[str]) -> bool:
    return bool(cells) and all(map(pattern.fullmatch, cells))


def _without_unit(name: str) -> list[str]:
    return [word for word in words(name) if canonical_unit(word) not in _EPOCH_UNITS]
