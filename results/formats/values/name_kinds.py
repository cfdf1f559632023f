"""The role that a column's name suggests."""

import re
from enum import Enum, auto
from functools import lru_cache

from results.formats.text import word_set
from results.formats.values.names import (
    COSTS,
    FAULTS,
    HIGHER,
    PERCENTILE,
    SOFT_COSTS,
    STATISTICS,
    is_token_rate,
    split_unit,
    unit_in_name,
    words,
)
from results.formats.values.stated_directions import stated_better
from results.formats.values.units import WORK, unit_kind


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
    "parallelism dop batch bs batchsize blocksize qd iodepth depth pipeline shards replicas partitions "
    "tables level port year month week day step epoch build query instances shot shots fewshot th nt np "
    "ranks ntasks"
)
_REPEATS = word_set("run repeat repetition rep trial iteration iter attempt round replicate sample seed")
DATE_WORDS = word_set("date datetime timestamp stamp ts when started finished created datum")
_COMMITS = word_set("commit sha hash githash revision rev")
_NOTES = word_set("note notes comment comments remark remarks description url link")
_FILLERS = word_set("n num number no nr of count id index idx at utc")
_MEASURED = word_set(
    "value score result ratio usage util utilization total sum speed instructions ipc perplexity bleu rouge "
    "psnr ssim auc rmse mse mae"
)
_EITHER = word_set(
    "size count n rows records ops operations requests iterations length rate cpu ram runs reads writes hits"
)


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
        is_clock = core[-1] == "time" and core[:-1] in (["start"], ["end"], ["date"])
        if is_clock or (core[-1] in DATE_WORDS | _COMMITS and not is_token_rate(parts)):
            return Kind.STAMP
        if core[-1] in _NOTES:
            return Kind.NOTE
    if parts == ("x", "value"):
        return Kind.LABEL
    if _is_measure(parts):
        return Kind.MEASURE
    if not unit and "/" not in parts:
        if core[-1].removeprefix("sub") in _LABELS or parts[-1] == "id":
            return Kind.COUNT if parts[-1] == "count" else Kind.LABEL
        counted = core[-1] + "s" * (parts[0] in ("n", "num"))  # `num_gpu`
        if {core[-1], counted, "".join(parts[-2:])} & _COUNTS:
            return Kind.COUNT
    if (_EITHER | SOFT_COSTS).intersection(parts) and unit_kind(unit) in (None, "time", "size"):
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
    known = HIGHER | COSTS | FAULTS | _MEASURED | STATISTICS - {"dev", "ci", "var"}
    return any(word in known or PERCENTILE.fullmatch(word) for word in parts)
