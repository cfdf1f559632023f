"""What a column's name says: its spelling, its unit, its role and which way is better."""

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache
from itertools import pairwise

from results.formats.rows import Better
from results.formats.text import word_set
from results.formats.values.stated_directions import stated_better, without_direction
from results.formats.values.units import WORK, canonical_unit, unit_kind


class Kind(Enum):
    LABEL = auto()  # a dimension, whatever its cells hold
    COUNT = auto()  # a dimension, unless its cells are fractions
    REPEAT = auto()
    STAMP = auto()  # a date or a commit
    NOTE = auto()
    MEASURE = auto()  # a metric, if any cell is a number
    EITHER = auto()  # `size`, `time`: measured in one study and set in another
    UNKNOWN = auto()
    COMPUTED = auto()  # from a wide table's other columns; no name alone says so


_LABELS = word_set(
    "test tests testcase benchmark bench name label tag config configuration variant version ver release "
    "kernel workload scenario case id host hostname machine server engine dbms database db system language "
    "lang compiler os arch platform branch mode type kind family group title model device implementation "
    "impl algorithm algo method library framework program suite status state outcome "
    "param parameter arg arg1 arg2 arg3"
)
_COUNTS = word_set(
    "threads thread thd thds nthreads clients client connections conns concurrency workers jobs numjobs "
    "procs nproc processes cores cpus vcpus gpus nodes users vu vus vusers warehouses terminals scale sf "
    "parallelism dop batch bs blocksize qd iodepth depth pipeline shards replicas partitions tables level "
    "port year month week day step epoch build query instances shot shots fewshot th nt np ranks ntasks"
)
_REPEATS = word_set("run repeat repetition rep trial iteration iter attempt round replicate sample seed")
DATE_WORDS = word_set("date datetime timestamp stamp ts when started finished created datum")
_COMMITS = word_set("commit sha hash githash revision rev")
_NOTES = word_set("note notes comment comments remark remarks description url link")
_FILLERS = word_set("n num number no nr of count id index idx at utc")

_PER_SECOND = word_set("qps tps rps ips iops fps")
_PER_MINUTE = word_set("tpm nopm tpmc qpm")
_THROUGHPUTS = _PER_SECOND | _PER_MINUTE
_THROUGHPUTS |= word_set("throughput tput thrpt goodput bandwidth bw mbps gbps mflops gflops tflops flops")
_HIGHER = _THROUGHPUTS | word_set("speedup recall accuracy")
_COSTS = word_set(
    "latency latencies lat rtt ttfb ttft delay jitter rss resident energy allocs allocations cycles overhead"
)
_FAULTS = word_set("error errors err errs failures failed fails timeouts retries misses stall stalls aborts")
_SOFT_COSTS = word_set("time duration elapsed runtime walltime wall real memory mem cost")
# These give a direction where nothing else does, and no role: `precision` and `loss` also name settings.
_SCORES = word_set(
    "acc precision f1 auc auroc auprc psnr ssim bleu rouge miou iou dice ndcg mrr top1 top5 sensitivity "
    "specificity mcc availability reward"
)
_LOSSES = word_set("loss drop degradation penalty slowdown")
_DEMERITS = _LOSSES | word_set("ram vram rmse mse mae mape perplexity ppl wer lpips fid bpp")
_RATED = dict.fromkeys(("success", "hit", "pass", "win"), True) | dict.fromkeys(
    ("miss", "failure", "fail"), False
)
_PASSED = word_set("pass passed ok met")  # as in `p99_pass`
_TURNING = word_set(
    "saved saving savings reduction improvement avoided without within under below battery headroom"
)
SPREADS = word_set("stdev stddev std sd dev deviation variance var cv sem stderr ci mad iqr")
STATISTICS = SPREADS | word_set("mean avg average median min max minimum maximum geomean")
_UNDIRECTED = SPREADS | word_set("limit target budget uptime free available idle interval timeout")
_MEASURED = word_set(
    "value score result ratio usage util utilization total sum speed instructions ipc perplexity bleu rouge "
    "psnr ssim auc rmse mse mae"
)
_EITHER = word_set(
    "size count n rows records ops operations requests iterations length rate cpu ram runs reads writes hits"
)
COMPARISONS = word_set("ratio speedup slowdown change diff difference delta improvement gain vs")
_DIFFERENCES = COMPARISONS | word_set(
    "minus overhead offset skew drift bias residual saved saving savings slack headroom margin remaining "
    "growth increase decrease reduction regression slope trend relative rel dev deviation error err ci bound "
    "log log2 log10 ln z zscore corr correlation"
)
_TIMES = word_set(
    "latency latencies lat rtt ttfb ttft delay time duration elapsed runtime walltime wall real"
)
_PERCENTILE = re.compile(r"p\d{2,5}|p\d|pmax|\d\dth|percentile")

