"""A column's name: its spelling, its words, its unit, and the words that name measurements."""

import re
import unicodedata
from functools import lru_cache

from results.formats.text import word_set
from results.formats.values.stated_directions import without_direction
from results.formats.values.units import WORK, canonical_unit, is_multiple, unit_kind

_PER_SECOND = word_set("qps tps rps ips iops fps")
_PER_MINUTE = word_set("tpm nopm tpmc qpm")
THROUGHPUTS = _PER_SECOND | _PER_MINUTE
THROUGHPUTS |= word_set("throughput tput thrpt goodput bandwidth bw mbps gbps mflops gflops tflops flops")
HIGHER = THROUGHPUTS | word_set("speedup recall accuracy")
COSTS = word_set(
    "latency latencies lat rtt ttfb ttft delay jitter rss resident energy allocs allocations cycles overhead"
)
FAULTS = word_set("error errors err errs failures failed fails timeouts retries misses stall stalls aborts")
SOFT_COSTS = word_set("time duration elapsed runtime walltime wall real memory mem cost")
SPREADS = word_set("stdev stddev std sd dev deviation variance var cv sem stderr ci mad iqr")
STATISTICS = SPREADS | word_set("mean avg average median min max minimum maximum geomean")
COMPARISONS = word_set("ratio speedup slowdown change diff difference delta improvement gain vs")
PERCENTILE = re.compile(r"p\d{2,5}|p\d|pmax|\d\dth|percentile")

PERCENT_RANK = re.compile(r"(?i)(?<![a-z\d.-])(\d\d)[\d.]{0,5}(?:th)?[ _]?(?:%(?:ile)?|pct|percent)(?![a-z])")
PARAMETERS = word_set("params parameters param flops macs")  # their `B` is billions
_COUNTED = word_set("ops req reqs tok tokens img imgs images samples frames")
_CLOCKS = word_set("cpu gpu core wall node")  # as in `cells/cpu_second`
_LAST_RANK = re.compile(r"(?i)(?<=[ _.)\]])p\d{1,5}(?:[._]\d{1,3})? ?$")
_TAG = re.compile(r"</?su[bp]>")
_WORD = re.compile(r"[^\W_]+|[/%]")
_HUMP = re.compile(
    r"(?:(?<=[a-z]{2})|(?<=[a-z]In))(?=[A-Z][a-z])|(?<=\d)(?=[mun]s$|[MUN]s$)|(?<=lat)(?=\d)|(?<=latency)(?=\d)"
)
_STATED_UNIT = re.compile(r"(.*\S) ?(?:\(([^()]+)\)|\[([^\[\]]+)\])|(.*\S)(?:, ?| in )([^,]+)")
_LONGEST_NAME = 200  # longer ones are kept, but not searched for a meaning


def tidy_name(header: str) -> str:
    """Trim a name, and lower its case where that says nothing: `QPS`, but not `rKB/o`."""
    name = " ".join(unicodedata.normalize("NFC", header).split())
    plain = all(word.isupper() or word[1:] == word[1:].lower() for word in _WORD.findall(name))
    has_unit = "/" in name and not name.isupper() and unit_kind(name.partition("/")[0]) == "size"  # `MB/s`
    return name.lower() if plain and not has_unit else name


def split_unit(header: str) -> tuple[str, str | None]:
    """Split `latency (ms)` or `Time, s` into a name and a unit."""
    header = without_direction(" ".join(_TAG.sub(" ", header).split()))
    found = _STATED_UNIT.fullmatch(header.replace("（", "(").replace("）", ")")[:_LONGEST_NAME])
    if not found or len(header) > _LONGEST_NAME:
        return header, None
    name, text = found[1] or found[4], (found[2] or found[3] or found[5]).strip().removeprefix("in ")
    unit = canonical_unit(text)
    if unit == "B" and PARAMETERS.intersection(words(name)):
        return header, None
    if unit == "min" == text.lower() and not SOFT_COSTS.intersection(words(name)):
        return header, None  # the minimum
    if (
        not unit
        and not found[4]
        and (re.fullmatch(r"\w+/(s|op|min)", text) or text in WORK | {"count", "cycles"})
    ):
        unit = text
    return (name, unit) if unit else (header, None)


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    spaced = _HUMP.sub(" ", unicodedata.normalize("NFKC", name[:_LONGEST_NAME])).lower()
    return tuple("/" if word == "per" else word for word in _WORD.findall(spaced))


def unit_in_name(name: str) -> str | None:
    """Return the unit that a name spells out, as `p99_ms`, `ops/sec` and `MB_per_s` do."""
    plain = _LAST_RANK.sub("", PERCENT_RANK.sub(r"p\1 ", name))
    parts = [word for word in words(plain) if word not in STATISTICS or word == "min"]
    if len(parts) > 3 and parts[-3] == "/" and parts[-2] in _CLOCKS:
        del parts[-2]
    if len(parts) > 1 and parts[-1] == "min" and parts[-2] != "/":
        parts.pop()
    if not parts or (parts[0][0].isdigit() and len(parts) <= 2):
        return None
    last = canonical_unit(parts[-1]) if parts[-1] not in ("h", "x", "ps", "min", "bit", "bits") else None
    if parts[0] == "/":  # `per second`
        parts.insert(0, "1")
    if len(parts) > 2 and parts[-2] == "/":
        above = canonical_unit(parts[-3]) or canonical_unit(parts[-3][1:] if parts[-3][0] in "rw" else "")
        if parts[-1] in WORK:
            return None if parts[-4:-3] == ["/"] else above
        rate = canonical_unit(f"{parts[-3]}/{parts[-1]}")
        if not rate and canonical_unit(parts[-1]) == "s" and is_multiple(parts[-3]):
            rate = f"{parts[-3].capitalize()}/s"
            return canonical_unit(rate) or rate
        return rate or canonical_unit(f"{above or 1}/{parts[-1]}")
    if last == "s" and len(parts) > 1 and (rate := canonical_unit(f"{parts[-2]}/s")):
        # `ops_sec` is a rate, but `query_sec` is how long a query took.
        is_rate = parts[-2] in _COUNTED and "/" not in parts and (COSTS | SOFT_COSTS).isdisjoint(parts)
        return rate if is_rate or unit_kind(rate) == "size/time" else "s"
    if "%" in parts:
        return "%"
    if unit_kind(last) in ("time", "size", "percent", "energy", "power") and parts != ["s"]:
        return last
    return canonical_unit(parts[0]) if parts[0] in ("usec", "msec", "nsec", "pct") else None


def customary_unit(name: str) -> str | None:
    parts = set(words(name))
    if parts & {"/", "ratio", "cv", "relative", "change"}:
        return None
    return "1/s" if parts & _PER_SECOND else "1/min" if parts & _PER_MINUTE else None


def is_token_rate(parts: tuple[str, ...]) -> bool:
    """Return whether it is like `avg_ts`: nobody averages timestamps."""
    return len(parts) == 2 and parts[1] == "ts" and parts[0] in ("avg", "mean", "stddev")


def is_spread(name: str) -> bool:
    """Return whether it names a spread. `std_sort_ms` does not: short words have other meanings."""
    parts = words(name)
    sure = SPREADS - {"std", "sd", "dev", "var", "ci", "mad", "sem", "cv"}
    return not sure.isdisjoint(parts) or any(word in ("std", "sd", "mad", "sem", "cv") for word in parts[-1:])


def is_comparison(header: str) -> bool:
    """Return whether it is like `diff`, `speedup` or `Δ`."""
    return header[:1] in ("Δ", "∆") or header in ("%", "+/-") or not COMPARISONS.isdisjoint(words(header))
