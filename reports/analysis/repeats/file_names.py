"""Which files' names say that they are repeats: those that differ only in a time, or in a count."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from results.formats.values.name_kinds import Kind, name_kind

ANY = "*"
NAMELESS = "no name"
_HASH = re.compile(r"[0-9a-f]{64}|")
_CLOCK = r"(?:[01]\d|2[0-3])[-:.h]?[0-5]\d(?:[-:.m]?[0-5]\d(?:\.\d+)?)?(?:Z|[-+]\d\d:?\d\d)?"
_TIME = re.compile(
    r"(?<!\d)(?:"
    rf"20\d\d([-_./]?)(?:0[1-9]|1[0-2])\1(?:0[1-9]|[12]\d|3[01])"
    rf"(?:(?:[-_.T ]|[-_]T){_CLOCK}|\d{{6}}|\d{{4}})?"
    r"|\d\d:\d\d:\d\d"
    r"|(?:1[4-9]|20)(?!0{6})\d{8}(?:\d{3})?"  # since 1970, in s or ms
    r")(?!\d)"
)
# Not a part of `8.4`, nor a quantity such as `2G`.
_NUMBER = re.compile(r"(?<!\d)(?<!\d\.)\d{1,9}(?!\.?\d|[^\W_])")
_LAST_WORD = re.compile(r"([A-Za-z]*)([-_. =#]?)$")
_LONGEST_WORD = 20


def is_nameless(name: str) -> bool:
    """Return whether the file came without a name. The site stores such a file under its hash."""
    return bool(_HASH.fullmatch(name))


def patterns(names: Iterable[str]) -> dict[str, str]:
    """Return each name with ANY for its time and its count, so that repeats come to one pattern."""
    timeless = {name: NAMELESS if is_nameless(name) else _TIME.sub(ANY, name) for name in names}
    numbers = defaultdict[str, set[int]](set)
    possible = {name: list(_possible_counts(name)) for name in set(timeless.values())}
    for pattern, number in chain.from_iterable(possible.values()):
        numbers[pattern].add(number)
    counted = {pattern for pattern, found in numbers.items() if _is_count(found)}

    def without_count(name: str) -> str:
        said = _NUMBER.sub(lambda found: ANY if _kind_before(found) is Kind.REPEAT else found[0], name)
        counts = (pattern for pattern, _ in possible[name] if pattern in counted)
        return said if said != name else next(counts, name)

    return {name: without_count(text) for name, text in timeless.items()}


def _possible_counts(name: str) -> Iterator[tuple[str, int]]:
    """Yield the numbers after the last folder, last first, less those that are named as a setting."""
    for found in reversed(list(_NUMBER.finditer(name, name.rfind("/") + 1))):
        if _kind_before(found) not in (Kind.LABEL, Kind.COUNT, Kind.STAMP):
            yield name[: found.start()] + ANY + name[found.end() :], int(found[0])


def _kind_before(number: re.Match[str]) -> Kind:
    before = _LAST_WORD.search(number.string[: number.start()][-_LONGEST_WORD:])
    assert before is not None
    word, separator = before[1].lower(), before[2]
    if separator == "=":  # `sync=0`
        return Kind.REPEAT if name_kind(word) is Kind.REPEAT else Kind.LABEL
    if len(word) == 1 and not separator:  # `v2`, `O3`, `t4`
        return Kind.UNKNOWN if word == "r" else Kind.LABEL
    # `bench_2.txt` and `test-2.log` name only the file.
    return Kind.UNKNOWN if word in ("", "bench", "benchmark", "test") else name_kind(word)


def _is_count(numbers: set[int]) -> bool:
    return len(numbers) > 1 and min(numbers) <= 1 and max(numbers) - min(numbers) + 1 == len(numbers)