_PERCENT_RANK = re.compile(
    r"(?i)(?<![a-z\d.-])(\d\d)[\d.]{0,5}(?:th)?[ _]?(?:%(?:ile)?|pct|percent)(?![a-z])"
)
_TAG = re.compile(r"</?su[bp]>")
_WORD = re.compile(r"[^\W_]+|[/%]")
_HUMP = re.compile(
    r"(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=\d)(?=[mun]s$|[MUN]s$)|(?<=lat)(?=\d)|(?<=latency)(?=\d)"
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
    if unit == "min" == text.lower() and not _SOFT_COSTS.intersection(words(name)):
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
    parts = [
        word for word in words(_PERCENT_RANK.sub(r"p\1 ", name)) if word not in STATISTICS or word == "min"
    ]
    if len(parts) > 1 and parts[-1] == "min" and parts[-2] != "/":
        parts.pop()
    if not parts or (parts[0][0].isdigit() and len(parts) <= 2):
        return None
    last = canonical_unit(parts[-1]) if parts[-1] not in ("h", "x", "ps", "min", "bit", "bits") else None
    if len(parts) > 2 and parts[-2] == "/":
        above = canonical_unit(parts[-3]) or canonical_unit(parts[-3][1:] if parts[-3][0] in "rw" else "")
        if parts[-1] in WORK:
            return above
        return canonical_unit(f"{parts[-3]}/{parts[-1]}") or canonical_unit(f"{above or 1}/{parts[-1]}")
    if last == "s" and len(parts) > 1 and (rate := canonical_unit(f"{parts[-2]}/s")):
        # `ops_sec` is a rate, but `query_sec` is how long a query took.
        return rate if unit_kind(rate) == "size/time" or parts[-2] in ("ops", "req", "reqs") else "s"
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


def is_spread(name: str) -> bool:
    """Return whether it names a spread. `std_sort_ms` does not: short words have other meanings."""
    parts = words(name)
    sure = SPREADS - {"std", "sd", "dev", "var", "ci", "mad", "sem", "cv"}
    return not sure.isdisjoint(parts) or any(word in ("std", "sd", "mad", "sem", "cv") for word in parts[-1:])


def guess_better(name: str, unit: str | None) -> Better:
    parts, kind = words(name), unit_kind(unit)
    if _UNDIRECTED.intersection(parts) - ({"timeout"} if "errors" in parts else set()):
        return "none"
    if (
        _is_turned(parts) or (not kind and not _PASSED.isdisjoint(parts[-1:])) or "FLOPs" in name
    ):  # `FLOPs` counts operations
        return "none"
    if _FAULTS.intersection(parts):
        return "none" if parts == ("error",) else "lower"  # alone, it is as often a margin of error
    above, below = (parts[: parts.index("/")], parts[-1]) if "/" in parts else (parts, None)
    higher, lower = _HIGHER.intersection(above), _COSTS.intersection(above)
    if higher or lower:
        is_unclear = lower or kind == "time" or _LOSSES.intersection(parts)
        return "none" if higher and is_unclear else "higher" if higher else "lower"
    if kind in ("count/time", "size/time"):
        # Work per second is throughput. Reads or context switches per second are neither good nor bad.
        return "higher" if not below or not above or _is_work(above[-1]) else "none"
    if below in WORK or (unit or "").endswith("/op") or kind in ("time", "energy"):
        return "lower"
    timed = _SOFT_COSTS.intersection(parts) or any(map(_PERCENTILE.fullmatch, parts))
    if timed and not {"score", "speed", "ops", "hit", "hits"}.intersection(parts):
        return "lower"
    return _better_of_score(name)


def _is_turned(parts: tuple[str, ...]) -> bool:
    """Return whether a word turns a cost round, as in `time_saved` and `requests_without_errors`."""
    at = next((index for index, word in enumerate(parts) if word in _TURNING), None)
    if at is None or parts[0] == "reduction":  # also a kind of work
        return False
    is_condition = parts[at] in ("without", "within", "under", "below")  # `latency_under_load` is a latency
    return not is_condition or (
        (_HIGHER | _COSTS | _SOFT_COSTS | _FAULTS).isdisjoint(parts[:at])
        and not any(map(_PERCENTILE.fullmatch, parts[:at]))
    )


def _better_of_score(name: str) -> Better:
    parts = words(name)
    if COMPARISONS.intersection(parts) - {"ratio"} or {"size", "weight", "scale", "total"}.intersection(
        parts
    ):
        return "none"
    for word, after in pairwise(parts):
        if word in _RATED and after in ("rate", "ratio", "pct", "percent", "%"):
            return "higher" if _RATED[word] else "lower"
    if _DEMERITS.intersection(parts) or (parts[-1:] == ("line",) and _PERCENT_RANK.match(name)):
        return "lower"
    return "higher" if _SCORES.intersection(parts) or "mAP" in name else "none"


def is_time(name: str, unit: str | None) -> bool:
    if unit:
        return unit_kind(unit) == "time"
    named = any(word in _TIMES or _PERCENTILE.fullmatch(word) for word in words(name))
    return named and guess_better(name, None) == "lower"


def is_throughput(name: str, unit: str | None) -> bool:
    if unit:
        return (unit_kind(unit) or unit).endswith(("/time", "/s", "/min"))
    return not _THROUGHPUTS.isdisjoint(words(name))


def is_difference(name: str) -> bool:
    """Return whether values of this name may be below zero, though they are in seconds or per second."""
    return name[:1] in ("Δ", "∆", "δ") or " - " in name or not _DIFFERENCES.isdisjoint(words(name))


def is_comparison(header: str) -> bool:
    """Return whether it is like `diff`, `speedup` or `Δ`."""
    return header[:1] in ("Δ", "∆") or header in ("%", "+/-") or not COMPARISONS.isdisjoint(words(header))


def _is_work(word: str) -> bool:
    return word in WORK or word == "transfer" or word[1:] in WORK or unit_kind(word) == "size"


@lru_cache(maxsize=4096)
def name_kind(header: str) -> Kind:
    name, stated = split_unit(header)
    parts = words(name)
    unit = stated or unit_in_name(name)
    if name != header and stated_better(header):
        return Kind.MEASURE
    if not parts or (not unit and re.search(r"^\d+(?!\d*th)|[= ]\d+$", name) and not _is_measure(parts)):
        return Kind.UNKNOWN  # `8 threads` is a value of a dimension, not its name
    core = [word for word in parts if word not in _FILLERS] or list(parts)
    if not unit and "/" not in parts:
        if (len(core) == 1 and core[0] in _REPEATS and "count" not in parts) or is_seed(name):
            return Kind.REPEAT
        if core[-1] in DATE_WORDS | _COMMITS or core in (
            ["start", "time"],
            ["end", "time"],
            ["date", "time"],
        ):
            return Kind.STAMP
        if core[-1] in _NOTES:
            return Kind.NOTE
    if parts == ("x", "value"):
        return Kind.LABEL
    if _is_measure(parts):
        return Kind.MEASURE
    if not unit and "/" not in parts:
        if core[-1] in _LABELS or parts[-1] == "id":
            return Kind.COUNT if parts[-1] == "count" else Kind.LABEL
        if core[-1] in _COUNTS or parts[-2:] == ("batch", "size"):
            return Kind.COUNT
    if (_EITHER | _SOFT_COSTS).intersection(parts) and unit_kind(unit) in (None, "time", "size"):
        return Kind.EITHER
    if unit_kind(unit) in ("time", "size", "percent"):
        return Kind.EITHER
    per_work = "/" in parts and parts[-1] in WORK
    return Kind.MEASURE if unit or per_work else Kind.UNKNOWN


def is_repeat_header(header: str) -> bool:
    """Return whether it is like `run 1` or `trial2`."""
    found = re.fullmatch(r"([a-z]+)[ _#-]{0,2}[0-9]{1,4}", header.lower())
    return bool(found and found[1] in _REPEATS)


def is_seed(name: str) -> bool:
    return words(name)[-1:] == ("seed",) or words(name) == ("random", "state")


def is_unit_name(header: str) -> bool:
    """Return whether it is like `unit`, `time_unit`, `units.time` or `unit of time`."""
    parts = words(header)
    is_first = parts[:2] == ("unit", "of") or header.lower().startswith(("unit.", "units."))
    return is_first or parts[-1:] in (("unit",), ("units",), ("uom",))


def is_metric_name(header: str) -> bool:
    return name_kind(header) in (Kind.MEASURE, Kind.EITHER)


def _is_measure(parts: tuple[str, ...]) -> bool:
    if parts[0] == "errors":
        return True
    if parts[-1] in _LABELS or parts[-1] == "size" or parts[0] in ("target", "offered"):
        return False
    if parts[0] in ("max", "min") and parts[-1] in _COUNTS:
        return False
    known = _HIGHER | _COSTS | _FAULTS | _MEASURED | STATISTICS - {"dev", "ci", "var"}
    return any(word in known or _PERCENTILE.fullmatch(word) for word in parts)
