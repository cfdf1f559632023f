"""Units, and the factors between those that measure the same thing."""

import unicodedata
from fractions import Fraction
from functools import lru_cache

from results.formats.text import word_set

_SECONDS = {name: Fraction(1, 1000**power) for power, name in enumerate(("s", "ms", "us", "ns", "ps"))}
_SECONDS |= {"min": Fraction(60), "h": Fraction(3600)}
_BYTES = {name: Fraction(1000**power) for power, name in enumerate(("B", "kB", "MB", "GB", "TB", "PB"))}
_BYTES |= {name: Fraction(1024**power) for power, name in enumerate(("KiB", "MiB", "GiB", "TiB", "PiB"), 1)}
_BYTES |= {name: Fraction(1000**power, 8) for power, name in enumerate(("bit", "kbit", "Mbit", "Gbit"))}
_SCALES: dict[str, dict[str, Fraction]] = {
    "time": _SECONDS,
    "size": _BYTES,
    "count": {"1": Fraction(1), "k": Fraction(1000), "M": Fraction(10**6), "G": Fraction(10**9)},
    "energy": {"uJ": Fraction(1, 10**6), "mJ": Fraction(1, 1000), "J": Fraction(1), "kJ": Fraction(1000)},
    "power": {"mW": Fraction(1, 1000), "W": Fraction(1), "kW": Fraction(1000)},
    "frequency": {"Hz": Fraction(1), "kHz": Fraction(1000), "MHz": Fraction(10**6), "GHz": Fraction(10**9)},
    "percent": {"%": Fraction(1)},
    "factor": {"x": Fraction(1)},
}
_MEASURES = {unit: (kind, size) for kind, scale in _SCALES.items() for unit, size in scale.items()}

_SPELLINGS = {
    "s": "sec secs second seconds",
    "ms": "msec msecs millis millisec millisecond milliseconds",
    "us": "μs μsec usec usecs micros microsec microsecond microseconds",
    "ns": "nsec nsecs nanos nanosecond nanoseconds",
    "min": "mins minute minutes",
    "h": "hr hrs hour hours",
    "B": "byte bytes",
    "kB": "kbyte kbytes kilobytes",
    "MB": "mbyte mbytes megabytes",
    "GB": "gbyte gbytes gigabytes",
    "bit": "bits",
    "kbit": "kbits",
    "Mbit": "mbits",
    "Gbit": "gbits",
    "%": "pct percent",
    "x": "×",
    "J": "joule joules",
    "W": "watt watts",
    "1/s": "qps tps rps iops fps",
    "1/min": "tpm rpm qpm nopm",
}
_BY_SPELLING = {unit.lower(): unit for unit in _MEASURES if len(unit) > 1 and unit not in ("mJ", "mW")}
_BY_SPELLING |= {word: unit for unit, words in _SPELLINGS.items() for word in words.split()} | {"s": "s"}
_RATES = {
    "t/s": "1/s",
    "bps": "bit/s",
    "kbps": "kbit/s",
    "Kbps": "kbit/s",
    "Mbps": "Mbit/s",
    "Gbps": "Gbit/s",
    "MBps": "MB/s",
}
_RATES |= {"Kb/s": "kbit/s", "Mb/s": "Mbit/s", "Gb/s": "Gbit/s"}

# Things that a benchmark gets done: `req/s` is a plain rate, and `ns/iter` is a time per operation.
WORK = word_set(
    "o op ops operation operations q query queries req reqs request requests tx txn txns trx trans "
    "transaction transactions it iter iters iteration iterations call calls row rows item items msg msgs "
    "message messages event events record records tok token tokens insert inserts doc docs frame frames "
    "image images img imgs sample samples"
)
_MULTIPLIED = WORK | word_set(
    "flop flops lup lups ray rays pix pixels hash hashes keys cells bases elems points"
)


def is_multiple(word: str) -> bool:
    """Return whether it is like `Mops` or `GFLOP`, in any case."""
    return len(word) > 3 and word[0] in "kmgtKMGT" and word[1:].lower() in _MULTIPLIED


@lru_cache(maxsize=4096)
def canonical_unit(text: str) -> str | None:
    """Return a unit's one ASCII spelling (`µs` is `us`, `req/sec` is `1/s`), or None for other text."""
    text = unicodedata.normalize("NFKC", text).strip()
    if text in _RATES:
        return _RATES[text]
    above, slash, below = (part.strip() for part in text.replace(" per ", "/").partition("/"))
    top = above if above in _MEASURES else _BY_SPELLING.get(above.lower())
    if not slash:
        return None if top in _SCALES["count"] else top
    if not above or above.lower() in WORK:
        top = "1"
    elif above[0] in "kKMG" and above[1:].strip().lower() in WORK:
        top = above[0].replace("K", "k")
    bottom = "op" if below.lower() in WORK else _BY_SPELLING.get(below.lower(), below)
    return f"{top}/{bottom}" if top in _MEASURES and (bottom == "op" or bottom in _SECONDS) else None


def unit_kind(unit: str | None) -> str | None:
    """Return what a unit measures: `time`, `size`, `count/time` and so on.

    A cost per operation is its cost.
    """
    measure = _measure(unit) if unit else None
    return measure[0] if measure else None


def conversion_factor(unit: str, to: str) -> float | None:
    """Return what to multiply a value in `unit` by to have it in `to`; None if they measure unlike things."""
    factor = exact_factor(unit, to)
    return None if factor is None else float(factor)


def exact_factor(unit: str, to: str) -> Fraction | None:
    if unit == to:
        return Fraction(1)
    source, target = _measure(unit), _measure(to)
    return source[1] / target[1] if source and target and source[0] == target[0] else None


def _measure(unit: str) -> tuple[str, Fraction] | None:
    if (canonical := canonical_unit(unit)) is None:
        return None
    above, _, below = canonical.partition("/")
    kind, size = _MEASURES[above]
    return (f"{kind}/time", size / _SECONDS[below]) if below in _SECONDS else (kind, size)
